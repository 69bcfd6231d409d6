"""Leases on links, batches and request slots: who owns one, and whether it is over."""

import os
import socket
import uuid
from datetime import datetime, timedelta

import psutil

LEASE_DURATION = timedelta(minutes=2)
"""How long a lease outlives a process that died on another machine."""
_LONGEST_LEASE = timedelta(minutes=30)  # one that ends later was made before the clock was set back


def new_lease_owner() -> str:
    """A unique name that also says which machine and process it is."""
    return f"{socket.gethostname()}|{_process_id(os.getpid())}|{uuid.uuid4().hex[:8]}"


def is_lease_over(owner: str | None, until: datetime | None, now: datetime) -> bool:
    """Whether there is no lease, its time is up, or its owner was on this machine and has ended."""
    if owner is None or until is None or not now < until < now + _LONGEST_LEASE:
        return True
    return is_process_gone(owner)


def is_process_gone(owner: str) -> bool:
    """Whether the owner was on this machine and has ended."""
    machine, process, _ = owner.split("|")
    return machine == socket.gethostname() and _process_id(int(process.partition("@")[0])) != process


def _process_id(pid: int) -> str | None:
    """The pid and start time, since a pid is used again. None if no such process runs."""
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        return f"{pid}@{process.create_time() - psutil.boot_time():.1f}"
    except psutil.Error:
        return None
