"""Tries hard to lose or double a story, on the demo newspaper with its faults switched on.

    python -m tests.soak --seed 7

The seed decides the faults and the moments of the kills. The rest is up to the machine.
"""

import argparse
import os
import random
import resource
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import lxml.html
import psutil

from airflow_provider_monitor.demo.site import Reply, Site
from airflow_provider_monitor.demo.stories import Feature
from airflow_provider_monitor.model.time import day_of
from tests.live_airflow import live_airflow, until
from tests.newspaper import Fault, Faults, Newspaper, serve, write_configs
from tests.newsroom import MONITOR, Newsroom

SECTIONS = ("local", "business")
FEATURES = (Feature.PLAIN, Feature.GALLERIES, Feature.TWO_PAGES)

WALL = (
    "<html><body><h1>Allowance spent</h1><div class=story-body><p>Kindly call again.</p></div></body></html>"
)


class Soak:
    def __init__(self, folder, seed):
        self.folder, self.seed, self.random = folder, seed, random.Random(seed)
        self.room, self.paper = (
            Newsroom(folder),
            Newspaper(datetime.now(UTC) - timedelta(hours=1), quiet=True),
        )
        self.hindered, self.stirred, self.replaced = [], {}, set()
        self.expected = {
            story.title: story for name in SECTIONS for story in self.paper.listed(name, pages=2)
        }

    @contextmanager
    def serving(self):
        with serve(self.paper) as url:
            self.url = url
            self.configs = write_configs(self.room.configs, url, timing="schedule: null")
            for file in self.configs.glob("[a-z]*.yaml"):
                if file.stem not in SECTIONS:
                    file.unlink()
            defaults = self.configs / "_site.yaml"
            text = defaults.read_text()
            defaults.write_text(text.replace("delay: 0.05", "delay: 0\n  timeout: 3\n  strategy: http"))
            self.run()
            yield self
        self.room.close()

    def run(self, *options):
        return self.room.command("run", self.configs, *options)

    def publish(self, count, sections=SECTIONS):
        for _ in range(count):
            self.paper.advance(timedelta(seconds=1))  # a time that many stories share tells none apart
            story = self.paper.publish(self.random.choice(sections), self.random.choice(FEATURES))
            self.expected[story.title] = story

    def check(self):
        """One more run with no fault, then the sink against what the paper printed."""
        self.paper.faults = Faults()
        time.sleep(1)  # the longest Retry-After of the faults
        last = self.run("--retry")
        assert last.returncode == 0, last.stderr
        documents = self.room.documents()  # fails on a half-written line
        repeats = [key for key, n in Counter((d["id"], d["revision"]) for d in documents).items() if n > 1]
        latest = {(d["kind"], d["id"]): d for d in sorted(documents, key=lambda d: d["revision"])}
        texts = sorted((d["title"], d["text"]) for (kind, _), d in latest.items() if kind == "article")
        assert repeats == []
        printed = sorted((story.title, story.text) for story in self.expected.values())
        assert texts == printed, self._explain({title for title, _ in set(texts) ^ set(printed)}, documents)
        assert len(latest) - len(texts) == sum(bool(story.slides) for story in self.expected.values())
        return f"{len(texts)} stories, each once"

    def _explain(self, titles, documents):
        """What the ledger says of the first stories that differ."""
        urls = {d["url"] for d in documents if d["title"] in titles}
        urls |= {self.url + story.path for title, story in self.expected.items() if title in titles}
        answers = (self.room.command("why", url).stdout for url in sorted(urls)[:8])
        return "\n".join([f"{len(titles)} titles differ: {sorted(titles)[:8]}", *answers])

    def stir(self):
        """Edits or moves a new story, or puts a wall or a cut connection on it for a few rounds."""
        for path in [path for path in self.hindered if self.random.random() < 0.4]:
            self.hindered.remove(path)
            del self.paper.overrides[path]
        newest = self.paper.listed("local")[:6]
        story, step = self.random.choice(newest), self.random.choice(["edit", "move", "wall", "cut"])
        if story.path in self.hindered or story.number in self.stirred:
            return
        self.stirred[story.number] = step
        if step in ("edit", "move") or self.random.random() < 0.5:
            del self.expected[story.title]
            self.replaced.add((story.title, story.text))
            original, title = story, f"{story.title}, with a correction"
            story = self.paper.edit(original, title, f"This report was corrected at number {story.number}.")
            story = self.paper.move(original, "corrected-report") if step == "move" else story
            self.expected[title] = story
        if step in ("wall", "cut"):
            self.hindered.append(story.path)
            self.paper.overrides[story.path] = Reply(WALL) if step == "wall" else Fault.DROPPED

    def settle(self):
        """Lifts what `stir` put up, and lets the revisits find the edits that no poll saw."""
        for path in self.hindered:
            del self.paper.overrides[path]
        self.hindered.clear()
        self.room.let_pass(hours=13)
        for name in SECTIONS:
            self.room.run(self.configs / f"{name}.yaml")
        printed = self.replaced | {(story.title, story.text) for story in self.expected.values()}
        articles = self.room.documents(kind="article")
        assert [d["url"] for d in articles if (d["title"], d["text"]) not in printed and not d["flags"]] == []
        return dict(Counter(self.stirred.values()))

    def kill_the_cli(self, kills):
        """Each kill falls between a run's first request and the time at which a whole run would end."""
        span, stages = self._working_time(), Counter()
        while stages.total() < kills:
            self.publish(3, ["local"])
            self.stir()
            process = self._start_and_await_request()
            time.sleep(self.random.uniform(0, span))
            process.kill()
            if process.wait() == -9:
                stages[self._last_stage()] += 1
                span *= 1.02
            else:
                span *= 0.85  # the machine has become faster since the span was measured
        return f"killed {dict(stages)}, amid {self.settle()}; {self.check()}"

    def kill_airflow_tasks(self, kills):
        source = "# airflow dag\nfrom airflow_provider_monitor.factory import build_dags\n"
        source += "globals().update(build_dags('.', default_args={'retries': 20, 'retry_delay': 1}))\n"
        dags, killed = [f"monitor.demo.{name}" for name in SECTIONS], 0
        with live_airflow(self.folder, self.room, monitor_sections=source) as airflow:
            until(lambda: set(dags) <= airflow.dag_ids(), "the DAGs")
            while killed < kills:
                self.publish(8)
                self.stir()
                runs = [airflow.trigger(dag) for dag in dags]
                while killed < kills and any(
                    r["state"] in ("queued", "running") for d in dags for r in airflow.runs(d)
                ):
                    time.sleep(self.random.uniform(0, 1.5))
                    with suppress(IndexError, psutil.NoSuchProcess):
                        self.random.choice(airflow.task_processes()).kill()
                        killed += 1
                for run in runs:
                    airflow.finished(run)
        return f"killed {killed} tasks, amid {self.settle()}; {self.check()}"

    def fail_requests(self, rounds):
        self.paper.faults = Faults(rate=0.3, seed=self.seed, stall_seconds=4)
        for _ in range(rounds):
            self.publish(8)
            assert "Traceback" not in self.run().stderr
        return self.check()

    def fill_the_disk(self):
        """A limit on file size makes writes fail, at another point each time, as on a full disk."""
        failures = 0
        for kilobytes in (0, 4, 40, 80, 160, 320):
            self.publish(4)
            limit = (kilobytes * 1024,) * 2
            done = subprocess.run(
                [MONITOR, "run", self.configs],
                env=self.room.environment,
                capture_output=True,
                text=True,
                preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
            )
            assert "Traceback" not in done.stderr, done.stderr
            assert done.returncode == 0 or "failed" in done.stderr, done.stderr
            failures += done.returncode
        assert failures
        return f"{failures} runs failed clearly; {self.check()}"

    def fail_the_sink(self):
        sink, aside = self.room.home / "documents", self.room.home / "aside"
        sink.rename(aside)
        sink.write_text("")
        self.publish(6)
        assert "The sink jsonl:documents failed" in self.run().stderr
        sink.unlink()
        aside.rename(sink)
        return self.check()

    def overlap_runs(self):
        self.publish(30)
        day = day_of(self.paper.now - timedelta(days=9), "Europe/Madrid")
        self.expected |= {story.title: story for name in SECTIONS for story in self.paper.stories(name, day)}
        with ThreadPoolExecutor(6) as threads:
            list(
                threads.map(
                    lambda options: self.run(*options), [()] * 4 + [("--since", day, "--until", day)] * 2
                )
            )
        return self.check()

    def redesign(self):
        self.publish(8)
        process = self._start_and_await_request(self.configs)
        self.paper.redesign()
        assert process.wait() == 1
        assert set(self.room.titles()) == set(self.expected)
        assert self.run().returncode == 1  # the first section's listing was read before the change
        for name in SECTIONS:
            repaired = self.room.command("repair", self.configs / f"{name}.yaml")
            assert repaired.returncode == 0, repaired.stderr
            (self.configs / f"{name}.yaml").write_text(repaired.stdout)
        self.run("--replay")
        return self.check()

    def change_parts_of_listings(self, rounds):
        """Each story must arrive in the round in which it is published, and not by the feed."""
        for _ in range(rounds):
            self.publish(4)
            for name in SECTIONS:
                markup = Site(self.paper, self.url).answer(f"/{name}/").text
                self.paper.overrides[f"/{name}/"] = Reply(self._partly_changed(markup))
            assert "Traceback" not in self.run().stderr
            assert set(self.room.titles()) == set(self.expected)
        self.paper.overrides.clear()
        ways = Counter(document["found_by"] for document in self.room.documents(kind="article"))
        assert ways.keys() == {"filter", "auto"}
        return f"found by {dict(ways)}; {self.check()}"

    def _partly_changed(self, markup):
        """Gives one card, one box or the whole main part new tags and classes."""
        page = lxml.html.fromstring(markup)
        part = self.random.choice(page.xpath("//main | //main/* | //main//article | //main//li"))
        for element in part.iter("article", "section", "div", "ul", "li"):
            element.tag = self.random.choice(["div", "section"])
            element.set("class", "".join(self.random.choices("bdkmor", k=6)))
        return lxml.html.tostring(page, encoding="unicode")

    def _start_and_await_request(self, path=None):
        before = len(self.paper.requests)
        command = [MONITOR, "run", path or self.configs / "local.yaml"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=self.room.environment, **quiet)
        while len(self.paper.requests) == before and process.poll() is None:
            time.sleep(0.005)
        return process

    def _working_time(self):
        self.publish(6, ["local"])
        process, began = self._start_and_await_request(), time.monotonic()
        process.wait()
        return time.monotonic() - began

    def _last_stage(self):
        with self.room.store.connection() as db:
            counts = db.exec_driver_sql("SELECT counts FROM runs ORDER BY id DESC LIMIT 1").scalar()
        return f"after {counts.count('{') - 1} stages"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=os.getpid())
    parser.add_argument("--kills", type=int, default=200, help="in the CLI")
    parser.add_argument("--task-kills", type=int, default=200, help="in Airflow")
    options = parser.parse_args()
    trials = {
        "kill -9 in the CLI": lambda soak: soak.kill_the_cli(options.kills),
        "30% of requests fail": lambda soak: soak.fail_requests(10),
        "a full disk": Soak.fill_the_disk,
        "a failing sink": Soak.fail_the_sink,
        "overlapping runs": Soak.overlap_runs,
        "a redesign in mid-run": Soak.redesign,
        "parts of a listing change their markup": lambda soak: soak.change_parts_of_listings(40),
        "kill -9 in Airflow tasks": lambda soak: soak.kill_airflow_tasks(options.task_kills),
    }
    print(f"Seed {options.seed}")
    for name, trial in trials.items():
        with tempfile.TemporaryDirectory() as folder, Soak(Path(folder), options.seed).serving() as soak:
            print(f"{name}: {trial(soak)}", flush=True)


if __name__ == "__main__":
    main()
