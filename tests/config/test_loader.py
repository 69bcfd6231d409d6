import json
import re
from datetime import timedelta
from pathlib import Path

import jsonschema
import pytest
import yaml

from airflow_provider_monitor.config.loader import load_fleet, load_section, parse_section
from airflow_provider_monitor.config.section import SectionConfig
from airflow_provider_monitor.model.errors import ConfigError

URL = "url: https://news.example.com/\n"
SHIPPED = Path(__file__).parents[2] / "section_configs"


def parse(text, site=""):
    return parse_section(text, Path("paper/news.yaml"), site)


def write(folder, **files):
    for name, text in files.items():
        path = folder / name.replace("__", "/").replace("_y", ".y")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        ("filters:\n  titel: a", 3, "unknown key `titel`; did you mean `title`?"),
        ("fields:\n  price: {css: b, typ: price}", 3, "did you mean `type`?"),
        ("fields:\n  price: {css: b, type: prize}", 3, "did you mean `price`?"),
        ("filters:\n  title:\n    - css: a\n    - css: 'a['", 5, "not a CSS selector"),
        ("filters:\n  title: //a", 3, "goes under `xpath:`"),
        ("filters:\n  title: {xpath: '//a['}", 3, "not an XPath"),
        ("filters:\n  title: {regex: '('}", 3, "not a regular expression"),
        ("filters:\n  title: {json: 'a.['}", 3, "not JMESPath"),
        ("filters:\n  title: {css: a, xpath: //a}", 3, "keep one"),
        ("tags: spain, tier 1", 2, "write a list"),
        (f"tags:\n- a\n- {'b' * 101}", 4, "100 characters"),
        ("schedule: 61 * * * *", 2, "cron string"),
        ("schedule: 0 0 30 2 *", 2, "cron string"),
        ("schedule: */5 * * * *", 2, "single quotes"),
        ("schedule: 15", 2, "like `15m`"),
        ("schedule:", 2, "is empty"),
        ("timezone: Europe/Madird", 2, "did you mean `Europe/Madrid`?"),
        ("timezone: europe/madrid", 2, "did you mean `Europe/Madrid`?"),
        ("fields:\n  Title: h1", 2, "did you mean `title`?"),
        ("timezone: CEST", 2, "use a name like"),
        ("fetch: {strategy: HTTP}", 2, "did you mean `http`?"),
        ("filters:\n  title: “.card a”", 3, "curly quotes"),
        ("filters:\n  title: {css: a, exclude: [‘sport’]}", 3, "curly quotes"),
        ("filters:\n  title: 'a[rel=“bookmark”]'", 3, "curly quotes"),
        ("filters:\n  title: .card\xa0a", 3, "non-breaking"),
        ("filters:\n\xa0\xa0title: a", 3, "non-breaking"),
        ("name:\xa0Bay\npaused: true", 2, "non-breaking"),
        ("feed: https://news.example.com/rss\u200b", 2, "invisible space"),
        ("```", 2, "backticks"),
        ("filters:\n  title:\n    css: a\n    exclude: /ads/, /promo/", 5, "write a list as"),
        ("filters:\n  title:\n    css: a\n    exclude:\n      - horoscope; lottery", 6, "write a list as"),
        ("filters:\n  title: {css: a, exclude: '/ads/ /promo/'}", 3, "write a list as"),
        ("filters:\n  title: {css: a, exclude: '/ads/|'}", 3, "matches everything"),
        ("filters:\n  title: {css: a, exclude: '[Video]'}", 3, r"write `\[Video\]`"),
        ("filters:\n  content:\n    css: p\n    discard: |\n      .ad\n      .promo", 5, "write a list as"),
        ("filters:\n  content: {css: .lead, .body}", 3, "`.body` has no value"),
        ("emit:\n  jsonl: out\n  groups: breaking, sport", 4, "write a list as"),
        ("pools:\n  a:\n    url: https://a.example/{r}\n    with:\n      r: north, south", 6, "a list as"),
        ("feed: https://a.example/rss,https://b.example/rss", 2, "several addresses"),
        ("revisit: 2h 1d", 2, "not a length of time"),
        ("filters:\n  gallery: {auto: true, css: figure}", 3, "takes no other key"),
        ("language: Spanish", 2, "like `es`"),
        ("fetch: {delay: -1}", 2, "greater than or equal to 0"),
        ("pools:\n  a: {css: a, from: b}", 2, "no pool of listings"),
        ("backfill: {url: 'https://news.example.com/{day}'}", 2, "needs the day"),
        ("emit: []", 2, "at least one"),
        ("filters:\n  content:\n    - css: div #main", 4, "reads `#main` as a comment"),
        ("filters:\n  content:\n    - css: #main", 4, "reads `#main` as a comment"),
        ('filters:\n  content: {regex: "\\bfoo"}', 3, "single quotes"),
        ("filters:\n  content:\n    css: [data-body]", 4, "single quotes"),
        ("language: es\nlanguage: en", 3, "given twice; the first is on line 2"),
        ("filters:\n\ttitle: a", 3, "spaces, not tabs"),
        ("---\nurl: https://news.example.com/b", 3, "second YAML document"),
        ("name: !!python/object:os.system x", 2, "as a tag"),
        ("filters:\ntitle: a", 3, "belongs under `filters`, so check the indentation"),
        ("filters:\n  title:\n  - css: a\n  exclude: x", 5, "belongs under `filters.title`"),
        ("fields:\n  price:\n    css: b\n    backfill: x", 5, "belongs at the top level"),
        ("filters:\n  - title: a", 2, "with no `-` before them"),
        ("fields:\n  - price: b", 2, "with no `-` before them"),
        ("pagination: a.next", 2, "use next, more"),
        ("emit: out", 2, "use jsonl"),
        ("fetch:\n  delay:2", 2, "put a space after `delay:`"),
        ("filters:\n  title:\n    - css:a.card", 4, "put a space after `css:`"),
        ("filters:\n  title:\n    -a.card", 3, "put a space after `-`"),
        ("filters:\n  title:\n    - a\n    -", 5, "nothing after it"),
        ("filters:\n  content:\n    .one\n    .two", 4, "joins this line and the next"),
        ("feed: https://a.example/rss, https://b.example/rss", 2, "several addresses"),
        ("name: " + "[" * 50, 2, "levels deep"),
    ],
)
def test_a_mistake_has_its_line_and_a_hint(text, line, hint):
    with pytest.raises(ConfigError, match=re.escape(hint)) as raised:
        parse(URL + text)

    assert [(str(issue.path), issue.line) for issue in raised.value.issues] == [("paper/news.yaml", line)]


