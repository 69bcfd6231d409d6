"""Processors: steps that another package adds, to enrich or drop each extracted article."""

from functools import cached_property
from typing import NamedTuple, Self

from pydantic import ConfigDict, model_validator

from airflow_provider_monitor.config.block import Block, plugin_options
from airflow_provider_monitor.model.article import Article


class Drop(NamedTuple):
    """A processor's answer for an article that is not to be delivered. `monitor why` shows the reason."""

    reason: str


class Processor(Block):
    """A processor, with its options as fields. A package's entry point names a subclass."""

    def process(self, article: Article) -> Article | Drop:
        """The article, a changed copy of it from `article.replace(...)`, or a `Drop`."""
        raise NotImplementedError


class ProcessorEntry(Block):
    """A processor's name, with its options under it. A bare string is the name."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def _from_string(cls, text: str) -> object:
        return {text: {}}

    @model_validator(mode="after")
    def _names_one_processor(self) -> Self:
        if len(self.model_extra or ()) != 1:
            raise ValueError("must name one processor; start each with its own `-`")
        self._load()  # not kept: the config is pickled, and a processor may not allow that
        return self

    @cached_property
    def loaded(self) -> tuple[str, Processor]:
        """The name and the processor, which is made once in each process."""
        return self._load()

    def _load(self) -> tuple[str, Processor]:
        [(name, options)] = (self.model_extra or {}).items()
        return name, plugin_options("processor", name, {} if options is None else options, Processor)
