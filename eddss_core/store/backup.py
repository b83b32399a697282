"""Backups. One is a single SQLite file with every table, whichever database it came from or goes to."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select
from sqlalchemy.exc import DatabaseError

from eddss_core.errors import EddssError
from eddss_core.store.tables import grants, markets, metadata, models
from eddss_core.store.workspace import FILE, Workspace, take_turns


def back_up(workspace: Workspace, file: Path) -> None:
    """Write the workspace as it stands at one moment to a new file, while people go on working."""
    if file.exists() or not file.parent.is_dir():
        raise EddssError("a backup needs a new file name in a folder that exists", file=str(file))
    with TemporaryDirectory(dir=file.parent) as folder:
        with closing(Workspace(folder)) as copy:
            _copy(workspace, copy)
        Path(folder, FILE).replace(file)


def restore(file: Path, workspace: Workspace) -> None:
    """Fill an empty workspace from a backup, wholly or not at all. The backup is not changed."""
    with TemporaryDirectory() as folder:
        shutil.copyfile(file, Path(folder, FILE))
        damaged = EddssError("this is not a whole EDDSS backup", file=str(file))
        try:
            source = Workspace(folder, create=False)
        except EddssError as error:
            raise EddssError(f"{damaged.problem}: {error.problem}", file=str(file)) from None
        with closing(source):
            try:
                with source.reading() as db:
                    sound = db.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
            except DatabaseError:
                sound = False
            if not sound:
                raise damaged
            _copy(source, workspace)


def _copy(source: Workspace, target: Workspace) -> None:
    with source.reading() as reader, target.writing() as writer:
        take_turns(writer)
        if any(writer.scalar(select(func.count()).select_from(table)) for table in (markets, grants)):
            raise EddssError("this workspace is in use: restore into an empty one", file=target.name)
        for table in metadata.sorted_tables:
            rows = reader.execute(select(table).execution_options(yield_per=1 if table is models else 2000))
            for some in rows.mappings().partitions():
                writer.execute(table.insert(), [dict(row) for row in some])
