"""Collect all the edits worth trying on an answer, the likeliest first."""

import ast
import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from grader.diagnosis.code import Code, Edit, called_name
from grader.diagnosis.edits import (
    brackets,
    calls,
    omissions,
    operators,
    removals,
    statements,
    values,
)
from grader.diagnosis.edits.site import Context, Site

_FAMILIES = (operators, brackets, values, calls, omissions, statements, removals)
_AT_THE_ERROR = 1
_CHANGE_ONLY_VALUES = ("factor", "term")
"""Such an edit ends an exception only by accident, as by broadcasting."""
_LONGEST_AXIS_TO_PAIR = 3000
_PAIRING = re.compile(r"None|diag|outer|keepdims|kron|tile|repeat")


def all_edits(context: Context) -> list[Edit]:
    code, facts = context.code, context.facts
    found: list[Edit] = []
    for node in code.nodes:
        if not isinstance(node, ast.expr | ast.stmt) or _is_only_shown(code, node):
            continue
        site = Site(context, node)
        edits = [edit for family in _FAMILIES for edit in family.edits(site)]
        if _has_a_long_axis(site):
            edits = [edit for edit in edits if not _may_pair_all_entries(edit)]
        if code.function_of(node) and _first_line(code, node) not in facts.lines_run:
            edits = [replace(edit, reached=False) for edit in edits]
        elif facts.failure and node.lineno == facts.failure.line:
            edits = [
                edit
                if edit.kind in _CHANGE_ONLY_VALUES and not edit.removes
                else replace(edit, rank=edit.rank - _AT_THE_ERROR, is_at_the_error=True)
                for edit in edits
            ]
        found += edits
    return sorted(found + _repeated(found), key=lambda edit: edit.rank)


def _first_line(code: Code, node: Any) -> int:
    """Return the line that has to be run for an edit here to matter: for an `elif`, its `if`."""
    parent = code.parents[node]
    is_elif = isinstance(node, ast.If) and isinstance(parent, ast.If) and parent.orelse == [node]
    return int(parent.lineno if is_elif else node.lineno)


def _has_a_long_axis(site: Site) -> bool:
    shapes = (site.facts.of(node).shape for node in ast.walk(site.node))
    return any(size > _LONGEST_AXIS_TO_PAIR for shape in shapes for size in shape)


def _may_pair_all_entries(edit: Edit) -> bool:
    """Say whether an edit can turn n entries into n by n, which for a grid is gigabytes."""
    return any(_PAIRING.search(splice.text) for splice in edit.splices)


def _is_only_shown(code: Code, node: Any) -> bool:
    return any(isinstance(a, ast.Raise) or called_name(a) == "print" for a in code.ancestors(node))


def _repeated(edits: list[Edit]) -> list[Edit]:
    """Combine edits that mend the same slip in several places, since that is still one slip."""
    alike = defaultdict(list)
    for edit in edits:
        if edit.pattern and edit.rank < 4:
            alike[edit.kind, edit.pattern].append(edit)
    return [
        Edit(
            group[0].kind,
            min(edit.rank for edit in group) + (1.5 if group[0].kind == "name" else 0.3),
            min(group, key=lambda edit: edit.rank).words,
            tuple(splice for edit in group for splice in edit.splices),
            tuple(mark for edit in group for mark in edit.marks),
        )
        for group in alike.values()
        if len(group) > 1
    ]
