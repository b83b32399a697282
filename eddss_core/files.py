"""Writing a file wholly or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eddss_core.errors import EddssError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file to write, which only its owner can read. It takes the place of `path` if the block succeeds."""
    final = Path(path).resolve()
    if not final.parent.is_dir() or (final.exists() and not final.is_file()):
        raise EddssError("cannot be written: name a file in a folder that exists", file=str(path))
    with TemporaryDirectory(prefix=".eddss-", dir=final.parent) as folder:
        draft = Path(folder, Path(path).name)
        draft.touch(mode=0o600)
        yield draft
        draft.replace(final)
