"""Finds the sinks that other packages add, and checks their options."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from airflow_provider_monitor.config.block import Block
from airflow_provider_monitor.config.typos import unknown_key

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "airflow_provider_monitor.sinks"

_Options = TypeVar("_Options", bound=Block)


def added_options(key: str, value: object, base: type[_Options], built_in: Iterable[str]) -> _Options:
    """Mistakes carry their place below `key`, from which the loader tells the line."""
    if key not in _installed():
        raise _invalid(_mistake((key,), unknown_key(key, [*built_in, *_installed()])))
    try:
        options = _installed()[key].load()
    except Exception as error:  # another package's code
        raise _invalid(_mistake((key,), f"the package of this sink cannot be loaded: {error!r}")) from None
    if not (isinstance(options, type) and issubclass(options, base)):
        raise _invalid(_mistake((key,), f"the entry point of this sink must name a `{base.__name__}`"))
    try:
        return options.model_validate(value)
    except ValidationError as error:
        raise _invalid(*(_below(key, each, options) for each in error.errors())) from None


@cache
def _installed() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def _below(key: str, error: ErrorDetails, options: type[Block]) -> InitErrorDetails:
    place = (key, *error["loc"])
    if error["type"] == "extra_forbidden":
        known = list(options.model_fields) if len(error["loc"]) == 1 else []
        return _mistake(place, unknown_key(str(place[-1]), known))
    return _mistake(place, "is required" if error["type"] == "missing" else error["msg"])


def _mistake(place: tuple[int | str, ...], message: str) -> InitErrorDetails:
    return InitErrorDetails(
        type=PydanticCustomError("sink", "{text}", {"text": message}), loc=place, input=None
    )


def _invalid(*mistakes: InitErrorDetails) -> ValidationError:
    return ValidationError.from_exception_data("sink", list(mistakes))
