"""Finds a Chromium. Run as a module, it installs one if there is none, and sees that it starts."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress

from airflow_provider_monitor.model.errors import UsageError

_VARIABLE = "MONITOR_CHROMIUM"

_COMMANDS = ("chromium", "google-chrome-stable", "google-chrome", "chromium-browser")
_PLAYWRIGHT_INSTALL = (sys.executable, "-m", "playwright", "install", "--no-shell", "chromium")
_APT_GET = (("update",), ("install", "--yes", "--no-install-recommends", "chromium"))


def find_chromium(playwright_path: str) -> str:
    """The executable that MONITOR_CHROMIUM names, else one on PATH, else the one that Playwright keeps."""
    if named := os.environ.get(_VARIABLE):
        if found := shutil.which(named):
            return found
        raise UsageError(f"{_VARIABLE} is `{named}`, which is not a program")
    if found := next(filter(None, map(shutil.which, (*_COMMANDS, playwright_path))), None):
        return found
    raise UsageError(
        "this page needs a browser, and no Chromium was found; "
        f"run `python -m airflow_provider_monitor.fetch.chromium` to install one, or set {_VARIABLE}"
    )


def ensure_chromium() -> str:
    """The path of an executable that starts. Installs Chromium if there is none."""
    if not os.environ.get(_VARIABLE):
        # Playwright's download lacks the system's libraries, which Debian's package brings along.
        for install in (_install_by_playwright, _install_by_apt):
            with suppress(UsageError):
                return _started_chromium()
            install()
    return _started_chromium()


def _started_chromium() -> str:
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            path = find_chromium(playwright.chromium.executable_path)
        except UsageError:
            if os.environ.get(_VARIABLE):
                raise
            raise UsageError(
                f"Chromium could not be installed; install it yourself, on PATH or named in {_VARIABLE}"
            ) from None
        try:
            playwright.chromium.launch(executable_path=path).new_page().set_content("<p>")
        except Error as error:
            printed = re.search(r"\[err\] (.+)", error.message)
            raise UsageError(
                f"{path} does not start: {printed[1] if printed else error.message.splitlines()[0]}. "
                "If libraries are missing, run `python -m playwright install-deps chromium` as root"
            ) from None
    return path


def _install_by_playwright() -> bool:
    return _succeeds(*_PLAYWRIGHT_INSTALL)


def _install_by_apt() -> bool:
    may_install = shutil.which("apt-get") is not None and os.geteuid() == 0
    return may_install and all(_succeeds("apt-get", *arguments) for arguments in _APT_GET)


def _succeeds(*command: str) -> bool:
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    return subprocess.run(command, env=environment, stdout=sys.stderr, check=False).returncode == 0


if __name__ == "__main__":
    try:
        print(ensure_chromium())
    except UsageError as error:
        sys.exit(str(error))
