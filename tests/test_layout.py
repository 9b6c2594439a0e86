"""What keeps the package readable, beside the layers that import-linter checks."""

import ast
from collections import Counter

from grader.course.folder import PACKAGE

TREES = {path: ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def test_no_class_is_defined_twice():
    nodes = (node for tree in TREES.values() for node in tree.body)
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_no_package_has_logic_in_its_init():
    for path in (path for path in TREES if path.name == "__init__.py"):
        assert {type(node) for node in TREES[path].body} <= {ast.Expr, ast.ImportFrom, ast.Assign}
