"""The operators of the alerts' own DAGs."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseOperator, Context

from airflow_provider_monitor.config.alert import Digest
from airflow_provider_monitor.hooks.settings import airflow_settings
from airflow_provider_monitor.model.errors import UsageError
from airflow_provider_monitor.model.health import Level
from airflow_provider_monitor.operators.base import task_failure

if TYPE_CHECKING:
    from airflow_provider_monitor.pipeline.alerts.digest import Mail

_PROBLEMS_NAMED = 20


class CheckAlertsOperator(BaseOperator):
    """Does the alerts' work that no section's run has done, and fails while an alert is broken.

    :param folder: the folder `_alerts`.
    """

    def __init__(self, *, folder: Path | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.folder = folder

    def execute(self, context: Context) -> None:
        from airflow_provider_monitor.operators.task_log import TaskLog
        from airflow_provider_monitor.pipeline.alerts.upkeep import keep_up
        from airflow_provider_monitor.store.queries.alerts import alert_statuses
        from airflow_provider_monitor.store.store import Store

        settings, dag_run = airflow_settings(), context["dag_run"]
        with closing(Store.open(settings.store)) as store:
            folder, is_scheduled = Path(self.folder).absolute(), dag_run.run_type == "scheduled"
            keep_up(folder, store, settings, TaskLog(self.log), dag_run.run_after, scheduled=is_scheduled)
            with store.connection() as db:
                statuses = alert_statuses(db)
        findings = [
            (f"Alert {each.alert.name}: {f.message}", f.level) for each in statuses for f in each.findings
        ]
        for message, level in findings:
            (self.log.error if level == Level.BROKEN else self.log.warning)("%s", message)
        if problems := [message for message, level in findings if level == Level.BROKEN]:
            raise task_failure(*problems[:_PROBLEMS_NAMED])


class SendDigestOperator(BaseOperator):
    """Mails the report of an alert's matches since its last digest.

    :param alert: the alert's name.
    :param folder: the folder `_alerts`.
    """

    def __init__(self, *, alert: str, digest: Digest, folder: Path | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.alert = alert
        self.digest = digest
        self.folder = folder

    def execute(self, context: Context) -> None:
        from airflow_provider_monitor.pipeline.alerts.adoption import adopt_alerts
        from airflow_provider_monitor.pipeline.alerts.digest import send_digest
        from airflow_provider_monitor.store.store import Store

        settings = airflow_settings()
        with closing(Store.open(settings.store)) as store:
            adopt_alerts(Path(self.folder).absolute(), store, settings, made_at=context["dag_run"].run_after)
            report, problem = send_digest(self.alert, self.digest, store, self._mail)
        self.log.info("Sent: %s", report.summary)
        if problem:
            raise task_failure(problem)  # with no retry, since the others have it

    def _mail(self, mail: "Mail") -> list[str]:
        from smtplib import SMTPRecipientsRefused

        from airflow.providers.smtp.hooks.smtp import SmtpHook

        refused = []
        with SmtpHook(self.digest.connection) as hook:
            if not hook.from_email:
                raise UsageError(f"the connection `{self.digest.connection}` needs `from_email` in its extra")
            # One at a time, since the hook tells of a refusal only if it is of all the recipients.
            for recipient in self.digest.to:
                try:
                    hook.send_email_smtp(
                        to=recipient,
                        subject=mail.subject,
                        html_content=mail.html,
                        custom_headers={"Message-ID": mail.message_id},
                    )
                except SMTPRecipientsRefused:
                    refused.append(recipient)
                    if len(refused) == len(self.digest.to):
                        raise
        return refused
