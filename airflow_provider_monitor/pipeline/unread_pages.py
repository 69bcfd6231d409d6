"""The findings for stored pages that a run needed and could not read."""

from collections.abc import Mapping

from airflow_provider_monitor.model.health import Finding, IssueKind, broken
from airflow_provider_monitor.pipeline.run import Run

_NAMED = 10


def unread_findings(run: Run, causes: Mapping[str, str], consequence: str) -> list[Finding]:
    """`causes` is by URL. The finding names the first pages, and the run's log has all."""
    if not causes:
        return []
    for url, cause in causes.items():
        run.observer.tell(f"Could not read the stored copy of {url}: {cause}")
    urls = list(causes)
    named = ", ".join(urls[:_NAMED]) + (f" and {len(urls) - _NAMED} more" if urls[_NAMED:] else "")
    message = (
        f"{run.stage} could not read the stored copy of {named}: {causes[urls[0]]}. {consequence}"
        " If pages are missing, check that all machines share `[monitor] archive`."
    )
    return [broken(IssueKind.ARCHIVE, message)]
