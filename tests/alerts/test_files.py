import re
from pathlib import Path

import pytest

from airflow_provider_monitor.config.alert_files import AlertFile, alert_paths, load_alerts, read_alerts
from airflow_provider_monitor.config.loader import load_fleet
from airflow_provider_monitor.model.errors import ConfigError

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
    ],
)
def test_a_query_may_be_written_as_people_type_it(written):
    query = load(f"query: {written}\nsites: courier\n").query

    assert re.sub("[“”]", '"', " ".join(query.split())).strip("()") == '"Acme Corp" OR recall*'


@pytest.mark.parametrize(
    ("text", "issue"),
    [
        ("query: acme or beta", "acme.yaml:1:13: `query`"),
        ("# Ours\nsites: a\nquery: 'l''eau or beta'", "acme.yaml:3:16: `query`"),
        ("query: >-\n  (acme\n   or beta)\n", "acme.yaml:3:4: `query`"),
        ('query: "Acme Corp" or beta', "acme.yaml:1:20: `query`"),
        ('query: "Acme Corp"', "acme.yaml:1:8: YAML takes these quotes off"),
        ("query: acme #tag", "acme.yaml:1: YAML reads `#tag` as a comment"),
        ("qeury: acme", "did you mean `query`?"),
        ("", "`query` is required"),
        ("acme", "starting with `query: ...`"),
        ("query: a\nsites: courier, post", "acme.yaml:2: `sites`"),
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
