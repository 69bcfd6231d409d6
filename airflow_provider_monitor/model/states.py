"""The states of a link, the stages of a run, and what the stages count."""

from enum import StrEnum


class State(StrEnum):
    """Where a link stands, from the best state to the worst."""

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
    ALERTS = "match_alerts"
    EMIT = "emit"
    HEALTH = "check_health"


class Count(StrEnum):
    """What a stage counts. The values are stored with each run, and are the names of its metrics."""

    PAGES = "pages"
    HEADLINES = "headlines"
    NEW = "new"
    REOPENED = "reopened"
    KNOWN = "known"
    EXCLUDED = "excluded"
    NOT_NEW = "not new"
    OF_OTHER_DAYS = "of other days"
    TRIED_AGAIN = "tried again"
    STORED_ARTICLES = "stored articles"
    PRUNED_ARTICLES = "pruned articles"
    STORED_LISTINGS = "stored listings"
    IN_A_GROUP = "in a group"
    IN_NO_GROUP = "in no group"
    FETCHED = "fetched"
    SHARED = "shared"
    NOT_MODIFIED = "not modified"
    POSTPONED = "postponed"
    FAILED = "failed"
    QUARANTINED = "quarantined"
    GONE = "gone"
    LEFT_FOR_ANOTHER_RUN = "left for another run"
    BY_FILTER = "by filter"
    FELL_BACK = "fell back"
    AUTOMATICALLY = "automatically"
    TO_BE_FETCHED_AGAIN = "to be fetched again"
    WITH_A_GALLERY = "with a gallery"
    WITHOUT_A_GALLERY = "without a gallery"
    REVISED = "revised"
    UNCHANGED = "unchanged"
    DUPLICATE = "duplicate"
    KNOWN_FROM_ANOTHER_SECTION = "known from another section"
    NOT_THE_STORY = "not the story"
    MATCHES = "matches"
    DOCUMENTS = "documents"
    STORIES = "stories"
    ARTICLES = "articles"
    GALLERIES = "galleries"
    REVISIONS = "revisions"
    REPEATS = "repeats"
