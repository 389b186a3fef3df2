"""Generated corpora in a made-up language, hard enough that a broken part of the model shows."""

import csv
import random

import pytest

from medgraph import load_vocabulary

SYSTEMS = ("alpha", "beta", "gamma", "delta")
LEAVES = 60


class World:
    """Four branches of diseases, and words that mean nothing."""

    def __init__(self, folder):
        self._random = random.Random(0)
        self._used = set()
        self.filler = [self.word() for _ in range(300)]
        self.branches = {system: self.word() for system in SYSTEMS}
        self.diseases = {system: [self.word() for _ in range(LEAVES)] for system in SYSTEMS}
        with (folder / "terms.csv").open("w", newline="") as stream:
            table = csv.writer(stream)
            table.writerow(["id", "name", "parents", "types"])
            for system, name in self.branches.items():
                table.writerow([system, name, "", "C"])
                table.writerows(
                    [f"{system}{at}", own, system, "C"] for at, own in enumerate(self.diseases[system])
                )
        self.vocabulary = load_vocabulary(folder / "terms.csv")

    def word(self):
        """A new one each time."""
        while True:
            word = (
                "".join(self._random.choice("bdfgklmnprtvz") + self._random.choice("aeiou") for _ in range(4))
                + "k"
            )
            if word not in self._used:
                self._used.add(word)
                return word

    def sentences(self, chance, count):
        return [" ".join(chance.choices(self.filler, k=7)).capitalize() + "." for _ in range(count)]


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))
