"""Mails an alert's report. Each digest goes on where the last one ended, so a failed one loses nothing."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from airflow_provider_monitor.config.alert import Digest
from airflow_provider_monitor.config.deployment import redact
from airflow_provider_monitor.model.errors import SinkError
from airflow_provider_monitor.model.record import digest as digest_of
from airflow_provider_monitor.pipeline.alerts.report import Report
from airflow_provider_monitor.store.store import Store
from airflow_provider_monitor.store.tables.alerts import DIGEST, LOCK


class Mail(NamedTuple):
    subject: str
    html: str
    message_id: str
    """The same after a kill, so that a mailbox that already has it can drop the second."""


Mailer = Callable[[Mail], Sequence[str]]
"""Sends it to the digest's recipients, and returns those that the server refused while it accepted others."""


def send_digest(name: str, digest: Digest, store: Store, mail: Mailer) -> tuple[Report, str | None]:
    """The report that was sent, and a sentence on those who did not get it. Raises if nobody did."""
    now = datetime.now(UTC)
    with store.read() as tables:
        after, last = tables.alerts.digested_to(name) or 0, tables.matches.last_id(name)
        clippings = tables.matches.clippings(name, after=after, up_to=last)
    day = now.astimezone(ZoneInfo(digest.timezone)).date()
    report = Report(name, f"for {day.day} {day:%B %Y}", digest.timezone, clippings)
    message_id = f"<{digest_of(name, day, after, last)}@airflow-provider-monitor>"
    try:
        refused = mail(Mail(f"{name}: {report.summary}", report.html(), message_id))
    except Exception as error:  # Airflow's hook raises its own errors, smtplib's and the socket's
        failure = redact(f"The digest was not sent: {error}. The next one will hold its stories.")
        with store.write(LOCK) as tables:
            tables.alerts.note_failure(name, DIGEST, failure, now)
        raise SinkError(failure) from None
    problem = f"The mail server refused the digest for {', '.join(refused)}." if refused else None
    with store.write(LOCK) as tables:
        tables.alerts.note_digested(name, last)
        if problem:
            tables.alerts.note_failure(name, DIGEST, problem, now)
        else:
            tables.alerts.clear_failure(name, DIGEST)
    return report, problem
