"""The weights of the features. `benchmarks/fit_body.py` fits them and writes `weights.tsv`."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from math import log1p

Features = dict[str, float]
Weights = Mapping[str, defaultdict[str, float]]
"""For each question, what each feature adds to the log-odds of a yes."""


@cache
def shipped_weights() -> Weights:
    table = files(__package__).joinpath("weights.tsv").read_text(encoding="utf-8")
    (_, *questions), *rows = (line.split("\t") for line in table.splitlines())
    return {
        question: defaultdict(float, {row[0]: float(row[column]) for row in rows})
        for column, question in enumerate(questions, 1)
    }


def scaled(size: float) -> float:
    """A size in bytes as a feature: 0 for nothing, 0.7 for a sentence, 4 for a long article."""
    return log1p(size / 100)


def log_odds(features: Features, weights: defaultdict[str, float]) -> float:
    return sum([weights[name] * value for name, value in features.items()])
