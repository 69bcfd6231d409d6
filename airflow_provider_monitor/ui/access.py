"""The logged-in user, their sections and those DAGs' runs. The pages use Airflow's internals only here."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from airflow.api.common.trigger_dag import trigger_dag
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import AccessView, DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models.dag import DagModel, DagTag
from airflow.models.dagbundle import DagBundleModel
from airflow.models.dagrun import DagRun
from airflow.models.errors import ParseImportError
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from airflow.utils.state import State
from airflow.utils.types import DagRunTriggeredByType, DagRunType
from fastapi import Depends
from sqlalchemy import select

from airflow_provider_monitor.config.section import DAG_ID_PREFIX, dag_id_of, section_id_of
from airflow_provider_monitor.config.values import BROKEN_CONFIG_TAG
from airflow_provider_monitor.model.errors import ConfigError

_TRIGGERED_RUNS_SEARCHED = 100


class SectionDag(NamedTuple):
    """What Airflow knows of a section's DAG."""

    id: str
    description: str | None
    is_paused: bool
    is_stale: bool
    """Its file is gone, or the DAG file no longer loads."""
    tags: Collection[str]
    team: str | None

    @property
    def has_broken_config(self) -> bool:
        return BROKEN_CONFIG_TAG in self.tags


class BackfillRun(NamedTuple):
    """A DAG run that was triggered with `since`."""

    id: str
    since: str
    until: str | None
    state: str
    asked_at: datetime
    user: str | None
    tasks: int
    tasks_done: int

    @property
    def is_over(self) -> bool:
        return self.state in State.finished_dr_states


class User:
    """A logged-in user, for one request. They may see a section if they may read its DAG."""

    def __init__(self, user: GetUserDep) -> None:
        self._user = user
        self._manager = get_auth_manager()

    @property
    def name(self) -> str:
        return str(self._user.get_name())

    @cached_property
    def sections(self) -> dict[str, SectionDag]:
        return self._readable(self._all_sections)

    @property
    def reads_every_section(self) -> bool:
        return len(self.sections) == len(self._all_sections)

    def readable_among(self, section_ids: Iterable[str]) -> dict[str, SectionDag]:
        """Those of the sections that the user may read."""
        return self._readable(_dags(only=[dag_id_of(section) for section in section_ids]))

    def may_edit(self, dag: SectionDag) -> bool:
        return self._may("PUT", [dag])

    def may_trigger(self, dag: SectionDag) -> bool:
        details = DagDetails(id=dag.id, team_name=dag.team)
        return self._manager.is_authorized_dag(
            method="POST", access_entity=DagAccessEntity.RUN, details=details, user=self._user
        )

    def trigger(self, dag: SectionDag, conf: dict[str, str]) -> None:
        by = DagRunTriggeredByType.UI
        trigger_dag(
            dag.id, conf=conf, triggered_by=by, triggering_user_name=self.name, replace_microseconds=False
        )

    @property
    def sees_plugins(self) -> bool:
        """Whether Airflow shows this user the Monitor menu, its tabs and the frame around a page."""
        return self._manager.is_authorized_view(access_view=AccessView.PLUGINS, user=self._user)

    def config_errors(self) -> list[str]:
        """The text of the import errors that `raise_config_errors` caused."""
        may_view = self._manager.is_authorized_view(access_view=AccessView.IMPORT_ERRORS, user=self._user)
        # One error lists the files of every site.
        if not (may_view and self.reads_every_section):
            return []
        ours = ParseImportError.stacktrace.contains(f"{ConfigError.__module__}.{ConfigError.__name__}: ")
        with create_session() as session:
            return [text or "" for text in session.scalars(select(ParseImportError.stacktrace).where(ours))]

    @cached_property
    def _all_sections(self) -> dict[str, SectionDag]:
        return _dags()

    def _readable(self, dags: dict[str, SectionDag]) -> dict[str, SectionDag]:
        # Most users may read everything. To ask that is far cheaper than a list, with a thread for each DAG.
        if self._may("GET", dags.values()):
            return dags
        allowed = self._manager.get_authorized_dag_ids(user=self._user)
        return {section: dag for section, dag in dags.items() if dag.id in allowed}

    def _may(self, method: Literal["GET", "PUT"], dags: Iterable[SectionDag]) -> bool:
        return self._manager.batch_is_authorized_dag(
            [{"method": method, "details": DagDetails(id=dag.id, team_name=dag.team)} for dag in dags],
            user=self._user,
        )


LoggedIn = Annotated[User, Depends()]


class DagDocs(NamedTuple):
    text: str
    parsed_at: datetime | None
    """When Airflow last found the DAG changed."""


def docs_of(dag: SectionDag) -> DagDocs:
    with create_session() as session:
        stored = SerializedDagModel.get(dag.id, session=session)
        if not (stored and stored.data):
            return DagDocs("", None)
        return DagDocs(str(stored.data["dag"].get("doc_md", "")), stored.last_updated)


def backfill_runs(dag: SectionDag, limit: int) -> list[BackfillRun]:
    """The latest ones, newest first."""
    triggered = select(DagRun).where(DagRun.dag_id == dag.id, DagRun.run_type == DagRunType.MANUAL)
    with create_session() as session:
        runs = session.scalars(triggered.order_by(DagRun.id.desc()).limit(_TRIGGERED_RUNS_SEARCHED))
        return [_backfill_run(run) for run in [run for run in runs if _is_backfill(run.conf or {})][:limit]]


def _is_backfill(conf: dict[str, object]) -> bool:
    return bool(conf.get("since")) and not (conf.get("replay") or conf.get("refetch"))


def _backfill_run(run: DagRun) -> BackfillRun:
    conf, done = run.conf or {}, [task.state in State.finished for task in run.task_instances]
    days = (conf["since"], conf.get("until"))
    return BackfillRun(
        run.run_id, *days, run.state, run.run_after, run.triggering_user_name, len(done), sum(done)
    )


def _dags(only: list[str] | None = None) -> dict[str, SectionDag]:
    ours = DagModel.dag_id.startswith(DAG_ID_PREFIX) if only is None else DagModel.dag_id.in_(only)
    facts = (DagModel.dag_id, DagModel.description, DagModel.is_paused, DagModel.is_stale)
    with create_session() as session:
        rows = session.connection().execute(select(*facts, DagModel.bundle_name).where(ours)).all()
        tags = defaultdict(list)
        tagged = select(DagTag.dag_id, DagTag.name).join(DagModel).where(ours, DagTag.name != "monitor")
        for dag_id, tag in session.connection().execute(tagged):
            tags[dag_id].append(tag)
        teams = DagBundleModel.get_team_names({row[-1] for row in rows}, session=session)
    return {
        section: SectionDag(dag_id, description, paused, stale, tags[dag_id], teams.get(bundle))
        for dag_id, description, paused, stale, bundle in rows
        if (section := section_id_of(dag_id))
    }
