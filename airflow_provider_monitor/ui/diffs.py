"""What changed between two texts."""

from difflib import unified_diff


def patch(before: str, after: str, name: str) -> list[str]:
    return list(unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


def changed_lines(before: str, after: str) -> list[str]:
    """Each starts with `-` or `+`."""
    return [f"{line[0]} {line[1:]}" for line in patch(before, after, "")[2:] if line[0] in "-+"]
