"""Who holds a claim, and whether they are still there."""

import os
import socket
import uuid
from datetime import datetime, timedelta

import psutil

LEASE_DURATION = timedelta(minutes=2)
"""How long a claim outlives a process that died on another machine."""
_LONGEST_CLAIM = timedelta(minutes=30)  # one that ends later was made before the clock was set back


def new_lease_owner() -> str:
    return f"{socket.gethostname()}|{_process(os.getpid())}|{uuid.uuid4().hex[:8]}"


def is_lease_over(owner: str | None, claimed_until: datetime | None, now: datetime) -> bool:
    if owner is None or claimed_until is None or not now < claimed_until < now + _LONGEST_CLAIM:
        return True
    machine, process, _ = owner.split("|")
    return machine == socket.gethostname() and _process(int(process.partition("@")[0])) != process


def _process(pid: int) -> str | None:
    """The start time tells a process from a later one with the same id."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return f"{pid}@{process.create_time() - psutil.boot_time():.1f}"
    except psutil.Error:
        return None
