"""What is said about a wrong answer, on exercises that the search knows nothing of."""

import json

import pytest

from grader.check.display import as_html
from grader.diagnosis import edit_runner
from grader.diagnosis.kinds import JOINER, title
from tests.diagnosis.small_course import EXERCISES, marked, verdict_on

DISTANCES = "((X[:, None] - Z) ** 2).sum(axis=2)"
SEARCH = """def position(items, wanted):
    lo, hi = 0, len(items) - 1
    while lo <= hi:
        mid = (lo + hi) // 2
        if items[mid] == wanted:
            return mid
        if items[mid] < wanted:
            lo = mid + 1
        else:
            hi = mid - 1
    return -1"""


def answer(header, *body):
    return "\n    ".join([f"def {header}:", *body])


def bumps(*body):
    return answer("bumps(X, Z, gamma)", *body)


ONE_SLIP = [
    (
        "name",
        4,
        "n",
        "def total(xs): return sum(xs)\n"
        + answer("mean(xs)", "n = len(xs)", "return total(n) / n"),
    ),
    (
        "extra",
        2,
        "1",
        answer("mean(xs)", "n = len(xs) + 1", "t = sum(xs)", "t /= n", "return t"),
    ),
    ("operator", 2, "//", answer("mean(xs)", "return sum(xs) // len(xs)")),
    ("off_by_one", 2, "n", answer("triangle(n)", "return sum(range(n))")),
    ("comparison", 3, "<", SEARCH.replace("lo <= hi", "lo < hi")),
    ("operator", 4, "/", SEARCH.replace("//", "/")),
    ("index", 2, "1", answer("initials(s)", "return ''.join(w[1].upper() for w in s.split())")),
    ("step", 2, "s", answer("initials(s)", "return ''.join(w[0].upper() for w in s)")),
    ("return", 2, "print(sum(xs) / len(xs))", answer("mean(xs)", "print(sum(xs) / len(xs))")),
    ("extra", 2, "str", answer("mean(xs)", "return str(sum(xs) / len(xs))")),
    (
        "indentation",
        5,
        "return total / len(xs)",
        answer("mean(xs)", "total = 0", "for x in xs:", "  total += x", "  return total / len(xs)"),
    ),
    (
        "accumulation",
        4,
        "=",
        answer("mean(xs)", "total = 0", "for x in xs:", "  total = x", "return total / len(xs)"),
    ),
    ("axis", 2, "1", bumps(f"return np.exp(-gamma * {DISTANCES.replace('=2', '=1')})")),
    ("function", 2, "math.exp", bumps(f"return math.exp(-gamma * {DISTANCES})")),
    ("operator", 2, "^", bumps(f"return np.exp(-gamma * {DISTANCES.replace('**', '^')})")),
    ("built_in", 2, "0.3", bumps(f"return np.exp(-0.3 * {DISTANCES})")),
    ("name", 3, "gama", bumps(f"D = {DISTANCES}", "return np.exp(-gama * D)")),
    ("transpose", 3, "D.T", bumps(f"D = {DISTANCES}", "return np.exp(-gamma * D.T)")),
    ("brackets", 3, "np.exp(-gamma) * D", bumps(f"D = {DISTANCES}", "return np.exp(-gamma) * D")),
    (
        "stub",
        2,
        "raise NotImplementedError()",
        answer("mean(xs)", "raise NotImplementedError()", "return sum(xs) / len(xs)"),
    ),
]


@pytest.mark.parametrize(("kind", "line", "place", "source"), ONE_SLIP)
def test_one_slip_is_found_at_its_place(kind, line, place, source):
    verdict = verdict_on(source)
    assert (verdict.diagnosis, verdict.line, marked(verdict)) == (f"slip_{kind}", line, [place])
    assert verdict.hint.startswith(f"Line {line}: ")
    assert verdict.one_slip and not verdict.passed
    assert title(verdict.diagnosis)


@pytest.fixture
def short_search(monkeypatch):
    """For answers that no edit mends."""
    monkeypatch.setattr(edit_runner, "BUDGET", 100_000)


