import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.newsroom import MONITOR
from tests.small_paper import article, cards


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_run_sums_up_and_why_and_status_tell_the_rest(room, news):
    news.list(["/a", "/b"])

    ran = room.command("run", news.section().parent)

    assert ran.returncode == 0
    assert ran.stdout.splitlines()[1].split() == ["paper/news", "healthy", *"22200002"]
    [fate] = lines(room.command("why", f"{news.base}/a", "--json"))
    assert (fate["state"], fate["history"][0]["text"]) == ("delivered", "found at rank 1")
    assert lines(room.command("why", f"{news.base}/never", "--json"))[0]["state"] == "unknown"
    assert lines(room.command("status", "--json"))[0]["level"] == "healthy"


def test_run_shows_a_progress_bar_on_a_terminal(room, news):
    news.list(["/a", "/b"])
    screen, terminal = pty.openpty()
    environment = room.environment | {"TERM": "xterm"}
    command, shown = [MONITOR, "run", news.section()], b""

    with subprocess.Popen(command, env=environment, stderr=terminal, stdout=subprocess.DEVNULL) as run:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)

    assert (run.returncode, b"fetch_articles" in shown) == (0, True)


def test_exit_statuses(room, news):
    news.list(["/a"])
    good, unreachable = news.section(), news.section(at="/missing", name="other/news")
    assert room.command("run", unreachable, good).returncode == 1
    assert room.command("status").returncode == 1
    assert len(room.documents()) == 1

    wrong = room.command("run", room.section("urll: x", "third/news"), good)

    assert (wrong.returncode, "did you mean `url`" in wrong.stderr, "paper/news" in wrong.stdout) == (
        2,
        True,
        True,
    )
    assert room.command("run", good, "--since", "yesterday").returncode == 2
    assert room.command("run", room.configs / "absent").returncode == 2


@pytest.mark.parametrize("arguments", [("why", "https://news.example.com/a"), ("status",), ("prune",)])
def test_readers_create_no_store_and_say_where_they_looked(room, arguments):
    result = room.command(*arguments)

    assert (result.returncode, str(room.home) in result.stderr, room.home.exists()) == (2, True, False)


def test_validate_and_schema(room):
    room.section("url: https://news.example.com/")
    assert room.command("validate", room.configs).returncode == 0
    broken = room.section("url: https://news.example.com/\nschedule: often", "paper/other")

    result = room.command("validate", room.configs)

    assert (result.returncode, result.stdout.startswith(f"{broken}:2: ")) == (2, True)
    assert "filters" in json.loads(room.command("schema").stdout)["properties"]


def test_preview_and_extract_on_saved_pages_request_and_store_nothing(room, news, site, tmp_path):
    section = news.section("groups: {selector: h2, extractors: {name: INNER_TEXT}}")
    (tmp_path / "listing.html").write_text("<h2>Últimas noticias</h2>" + cards({"/a": "Quay \x1b[2Jreopens"}))
    (tmp_path / "story.html").write_text(article("Quay reopens"))

    [headline] = lines(room.command("preview", section, "--input", tmp_path / "listing.html", "--json"))
    [document] = lines(
        room.command("extract", f"{news.base}/a", "--input", tmp_path / "story.html", "--config", section)
    )

    assert (headline["url"], headline["rank"], headline["pocket"]["key"]) == (
        f"{news.base}/a",
        1,
        "últimasnoticias",
    )
    assert (document["title"], document["extracted_by"]) == ("Quay reopens", "filter")
    assert "\x1b" not in room.command("preview", section, "--input", tmp_path / "listing.html").stdout
    assert (site.connections, room.home.exists()) == (0, False)


def test_preview_and_extract_fetch_without_storing(room, news):
    news.list(["/a", "/b"])

    assert len(lines(room.command("preview", news.section(), "--json"))) == 2
    assert lines(room.command("extract", f"{news.base}/a"))[0]["extracted_by"] == "auto"
    assert room.command("extract", f"{news.base}/missing").returncode == 1
    assert not room.home.exists()


def test_preview_does_not_hide_a_broken_filter_behind_the_fallback(room, news):
    news.list([f"/news/harbour-report-{n}" for n in range(4)], kind="tile")

    result = room.command("preview", news.section(), "--json")

    assert (result.returncode, result.stdout, "No title filter matches" in result.stderr) == (1, "", True)


def test_a_dry_run_shows_the_difference_and_delivers_nothing(room, news):
    news.write("/a", body='<p>Story.</p><p class="ad">Buy rope.</p>')
    news.list(["/a"])
    room.run(news.section())
    section = news.section(filters="filters: {title: li, content: {css: .body, discard: .ad}}")

    assert "-Buy rope." in room.command("run", section, "--replay", "--dry-run").stdout
    assert len(room.documents()) == 1


def test_starting_the_command_imports_nothing_heavy():
    script = "import sys, airflow_provider_monitor.cli.app; print(*sys.modules)"

    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()

    assert not {"airflow", "aiohttp", "lxml", "playwright", "pydantic", "sqlalchemy"} & set(loaded)


def test_a_replay_that_changes_nothing_counts_no_delivery(room, news):
    news.list(["/a", "/b"])
    room.run(news.section())

    ran = room.command("run", news.section(), "--replay")

    assert ran.stdout.splitlines()[1].split() == ["paper/news", "healthy", *"00000000"]
    assert "2 articles read again, 2 unchanged" in ran.stderr


def test_validate_prints_no_control_character_of_a_file_name(room, tmp_path):
    file = tmp_path / "news\x1b[2J.yaml"
    file.write_text("url: https://example.com/")

    assert "news[2J.yaml" in room.command("validate", file).stdout
