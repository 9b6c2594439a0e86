"""Split a code cell into top-level statements, so that one bad line costs only itself.

The code is parsed here and never run.
"""

import ast
import functools
import re
import symtable
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.common.errors import Unreadable
from grader.notebook.newer_syntax import backported

MAX_STATEMENTS = 3000
TOO_MANY_STATEMENTS = f"The notebook has more than {MAX_STATEMENTS:,} top-level statements."
SHOWING = ("print", "display", "check", "summary", "plt", "sns", "ax", "axes", "fig")
"""A call that starts with one of these names shows something, and changes no variable."""
_PARSING_BUDGET = 1_000_000  # characters re-read per cell while mending it
_CELL_MAGIC = re.compile(r"\A(\s*)%%(\w+)(.*)")
_CELL_MAGICS_THAT_RUN = {"time", "timeit", "capture", "prun"}
_PROMPT = re.compile(r"^(>>>|In \[\d+\]:) ", re.MULTILINE)
_TIMED_LINE = re.compile(r"^(\s*)%time\s+")
_PYLAB = re.compile(r"^%?pylab\b(?! *[.=(]).*")
_PYLAB_IMPORTS = (
    "import numpy, matplotlib; from matplotlib import pylab, mlab, pyplot; "
    "import numpy as np, matplotlib.pyplot as plt"
)
_PYLAB_STARS = "; from matplotlib.pylab import *; from numpy import *"
_RUN_WITHOUT_PERCENT = re.compile(r"run +(-\w+ +)*[\w./-]+\.py\s*$")
_WHOLE_MODULE = re.compile(
    r"from [\w.]+ import \*|get_ipython\(\).run_line_magic\('run'|exec\(open\([^)]*\.py"
)
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally|return)\b")
_DEFINES = re.compile(r"\s*[dD]ef\s+(\w+)|(\w+)\s*(?:=|\(.*\)\s*:\s*$)")


@dataclass(frozen=True)
class Statement:
    """One top-level statement of a cell, with the names that it binds and reads."""

    source: str
    line: int
    shape: str
    """The same for statements that differ only in layout and comments."""
    binds: frozenset[str]
    reads: frozenset[str]
    modules: frozenset[str]
    is_import: bool
    is_definition: bool
    is_stub: bool
    changes: frozenset[str] = frozenset()
    """The names that it may change in place, as `a[0] = 1`, `a.sort()` and `shuffle(a)` do."""
    hides: frozenset[str] = frozenset()
    """For an import: the answers above it, which stay the answers if it takes their names."""

    @property
    def loads_a_whole_module(self) -> bool:
        """Whether it is `import *`, `%run` or the like, whose names its text does not tell."""
        return bool(_WHOLE_MODULE.match(self.source))


@dataclass(frozen=True)
class SyntaxFault:
    """A block of a cell that Python cannot parse."""

    line: int
    message: str
    source: str
    names: frozenset[str]
    """What the broken code was meant to define."""
    first_line: int = 1
    """Where in its cell `source` begins."""


