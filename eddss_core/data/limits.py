"""How much input is accepted."""

from eddss_core.errors import EddssError

MAX_UPLOAD_MB = 200
MAX_UNPACKED_MB = 500
MAX_SHEET_CELLS = 20_000_000
MAX_EXCEL_ROWS = 100_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_LEVELS = 30
MIN_DECIDED = 30


def check_size(rows: int = 0, columns: int = 0) -> None:
    """Refuse a table that is too long or too wide."""
    if rows > MAX_ROWS:
        raise EddssError(f"there are {rows:,} rows, and the limit is {MAX_ROWS:,}: keep the newest claims")
    if columns > MAX_COLUMNS:
        raise EddssError(f"there are {columns:,} columns, and the limit is {MAX_COLUMNS}")
