"""Scores extraction on saved pages, and names each page whose output differs from the record."""

import argparse
import codecs
import gc
import gzip
import hashlib
import io
import json
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout, suppress
from importlib.metadata import entry_points
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import yaml

from benchmarks import scoring
from benchmarks.scoring import Json

KINDS = {
    "listings": scoring.listing,
    "groups": scoring.groups,
    "articles": scoring.article,
    "galleries": scoring.gallery,
    "old-news": scoring.article,
    "blogs": scoring.article,
}
SAVED_AT = "2027-01-01T12:00:00Z"  # later than any page; "2 hours ago" counts back from it
_LONGEST_DRAFT = 3000  # characters; more would be a list of the day's links, which would not last
_PROJECT = Path(__file__).resolve().parent.parent


class Saved(NamedTuple):
    file: Path
    url: str
    is_listing: bool


class Result(NamedTuple):
    digest: str
    scores: dict[str, float]


Results = dict[tuple[str, str], Result]
"""By kind and page id."""


class RefusalError(Exception):
    """A command gave up on a page in an orderly way. The page scores nothing, but has not crashed."""


def main(arguments: list[str] | None = None) -> int:
    options = _options(arguments)
    record = _read_record(options.record)
    before = {key: result for key, result in record.items() if key[0] in options.only}
    after, failures = _measure(options.corpus, options.only, options.dump)
    changes = [
        f"{' '.join(key)}: {_change(before.get(key), after.get(key))}"
        for key in sorted((before.keys() | after.keys()) - failures.keys())
        if before.get(key) != after.get(key)
    ]
    for line in (*changes, *(f"{' '.join(key)}: {failure}" for key, failure in failures.items())):
        print(line)
    _print_figures(before, after)
    print(f"\n{len(changes)} changed, {len(failures)} failed")
    if not options.update:
        return int(bool(changes or failures))
    if failures:
        print("The record is left as it was, since pages failed.")
        return 1
    _write_record(options.record, {key: record[key] for key in record.keys() - before.keys()} | after)
    print(f"Wrote {options.record}")
    return 0


def _measure(corpus: Path, kinds: list[str], dump: Path | None) -> tuple[Results, dict[tuple[str, str], str]]:
    """The results, and what went wrong on each page that has none."""
    labelled = {(kind, id_): page for kind in kinds for id_, page in _pages(corpus, kind).items()}
    results, failures = {}, {}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        distinct = dict.fromkeys(saved for saved, _ in labelled.values())
        jobs = {saved: pool.submit(_output, saved) for saved in distinct if saved.file.is_file()}
        for (kind, id_), (saved, labels) in labelled.items():
            if saved not in jobs:
                failures[kind, id_] = f"missing: there is no {saved.file}"
            elif error := jobs[saved].exception():
                failures[kind, id_] = f"crashed: {error!r}"
                traceback.print_exception(error)
            else:
                output = jobs[saved].result()
                text = json.dumps(output, ensure_ascii=False, indent=1) + "\n"
                scores = KINDS[kind](labels, output["records"])
                results[kind, id_] = Result(
                    hashlib.sha256(text.encode()).hexdigest()[:12],
                    {name: round(float(score), 6) for name, score in scores.items() if score is not None},
                )
                if dump:
                    (folder := dump / saved.file.parent.name).mkdir(parents=True, exist_ok=True)
                    (folder / f"{id_}.json").write_text(text, encoding="utf-8")
    return results, failures


def _pages(corpus: Path, kind: str) -> dict[str, tuple[Saved, Json]]:
    """Each page of a kind with its labels, by id."""
    file = _label_file(corpus, kind)
    labels = json.loads(file.with_name("truth.json").read_bytes())
    if kind == "groups":
        labels = {
            id_: labels[id_] | {"groups": names} for id_, names in json.loads(file.read_bytes()).items()
        }
    return {
        id_: (Saved(file.with_name(f"{id_}.html.gz"), each["url"], file.parent.name == "listings"), each)
        for id_, each in labels.items()
    }


def _label_file(corpus: Path, kind: str) -> Path:
    return corpus / "listings" / "groups.json" if kind == "groups" else corpus / kind / "truth.json"


