"""The reports as Chromium lays them out."""

import csv

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from medgraph import GraphClassifier
from medgraph.evaluation.curves import label_curves
from medgraph.evaluation.outcome import Outcome
from medgraph.graphs.matrices import Matrix
from medgraph.report.html import write_explanations

LONG_NOTE = "Angina. No asthma. Father has emphysema. " + "Seen again today.\n" * 200 + "x" * 300
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll('body *')]
    .filter(each => each.checkVisibility() && [...each.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
    .map(each => parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.() ? Math.hypot(each.getScreenCTM().a, each.getScreenCTM().b) : 1)))"""
CUT = "all => all.filter(each => each.scrollHeight > each.clientHeight + 1).length"


def assert_fits(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(SMALLEST_TEXT) >= 11
    assert page.eval_on_selector_all(".evidence div", CUT) == 0
    page.emulate_media(media="print")
    assert page.eval_on_selector_all(".note", CUT) == 0
    page.emulate_media(media="screen")


def test_a_cell_leads_to_its_notes_for_the_chosen_method(workspace, notes_file, tmp_path, page):
    with notes_file.open("a", newline="") as stream:
        csv.writer(stream).writerow(["slip", "lung", "p", "Heart failure, atrial fibrillation. " + LONG_NOTE])
    result = workspace.evaluate(notes_file, ["majority", "graph"], folds=3)
    result.write_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert "graph" in page.locator("tr.best").all_inner_texts()[0]

    for name, figures in result.methods.items():
        page.locator("label", has_text=name).click()
        shown = page.locator(".method:visible")
        assert shown.locator("h2").inner_text() == name and shown.locator("polyline").count()
        cells = shown.locator(".matrix td.number").all_inner_texts()
        assert cells == [str(count or "·") for row in figures["confusion"] for count in row]
        assert_fits(page)

    page.locator("label", has_text="graph").click()
    assert not page.locator(".notes:visible").count()
    page.locator(".method:visible .matrix tr", has_text="lung").locator("a").first.click()
    notes = page.locator(".notes:visible").inner_text()
    assert "Labelled lung, and taken for heart" in notes and "slip" in notes and "x" * 300 in notes
    assert page.locator(".method:visible svg.evidence").count()


def test_many_labels_lead_to_the_notes_that_they_were_missed_in(workspace, tmp_path, page):
    rows = [
        {
            "id": f"n{at}",
            "text": f"Angina word{at % 40}x day {at}.",
            "labels": [f"code{at % 40}", f"rare{at % 50}"],
        }
        for at in range(120)
    ]
    workspace.evaluate(rows, dataset="codes", folds=2).write_report(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    shown = page.locator(".method:visible")
    shown.get_by_text("All 90 labels").click()
    assert shown.locator("details tr").count() == 91
    link = shown.locator("[id$=counts] a").first
    link.click()
    assert page.locator(".notes:visible .note").count() == int(link.inner_text())
    assert_fits(page)


def test_assertions_and_sides_look_different(notes, vocabulary, tmp_path, page):
    model = GraphClassifier(vocabulary).fit(*notes).model_
    (why,) = model.explain(["Angina and heart failure. Asthma. No pneumonia. Father has emphysema."])
    write_explanations([("short", why), ("long", model.explain([LONG_NOTE])[0])], tmp_path / "why.html")
    page.goto((tmp_path / "why.html").as_uri())
    short = page.locator("section").first
    assert short.locator(".note").inner_text() == why.text
    assert "Angina" in short.locator("mark.counted-for").all_inner_texts()
    assert "Asthma" in short.locator("mark.counted-against").all_inner_texts()

    def looks(selector, name):
        return short.locator(selector).first.evaluate(f"each => getComputedStyle(each).{name}")

    assert len({looks(f"g.{each} rect", "fill") for each in ("affirmed", "negated", "family")}) == 3
    assert looks("line.for", "strokeDasharray") != looks("line.against", "strokeDasharray")
    assert_fits(page)


def test_a_curve_has_the_area_that_is_reported():
    random = np.random.default_rng(0)
    truth = random.random(300) < 0.3
    scores = np.column_stack([truth + random.normal(size=300), np.zeros(300)])
    outcome = Outcome.of_scores(scores, True, True)
    curves = label_curves(outcome, Matrix(np.column_stack([truth, ~truth]).astype(float)), 0)
    across, up = np.array(curves["roc"]["points"]).T
    assert np.trapezoid(up, across) == pytest.approx(roc_auc_score(truth, scores[:, 0]), abs=0.01)
    given = scores[:, 0] > 0
    assert curves["precision_recall"]["at"] == pytest.approx((given[truth].mean(), truth[given].mean()))
