"""The rules that say where documents go."""

from collections.abc import Iterable
from typing import Self

from pydantic import model_validator

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.values import Many
from airflow_provider_monitor.model.headline import Pocket


class GroupChoice(Block):
    """Picks content groups. A bare string is a key."""

    shorthand = "key"

    key: str | None = None
    """The group with this key."""
    starts_with: str | None = None
    """Every group whose key starts with this."""

    @model_validator(mode="after")
    def _picks_one_way(self) -> Self:
        if (self.key is None) == (self.starts_with is None):
            raise ValueError("needs either `key` or `starts_with`")
        return self

    def picks(self, pocket: Pocket) -> bool:
        return pocket.key == self.key if self.starts_with is None else pocket.key.startswith(self.starts_with)


class Destination(Block):
    """One sink."""

    jsonl: str | None = None
    """A folder or fsspec URL for JSON Lines files. A relative path starts at the home folder."""
    groups: Many[GroupChoice] = ()
    """Take only stories that stand in these content groups."""

    @model_validator(mode="after")
    def _names_a_sink(self) -> Self:
        if not self.jsonl:
            raise ValueError("needs a place to write to, such as `jsonl: documents`")
        return self

    def chosen(self, pockets: Iterable[Pocket]) -> list[Pocket]:
        return [pocket for pocket in pockets if any(choice.picks(pocket) for choice in self.groups)]
