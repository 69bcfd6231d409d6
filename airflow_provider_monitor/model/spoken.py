"""Lengths of time, as a config writes them."""


def format_duration(seconds: float) -> str:
    parts = []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        count, seconds = divmod(seconds, size)
        parts += [f"{count:.0f}{unit}"] if count else []
    return "".join(parts) + (f"{seconds:g}s" if seconds or not parts else "")
