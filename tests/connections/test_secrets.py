"""What counts as a secret, and links that hold one."""

import gzip
from urllib.parse import quote

import pytest

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.fetch.credentials import Credentials, Login
from airflow_provider_monitor.model.page import Page
from tests.small_paper import titles_of

KEY, SESSION = "7c1e04b9aa52f6d3", "Zm9v/YmFy+77=="
HOST = "https://news.example.com"


def connection(id_="paper", host=HOST, password="", **extra):
    return Connection(id_, host=host, password=password, extra=extra)


def hide_secrets(credentials, text):
    return credentials.hide_secrets(Page(HOST, text.encode(), None)).body.decode()


def written(room, *commands):
    files = [file for file in room.home.rglob("*") if file.is_file()]
    stored = (
        gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files
    )
    return b"".join(stored).decode("latin-1") + "".join(ran.stdout + ran.stderr for ran in commands)


@pytest.mark.parametrize(
    ("kind", "name", "value", "is_secret"),
    [
        ("cookies", "edition", "budget-day-2027", False),
        ("cookies", "tz", "Europe/Madrid", False),
        ("headers", "Referer", f"{HOST}/a1b2c3d4e5f6g7", False),
        ("headers", "accept-language", "en-GB,en;q=0.9", False),
        ("headers", "X-Api-Version", "2027-01-02", False),
        ("cookies", "session", "plain-words", True),
        ("cookies", "edition", KEY, True),
        ("cookies", "u", "qzxkvbnwtplm", True),
        ("cookies", "u", "1234-5678-9012-3456", True),
        ("cookies", "u", 482910573628, True),
        ("headers", "X-Door", "open-the-gate", True),
        ("headers", "X-Region", KEY, True),
    ],
)
def test_settings_are_told_from_secrets(kind, name, value, is_secret):
    assert (str(value) in connection(**{kind: {name: value}}).secrets) == is_secret


def test_a_secret_that_is_a_word_is_replaced_only_in_queries():
    credentials = Credentials([Login.of(connection(password="harbour"))])
    text, link = "The harbour at /harbour/news?q=harbours", f"{HOST}/harbour?pw=harbour&x=1"
    assert hide_secrets(credentials, text) == text
    assert "=harbour" not in hide_secrets(credentials, link)
    assert credentials.restore_secrets(hide_secrets(credentials, link)) == link


def test_a_secret_is_put_back_only_for_a_host_that_has_it():
    hosts = {"paper": HOST, "mirror": "https://mirror.example.com"}
    logins = [
        Login.of(connection(id_, host, headers={"Authorization": f"Bearer {KEY}"}))
        for id_, host in hosts.items()
    ]
    credentials = Credentials([*logins, Login.of(connection("wire", "https://wire.example.com"))])
    for host in (
        *hosts.values(),
        "https://wire.example.com",
        "https://ads.example.com",
        "http://news.example.com",
    ):
        assert (KEY in credentials.restore_secrets(hide_secrets(credentials, f"{host}/a?k={KEY}"))) == (
            host in hosts.values()
        )
    assert credentials.restore_secrets(f"{HOST}/f***-off?k=***") == f"{HOST}/f***-off?k=***"


@pytest.mark.parametrize("strategy", ["http", "browser"])
def test_links_are_requested_with_secrets_that_are_never_written(room, news, site, connect, strategy):
    links = {
        f"/a?key={KEY}": "/a",
        f"/b?s={quote(SESSION, safe='')}": "/b",
        f"/{KEY}/c": "/c",
        "/budget-2027-live/d": "/d",
    }
    for link, name in links.items():
        news.write(link, *titles_of(name))
    news.list(dict.fromkeys(links, "A story"))
    cookies = {"s": SESSION, "edition": "budget-2027-live"}
    connect("paper", host=news.base, extra={"headers": {"X-Desk": KEY}, "cookies": cookies})

    ran = room.command(
        "run", news.section(f"fetch: {{connection: paper, strategy: {strategy}}}"), "--verbose"
    )

    assert room.titles() == titles_of(*links.values())
    assert f"{news.base}/budget-2027-live/d" in {document["url"] for document in room.documents()}
    assert not [secret for secret in (KEY, "YmFy") if secret in written(room, ran)]


def test_a_changed_key_makes_no_new_link_and_reaches_those_that_wait(room, news, site, connect):
    section = news.section("fetch: {connection: paper}")
    site.add(f"/b?key={KEY}", status=403)
    for key in (KEY, KEY[::-1]):
        connect("paper", host=news.base, extra={"headers": {"X-Api-Key": key}})
        news.list({f"/{name}?key={key}": name for name in "ab"})
        news.requests()
        room.run(section)
        room.let_pass(hours=1)
    assert f"/b?key={KEY[::-1]}" in news.requests()
    assert len({document["id"] for document in room.documents()}) == 2


def test_a_redirect_that_is_not_followed_shows_no_secret(room, news, site, connect):
    site.add("/a", status=302, headers={"Location": f"reader://open?key={KEY}"})
    news.list(["/a", "/b"])
    connect("paper", host=news.base, extra={"headers": {"X-Api-Key": KEY}})

    ran = room.command("run", news.section("fetch: {connection: paper}"), "--verbose")

    assert "reader://open?key=***" in news.why("/a").reason
    assert KEY not in written(room, ran)
