"""What the course supplies with a notebook, and the statements that it consists of."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from grader.notebook.statements import Statement, split_cell


@dataclass(frozen=True, eq=False)
class Given:
    """What the course supplies with a notebook."""

    setup: Sequence[str]
    """The first cell, and the cells whose names the answers use."""
    stubs: Mapping[str, str]
    """By each answer's name in the notebook."""
    demos: Sequence[str]
    """Every other code cell that was ever handed out."""
    files: Mapping[str, bytes]
    cells: frozenset[str] = frozenset()
    """The text of every cell that was ever handed out, with its white space squeezed."""
    variables: Mapping[str, str] = field(default_factory=dict)
    """By exercise: its answer, where that is a variable."""
    seconds: Mapping[str, float] = field(default_factory=dict)
    """By answer: its own time limit, if it has one."""
    retired: Sequence[str] = ()
    """Those of `demos` that only earlier versions had."""

    @functools.cached_property
    def setup_statements(self) -> list[Statement]:
        return with_changes(_statements_of(self.setup), self.stubs)

    @functools.cached_property
    def stub_statements(self) -> list[Statement]:
        return _statements_of(dict.fromkeys(self.stubs.values()))

    @functools.cached_property
    def shapes(self) -> frozenset[str]:
        """The shapes of all statements that the course ever gave, apart from the stubs."""
        return _shapes_of([*self.setup, *self.demos])

    @functools.cached_property
    def retired_shapes(self) -> frozenset[str]:
        """The shapes of the statements that only earlier versions had."""
        current = [*self.setup, *(cell for cell in self.demos if cell not in self.retired)]
        return _shapes_of(self.retired) - _shapes_of(current)


def with_changes(statements: Iterable[Statement], exercises: Iterable[str] = ()) -> list[Statement]:
    """Count a statement such as `table["a"] = 1` or `words.sort()` as binding that variable.

    A statement that uses an answer is left as it is, as it cannot run ahead of the answers.
    """
    found, held, answered = [], set[str](), set(exercises)
    for s in statements:
        if s.reads & answered:
            answered |= s.binds
        elif not (s.is_import or s.is_definition):
            s = replace(s, binds=s.binds | (s.reads & held))
            held |= s.binds
        found.append(s)
    return found


def _statements_of(cells: Iterable[str]) -> list[Statement]:
    return [s for cell in cells for s in split_cell(cell)[0]]


def _shapes_of(cells: Iterable[str]) -> frozenset[str]:
    return frozenset(s.shape for s in _statements_of(cells))