def _output(saved: Saved) -> Json:
    """All that the commands print for a page: its documents, or its drafted config and its headlines."""
    output: Json = {"records": []}
    with tempfile.TemporaryDirectory(prefix="monitor-accuracy-") as scratch:
        page, config = Path(scratch, "saved.html"), Path(scratch, "paper", "front.yaml")
        page.write_bytes(marked_if_utf8(gzip.decompress(saved.file.read_bytes())))
        source = ("--input", str(page), "--saved-at", SAVED_AT)
        try:
            if saved.is_listing:
                draft = _monitor("capture", saved.url, *source)
                output["draft"] = draft.splitlines()
                if len(draft) > _LONGEST_DRAFT or not (yaml.safe_load(draft).get("filters") or {}).get(
                    "title"
                ):
                    raise RefusalError("capture drafted no title filter that would last")
                config.parent.mkdir()
                config.write_text(draft, encoding="utf-8")
                printed = _monitor("preview", str(config), "--json", *source)
            else:
                printed = _monitor("extract", saved.url, *source)
            output["records"] = list(map(json.loads, printed.encode().splitlines()))
        except RefusalError as refusal:
            output["refusal"] = str(refusal).replace(scratch, "")
    return output


def marked_if_utf8(body: bytes) -> bytes:
    """The page with a byte order mark if it is UTF-8, since its own markup may name another encoding."""
    with suppress(UnicodeDecodeError):
        return codecs.BOM_UTF8 + body.removeprefix(codecs.BOM_UTF8).decode().encode()
    return body


def _monitor(*arguments: str) -> str:
    """What the `monitor` command prints, run in this process."""
    [command] = entry_points(group="console_scripts", name="monitor")
    printed, said = io.BytesIO(), io.StringIO()
    stdout = io.TextIOWrapper(printed, encoding="utf-8", write_through=True)
    try:
        with redirect_stdout(stdout), redirect_stderr(said):
            command.load()(arguments)
    except SystemExit as end:
        if end.code:
            raise RefusalError(said.getvalue()) from None
    finally:
        gc.unfreeze()  # the command expects its process to end, and leaves its garbage
    return printed.getvalue().decode()


def _change(old: Result | None, new: Result | None) -> str:
    if old is None:
        return "not in the record"
    if new is None:
        return "missing: in the record, but not in the corpus"
    names = dict.fromkeys((*old.scores, *new.scores))
    shown = [name for name in names if old.scores.get(name) != new.scores.get(name)] or list(names)[:1]
    moves = (f"{name} {_figure(old.scores.get(name))} -> {_figure(new.scores.get(name))}" for name in shown)
    return ", ".join(("output changed" if old.digest != new.digest else "same output", *moves))


def _print_figures(before: Results, after: Results) -> None:
    print(f"\n{'':24}{'now':>8}{'recorded':>10}")
    for kind in KINDS:
        new, old = ([each.scores for key, each in side.items() if key[0] == kind] for side in (after, before))
        if new or old:
            print(f"{kind:12}{'pages':12}{len(new):8}{len(old):10}")
        for name in dict.fromkeys(name for scores in new + old for name in scores):
            print(f"{'':12}{name:12}{_figure(_mean(new, name)):>8}{_figure(_mean(old, name)):>10}")


def _mean(pages: list[dict[str, float]], name: str) -> float | None:
    scores = [page[name] for page in pages if name in page]
    return fmean(scores) if scores else None


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}"


def _read_record(file: Path) -> Results:
    results = {}
    for line in file.read_text(encoding="utf-8").splitlines() if file.exists() else ():
        kind, id_, digest, *cells = line.split("\t")
        scores = (cell.split("=") for cell in cells)
        results[kind, id_] = Result(digest, {name: float(score) for name, score in scores})
    return results


def _write_record(file: Path, results: Results) -> None:
    with file.open("w", encoding="utf-8", newline="\n") as record:
        for key, (digest, scores) in sorted(results.items()):
            print(
                *key, digest, *(f"{name}={score:g}" for name, score in scores.items()), sep="\t", file=record
            )


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    add, record = parser.add_argument, Path(__file__).with_suffix(".tsv")
    add("corpus", type=Path, help="holds a folder for each kind, with <id>.html.gz and truth.json")
    add(
        "--only", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND", help=f"of {', '.join(KINDS)}"
    )
    add("--update", action="store_true", help="rewrite the record of these kinds")
    add("--dump", type=Path, metavar="FOLDER", help="write each page's output there, as JSON")
    add("--record", type=Path, default=record, metavar="FILE", help="default: benchmarks/accuracy.tsv")
    options = parser.parse_args(arguments)
    for kind in options.only:
        if not (file := _label_file(options.corpus, kind)).is_file():
            parser.error(f"{options.corpus} is no corpus of {kind}: there is no {file}")
        try:
            _pages(options.corpus, kind)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            parser.error(f"{file} does not hold labels by page id: {error!r}")
    if options.dump and options.dump.resolve().is_relative_to(_PROJECT):
        parser.error("--dump must name a folder outside the repository, since the text is its publishers'")
    return options


if __name__ == "__main__":
    sys.exit(main())
