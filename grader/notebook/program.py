"""A notebook as a program: the steps that load it, and what each of its answers is made of."""

import ast
import copy
import functools
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from grader.notebook import corrections, placement, variables
from grader.notebook.given import Given
from grader.notebook.reading import Notebook
from grader.notebook.statements import Statement, SyntaxFault, reachable, split_cell, union
from grader.notebook.steps import Step, steps_for_functions, steps_in_order
from grader.notebook.variables import Placed


class Program:
    """A notebook as the list of statements to run, and what is known of its names.

    The course's code is today's. With `as_handed_in`, it is the submission's copy of that code.
    """

    def __init__(self, notebook: Notebook, given: Given, as_handed_in: bool = False) -> None:
        self.given, self.answers = given, list(given.stubs)
        self.variables = set(given.variables.values())
        self.replaced: set[str] = set()
        """The names that mean something else in the submission's copy of the course's code."""
        self._as_handed_in = as_handed_in
        self.handed_in = {cell.file: cell for cell in notebook if cell.file}
        self.files = self._files()
        self._beside = {
            name: split_cell(cell.source)[0]
            for name, cell in self.handed_in.items()
            if cell.is_code
        }
        self.faults: placement.Faults = []
        self.notes: list[str] = []
        """What was mended in reading the notebook."""
        placed = self._statements(notebook)
        self.named = union(s.binds for _, s in placed)
        """Every name that the notebook defines, if only as a stub."""
        with_stubs, placed = placed, placement.without_open_stubs(placed, given)
        self._own = [(number, s) for number, s in placed if s.shape not in given.shapes]
        self._settles: dict[str, int] = {}
        if self.variables:
            ids = {number: cell.grade_id for number, cell in enumerate(notebook, 1)}
            self._settles = variables.settling_cells(placed, given.variables, ids)
            # A stub that nothing replaces stays in its place, to say that it is still open.
            unanswered = set(self.answers) - union(s.binds for _, s in placed)
            stubs = [(n, s) for n, s in with_stubs if s.is_definition and s.binds & unanswered]
            in_order = sorted([*placed, *stubs], key=lambda entry: (entry[0], entry[1].line))
            self.steps = steps_in_order(in_order, self._own, given, self._settles)
        else:
            self.steps = steps_for_functions(placed, self._own, given, as_handed_in)
        self.modules = union(step.statement.modules for step in self.steps)
        self.modules |= union(s.modules for module in self._beside.values() for s in module)
        self.notes += [f"Part of cell {n} was skipped. {fault.message}" for n, fault in self.faults]
        for name in self.answers:
            if name not in self.variables and len(definitions := self.definitions(name)) > 1:
                self.notes.append(
                    f"{name} is defined {len(definitions)} times. "
                    f"The last one counts, in cell {definitions[-1][0]}."
                )

    def _files(self) -> dict[str, bytes]:
        """Gather the files for the worker's folder. The course's data is never the student's."""
        files = dict(self.given.files)
        for name, cell in self.handed_in.items():
            if not cell.is_code:
                files.setdefault(name, cell.data)
            elif name not in files or self._as_handed_in:
                files[name] = cell.source.encode()
            else:
                files[name], differing = corrections.merged_module(files[name], cell.source)
                self.replaced |= differing
        return files

    def _statements(self, notebook: Notebook) -> Placed:
        """Gather the notebook's statements, and note its faults and what was mended."""
        given = self.given
        code = {n: c for n, c in enumerate(notebook, 1) if c.is_code and not c.file}
        placed, self.faults = placement.split_cells(code, given)
        if given.retired and not self._as_handed_in:
            placed, corrected = corrections.with_current_cells(
                placed, given.retired_shapes, given.setup_statements
            )
            self.replaced |= corrected
        placed = [(number, placement.through_modules(s, self._beside)) for number, s in placed]
        misplaced, faults = placement.misplaced_code(notebook, given, placed, self.faults)
        self.faults += faults
        self.notes += [
            f"Cell {number} is not a code cell, but was run as one: an answer needs its code."
            for number in dict(misplaced)
        ]
        placed = sorted([*placed, *misplaced], key=lambda entry: entry[0])
        functions = set(self.answers) - self.variables
        return placement.with_hidden_answers(placed, functions, self._beside)

    def definitions(self, answer: str) -> Placed:
        """List the student's statements that define this answer, each with its cell."""
        binding = [(number, s) for number, s in self._own if answer in s.binds]
        return [
            (number, s) for number, s in binding if s.is_definition or answer not in s.reads
        ] or binding

    def syntax_fault(self, name: str) -> tuple[int, SyntaxFault] | None:
        """Return the syntax fault that kept `name` from being defined, if one did."""
        faults = [(number, fault) for number, fault in self.faults if name in fault.names]
        return faults[-1] if faults and not self.definitions(name) else None

    def code_of(self, answer: str) -> str:
        """Return the answer as written, after the student's own helpers that it uses."""
        if fault := self.syntax_fault(answer):
            return fault[1].source
        return "\n\n".join(s.source for _, s in self.statements_of(answer))

    def statements_of(self, answer: str) -> Placed:
        """List the student's helpers that the answer uses, then the answer, each with its cell."""
        others = set(self.answers)
        if answer in self.variables:
            above = [(number, s) for number, s in self._own if number <= self._settles[answer]]
            return variables.statements_making(answer, above, others - {answer})
        last = self.definitions(answer)[-1:]
        latest = {name: s for _, s in self._own if not s.binds & others for name in s.binds}
        used = reachable(union(s.reads for _, s in last), list(latest.values()))
        helpers = {id(latest[name]) for name in used & latest.keys()}
        return [*((number, s) for number, s in self._own if id(s) in helpers), *last]

    def reached_from(self, answer: str) -> set[str]:
        """Return the names that an answer uses, directly or through the code that it uses."""
        last = self._settles.get(answer, math.inf)
        return reachable([answer], [step.statement for step in self.steps if step.cell <= last])

    def steps_behind(self, answer: str) -> list[Step]:
        """List the steps that define or change anything that an answer uses."""
        last = self._settles.get(answer, math.inf)
        above = [(step, s) for step, s in self._steps_as_changing if step.cell <= last]
        reached = reachable([answer], [s for _, s in above])
        return [step for step, s in above if s.binds & reached]

    @functools.cached_property
    def _steps_as_changing(self) -> list[tuple[Step, Statement]]:
        changing = variables.as_changing([step.statement for step in self.steps], self.answers)
        return list(zip(self.steps, changing, strict=True))

    def modules_behind(self, answer: str) -> list[Sequence[Statement]]:
        """List the statements of each module beside the notebook that an answer draws on."""
        reached = self.reached_from(answer)
        loading = (s.source for _, s in self._own if s.binds & reached)
        words = set(re.findall(r"[\w-]+", " ".join(loading)))
        return [code for name, code in self._beside.items() if PurePosixPath(name).stem in words]

    def given_variables(self, answer: str) -> set[str]:
        """Return the variables of the given code that an answer is computed from."""
        given = (step.statement for step in self.steps if step.statement.shape in self.given.shapes)
        return (variables.variables_of(given) & self.reached_from(answer)) - set(self.answers)

    def undisturbed(self, answer: str, inputs: set[str]) -> "tuple[Program, Step] | None":
        """Leave out what the student's other cells do to these inputs of a variable, if anything.

        The first statement that is left out is returned too.
        """
        making = [cell for cell, s in self.statements_of(answer) if answer in s.binds]
        own = {(cell, s.line) for cell, s in self._own if making and cell < making[0]}
        disturbing = [
            step
            for step in self.steps
            if (step.cell, step.statement.line) in own and step.statement.binds & inputs
        ]
        if not disturbing:
            return None
        part = copy.copy(self)
        part.steps = [step for step in self.steps if step not in disturbing]
        return part, disturbing[0]

    def only_for(self, stand_ins: Sequence[str]) -> "Program":
        """Cut a master down to these answers, or methods such as `Ridge.fit`, and what they use."""
        answers = {name.partition(".")[0] for name in stand_ins}
        wanted = union(frozenset(self.reached_from(name)) for name in answers)
        left_out = set(self.answers) - wanted
        last = max(self._settles.get(name, math.inf) for name in answers)
        part = copy.copy(self)
        vars(part).pop("_steps_as_changing", None)
        part.steps = []
        for step in self.steps:
            s = step.statement
            is_wanted = s.binds & wanted or not (s.binds or s.reads & left_out)
            if is_wanted and step.cell <= last and not variables.only_shows(s):
                part.steps.append(replace(step, statement=_with_methods_only(s, stand_ins)))
        part.modules = union(step.statement.modules for step in part.steps)
        return part


def _with_methods_only(s: Statement, stand_ins: Sequence[str]) -> Statement:
    """Remove the public methods that do not stand in, from a class of which some do."""
    kept = {name.partition(".")[2] for name in stand_ins if name.partition(".")[0] in s.binds}
    if not (s.is_definition and any(kept)):
        return s
    node: Any = ast.parse(s.source).body[0]
    methods = [part for part in node.body if isinstance(part, ast.FunctionDef)]
    dropped = [m for m in methods if m.name not in kept and not m.name.startswith("_")]
    node.body = [part for part in node.body if part not in dropped] or [ast.Pass()]
    return replace(s, source=ast.unparse(node))
