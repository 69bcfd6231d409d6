"""A small paper whose stories mention clients."""

from airflow_provider_monitor.config.section import stages_of
from airflow_provider_monitor.pipeline.runner import run_stage
from airflow_provider_monitor.store.queries.alerts import alert_statuses
from tests.small_paper import SmallPaper, prose


class Desk(SmallPaper):
    def __init__(self, site, room):
        super().__init__(site, room)
        self.listed = []
        self.list([])
        self.news = self.section()

    def publish(self, path, sentence="Acme recalls its anchors.", **parts):
        self.write(path, body=f"<p>{sentence}</p>{prose(path)}", **parts)
        self.listed += [path] * (path not in self.listed)
        self.list(self.listed)

    def poll(self, *paths, **params):
        """Publishes stories about Acme, and runs the section."""
        for path in paths:
            self.publish(path)
        return self.room.run(self.news, **params)

    def remove(self, path):
        self.site.add(path, status=410)
        return self.poll(urls=[self.base + path])

    def run_until(self, last):
        """A run that is killed after this stage."""
        run = self.room.start(self.news)
        stages = stages_of(run.section, has_alerts=True)
        for stage in stages[: stages.index(last) + 1]:
            run_stage(run, stage)
        return run

    def matched(self, name="acme"):
        return self.paths(self.room.documents(f"alerts/{name}"))

    def paths(self, documents):
        """Each one's path, followed by its revision if that is not the first."""
        revisions = ((each["url"].removeprefix(self.base), each["revision"]) for each in documents)
        return sorted(path if revision == 1 else f"{path} {revision}" for path, revision in revisions)

    def problems(self):
        with self.room.store.connection() as db:
            return {
                s.alert.name: " ".join(f.message for f in s.findings)
                for s in alert_statuses(db)
                if s.findings
            }
