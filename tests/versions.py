"""Helpers for tests that follow an article through its versions."""

from datetime import UTC, datetime, timedelta

HEADLINE = "Night ferry returns to the islands"


def revisions(room, kind="article"):
    """For each id in order of arrival, its documents."""
    by_id = {}
    for document in room.documents(kind=kind):
        by_id.setdefault(document["id"], []).append(document)
    return list(by_id.values())


def shape(room):
    return [len(documents) for documents in revisions(room)]


def poll_for(room, section, hours, every=1):
    for _ in range(int(hours / every)):
        room.let_pass(hours=every, seconds=1)
        result = room.run(section)
    return result


def stamp(**later):
    return (datetime.now(UTC) + timedelta(**later)).isoformat()
