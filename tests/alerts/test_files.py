import re
from pathlib import Path

import pytest

from airflow_provider_monitor.config.alert import Placement
from airflow_provider_monitor.config.alert_files import AlertFile, alert_paths, load_alerts, read_alerts
from airflow_provider_monitor.config.loader import load_fleet
from airflow_provider_monitor.model.errors import ConfigError
from airflow_provider_monitor.model.headline import Pocket
from tests.query.documents import document

SHIPPED = Path(__file__).parents[2] / "section_configs"


def load(text):
    return AlertFile("acme", Path("acme.yaml"), text).load()


@pytest.mark.parametrize(
    "written",
    [
        """'"Acme Corp" OR recall*'""",
        '"Acme Corp" OR recall*',
        '"Acme Corp" OR recall*  # the brand\r',
        '"Acme Corp" OR recall*\rlanguages: en',
        '"\\"Acme Corp\\" OR recall*"',
        "“Acme Corp”\xa0OR recall*",
        '>\n  "Acme Corp"\n  OR recall*',
        '("Acme Corp"\n  OR recall*)',
        '"Acme Corp"  # the brand\r\n  # its trouble\r\n  OR recall*',
        '# ours\n  "Acme Corp" OR\n\n  recall*\n  # no more',
    ],
)
def test_a_query_may_be_written_as_people_type_it(written):
    query = load(f"query: {written}\nsites: courier\n").query

    assert re.sub("[“”]", '"', " ".join(query.split())).strip("()") == '"Acme Corp" OR recall*'


@pytest.mark.parametrize(
    "query",
    [
        '("Acme Corp" OR cs(ACME)) NEAR/10 (recall* OR lawsuit) NOT title:obituary',
        '"Acme Corp"',
        '"Acme Corp" OR "Beta Ltd"',
        '"Ben & Jerry\'s"',
        '"Marks and Spencer"',
        '"Yahoo!"',
        '"401(k)"',
        '"Star Wars: Andor"',
        '"Acme Corp" OR #acme',
    ],
)
def test_a_phrase_keeps_its_quotes(query):
    assert load(f"query: {query}  # a client\nsites: courier").query == query


@pytest.mark.parametrize("text", ["  query: acme beta\n  sites: a", "query: # both\n  acme beta\nsites: a"])
def test_words_on_one_line_are_no_list(text):
    assert load(text).query == "acme beta"


@pytest.mark.parametrize("query", ["acme OR beta", "acme -beta", "title:acme", "cs(ACME)", "a NEAR/5 b"])
def test_quotes_around_operators_are_yamls(query):
    assert load(f'query: "{query}"').query == query


@pytest.mark.parametrize(
    ("text", "issue"),
    [
        ("query: acme or beta", "acme.yaml:1:13: `query`"),
        ("# Ours\nsites: a\nquery: 'l''eau or beta'", "acme.yaml:3:16: `query`"),
        ("query: >-\n  (acme\n   or beta)\n", "acme.yaml:3:4: `query`"),
        ('query: "Acme Corp" or beta', "acme.yaml:1:20: `query`"),
        ('query: "acme or beta"', "acme.yaml:1:14: `query`: `or` is ambiguous"),
        ('query: "acme w/5 beta"', "write `a NEAR/5 b`"),
        ('query: "Acme Corp"\n  # ours\nsites: a, b', "acme.yaml:3: `sites`"),
        ("query: |\n  # brands\n  (acme OR beta)", "acme.yaml:2:3: `query`: a query cannot hold a comment"),
        ("query:\n  acme\n  beta", "acme.yaml:2:3: `query`: a story would need all of these lines"),
        ('query: |\n  "Acme Corp"\n  beta', "acme.yaml:2:3: `query`: a story would need all"),
        ('query: "Acme Corp"\n  "Beta Ltd"', "acme.yaml:1:8: `query`: a story would need all"),
        ("query: acme #tag", "acme.yaml:1: YAML reads `#tag` as a comment"),
        ("qeury: acme", "did you mean `query`?"),
        ("", "`query` is required"),
        ("acme", "starting with `query: ...`"),
        ("query: a\nsites: courier, post", "acme.yaml:2: `sites`"),
        ("query: a\nlanguages: jp", "`jp` is no language's code"),
        ("query: a\nemit: []", "needs at least one entry"),
        ("query: a\nemit: [{jsonl: x, groups: lead}]", "`groups` belong at the top level"),
        ("query: a\ndigest: {to: 'a@x.org, b@x.org'}", "is not one e-mail address"),
        ("query: a\ndigest: {to: a@x.org, shedule: 1d}", "did you mean `schedule`?"),
    ],
)
def test_a_mistake_is_reported_at_its_place(text, issue):
    with pytest.raises(ConfigError) as raised:
        load(text)

    assert issue in str(raised.value)


@pytest.mark.parametrize(
    ("scope", "language", "applies"),
    [
        ("languages: eng", "en-GB", True),
        ("languages: no", "nb-NO", True),
        ("languages: he", "iw", True),
        ("languages: ja", "jp", True),
        ("languages: en-US", "en-GB", False),
        ("languages: ger", "en", False),
        ("groups: Top Stories", None, True),
        ("groups: Home-TopStories", None, True),
        ("groups: top", None, False),
        ("groups: {starts_with: sport}", None, False),
    ],
)
def test_a_scope_takes_the_names_that_people_use(scope, language, applies):
    placement = Placement("paper/news", (), [Pocket(key="home-topstories", title="Top stories")])

    reasons = load(f"query: a\n{scope}").reasons_against(document(language=language), [placement])

    assert (not list(reasons)) == applies


def test_misnamed_and_misplaced_files_are_reported_and_are_no_sections(room):
    names = ["_alerts/Acme Corp.yaml", "_alerts/b.yaml.txt", "_alerts/old/c.yaml", "paper/_alerts/d.yaml"]
    for name in (*names, "_alerts/e.yaml", "_alerts/e.yml", "_alerts/good.yaml", "_alerts/good.yaml.off"):
        (room.configs / name).parent.mkdir(parents=True, exist_ok=True)
        (room.configs / name).write_text("query: acme")

    alerts, issues = load_alerts(read_alerts(alert_paths(room.configs)), [room.configs / "_alerts"])

    assert [alert.name for alert in alerts] == ["good"]
    assert [str(issue.path.relative_to(room.configs)) for issue in issues] == [*names, "_alerts/e.yaml"]
    assert not load_fleet([room.configs]).issues


def test_the_demos_alerts_are_valid():
    alerts, issues = load_alerts(read_alerts(alert_paths(SHIPPED)))

    assert (len(alerts), issues) == (2, [])
