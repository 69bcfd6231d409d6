"""The base class of every mapping in a config file, and the loading of those that plugins add."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from airflow_provider_monitor.config.values import unknown_key
from airflow_provider_monitor.model.record import digest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Block(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )

    shorthand: ClassVar[str | None] = None
    """The key that a bare string stands for."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return cls._from_string(value) if isinstance(value, str) else value

    @classmethod
    def _from_string(cls, text: str) -> object:
        return {cls.shorthand: text} if cls.shorthand else text

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        described = handler(schema)
        definition = handler.resolve_ref_schema(described)
        if cls.shorthand:
            definition["type"] = ["object", "string"]
        for key in definition["properties"].values():
            if "PT" in str(key.get("default")):  # an ISO 8601 duration, which configs do not accept
                del key["default"]
        return described

    def config_digest(self) -> str:
        """A hash of the values. Comments, layout and keys that a later release adds do not change it."""
        return digest(self.model_dump(mode="json", exclude_defaults=True))


def blocks_in(annotation: Any) -> Iterator[type[Block]]:
    """The kinds of mapping that a key's type allows."""
    if isinstance(annotation, type) and issubclass(annotation, Block):
        yield annotation
    for argument in get_args(annotation):
        yield from blocks_in(argument)


_Options = TypeVar("_Options", bound=Block)


def plugin_options(
    kind: str, key: str, value: object, base: type[_Options], built_in: Iterable[str] = ()
) -> _Options:
    """The validated options under `key`, for a plugin of this `kind` (such as "sink") from another package.

    Errors are located below `key`, so that the loader can give their line.
    """
    installed = _entry_points(f"airflow_provider_monitor.{kind}s")
    if key not in installed:
        raise _invalid(key, unknown_key(key, [*built_in, *installed]))
    try:
        options = installed[key].load()
    except Exception as error:  # another package's code
        raise _invalid(key, f"the package of this {kind} cannot be loaded: {error!r}") from None
    if not (isinstance(options, type) and issubclass(options, base)):
        raise _invalid(key, f"the entry point of this {kind} must name a `{base.__name__}`")
    try:
        return options.model_validate(value)
    except ValidationError as error:
        details = [_detail((key, *each["loc"]), _message(each, options)) for each in error.errors()]
        raise ValidationError.from_exception_data(key, details) from None


@cache
def _entry_points(group: str) -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=group)}


def _message(error: ErrorDetails, options: type[Block]) -> str:
    if error["type"] == "extra_forbidden":
        known = list(options.model_fields) if len(error["loc"]) == 1 else []
        return unknown_key(str(error["loc"][-1]), known)
    return "is required" if error["type"] == "missing" else error["msg"]


def _detail(location: tuple[int | str, ...], message: str) -> InitErrorDetails:
    error = PydanticCustomError("plugin", "{text}", {"text": message})
    return InitErrorDetails(type=error, loc=location, input=None)


def _invalid(key: str, message: str) -> ValidationError:
    return ValidationError.from_exception_data(key, [_detail((key,), message)])
