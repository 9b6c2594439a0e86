from grader.notebook.given import Given
from grader.notebook.program import Program
from grader.notebook.reading import Cell
from grader.notebook.statements import split_cell

GIVEN = Given(
    setup=["import math\nimport statistics"],
    stubs={"area": "def area(r):\n    raise NotImplementedError()"},
    demos=["from fractions import Fraction\nscale = 2\nprint(scale)", "check('area')"],
    files={},
)


def program(*sources):
    return Program(tuple(Cell(True, s) for s in (*GIVEN.setup, *sources)), GIVEN)


def run(*sources):
    steps = program(*sources).steps
    return [step.statement.source for step in steps if not step.statement.is_stub]


def test_demos_checks_and_unused_imports_are_skipped():
    answer = "def area(r): return math.pi * r * r"
    assert run(answer, *GIVEN.demos) == ["import math", answer]


def test_a_demo_supplies_what_an_answer_needs():
    answer = "def area(r): return Fraction(scale)"
    assert run(*GIVEN.demos, answer) == ["from fractions import Fraction", "scale = 2", answer]


def test_a_demo_does_not_replace_the_students_variable():
    answer = "def area(r): return scale"
    assert run("scale = 3", answer, *GIVEN.demos) == ["scale = 3", answer]


def test_only_the_edited_line_of_a_demo_runs():
    assert run("from fractions import Fraction\nscale = 5\nprint( scale )") == ["scale = 5"]


def test_the_code_shown_includes_helpers_but_not_drafts_or_scratch():
    shown = program("def area(r): return 0", "TAU = 6\nprint(1)", "def area(r): return TAU")
    assert shown.code_of("area") == "TAU = 6\n\ndef area(r): return TAU"


def test_a_syntax_error_costs_only_its_own_block():
    statements, [fault] = split_cell("a = 1\ndef f(x)\n    return x\n\n@wrap\ndef g(): pass")
    assert [set(s.binds) for s in statements] == [{"a"}, {"g"}]
    assert (fault.line, fault.names) == (2, {"f"})


def test_a_header_without_a_body_spares_the_next_definition():
    statements, [fault] = split_cell("def f(x):\n    # to do\ndef g(): return 1")
    assert ([set(s.binds) for s in statements], fault.names) == ([{"g"}], {"f"})


def test_an_unindented_return_is_charged_to_its_function():
    statements, [fault] = split_cell("def f(x):\n    y = x\nreturn y")
    assert (statements, fault.line, fault.names) == ((), 3, {"f"})


def test_a_magic_inside_a_function_keeps_the_function():
    [statement], faults = split_cell("def f(x):\n    %time y = x\n    !ls\n    return y")
    assert not faults
    assert "    y = x" in statement.source


def test_code_too_deep_to_parse_is_a_fault():
    statements, faults = split_cell("x = " + "-" * 100_000 + "1")
    assert not statements
    assert faults
