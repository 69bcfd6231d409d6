"""Replaces a site's secrets in its pages with placeholders, which a request can turn back into secrets.

Later stages read pages from the archive and links from the ledger, so all that is stored has the placeholder.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from airflow_provider_monitor.config.connection import Connection
from airflow_provider_monitor.config.credentials import markup_spellings, url_spellings
from airflow_provider_monitor.config.deployment import REDACTED, SHORTEST_SECRET
from airflow_provider_monitor.model.page import Page
from airflow_provider_monitor.model.record import digest

_MAY_BE_NEWS = re.compile(r".{,7}|[A-Z]?[a-z ]{,15}|\d{,11}")


@dataclass(frozen=True, repr=False)
class Placeholder:
    text: str
    """It is made from the secret's name and not its value, so it outlasts a change of the secret."""
    secret: str
    spelling: str

    def put_in(self, content: bytes) -> bytes:
        """A secret that could be a word or a number of the news is replaced only as a query's value."""
        for written in map(str.encode, markup_spellings(self.spelling)):
            if not _MAY_BE_NEWS.fullmatch(self.secret):
                content = content.replace(written, self.text.encode())
            elif b"=" + written in content:
                as_value = rb"([?&;][\w.-]{1,64}=)%s(?![\w%%+-])" % re.escape(written)
                content = re.sub(as_value, rb"\g<1>" + self.text.encode(), content)
        return content


def placeholders_of(connection: Connection) -> Iterator[Placeholder]:
    for name, secret in connection.named_secrets.items():
        if len(secret) >= SHORTEST_SECRET:
            for form, spelling in enumerate(url_spellings(secret)):
                text = f"{REDACTED}{digest(connection.id, name, form)[:8]}{REDACTED}"
                yield Placeholder(text, secret, spelling)


def with_placeholders(page: Page, placeholders: Iterable[Placeholder]) -> Page:
    """The longest goes first, since one secret may hold another."""
    distinct = {each.spelling: each for each in reversed(list(placeholders))}
    for placeholder in sorted(distinct.values(), key=lambda each: len(each.spelling), reverse=True):
        page = replace(
            page,
            url=placeholder.put_in(page.url.encode()).decode(),
            body=placeholder.put_in(page.body),
            headers={
                name: placeholder.put_in(value.encode()).decode() for name, value in page.headers.items()
            },
        )
    return page
