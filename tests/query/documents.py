from datetime import UTC, datetime

from airflow_provider_monitor.model.document import Document

_EMPTY = dict.fromkeys(
    ["title", "headline", "subtitle", "published", "language", "image", "pocket", "rank", "column"]
)


def document(text="", **values):
    usual = {
        "id": "1",
        "kind": "article",
        "site": "paper",
        "section": "paper/news",
        "url": "https://paper.example/1",
    }
    usual |= {"authors": (), "fields": {}, "flags": (), "extracted_by": "filter"}
    return Document(text=text, **_EMPTY | usual | {"fetched_at": datetime(2027, 1, 1, tzinfo=UTC)} | values)


_WORDS = """a b ab acme Acme ACME Acme’s recall recalled l’Élysée elysee e-mail email mail U.S. US us
Straße C++ C AT&T $5 5 € 1,000 #AcmeRecall CO₂ a5 ℅ 北京 北京市 京 ガス กรุงเทพ 삼성 삼성전자는
الرياض وبالرياض בכנסת הכנסת supercalifragilisticexpialidociousnessless""".split()  # noqa: SIM905
_WILDCARDS = ["rec*", "*call*", "a?", "?b", "ac*e", "supercalifr*", "e-m*", "北?", "*전자", "الري*"]


def random_document(dice, **values):
    """Of few words, so that queries often match and often just miss."""

    def text(most):
        gaps = (" ", " ", " ", " ", ", ", "\n", "-", "")
        return "".join(dice.choice(_WORDS) + dice.choice(gaps) for _ in range(dice.randint(0, most)))

    return document(text(30), title=text(4), authors=[text(3)], slides=[{"caption": text(4)}], **values)


def random_query(dice, depth=2):
    def term():
        words = dice.choices(_WORDS + _WILDCARDS, k=dice.choice([1, 1, 1, 2]))
        form = dice.choice(['"{}"'] * 6 + ['cs("{}")', 'title:"{}"', 'author:"{}"', 'caption:"{}"'])
        return form.format(" ".join(words))

    def either():
        return f"({' OR '.join(term() for _ in range(dice.randint(1, 3)))})"

    def joined(operator):
        return f"({operator.join(random_query(dice, depth - 1) for _ in range(dice.randint(2, 3)))})"

    forms = [
        term,
        either,
        lambda: f"{either()} {dice.choice(['NEAR', 'ONEAR'])}/{dice.randint(0, 6)} {either()}",
        lambda: f"atleast(2, {either()})",
    ]
    if depth:
        forms += [
            lambda: joined(" AND "),
            lambda: joined(" OR "),
            lambda: f"NOT {random_query(dice, depth - 1)}",
        ]
    return dice.choice(forms)()