@pytest.mark.parametrize(
    ("cause", "words", "source"),
    [
        (
            "error_shapes",
            "`X` is an array of shape (2, 2) and `Z`",
            bumps("return gamma * (X - Z)"),
        ),
        (
            "error_arguments",
            "brackets of their own",
            bumps("return np.zeros(len(X), len(Z)) * gamma"),
        ),
        ("error_array_as_truth", "`X > gamma` is an array", bumps("if X > gamma:", "  return Z")),
        (
            "error_array_as_number",
            "`math.exp` takes a single",
            bumps("return math.exp(X), Z, gamma"),
        ),
        ("error_caret", "`^` is not a power", bumps("return X ^ 2, Z, gamma")),
        ("error_name", "Did you mean `gamma`?", bumps("return gama, gamma, X, Z")),
        ("error_attribute", "`s` is a string, which has no", answer("initials(s)", "s.push(1)")),
        ("error_index", "`xs` has only 2 items", answer("mean(xs)", "return xs[7] + 7.7")),
        ("unused_argument", "`gamma` is never used", bumps("return np.cos(X @ Z.T)")),
        ("no_return", "without a `return`", answer("mean(xs)", "total = max(xs) * 3.3")),
    ],
)
def test_without_a_slip_the_error_is_put_in_words(short_search, cause, words, source):
    verdict = verdict_on(source)
    assert (verdict.diagnosis.split(JOINER)[-1], verdict.one_slip) == (cause, False)
    assert words in verdict.hint
    assert title(cause)


def in_loops(start, entry):
    loops = "for i in range(len(X)):", "  for j in range(len(Z)):"
    return bumps(f"K = {start}", *loops, f"    K[i][j] = np.exp(-gamma * ({entry}))", "return K")


def test_rows_that_are_all_one_list():
    verdict = verdict_on(in_loops("[[0] * len(Z)] * len(X)", "((X[i] - Z[j]) ** 2).sum()"))
    assert (verdict.diagnosis, verdict.line) == ("slip_shared", 2)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("(X[i, 0] - Z[j, 0]) ** 2 + (X[i][1] - Z[j][1]) ** 2", "fixed_columns"),
        ("X[i, 0] * Z[j, 0] + X[i, 1] * Z[j, 1] + X[i] @ Z[j]", "no_squares"),
    ],
)
def test_columns_are_built_in_only_if_no_others_are_read(short_search, entry, cause):
    assert verdict_on(in_loops("np.zeros((len(X), len(Z)))", entry)).diagnosis == cause


@pytest.mark.parametrize(
    ("untrue", "source"),
    [
        ("power", bumps("eps = 1e-5", f"return np.exp(-(gamma + eps) * {DISTANCES})")),
        ("built_in", answer("mean(xs)", "n = len(xs)", "return sum(xs) * (1 / (n * n))")),
    ],
)
def test_an_edit_that_only_hides_the_slip_is_not_named(untrue, source):
    verdict = verdict_on(source)
    assert verdict.one_slip and verdict.diagnosis != f"slip_{untrue}"


def test_where_nothing_is_proved_nothing_is_said(short_search):
    verdict = verdict_on(answer("mean(xs)", "return sorted(xs)[len(xs) // 2] * 1.37 + xs[0]"))
    assert (verdict.hint, verdict.diagnosis, verdict.line, marked(verdict)) == ("", "", None, [])


def test_a_named_mistake_comes_first_and_gets_the_line():
    verdict = verdict_on(bumps(f"D = {DISTANCES}", "return np.exp(-gamma * np.sqrt(D))"))
    assert (verdict.diagnosis, verdict.line, verdict.one_slip) == ("not_squared", 3, True)
    assert verdict.hint == "The distance has to be squared. See line 3."


def test_two_slips_are_both_found_and_earn_no_credit():
    verdict = verdict_on(bumps(f"D = np.sqrt({DISTANCES})", "return np.exp(-gamma * D).T"))
    assert verdict.diagnosis.split(JOINER) == ["slip_transpose", "not_squared"]
    assert "\nOnce that is mended, this remains: The distance has to be squared." in verdict.hint
    assert not verdict.one_slip


