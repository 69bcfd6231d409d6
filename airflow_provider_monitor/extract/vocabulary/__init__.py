"""The word lists, by language, and the rules for words and sentences.

Each list is a table from a language's ISO 639-1 code to a regular expression. To add a language, add its
line to each table, and write a code that is a Python keyword like `is_`. A phrase that several languages
share is listed once, under the first of them.
"""

import re


def any_language(**table: str) -> str:
    """A regular expression, as one group, that matches what any line of the table matches."""
    return f"(?:{'|'.join(table.values())})"


def language_pattern(**table: str) -> re.Pattern[str]:
    return re.compile(any_language(**table))
