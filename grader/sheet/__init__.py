"""marking.csv, the spreadsheet in which an instructor marks written answers and overrides marks."""

from grader.sheet.reading import read_back
from grader.sheet.rows import COLUMNS, FILE_NAME, rows_of

__all__ = ["COLUMNS", "FILE_NAME", "read_back", "rows_of"]
