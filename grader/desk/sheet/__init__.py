"""marking.csv, the spreadsheet in which an instructor marks written answers and overrides marks."""
