"""The words for where a link stands."""

from enum import StrEnum


class State(StrEnum):
    """From the best fate to the worst."""

    DELIVERED = "delivered"
    DUPLICATE = "duplicate"
    WAITING = "waiting"
    QUARANTINED = "quarantined"
    EXCLUDED = "excluded"


class Stage(StrEnum):
    """The steps of a run, in order, by their task ids."""

    LISTING = "fetch_listing"
    TITLES = "filter_titles"
    GROUPS = "assign_groups"
    FETCH = "fetch_articles"
    CONTENT = "filter_content"
    GALLERY = "filter_gallery"
    DEDUP = "dedup"
    EMIT = "emit"
    HEALTH = "check_health"
