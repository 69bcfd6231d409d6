"""The threads that parse and read pages."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Result = TypeVar("_Result")

# lxml and gzip free the interpreter, but the rest is Python. More than two only queue for it, at a cost.
READERS = ThreadPoolExecutor(2, thread_name_prefix="reader")


async def in_reader(work: Callable[..., _Result], *arguments: object) -> _Result:
    return await asyncio.get_running_loop().run_in_executor(READERS, work, *arguments)