@functools.lru_cache(maxsize=1024)
def split_cell(source: str) -> tuple[tuple[Statement, ...], tuple[SyntaxFault, ...]]:
    """Split a cell into its sound statements and its syntax faults."""
    code = _without_cell_magic(source.replace("\0", "").removeprefix("\ufeff"))
    lines = _without_prompts(code).split("\n")
    is_backported = False
    faults: list[SyntaxFault] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(max(6, min(100, _PARSING_BUDGET // (len(source) + 1)))):
            try:
                return tuple(_statements(lines)), tuple(faults)
            except SyntaxError as error:
                index = max(0, min((error.lineno or 1), len(lines)) - 1)
                if not is_backported:
                    lines, is_backported = backported("\n".join(lines)).split("\n"), True
                elif not _translate_magic(lines, index):
                    faults.append(_cut_out(lines, index, error))
            except (RecursionError, MemoryError, ValueError):
                break
    rest = SyntaxFault(1, "The cell is too tangled to be read.", source, _meant_names(lines))
    return (), (*faults[:3], rest)


def reachable(names: Iterable[str], statements: Sequence[Statement]) -> set[str]:
    """Return these names, and all that the statements defining them read in turn."""
    binding = defaultdict(list)
    for index, statement in enumerate(statements):
        for name in statement.binds:
            binding[name].append(index)
    found, visited = set(names), set[int]()
    pending = list(found)
    while pending:
        for index in set(binding[pending.pop()]) - visited:
            visited.add(index)
            pending += statements[index].reads - found
            found |= statements[index].reads
    return found


def needed_by(names: Iterable[str], statements: Sequence[Statement]) -> list[Statement]:
    """Select the statements that may have a part in the values of these names."""
    reached = reachable(names, statements)
    return [s for s in statements if s.binds & reached or s.loads_a_whole_module]


def union(sets: Iterable[frozenset[str]]) -> set[str]:
    return set().union(*sets)


def _without_cell_magic(source: str) -> str:
    if not (magic := _CELL_MAGIC.match(source)):
        return textwrap.dedent(source)
    blank, name, options = magic.groups()
    body = source[magic.end() :]
    if name == "writefile" and options.split():
        return f"open({options.split()[-1]!r}, 'w', encoding='utf-8').write({body!r})"
    return textwrap.dedent(blank + body) if name in _CELL_MAGICS_THAT_RUN else ""


def _without_prompts(code: str) -> str:
    """Strip the prompts of code pasted from a console, as Jupyter does."""
    if not _PROMPT.search(code):
        return code
    from IPython.core.inputtransformer2 import classic_prompt, ipython_prompt

    lines = code.lstrip("\n").splitlines(keepends=True)
    return "".join(ipython_prompt(classic_prompt(lines)))


def _statements(lines: list[str]) -> Iterator[Statement]:
    tree = ast.parse("\n".join(lines))
    if len(tree.body) > MAX_STATEMENTS:
        raise Unreadable(TOO_MANY_STATEMENTS)
    compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    for node in tree.body:
        decorators = getattr(node, "decorator_list", [])
        first = decorators[0].lineno if decorators else node.lineno
        own = [line.encode() for line in lines[first - 1 : node.end_lineno]]
        if not hasattr(node, "body"):
            own[-1] = own[-1][: node.end_col_offset]
            own[0] = own[0][node.col_offset :]
        source = b"\n".join(own).decode()
        binds, reads = _names(source)
        yield Statement(
            source,
            first,
            ast.dump(node),
            binds,
            reads,
            frozenset(_modules(node) if "import" in source else ()),
            is_import=isinstance(node, ast.Import | ast.ImportFrom),
            is_definition=isinstance(node, ast.FunctionDef | ast.ClassDef),
            is_stub=is_stub(node),
            changes=reads.intersection(_changed_names(node)),
        )


def _names(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """Find the global names that a statement binds, and those that it reads."""
    table = symtable.symtable(source, "<cell>", "exec")
    symbols = table.get_symbols()
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in symbols if s.is_referenced()}
    inner = table.get_children()
    while inner:
        scope = inner.pop()
        inner += scope.get_children()
        reads |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
    return frozenset(binds), frozenset(reads)


def _changed_names(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                yield _root(node)
            case ast.Expr(value=ast.Call() as call) if _root(call) not in SHOWING:
                yield from map(_root, [call, *call.args])


def _root(node: ast.expr) -> str:
    """Return the `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _modules(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_stub(node: ast.stmt) -> bool:
    """Say whether this is a function whose body holds no code of its own."""

    def is_filler(part: ast.stmt) -> bool:
        match part:
            case ast.Pass() | ast.Expr(value=ast.Constant()):
                return True
            case ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name))):
                return name == "NotImplementedError"
        return False

    return isinstance(node, ast.FunctionDef) and all(map(is_filler, node.body))


def _translate_magic(lines: list[str], index: int) -> bool:
    """Turn a line of IPython's own syntax into Python. False if it is no such line."""
    line = lines[index]
    if _TIMED_LINE.match(line):
        lines[index] = _TIMED_LINE.sub(r"\1", line)
        return True
    if _PYLAB.match(line):
        lines[index] = _PYLAB_IMPORTS + ("" if "--no-import-all" in line else _PYLAB_STARS)
        return True
    if _RUN_WITHOUT_PERCENT.match(line):
        line = f"%{line}"
    if not re.search(r"[%!?]", line) or len(line) > 1000:
        return False
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        python = TransformerManager().transform_cell(line.strip()).strip()
    except Exception:  # The tokenizer fails in many ways on broken code, which is then cut out.
        return False
    if python == line.strip() or "\n" in python:
        return False
    lines[index] = line[: len(line) - len(line.lstrip())] + python
    return True


def _cut_out(lines: list[str], index: int, error: SyntaxError) -> SyntaxFault:
    """Blank the top-level block that holds the error."""
    message = f"{type(error).__name__}: {error.msg}\nline {index + 1}: {lines[index].strip()[:160]}"
    start, end = index, index + 1
    # A header without a body is reported at the line after it, which may itself be sound.
    if error.msg.startswith("expected an indented block") and start:
        start, end = start - 1, index + bool(_CONTINUES.match(lines[index]))
    while start and _CONTINUES.match(lines[start]):
        start -= 1
    while end < len(lines) and _CONTINUES.match(lines[end]):
        end += 1
    block = lines[start:end]
    lines[start:end] = [""] * len(block)
    blank = next((count for count, line in enumerate(block) if line.strip()), 0)
    source = "\n".join(block).strip()
    return SyntaxFault(index + 1, message, source, _meant_names(block), start + blank + 1)


def _meant_names(lines: list[str]) -> frozenset[str]:
    """Guess which names a block that cannot be parsed was meant to define."""
    found = (_DEFINES.match(line[:300]) for line in lines)
    return frozenset(match[1] or match[2] for match in found if match)
