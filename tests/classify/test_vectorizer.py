import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from medgraph import ConceptVectorizer
from medgraph.errors import InputError

TEXTS = ["Asthma. Asthma and pneumonia. No angina.", "Her mother has asthma.", ""]


def features(vectorizer, text):
    (row,) = vectorizer.transform([text]).toarray()
    return {
        name.partition(" (")[0]: count
        for name, count in zip(vectorizer.get_feature_names_out(), row, strict=True)
        if count
    }


def test_assertions_and_ancestors_are_features(vocabulary):
    vectorizer = ConceptVectorizer(vocabulary).fit(TEXTS)
    first = features(vectorizer, TEXTS[0])
    assert (first["affirmed: Asthma"], first["affirmed: Lung Diseases"], first["negated: Angina"]) == (
        2,
        3,
        1,
    )
    assert all(name.startswith("family: ") for name in features(vectorizer, TEXTS[1]))
    assert features(vectorizer, "Emphysema")["affirmed: Lung Diseases"] == 1
    assert "affirmed: Lung Diseases (D6)" in vectorizer.get_feature_names_out()
    restored = pickle.loads(pickle.dumps(vectorizer))
    np.testing.assert_array_equal(
        restored.transform(TEXTS).toarray(), vectorizer.fit_transform(TEXTS).toarray()
    )
    assert vectorizer.transform([]).shape == (0, len(vectorizer.get_feature_names_out()))


def test_its_parameters(vocabulary):
    plain = ConceptVectorizer(vocabulary, decay=0, assertions=False).fit(TEXTS)
    assert features(plain, TEXTS[0]) == {"affirmed: Asthma": 2, "affirmed: Pneumonia": 1}
    common = ConceptVectorizer(vocabulary, decay=0.5, min_df=2).fit(["Asthma", "Pneumonia", "Angina"])
    assert features(common, "Asthma")[
        "affirmed: Lung Diseases"
    ] == 0.5 and "affirmed: Asthma" not in features(common, "Asthma")


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_it_works_beside_numbers(vocabulary, notes, column):
    table = pd.DataFrame({"text": notes[0], "age": [50, 70] * 6})
    columns = ColumnTransformer(
        [("concepts", ConceptVectorizer(vocabulary), column), ("numbers", StandardScaler(), ["age"])]
    )
    pipeline = make_pipeline(columns, LogisticRegression())
    assert cross_val_score(pipeline, table, notes[1], cv=3).mean() == 1
    names = pipeline.fit(table, notes[1])[0].get_feature_names_out()
    assert names[-1] == "numbers__age" and "Lung Diseases" in names[pipeline[-1].coef_.argmax()]


def test_mistakes_name_the_way_out(vocabulary):
    with pytest.raises(NotFittedError):
        ConceptVectorizer(vocabulary).transform(TEXTS)
    for texts, message in ((["zzz"], "Lower min_df"), ("Asthma", "several texts"), ([None], "missing")):
        with pytest.raises(InputError, match=message):
            ConceptVectorizer(vocabulary).fit(texts)
