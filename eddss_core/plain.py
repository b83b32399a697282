"""Frozen dataclasses to and from plain data, for TOML files, model files and the store."""

import tomllib
from collections.abc import Callable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import tomli_w
from pydantic import TypeAdapter, ValidationError

from eddss_core.errors import EddssError, about_file

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_plain(value: object) -> dict[str, Any]:
    """The dataclass as JSON-ready dicts and lists, without the fields that are None."""
    return _adapter(type(value)).dump_python(value, mode="json", exclude_none=True)


def from_plain(kind: type[T], data: object) -> T:
    """The `kind` that `data` describes, or an error that names each wrong key."""
    try:
        return _adapter(kind).validate_python(data)
    except ValidationError as error:
        raise EddssError("; ".join(dict.fromkeys(map(_describe, error.errors())))) from None


def _describe(fault: Any) -> str:
    key = ".".join(map(str, fault["loc"]))
    unknown = fault["type"] == "unexpected_keyword_argument"
    problem = "no such setting" if unknown else fault["msg"].removeprefix("Value error, ")
    return f"{key}: {problem}" if key else problem


def to_toml(value: object) -> str:
    """The dataclass as the text of a TOML file."""
    return tomli_w.dumps(to_plain(value))


def from_toml(kind: type[T], content: bytes) -> T:
    """The `kind` that the content of a TOML file describes."""
    try:
        data = tomllib.loads(content.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise EddssError(f"this is not valid TOML in UTF-8: {error}") from None
    return from_plain(kind, data)


def read_toml(kind: type[T], path: str | PathLike[str]) -> T:
    """The `kind` that the TOML file at `path` describes."""
    with about_file(path):
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise EddssError(f"cannot be read: {error.strerror}") from None
        return from_toml(kind, content)
