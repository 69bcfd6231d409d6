import pytest

from airflow_provider_monitor.query.parser import MAX_LENGTH, QueryError, parse


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("a b NOT c -d", "a AND b AND NOT c AND NOT d"),
        ("a OR b NEAR/3 c", "a OR (b NEAR/3 c)"),
        ("NOT a ONEAR/3 b", "NOT (a ONEAR/3 b)"),
        ("Title: (a OR cs(B))", "title:a OR title:cs(B)"),
        ("\ufeff（„a b“\u3000OR\xa0«c»）\r\n-「d」", "(„a b“ OR «c») AND NOT 「d」"),
        ('-title:"a b" AND(c)', 'NOT title:"a b" AND c'),
        ('near ORE 10:30 1,000 US$ 24/7 "or" https://a.example/b', None),
        ("atleast( 2 ,a OR b)", "atleast(2, a OR b)"),
    ],
)
def test_a_query_is_read_and_written_back(typed, read):
    assert str(parse(typed)) == (read or " AND ".join(typed.split()))
    assert parse(str(parse(typed))) == parse(typed)


@pytest.mark.parametrize(
    ("typed", "advice"),  # ‸ is where the error points
    [
        ("a AND b ‸OR c", "`(a AND b) OR c` or `a AND (b OR c)`"),
        ("a OR b ‸NOT c", "`a OR (b AND NOT c)` or `(a OR b) AND NOT c`"),
        ("a ‸or b", "write OR"),
        ("a ‸not b", "write NOT"),
        ("‸a, b", "`a OR b`"),
        ("a ‸w/5 b", "`a NEAR/5 b`"),
        ("a ‸near5 b", "`a NEAR/5 b`"),
        ("a ‸near/5 b", "`a NEAR/5 b`"),
        ("a ‸NEAR b", "`a NEAR/5 b`"),
        ("a ‸/s b", "`a NEAR/5 b`"),
        ("a ‸NEAR/3f b", "`a ONEAR/3 b`"),
        ("a ‸PRE/3 b", "`a ONEAR/3 b`"),
        ('"a b"‸~4', "`a NEAR/4 b`"),
        ("‸raw:ACME", "`cs(ACME)`"),
        ('‸++"ABC"', "`cs(ACME)`"),
        ("‸ALLCAPS(ABC)", "`cs(ACME)`"),
        ("‸atleast3 acme", "`atleast(3, word)`"),
        ("‸recall!", "`recall*`"),
        ("‸recall$", "`recall*`"),
        ("a ‸&& b", "`a AND b`"),
        ("a ‸|| b", "`a OR b`"),
        ("‸headline:a", "`title:`"),
        ("‸site:a.example", "`author:`"),
        ("‸title(a)", "`title:(…)`"),
        ('a ‸"b', "never closed"),
        ("a\n‸(b", "never closed"),
        ("a‸)", "never opened"),
        ("a OR‸", "missing at the end"),
        ("a OR ‸OR b", "missing before `OR`"),
        ("‸", "nothing to search for"),
        ("a ‸*", "no letter"),
        ('‸""', "no letter"),
        ("‸北*市", "ONEAR"),
        ("(a b) ‸NEAR/2 c", "each side"),
        ("a ‸NEAR/99999 c", "at most 4 digits"),
        ("‸atleast(0, a)", "from 1"),
        ("title:(‸text:a)", "inside"),
        pytest.param("‸" + "a-" * 101, "more than 100 words", id="phrase"),
        pytest.param("(" * 41 + "‸" + "(" * 5000, "nested", id="deep"),
        pytest.param("a" * MAX_LENGTH + "‸a", "limit is 20,000", id="long"),
    ],
)
def test_a_mistake_is_refused_at_its_place(typed, advice):
    with pytest.raises(QueryError) as refused:
        parse(typed.replace("‸", ""))
    assert advice in str(refused.value)
    lines = typed.partition("‸")[0].split("\n")
    assert (refused.value.line, refused.value.column) == (len(lines), len(lines[-1]) + 1)


def test_a_search_takes_a_pasted_headline():
    assert (
        str(parse("War and peace, again - live", strict=False)) == "War AND and AND peace, AND again AND live"
    )
