"""An Airflow in an environment of its own."""

import os
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
PINNED = ("--constraint", REPOSITORY / "constraints.txt")


class Installation:
    """A clean environment that has Airflow, and nothing of ours yet."""

    def __init__(self, folder, constraints=PINNED):
        self.folder, self.bin, self.home = folder, folder / "venv" / "bin", folder / "airflow"
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "PYTHON", "VIRTUAL_ENV"))}
        self.environment = kept | {"AIRFLOW_HOME": str(self.home), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        self.run(UV, "venv", "--python", sys.executable, "venv")
        self.pip("install", *constraints, "apache-airflow")

    def run(self, program, *arguments):
        command = [self.bin / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pip(self, verb, *arguments):
        return self.run(UV, "pip", verb, "--python", self.bin / "python", *arguments)
