"""The authoring page's walk-through, with its own commands and cells."""

import re
import shlex
from pathlib import Path

import pytest

from tests.courses import author, statuses

PAGE = (Path(__file__).parents[2] / "docs" / "authoring.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_walk_through_ends_in_a_graded_notebook(ksvm, scores, tmp_path):
    blocks = re.findall(r"```(\w*)\n(.*?)```", PAGE.partition("## During the term")[0], re.DOTALL)
    *cells, suite = [("md:" * (kind == "markdown")) + text for kind, text in blocks if kind]
    folder = tmp_path
    for line in (line for kind, text in blocks if not kind for line in text.splitlines()):
        program, *args = shlex.split(line)
        if program == "cd":
            folder /= args[0]
        elif program == "ksvm":
            ksvm(*args, cwd=folder)
            if args[0] == "add":
                author(folder, args[1], cells, suite)
    rows = scores(folder / "trial")["02_lists"]
    assert statuses(rows) == {"runs": "correct", "why_runs": "manual"}
    assert rows["runs"]["score"] == "4"
