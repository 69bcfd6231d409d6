"""Fits the weights by which an article's body is found, and scores them on sites that they have not seen.

Each question is a logistic regression. The sites are dealt into folds, and a page is only ever read with the
weights of the other folds. The weights that are written come from all pages.
"""

import argparse
import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from airflow_provider_monitor.extract.article import auto
from airflow_provider_monitor.extract.article.auto.blocks import Block, Group, Layout
from airflow_provider_monitor.extract.article.auto.body import body_of
from airflow_provider_monitor.extract.article.auto.marks import FOREIGN
from airflow_provider_monitor.extract.article.auto.model import Features
from airflow_provider_monitor.extract.article.auto.paragraphs import Paragraphs
from airflow_provider_monitor.extract.article.auto.surroundings import Surroundings
from airflow_provider_monitor.extract.article.auto.verdicts import Verdicts
from airflow_provider_monitor.extract.article.metadata.title import ArticlePage
from airflow_provider_monitor.extract.dom.html import Html
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.urls import host_of, registrable_domain
from benchmarks import scoring
from benchmarks.accuracy import SAVED_AT, marked_if_utf8

_KINDS = ("articles", "old-news", "blogs")
_ZONES = ("before", "among", "after")
_FOLDS = 5
_ALL = _FOLDS  # the fold that holds no page, so that its weights come from all of them
_RUN = 3  # words
_COST_OF_A_LOSS = 2  # against that of as many stray words
_SMALLEST_GROUP = 150  # bytes; a smaller one is left to be judged block by block

# The labels are noisy and some features are rare. These start from a prior, and cannot change their sign.
_PRIOR = 0.7
_AGAINST = FOREIGN - {"aside"} | {
    "about the site", "about the site, near the end", "above the headline", "advert", "box: embed",
    "box: share in links", "box: teaser", "caption", "cards", "contact", "copyright", "credit", "cut off",
    "date", "distance from them", "foreign", "form", "gallery", "gap to the main group", "header",
    "inset: share in links", "labels between its blocks", "links since them", "metadata", "offer",
    "outside the main group's article", "player", "prose since the headline", "share in links to the site",
    "share in links within the page", "teaser", "title over links", "tools",
}  # fmt: skip
_FOR = {
    "beside the paragraphs", "body", "in the headline's article", "in the main group's article",
    "in the stated body", "in their box", "in their style", "marked body", "one of the paragraphs",
    "opens like the description", "quotation", "rank", "row in the same style", "same class name", "sentence",
    "size of its group", "title over a paragraph", "title over prose", "words of the title",
}  # fmt: skip

_Vector = dict[str, float]


class Labelled:
    """A saved page, with the share of each block's words that its labelled body has."""

    def __init__(self, file: Path, labels: scoring.Json) -> None:
        self.kind, self.labels = file.parent.name, labels
        body = marked_if_utf8(gzip.decompress(file.read_bytes()))
        self.layout = Layout(ArticlePage(Html(Page(labels["url"], body, datetime.fromisoformat(SAVED_AT)))))
        self.paragraphs = Paragraphs(self.layout)
        self.fold = zlib.crc32(registrable_domain(host_of(labels["url"])).encode()) % _FOLDS
        # What is optional is a standfirst in one set of labels, and the title in the others.
        optional = labels.get("optional", [])
        lines = [*(optional if self.kind == "articles" else []), *labels["text"].split("\n")]
        self.length = len(scoring.words(" ".join(lines)))
        self._wanted = set(scoring.runs(" ".join(lines), _RUN)).union(*(scoring.runs(x, _RUN) for x in lines))
        self._harmless = set(
            scoring.runs(" ".join([labels.get("title") or "", *labels.get("captions", []), *optional]), _RUN)
        )

    def label(self, *blocks: Block) -> tuple[float, int]:
        """The share of the blocks' words that are the article's, and their number."""
        shares = [(_share(block, self._wanted), len(scoring.words(block.text))) for block in blocks]
        count = sum(words for _, words in shares)
        return sum(share * words for share, words in shares if share > 0.3) / (count or 1), count

    def is_harmless(self, block: Block) -> bool:
        return _share(block, self._harmless) > 0.6


class Example(NamedTuple):
    fold: int
    features: Features
    answer: float
    weight: float


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit_body", description=__doc__)
    parser.add_argument("corpus", type=Path, help="as for `python -m benchmarks.accuracy`")
    pages = list(_pages(parser.parse_args().corpus))
    folds = [dict[str, defaultdict[str, float]]() for _ in range(_FOLDS + 1)]

    def learn(question: str, examples: list[Example], stiffness: float, like: str | None = None) -> None:
        for fold, weights in enumerate(folds):
            others = [example for example in examples if example.fold != fold]
            weights[question] = defaultdict(
                float, _fitted(others, stiffness, weights[like] if like else None)
            )

    learn("main", [example for page in pages for example in _main_examples(page)], stiffness=1)
    mains = {page: page.paragraphs.main_group(folds[page.fold]) for page in pages}
    # Where the main group is wrong, the labels say nothing about what stands around it.
    found = {page: group for page, group in mains.items() if group and page.label(*group.blocks)[0] > 0.3}
    learn(
        "continuation", [e for page in found for e in _continuation_examples(page, found[page])], stiffness=3
    )
    blocks = [
        pair for page in found for pair in _block_examples(page, page.paragraphs.blocks(folds[page.fold]))
    ]
    learn("any zone", [example for _, example in blocks], stiffness=3)
    for zone in _ZONES:
        learn(zone, [example for own, example in blocks if own == zone], stiffness=8, like="any zone")

    _print_scores(pages, folds)
    _write({question: folds[_ALL][question] for question in ("main", "continuation", *_ZONES)})


