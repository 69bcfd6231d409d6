"""The indexes behind the search for documents. Each database spells them in its own way."""

from alembic import op

revision = "0002"
down_revision = "0001"

_DATED = "CASE WHEN {0}published < {0}fetched_at THEN {0}published ELSE {0}fetched_at END"


def upgrade() -> None:
    op.execute(f"CREATE INDEX search_dates ON documents (({_DATED.format('')}), id)")
    for statement in _sqlite() if op.get_bind().dialect.name == "sqlite" else _postgresql():
        op.get_bind().exec_driver_sql(statement)


def _sqlite() -> list[str]:
    into = "INSERT INTO search_words (rowid, title, text)"
    out_of = "INSERT INTO search_words (search_words, rowid, title, text)"
    forget = f"{out_of} SELECT 'delete', {_entry('old')} WHERE json_valid(old.body);"
    learn = f"{into} SELECT {_entry('new')} WHERE json_valid(new.body);"
    return [
        """CREATE VIRTUAL TABLE search_words USING fts5(
            title, text, content='', columnsize=0,
            tokenize="unicode61 remove_diacritics 2 categories 'L* N* M*'")""",
        f"{into} SELECT {_entry('documents')} FROM documents WHERE json_valid(body)",
        f"CREATE TRIGGER search_added AFTER INSERT ON documents BEGIN {learn} END",
        f"CREATE TRIGGER search_changed AFTER UPDATE ON documents BEGIN {forget} {learn} END",
        f"CREATE TRIGGER search_removed AFTER DELETE ON documents BEGIN {forget} END",
    ]


def _entry(row: str) -> str:
    """FTS5 can only order by its key. So the key is the document's minute, followed by its row."""
    minute = f"max(0, strftime('%s', substr({_DATED.format(f'{row}.')}, 1, 19)) / 60)"
    texts = f"json_extract({row}.body, '$.title'), json_extract({row}.body, '$.text')"
    return f"({minute} << 32) | {row}.rowid, {texts}"


def _postgresql() -> list[str]:
    # PostgreSQL refuses a NUL in JSON and a vector over 1 MB, and neither may stop a delivery.
    document = r"CAST(replace(body, '\u0000', '\u0020') AS json)"
    text = f"coalesce({document}->>'title', '') || ' ' || ({document}->>'text')"
    return [
        f"""ALTER TABLE documents ADD COLUMN search_vector tsvector
            GENERATED ALWAYS AS (to_tsvector('simple', left({text}, 100000))) STORED""",
        "CREATE INDEX search_words ON documents USING gin (search_vector)",
    ]
