"""Find where an answer's code names a function, a method or a package that its exercise rules out.

A rule is a full dotted name (`builtins.sorted`, `numpy.linalg.inv`, `math`), or `.sort` for a
method. The code is only read. A package that is traced as the answer runs is `Request.forbidden`.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from grader.check.quiz import Quiz
from grader.common.verdict import Verdict
from grader.notebook.program import Program
from grader.notebook.statements import Statement, split_cell

_LIBRARY_NAMES = {"sklearn": "scikit-learn"}


def hands_over(exercise: str, rule: str, line: int | None = None) -> Verdict:
    """Give the verdict on an answer that breaks this rule."""
    name = rule.removeprefix("builtins.")
    problem = f"This answer hands the work to {_LIBRARY_NAMES.get(name, name)}"
    if line:
        problem += f" on line {line}"
    return Verdict(
        exercise,
        "wrong",
        problem=f"{problem}, which the statement rules out.",
        diagnosis=f"uses_{name.strip('.').replace('.', '_')}",
        line=line,
    )


def broken_rule(quiz: Quiz, program: Program) -> Verdict | None:
    """Give the verdict, if the answer or one of the student's helpers breaks a rule."""
    if not quiz.forbidden_names:
        return None
    everything = [step.statement for step in program.steps]
    own = [statement for _, statement in program.statements_of(quiz.answer)]
    found = first_use(quiz.forbidden_names, own, everything)
    if found:
        return hands_over(quiz.name, *found)
    # The answer itself may be imported, as in `from numpy.linalg import inv as inverse`.
    is_imported, its_name = own and own[-1].is_import, split_cell(quiz.answer)[0]
    if is_imported and (found := first_use(quiz.forbidden_names, its_name, own)):
        return hands_over(quiz.name, found[0], own[-1].line)
    for module in program.modules_behind(quiz.answer):
        if found := first_use(quiz.forbidden_names, module, module):
            return hands_over(quiz.name, found[0])
    return None


def first_use(
    rules: Sequence[str], statements: Sequence[Statement], everything: Sequence[Statement]
) -> tuple[str, int] | None:
    """Find the first rule that `statements` break, and the line. `everything` has the imports."""
    trees = [ast.parse(statement.source) for statement in statements]
    imports = _Imports([*(ast.parse(s.source) for s in everything if s.is_import), *trees])
    defined = {name for s in everything if not s.is_import for name in s.binds}
    methods = {n.name for tree in trees for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}
    for statement, tree in zip(statements, trees, strict=True):
        for node in ast.walk(tree):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                names = list(imports.full_names(node, defined))
                if isinstance(node, ast.Attribute) and node.attr not in methods:
                    names.append(f".{node.attr}")
                elif isinstance(node, ast.Name) and node.id in statement.reads - defined:
                    names.append(f"builtins.{node.id}")
                for rule in rules:
                    if any(n in (rule, f"*{rule}") or n.startswith(f"{rule}.") for n in names):
                        return rule, statement.line + node.lineno - 1
    return None


class _Imports:
    """What the names in some code stand for, going by its imports and aliases."""

    def __init__(self, trees: Iterable[ast.AST]) -> None:
        self._paths: dict[str, str] = {}
        self._starred: list[str] = []
        for node in (node for tree in trees for node in ast.walk(tree)):
            match node:
                case ast.Import(names=names):
                    for alias in names:
                        root = alias.name.partition(".")[0]
                        self._paths[alias.asname or root] = alias.name if alias.asname else root
                case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")]):
                    self._starred.append(module)
                case ast.ImportFrom(module=str(module), names=names):
                    self._paths |= {a.asname or a.name: f"{module}.{a.name}" for a in names}
                case ast.Assign(targets=[ast.Name(id=name)], value=value):  # As `la = np.linalg`.
                    if path := self._path(value):
                        self._paths[name] = path

    def full_names(self, node: ast.expr, defined: set[str]) -> Iterator[str]:
        if path := self._path(node):
            yield path
        elif self._starred and (written := ast.unparse(node)).partition(".")[0] not in defined:
            # A starred name is only a guess, so it can match a function but not a whole package.
            yield from (f"*{module}.{written}" for module in self._starred)

    def _path(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{owner}.{node.attr}" if (owner := self._path(node.value)) else ""
        return self._paths.get(node.id, "") if isinstance(node, ast.Name) else ""
