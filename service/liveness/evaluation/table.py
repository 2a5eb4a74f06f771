"""CSV files as spreadsheets save them."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from liveness.errors import BadRequest

DELIMITERS = ",;\t"


@dataclass(frozen=True)
class Row:
    """`cells` are trimmed, under lower-case column names. A missing cell reads as empty."""

    file: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def path(self, column: str) -> Path:
        """A path in a table is relative to the table, and may be written with backslashes."""
        return self.file.parent / self[column].replace("\\", "/")

    def fault(self, message: str) -> BadRequest:
        return BadRequest(f"{self.file}, line {self.line}: {message}")


def read_table(file: Path, required: Sequence[str]) -> list[Row]:
    """The delimiter is the one under which the header has the required columns."""
    try:
        text = file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadRequest(f"{file} is not UTF-8 text. Save it as CSV UTF-8.") from None
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
        filled = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip())
        names: list[str] = []
        try:
            names = [cell.lower().replace(" ", "_") for cell in next(filled, (0, names))[1]]
            if set(required) <= set(names):
                return _rows(file, names, list(filled))
        except csv.Error as error:
            if names:
                raise BadRequest(f"{file}, line {reader.line_num}: {error}. Look for a stray quote.") from None
    raise BadRequest(f"{file} must be CSV UTF-8, and its first row must name the columns {', '.join(required)}.")


def _rows(file: Path, names: list[str], lines: list[tuple[int, list[str]]]) -> list[Row]:
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise BadRequest(f"{file} has more than one `{repeated[0]}` column. Keep one.")
    rows = []
    for line, cells in lines:
        rows.append(row := Row(file, line, dict(zip(names, cells, strict=False))))
        if any(cells[len(names) :]):
            raise row.fault("it has more cells than the header. Put quotes around a cell that holds the delimiter.")
    return rows
