import random
import sys
import unicodedata
from itertools import product

import pytest

from airflow_provider_monitor.query.index import QueryIndex
from airflow_provider_monitor.query.keys import keys_of
from airflow_provider_monitor.query.matching import match
from airflow_provider_monitor.query.parser import QueryError, parse
from airflow_provider_monitor.query.text import Text
from tests.query.documents import document, random_document, random_query


@pytest.mark.parametrize("seed", range(3))
def test_a_saved_index_finds_what_plain_evaluation_finds(seed):
    dice = random.Random(seed)
    queries = {source: parse(source) for source in (random_query(dice) for _ in range(200))}
    index, matches = QueryIndex.loads(QueryIndex.build(queries).dumps()), 0
    for text in (Text(random_document(dice)) for _ in range(30)):
        plain = {name: hits for name, query in queries.items() if (hits := match(query, text)) is not None}
        assert index.matches(text) == plain
        matches += len(plain)
    assert 500 < matches < 4000


def test_near_marks_every_pair_that_counting_words_finds():
    dice = random.Random(1)
    for _ in range(300):
        words, distance, is_ordered = dice.choices("abxx", k=12), dice.randint(0, 3), dice.random() < 0.5
        pairs = (pair for pair in product(range(12), repeat=2) if [words[n] for n in pair] == ["a", "b"])
        close = [(a, b) for a, b in pairs if abs(a - b) - 1 <= distance and (a < b or not is_ordered)]
        hits = match(parse(f"a {'O' * is_ordered}NEAR/{distance} b"), Text(document(" ".join(words))))
        assert [start // 2 for _, start, _ in hits or ()] == sorted({n for pair in close for n in pair})


def test_any_text_is_refused_or_finds_itself():
    dice = random.Random(2)
    for _ in range(3000):
        typed = "".join(dice.choices("aAßİı1.,'’-_#+$ 北한าก้وלé\u0301\xad\u200d²ﬁ™🇺", k=dice.randint(1, 6)))
        for source in (f'"{typed}"', f'cs("{typed}")'):
            try:
                query = parse(source)
            except QueryError:
                continue
            assert QueryIndex.build({"q": query}).matches(Text(document(typed))), source


def test_no_key_has_a_character_that_an_index_reserves():
    characters = map(chr, range(sys.maxunicode))
    text = " ".join(each for each in characters if each.isascii() or unicodedata.decomposition(each))
    keys = "".join(keys_of(Text(document(text))))
    assert not set(keys) & set("*?^\"'\\ ")


def test_a_damaged_index_is_not_loaded():
    saved = QueryIndex.build({"acme": parse("acme")}).dumps()
    assert len(QueryIndex.loads(saved)) == 1
    assert [QueryIndex.loads(data) for data in (b"", saved[:-1], saved.replace(b"acme", b"acne"))] == [
        None
    ] * 3
