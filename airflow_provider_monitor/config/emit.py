"""The rules that say where documents go."""

import re
from collections.abc import Iterable
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from airflow_provider_monitor.config.block import Block, plugin_options
from airflow_provider_monitor.config.values import ConnectionId, Folder, Many
from airflow_provider_monitor.model.headline import Pocket


class GroupChoice(Block):
    """Picks content groups. A bare string is a key."""

    shorthand = "key"

    key: str | None = None
    """The group with this key."""
    starts_with: str | None = None
    """Every group whose key starts with this."""

    @model_validator(mode="after")
    def _has_one_criterion(self) -> Self:
        if (self.key is None) == (self.starts_with is None):
            raise ValueError("needs either `key` or `starts_with`")
        return self

    def matches(self, pocket: Pocket) -> bool:
        return pocket.key == self.key if self.starts_with is None else pocket.key.startswith(self.starts_with)


class SinkOptions(Block):
    """The options of a sink that another package adds. The package's entry point names a subclass."""

    def open(self, section: Any) -> Any:
        """The `sinks.base.Sink` for this `Section`. Every poll calls this, so connect only in `write`."""
        raise NotImplementedError


class Atom(Block):
    """An Atom feed for each section. A bare string is the path."""

    shorthand = "path"

    path: Folder
    """A folder or fsspec URL. The feed is `<site>/<section>.xml` in it."""
    entries: int = Field(default=500, ge=1, le=10_000)
    """The feed holds this many of the documents delivered last."""
    url: str | None = Field(default=None, pattern=r"^https?://\S+$")
    """The web address at which the folder is served. Without it, a feed's link to itself is relative."""


class Webhook(Block):
    """Signed POST requests. A bare string is the connection."""

    shorthand = "connection"

    connection: ConnectionId
    """The connection with the receiver's URL as its host and the signing key as its password."""
    batch_size: int = Field(default=100, ge=1, le=500)
    """Documents in one request, at most."""


class OpenSearch(Block):
    """An OpenSearch index with the latest revision of each document. A bare string is the connection."""

    shorthand = "connection"

    connection: ConnectionId
    """The connection with the cluster's URL and login."""
    index: str = "documents"
    """The index, which is created if need be."""

    @field_validator("index")
    @classmethod
    def _is_an_index_name(cls, index: str) -> str:
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,200}", index):
            raise ValueError("takes lower-case letters, digits, `.`, `-` and `_`")
        return index


class Destination(Block):
    """One sink: a built-in one, or one that an installed package adds under a key of its own."""

    model_config = ConfigDict(extra="allow")

    jsonl: Folder | None = None
    """A folder or fsspec URL for JSON Lines files. A relative path starts at the home folder."""
    atom: Atom | None = None
    """An Atom feed for each section."""
    webhook: Webhook | None = None
    """Signed POST requests."""
    opensearch: OpenSearch | None = None
    """An OpenSearch index."""
    groups: Many[GroupChoice] = ()
    """Take only stories that stand in these content groups."""

    @model_validator(mode="after")
    def _names_one_sink(self) -> Self:
        built_in = [sink for sink in (self.jsonl, self.atom, self.webhook, self.opensearch) if sink]
        sinks = [*built_in, *self.added_sinks()]
        if not sinks:
            raise ValueError("needs a place to write to, such as `jsonl: documents`")
        if len(sinks) > 1:
            raise ValueError("names several sinks in one entry; start each with its own `-`")
        return self

    def added_sinks(self) -> list[SinkOptions]:
        extra = self.model_extra or {}
        return [
            plugin_options("sink", key, value, SinkOptions, type(self).model_fields)
            for key, value in extra.items()
        ]

    def chosen(self, pockets: Iterable[Pocket]) -> list[Pocket]:
        return [pocket for pocket in pockets if any(choice.matches(pocket) for choice in self.groups)]
