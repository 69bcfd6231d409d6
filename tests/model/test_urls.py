import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_provider_monitor.fetch.address_guard import is_public
from airflow_provider_monitor.model.pool import LinkPool
from airflow_provider_monitor.model.urls import resolve, same_site, url_key

BASE = "https://news.example.com"
seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
segments = st.text("abAB019-_é%/ ", min_size=1, max_size=12)


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTPS://News.Example.com:443/a~b",
        f"{BASE}/x/../a%7Eb#top",
        f" {BASE}/a~b?utm_source=x&FBCLID=1\n",
        f"{BASE}/a~b?",
    ],
)
def test_spellings_of_one_address_share_a_key(spelling):
    assert url_key(spelling) == f"{BASE}/a~b"


def test_whatever_may_select_another_page_keeps_links_apart():
    paths = [
        "/a",
        "/A",
        "/a/",
        "/a?id=1",
        "/a?id=2",
        "/a?ref=1",
        "/a?x=1&y=2",
        "/a?y=2&x=1",
        "/a%2Fb",
        "/a/b",
        "/#/a",
        "/#!b",
    ]

    assert len({url_key(BASE + path) for path in paths}) == len(paths)


def test_very_long_addresses_stay_apart_in_keys_that_a_database_can_index():
    one, other = (url_key(f"{BASE}/{'x' * 5000}{end}") for end in "ab")

    assert one != other
    assert len(one.encode()) < 2000


@pytest.mark.parametrize(
    "reference", ["javascript:void(0)", "mailto:desk@example.com", "file:///a", "http://", "data:,a"]
)
def test_only_web_addresses_resolve(reference):
    assert resolve(reference, BASE) is None


@seeded
@given(segments, segments)
def test_a_key_is_its_own_key_and_ignores_tracking(path, value):
    url = f"{BASE}/{path}?id={value}&page=1"

    assert url_key(url_key(url)) == url_key(url) == url_key(f"{url}&utm_campaign={value}#comments")


@seeded
@given(st.text(max_size=40))
def test_no_text_breaks_resolving(reference):
    url = resolve(reference, BASE)

    assert url is None or (url.isascii() and url.isprintable() and url.startswith("http"))


def test_a_pool_keeps_the_first_spelling_of_each_link_in_order():
    pool = LinkPool([f"{BASE}/b?utm_source=rss", "https://NEWS.example.com/a#x", f"{BASE}/b"])

    assert list(pool) == [f"{BASE}/b?utm_source=rss", f"{BASE}/a"]
    assert f"{BASE}/b" in pool
    with pytest.raises(ValueError, match="not a web address"):
        pool.add("/relative")


@pytest.mark.parametrize(
    "address",
    """127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1
    ::1 :: fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),  # noqa: SIM905
)
def test_private_ranges_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::", "::ffff:93.184.216.34"])
def test_public_addresses_are(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("host", "other", "is_same"),
    [
        ("sport.daily.com", "www.daily.com", True),
        ("sport.daily.co.uk", "daily.co.uk:8080", True),
        ("sport.daily.com", "sport.rival.com", False),
        ("daily.co.uk", "rival.co.uk", False),
        ("ann.blogspot.com", "bob.blogspot.com", False),
        ("10.0.0.1", "192.168.0.1", False),
        ("[::1]", "[::1]", True),
        ("localhost", "intranet", False),
    ],
)
def test_a_site_is_a_registrable_domain(host, other, is_same):
    assert same_site(f"https://{host}/a", f"http://{other}/b") == is_same
