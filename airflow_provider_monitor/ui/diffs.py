"""Two texts as the lines of a unified diff."""

import difflib


def diff(before: str, after: str, name: str = "", context: int = 1) -> list[str]:
    """With the file's `name`, it is a patch."""
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm="", n=context)
    return list(lines) if name else [line for line in list(lines)[2:] if not line.startswith("@@")]
