"""A course of one's own, with functions of 8 to 25 lines and no written answer."""

import json
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

from grader.course.boilerplate import code_cell, markdown_cell
from grader.course.folder import Course

NAME = "02_longer"
EXERCISES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def function(name, steps):
    body = textwrap.indent("\n".join(steps), "    ")
    return f"def {name}({EXERCISES[name]['signature']}):\n{body}"


def make_course(folder):
    """Its one long assignment."""
    subprocess.run(
        [sys.executable, "-m", "grader", "init", folder], check=True, capture_output=True
    )
    cells = [
        markdown_cell("# Longer functions"),
        code_cell("import collections\nimport math\nimport re"),
    ]
    suite = "from grader.exercise import Case, Exercise\n"
    for name, exercise in EXERCISES.items():
        steps = [versions[0] for versions in exercise["steps"]]
        solution = function(name, ["### BEGIN SOLUTION", *steps, "### END SOLUTION"])
        cells += [markdown_cell(f"Write `{name}`."), code_cell(solution)]
        case = f"Case('the example', {exercise['case']})"
        suite += f"{name} = Exercise(points=3, public=[{case}], hidden=lambda rng: [{case}])\n"
    (folder / "solutions" / NAME).mkdir()
    (folder / "solutions" / NAME / f"{NAME}.ipynb").write_text(json.dumps({"cells": cells}))
    (folder / "suites" / f"test_{NAME}.py").write_text(suite)
    subprocess.run(
        [sys.executable, "-m", "grader", "build"], check=True, cwd=folder, capture_output=True
    )
    return Course(folder).assignment(NAME)
