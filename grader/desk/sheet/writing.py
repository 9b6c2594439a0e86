"""Write the marking sheet from the records."""

from grader.common.tables import writing_table
from grader.desk.sheet.rows import COLUMNS, FILE_NAME, rows_of
from grader.records.gradebook import grades
from grader.records.store import Store


def write_sheet(store: Store) -> None:
    with writing_table(store.folder / FILE_NAME, COLUMNS, "utf-8-sig") as add_rows:
        for grade in grades(store):
            add_rows(rows_of(grade))
