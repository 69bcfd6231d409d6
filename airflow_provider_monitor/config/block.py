"""The base of every mapping in a config file."""

from collections.abc import Iterator
from typing import Any, ClassVar, get_args

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, model_validator

from airflow_provider_monitor.model.record import digest


class Block(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )

    shorthand: ClassVar[str | None] = None
    """The key that a bare string stands for."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return cls._spelt_out(value) if isinstance(value, str) else value

    @classmethod
    def _spelt_out(cls, text: str) -> object:
        return {cls.shorthand: text} if cls.shorthand else text

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        described = handler(schema)
        definition = handler.resolve_ref_schema(described)
        if cls.shorthand:
            definition["type"] = ["object", "string"]
        for key in definition["properties"].values():
            if "PT" in str(key.get("default")):  # pydantic writes a length of time as no config may
                del key["default"]
        return described

    def config_digest(self) -> str:
        """Changes with the meaning, but not with comments, layout or keys that a later release adds."""
        return digest(self.model_dump(mode="json", exclude_defaults=True))


def blocks_in(annotation: Any) -> Iterator[type[Block]]:
    """The kinds of mapping that a key's type allows."""
    if isinstance(annotation, type) and issubclass(annotation, Block):
        yield annotation
    for argument in get_args(annotation):
        yield from blocks_in(argument)
