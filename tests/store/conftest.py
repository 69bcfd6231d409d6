import subprocess
import sys
import textwrap
from contextlib import ExitStack

import pytest

_PREAMBLE = """\
import os
from airflow_provider_monitor.store.store import Store
store_url = os.environ["MONITOR_STORE"]
def start():
    print("ready", flush=True)
    input()
"""


@pytest.fixture
def together(room):
    """Runs each program in a process of its own. All wait in `start()` for the slowest to get there."""

    def run(*programs):
        with ExitStack() as stack:
            processes = [stack.enter_context(_process(program, room)) for program in programs]
            for process in processes:
                stack.callback(process.kill)
            assert [process.stdout.readline() for process in processes] == ["ready\n"] * len(processes)
            for process in processes:
                print(file=process.stdin, flush=True)
            outputs = [process.communicate(timeout=120)[0] for process in processes]
            assert [process.returncode for process in processes] == [0] * len(processes)
            return outputs

    return run


def _process(program, room):
    command = [sys.executable, "-c", _PREAMBLE + textwrap.dedent(program)]
    return subprocess.Popen(
        command, env=room.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
