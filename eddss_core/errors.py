"""The one family of errors that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class EddssError(ValueError):
    """Something that the user can put right, with the place where it is.

    `row` counts as the user's spreadsheet does. The text may quote the user's data: show it literally.
    """

    def __init__(
        self, problem: str, *, file: str | None = None, column: str | None = None, row: int | None = None
    ) -> None:
        super().__init__(problem)
        self.problem, self.file, self.column, self.row = problem, file, column, row

    def __str__(self) -> str:
        places = [self.file, self.column and f'column "{self.column}"', self.row and f"row {self.row}"]
        place = ", ".join(part for part in places if part)
        return f"{place}: {self.problem}" if place else self.problem


def missing_extra(needed_by: str, extra: str) -> EddssError:
    """The error for an optional part that is not installed. EDDSS is on no package index."""
    return EddssError(
        f'{needed_by} needs the extra "{extra}". In a copy of the repository, run: pip install ".[{extra}]"'
    )


@contextmanager
def about_file(file: object) -> Iterator[None]:
    """Name `file` in any `EddssError` raised inside that names none yet."""
    try:
        yield
    except EddssError as error:
        error.file = error.file or str(file)
        raise
