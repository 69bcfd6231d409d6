"""How boxes on the screen stand to each other."""

from airflow_provider_monitor.model.page import Box

SLACK = 2  # pixels: boxes are rounded, and borders overlap

NOWHERE = Box(0, 0, 0, 0)


def right(box: Box) -> int:
    return box.left + box.width


def bottom(box: Box) -> int:
    return box.top + box.height


def edges(box: Box) -> tuple[int, int]:
    return box.left, right(box)


def share_a_row(one: Box, other: Box) -> bool:
    return min(bottom(one), bottom(other)) - max(one.top, other.top) > SLACK


def share_a_lane(one: Box, other: Box) -> bool:
    return min(right(one), right(other)) - max(one.left, other.left) > SLACK


def line_up(one: Box, other: Box) -> bool:
    return abs(one.left - other.left) <= SLACK and abs(right(one) - right(other)) <= SLACK