def _pages(corpus: Path) -> Iterator[Labelled]:
    for kind in _KINDS:
        for id_, labels in json.loads((corpus / kind / "truth.json").read_bytes()).items():
            yield Labelled(corpus / kind / f"{id_}.html.gz", labels)


def _main_examples(page: Labelled) -> Iterator[Example]:
    """The main group is the one with most of the body. Its other groups count little against."""
    labels = {group: page.label(*group.blocks) for group in page.paragraphs.features}
    most = max((share * words for share, words in labels.values()), default=0)
    for group, (share, words) in labels.items() if most > 0.15 * page.length else ():
        is_body, is_main = share > 0.4, share > 0.4 and share * words >= 0.7 * most
        yield Example(page.fold, page.paragraphs.features[group], is_main, 0.3 if is_body > is_main else 1)


def _continuation_examples(page: Labelled, main_group: Group) -> Iterator[Example]:
    for group, features in page.paragraphs.beside(main_group):
        share, words = page.label(*group.blocks)
        weight = min(5, 0.2 + 8 * words / page.length) * (1.5 if share > 0.5 else 1)
        yield Example(page.fold, features, share * (group.size > _SMALLEST_GROUP), weight)


def _block_examples(page: Labelled, paragraphs: list[Block]) -> Iterator[tuple[str, Example]]:
    """The blocks that no rule decides. Some labels leave out the quotations and lists that we keep."""
    for each, features in Verdicts(Surroundings(page.layout, paragraphs)):
        if isinstance(features, bool):
            continue
        share, words = page.label(each.block)
        is_kept_anyway = (
            each.marks & {"quotation", "list", "table"} and features["in their box"] and not each.block.links
        )
        if share > 0.5 or not (page.is_harmless(each.block) or (page.kind == "articles" and is_kept_anyway)):
            weight = min(5, 30 * (words + 8) / max(page.length, 300)) * (
                _COST_OF_A_LOSS if share > 0.5 else 1
            )
            yield each.zone, Example(page.fold, features, share, weight)


def _fitted(examples: list[Example], stiffness: float, prior: _Vector | None) -> _Vector:
    """The weights that best explain the examples while they stay near the prior, by Newton's method."""
    names = sorted({name for example in examples for name in example.features}.union(prior or ()))
    values = np.array([[example.features.get(name, 0) for name in names] for example in examples], float)
    answers, weights = np.array([(example.answer, example.weight) for example in examples], float).T
    signs = np.array([(name in _FOR) - (name in _AGAINST) for name in names])
    start = _PRIOR * signs if prior is None else np.array([prior.get(name, 0) for name in names])
    pull = np.array([0.01 if name == "bias" else stiffness for name in names])
    fitted, free = start.copy(), np.ones(len(names), bool)
    while True:
        odds = 1 / (1 + np.exp(-values @ fitted))
        slope = values.T @ (weights * (answers - odds)) - pull * (fitted - start)
        curvature = (values.T * (weights * odds * (1 - odds))) @ values + np.diag(pull)
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        fitted[free] += step / max(1, abs(step).max())
        if abs(step).max() < 0.001:
            if not (wrong := fitted * signs < 0).any():
                return dict(zip(names, fitted.tolist(), strict=True))
            fitted[wrong], free[wrong] = 0, False


def _print_scores(pages: list[Labelled], folds: list[dict[str, defaultdict[str, float]]]) -> None:
    scores = defaultdict(list)
    for page in pages:
        weights = folds[page.fold]
        text = "\n".join(body_of(page.paragraphs.blocks(weights), page.layout, weights).lines())
        scores[page.kind].append(scoring.article(page.labels, [{"kind": "article", "text": text}]))
    for kind, each in scores.items():
        means = (f"{name} {fmean(page[name] for page in each):.3f}" for name in ("f1", "recall", "precision"))
        print(f"{len(each)} {kind}, cross-validated by site:", *means)


def _write(questions: dict[str, _Vector]) -> None:
    rows = [["feature", *questions]]
    for name in sorted({name for weights in questions.values() for name in weights}):
        cells = [round(weights.get(name, 0), 2) for weights in questions.values()]
        rows += [[name, *(f"{cell:.2f}" if cell else "0" for cell in cells)]] if any(cells) else []
    table = Path(str(files(auto) / "weights.tsv"))
    table.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    print(f"Wrote {table}")


def _share(block: Block, known: set[tuple[str, ...]]) -> float:
    runs = scoring.runs(block.text, _RUN)
    return min(1, 1.15 * len(runs.keys() & known) / len(runs)) if runs else 0  # some runs span a cut


if __name__ == "__main__":
    main()