def test_an_alias_bomb_is_refused():
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))

    with pytest.raises(ConfigError, match="expands to more than"):
        parse("l0: &l0 [a]\n" + levels)


def test_a_value_may_go_on_after_a_comma_or_where_a_yaml_writer_wraps_it():
    long = " ".join(f"div.level-{depth}" for depth in range(20))

    assert parse(URL + "filters:\n  title: .card,\n    .hero").filters.title[0].css == ".card, .hero"
    assert parse(URL + yaml.safe_dump({"filters": {"title": long}})).filters.title[0].css == long


def test_values_are_read_as_typed():
    section = parse(
        URL + "language: no\nname: 12:30\npools: {p: {url: 'https://a.example/{id}', with: {id: 0123}}}"
    )

    assert (section.language, section.name, section.pools["p"][0].variables) == (
        "no",
        "12:30",
        {"id": ("0123",)},
    )


@pytest.mark.parametrize("written", ["90m", "1h30m", "1.5H", "1 hour 30 min"])
def test_lengths_of_time_as_people_write_them(written):
    assert parse(f"{URL}schedule: {written}").schedule == timedelta(minutes=90)


def test_site_defaults_merge_by_key_and_lists_replace():
    site = (
        "fetch: {delay: 5, timeout: 9}\nfilters: {title: [a, b], content: main}\npagination: {max_pages: 3}"
    )

    section = parse(URL + "fetch: {delay: 0}\nfilters: {title: [c]}\npagination: null", site)

    assert (section.fetch.delay, section.fetch.timeout, section.pagination) == (0, 9, None)
    assert [rule.css for rule in (*section.filters.title, *section.filters.content)] == ["c", "main"]


def test_a_mistake_in_the_defaults_names_that_file():
    with pytest.raises(ConfigError, match=r"paper/_site\.yaml:2: unknown key"):
        parse(URL, "language: es\nschedul: 5m")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    text = URL + "name: España # the desk\nfilters:\n  title:\n    - css: a.nota  \n"
    path = tmp_path / "paper" / "news.yaml"
    path.parent.mkdir()
    path.write_bytes(text.replace("\n", line_end).encode(encoding))

    assert load_section(path).config_digest() == parse(text).config_digest()


def test_clashes_and_bad_names_spoil_only_themselves(tmp_path):
    write(
        tmp_path,
        paper__a_yaml=URL,
        paper__world_yaml=URL,
        paper__world_yml=URL,
        **{"paper__World News_yaml": URL},
    )

    fleet = load_fleet([tmp_path])

    assert [section.id for section in fleet.sections] == ["paper/a"]
    misnamed, clash = map(str, fleet.issues)
    assert "`world-news.yaml`" in misnamed
    assert ("world.yaml" in clash, "world.yml" in clash) == (True, True)


@pytest.mark.parametrize(
    ("own", "tags"),
    [
        ("", ("no", "1")),
        ("tags: [sport, NO]", ("NO", "1", "sport")),
        ("tags: sport", ("no", "1", "sport")),
        ("tags: null", ()),
    ],
)
def test_a_sections_tags_add_to_its_sites(own, tags):
    assert parse(URL + own, site="tags: [no, 1]").tags == tags


def test_the_shipped_configs_are_valid_and_agree_with_the_schema():
    fleet, schema = load_fleet([SHIPPED]), json.loads(json.dumps(SectionConfig.model_json_schema()))

    assert fleet.issues == []
    assert all(section.paused == (section.site not in ("demo", "echo")) for section in fleet.sections)
    for section in fleet.sections:
        jsonschema.validate(yaml.safe_load(section.source), schema)


@pytest.mark.parametrize("name", ["world.yaml.txt", "world.YML.rtf", "world.ymal", "_site.yaml.txt"])
def test_a_config_with_a_wrong_ending_is_reported_and_a_backup_is_not(tmp_path, name):
    write(
        tmp_path, paper__a_yaml=URL, **{f"paper/{name}": URL, "paper/a.yaml.bak": URL, "paper/to-do.txt": ""}
    )

    fleet = load_fleet([tmp_path])

    assert [section.id for section in fleet.sections] == ["paper/a"]
    [issue] = fleet.issues
    assert f"named `{name.partition('.')[0]}.yaml`" in issue.message


def test_a_pattern_keeps_its_quoted_comma_and_gains_no_line_end():
    text = "filters:\n  title:\n    exclude: ['Live, now', '^(?!.*/news/)']\n    regex: |\n      <a .*?>\n"
    [rule] = parse(URL + text).filters.title

    assert (rule.regex, rule.exclude) == ("<a .*?>", ("Live, now", "^(?!.*/news/)"))