def test_brackets_that_only_the_slip_made_needless_are_kept():
    verdict = verdict_on(answer("triangle(n)", "return ((n + 0.5) ^ 2 - 0.25) / 2"))
    assert (verdict.diagnosis, marked(verdict)) == ("slip_operator", ["^"])


def test_a_helper_in_another_cell_is_searched_and_numbered_as_there():
    helper = "# Größe\n\ndef size(xs):\n    é = 'é'; return len(xs) + 1"
    verdict = verdict_on(helper, answer("mean(xs)", "return sum(xs) / size(xs)"))
    assert (verdict.line, marked(verdict)) == (4, ["1"])
    assert verdict.hint.startswith("Line 4 of your helper's cell: ")
    assert [line.number for line in verdict.listing] == [3, 4, 1, 2]


def test_a_notebook_variable_in_place_of_an_argument():
    verdict = verdict_on("data = [1, 2]", answer("mean(xs)", "return sum(data) / len(data)"))
    assert (verdict.diagnosis, marked(verdict)) == ("slip_notebook_variable", ["data", "data"])


def test_what_is_left_from_the_last_call_is_not_blamed_on_an_edit():
    body = "for w in text.lower().split():", "  d[w] = d.get(w, 0) + 1", "return d"
    verdict = verdict_on(answer("counts(text, d={})", *body))
    assert (verdict.diagnosis, marked(verdict)) == ("carried_over", ["{}"])


@pytest.mark.parametrize("body", ["return x", "return x + 0", "return 6", "return 0 * x"])
def test_a_constant_or_a_returned_argument_is_no_near_miss(short_search, body):
    assert not verdict_on(answer("double(x)", body)).one_slip


def test_layout_and_comments_change_nothing_but_the_line():
    plain = verdict_on(answer("mean(xs)", "return sum(xs) // len(xs)"))
    spread = verdict_on(answer("mean(xs)", '"""A/B."""', "return (sum(xs)  # a/b", "// len(xs))"))
    assert (spread.diagnosis, spread.line, marked(spread)) == (plain.diagnosis, 4, ["//"])


def test_edits_that_loop_or_explode_are_cut_off(short_search):
    body = "total = 1", "while n > 0:", "  total += total * n", "  n -= 1", "return 2 ** n * total"
    assert verdict_on(answer("triangle(n)", *body)).status in ("wrong", "partial")


def test_the_notebook_is_left_as_it_was_and_nothing_is_printed(capsys):
    names = {}
    body = "log.append(1)", "sys.stdout.write('x')", "return sum(xs) // len(xs)"
    assert verdict_on("import sys\nlog = []", answer("mean(xs)", *body), names=names).one_slip
    calls = len(EXERCISES["mean"].quiz(0).trials)
    assert (len(names["log"]), len(capsys.readouterr().out)) == (calls, calls)
    assert names["mean"]([1, 2]) == 1


def test_edited_code_cannot_write_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verdict = verdict_on(answer("mean(xs)", "open('a', 'w').close()", "return sum(xs) // len(xs)"))
    assert (verdict.diagnosis, [path.name for path in tmp_path.iterdir()]) == ("", ["a"])


def test_no_expected_value_is_sent_and_no_mended_code_is_kept():
    requests = []
    verdict = verdict_on(answer("triangle(n)", "return sum(range(n))"), requests=requests)
    sent = json.dumps([request.line.decode() for request in requests])
    assert "60" in sent and "+ 1" in sent
    assert "1830" not in sent  # What the case 60 gives.
    assert "+ 1" not in repr(verdict)


def test_the_place_and_the_wrong_entries_are_marked():
    verdict = verdict_on(bumps(f"K = np.exp(-gamma * {DISTANCES})", "K[0, 1] = 0", "return K"))
    assert verdict.differing == ((0, 1),)
    assert "  3 | K[0, 1] = 0\n      | ^^^^^^^^^^^\n" in verdict.as_text()
    assert "got      [ 0.6873       0* 0.7408 ]" in verdict.as_text()
    assert as_html(verdict).count("<mark") == 3
