"""Model files: a signature, a format version, a checksum, and NumPy's archive of arrays. No pickle."""

import dataclasses
import hashlib
import io
import json
from collections.abc import Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZIP_STORED, BadZipFile

import numpy as np
import pandas as pd

from eddss_core.data.layout import Layout
from eddss_core.data.scale import Scale
from eddss_core.data.schema import Schema, Target
from eddss_core.errors import EddssError, about_file
from eddss_core.model.model import Model
from eddss_core.model.training import Training
from eddss_core.plain import from_plain, to_plain

FORMAT = 1
_SIGNATURE = b"EDDSS model, format "
_PACKAGE = "eddss_core.model."
_VALIDATED = {kind.__name__: kind for kind in (Layout, Scale, Schema, Target, Training)}


def to_bytes(model: Model) -> bytes:
    """The content of a model file. The same model always gives the same bytes."""
    arrays: list[np.ndarray] = []
    outline = json.dumps(_pack(model, arrays)).encode()
    archive = io.BytesIO()
    np.savez(archive, *arrays, outline=np.frombuffer(outline, np.uint8), allow_pickle=False)
    body = archive.getvalue()
    return b"%s%d\n%s\n%s" % (_SIGNATURE, FORMAT, _checksum(body), body)


def from_bytes(data: bytes) -> Model:
    """The model that `to_bytes` wrote, or an error that says what is wrong with `data`."""
    if not data.startswith(_SIGNATURE):
        raise EddssError("this is not an EDDSS model file")
    damaged = EddssError("this model file is damaged or cut off: copy it again, or fit the model again")
    try:
        version, checksum, body = data.removeprefix(_SIGNATURE).split(b"\n", 2)
        found = int(version)
    except ValueError:
        raise damaged from None
    if found != FORMAT:
        remedy = "update EDDSS" if found > FORMAT else "fit the model again"
        raise EddssError(
            f"this model file has format {found}, and this EDDSS reads format {FORMAT}: {remedy}"
        )
    if checksum != _checksum(body):
        raise damaged
    try:
        with np.load(io.BytesIO(body), allow_pickle=False) as archive:
            if any(entry.compress_type != ZIP_STORED for entry in archive.zip.infolist()):
                raise damaged
            model = _unpack(json.loads(archive["outline"].tobytes()), archive)
    except (ValueError, TypeError, LookupError, AttributeError, ImportError, EOFError, BadZipFile):
        raise damaged from None
    if not isinstance(model, Model):
        raise damaged
    return model


def load_model(path: str | PathLike[str]) -> Model:
    """The model that `Model.save` wrote to `path`."""
    with about_file(path):
        try:
            with Path(path).open("rb") as file:
                start = file.read(len(_SIGNATURE))
                return from_bytes(start + file.read() if start == _SIGNATURE else start)
        except OSError as error:
            raise EddssError(f"cannot be read: {error.strerror}") from None


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def _pack(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON, in which each array is replaced by its position in `arrays`."""
    kind = type(value)
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, pd.DataFrame):
        return {"table": _pack(np.frombuffer(value.to_parquet(index=False), np.uint8), arrays)}
    if kind in _VALIDATED.values():
        return {"plain": [kind.__name__, to_plain(value)]}
    if dataclasses.is_dataclass(value):
        fields = {
            field.name: _pack(getattr(value, field.name), arrays) for field in dataclasses.fields(value)
        }
        return {"object": [kind.__module__.removeprefix(_PACKAGE), kind.__name__, fields]}
    if isinstance(value, Mapping):
        return {"mapping": {key: _pack(item, arrays) for key, item in value.items()}}
    if isinstance(value, tuple | list):
        return [_pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(packed: Any, archive: Mapping[str, np.ndarray]) -> Any:
    match packed:
        case {"array": position}:
            return archive[f"arr_{position}"]
        case {"table": content}:
            return pd.read_parquet(io.BytesIO(_unpack(content, archive).tobytes()))
        case {"plain": [name, fields]}:
            return from_plain(_VALIDATED[name], fields)
        case {"object": [module, name, fields]}:
            # A file can name nothing but this package's own dataclasses, which only store their fields.
            kind: Any = getattr(import_module(_PACKAGE + module), name)
            if not dataclasses.is_dataclass(kind) or kind.__module__ != _PACKAGE + module:
                raise TypeError(name)
            return kind(**_unpack({"mapping": fields}, archive))  # type: ignore[operator]
        case {"mapping": items}:
            return {key: _unpack(item, archive) for key, item in items.items()}
        case list():
            return tuple(_unpack(item, archive) for item in packed)
    return packed
