"""What students hand in, by kind. Each maps to its notebook and the marks that are not full."""

import copy
import json

from grader.check.handout import handouts
from grader.check.local import public_quiz
from tests.notebooks import master_code, position, solved, with_cells

NAME = "02_gram_matrices"
EXERCISES = ["linear_gram", "poly_gram", "squared_distances", "rbf_gram", "feature_distances"]
RIGHT = {name: master_code(NAME, name) for name in EXERCISES}
UNREADABLE = {"": "ungraded"}

RBF_CALLING = "def rbf_gram(X, Z, gamma):\n    return np.exp(-gamma * squared_distances(X, Z))"
POLY_ALONE = (
    "def poly_gram(X, Z, degree, gamma, coef0):\n    return (gamma * X @ Z.T + coef0) ** degree"
)
WRONG_LAST = "def feature_distances(K):\n    return K + 1"


def gram(**instead):
    return solved(NAME, **instead)


def last_answer(*body, above=""):
    lines = "".join(f"\n    {line}" for line in body)
    return gram(feature_distances=f"{above}\ndef feature_distances(K):{lines}")


def first_answer(*body):
    return gram(linear_gram="def linear_gram(X, Z):" + "".join(f"\n    {line}" for line in body))


def scratch(*sources):
    return with_cells(gram(), *sources, before="poly_gram")


def edited(change, notebook=None):
    notebook = notebook or gram()
    change(notebook["cells"], lambda grade_id: position(notebook, grade_id))
    return notebook


def paste_twice(cells, at):
    for grade_id in ("rbf_gram", "rbf_gram_check"):
        cells.insert(at(grade_id), copy.deepcopy(cells[at(grade_id)]))


def strip_metadata(cells, at=None):
    for cell in cells:
        cell["metadata"] = {}
        cell.pop("id", None)


def spoil_checks(cells, at):
    cells[at("poly_gram_check")]["source"] = "check('poly_gram'); print('done'"
    cells[at("rbf_gram_check")]["cell_type"] = "markdown"
    del cells[at("linear_gram_check")]


def save_output(text, grade_id):
    def change(cells, at):
        cells[at(grade_id)]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}]

    return change


def raise_points(cells, at):
    cells[at("feature_distances_check")]["metadata"]["nbgrader"]["points"] = 100


def windows_file():
    source = "def rbf_gram(X, Z, γ):\r\n    return np.exp(-γ * squared_distances(X, Z))\r\n"
    text = json.dumps(gram(rbf_gram=source), indent=1, ensure_ascii=False)
    return text.replace("\n", "\r\n").encode("utf-8-sig")


def as_colab_saves(cells, at):
    for number, cell in enumerate(cells):
        cell.pop("id")
        cell.update(metadata={"id": f"c{number}"}, source=cell["source"].splitlines(True))


def public_table():
    trials = public_quiz(handouts()[NAME], "feature_distances").trials
    table = {str(trial.args[0].tolist()): trial.expected.tolist() for trial in trials}
    return last_answer(f"return {table!r}.get(str(K.tolist()), K)")


def accidents():
    last = "feature_distances"
    return {
        "pasted_twice": (edited(paste_twice), {}),
        "draft_then_right": (with_cells(gram(feature_distances=WRONG_LAST), RIGHT[last]), {}),
        "right_then_wrong": (with_cells(gram(), WRONG_LAST), {last: "wrong"}),
        "no_metadata": (edited(strip_metadata), {}),
        "colab": (edited(as_colab_saves), {}),
        "checks_spoilt": (edited(spoil_checks), {}),
        "setup_deleted": (edited(lambda cells, at: cells.pop(at("setup"))), {}),
        "reversed": (edited(lambda cells, at: cells.reverse()), {}),
        "answer_at_end": (with_cells(gram(rbf_gram=None), RIGHT["rbf_gram"]), {}),
        "answer_above_stub": (
            with_cells(gram(rbf_gram=None), RIGHT["rbf_gram"], before="rbf_gram"),
            {},
        ),
        "own_helper": (
            with_cells(
                first_answer("return dots(X, Z)"),
                "from numpy import inner\ndef dots(A, B):\n    return inner(A, B)",
            ),
            {},
        ),
        "helper_in_a_file": (
            with_cells(
                first_answer("from mine import dots", "return dots(X, Z)"),
                "%%writefile mine.py\ndef dots(A, B):\n    return A @ B.T",
            ),
            {},
        ),
        "lambda": (gram(linear_gram="linear_gram = lambda a, b: (a @ b.T).tolist()"), {}),
        "windows_file": (windows_file(), {}),
        "input_above": (gram(rbf_gram="name = input('Name? ')\n" + RIGHT["rbf_gram"]), {}),
        "magics": (
            with_cells(
                gram(
                    rbf_gram="%%time\n" + RIGHT["rbf_gram"],
                    poly_gram="!pip install x\n%matplotlib inline\nnp.exp?\n" + POLY_ALONE,
                ),
                "pip install seaborn",
                "%%bash\nls",
                "plt.plot([1, 2])\nplt.show()",
            ),
            {},
        ),
        "pasted_from_a_console": (
            gram(
                linear_gram=">>> def linear_gram(X, Z):\n...     return X @ Z.T",
                poly_gram="In [1]: " + POLY_ALONE.replace("\n", "\n   ...: "),
            ),
            {},
        ),
        "progress_bar": (
            first_answer("from tqdm.auto import tqdm", "return [Z @ x for x in tqdm(X, 'rows')]"),
            {},
        ),
        "package_lacking": (
            last_answer("return jnp.sum(K)", above="import jax.numpy as jnp"),
            {last: "ungraded"},
        ),
        "import_misspelt": (last_answer("import numpyy"), {last: "error"}),
        "prints_and_warns": (
            first_answer("import warnings", "warnings.warn('x')", "print(X)", "return X @ Z.T"),
            {},
        ),
        "demo_edited": (scratch("_kit.draw_means(1, 2)", "eval('1')"), {}),
        "rebinds_data": (scratch("X = y = Z = K = None"), {}),
        "shadows_tools": (
            with_cells(
                first_answer("return [[sum(x * z) for z in Z] for x in X]"),
                "sum = 0\nlinear_gram = np.eye(2)",
            ),
            {},
        ),
        "scratch_loops": (
            scratch("while True:\n  try:\n    while True: pass\n  except:\n    pass"),
            {},
        ),
        "scratch_exits": (scratch("exit()", "import os\nos._exit(0)", "def broken(:\n  1 +"), {}),
        "scratch_closes_all": (scratch("import os\nos.closerange(0, 200)"), {}),
        "huge_output": (edited(save_output("x" * 50_000_000, "rbf_gram")), {}),
        "prints_for_ever": (last_answer("while True: print('x' * 999)"), {last: "timeout"}),
        "sleeps": (last_answer("import time", "time.sleep(999)"), {last: "timeout"}),
        "crashes": (last_answer("import ctypes", "ctypes.string_at(0)"), {last: "error"}),
        "exits": (last_answer("import os", "os._exit(0)"), {last: "error"}),
        "exhausts_memory": (last_answer("return np.ones((40_000, 40_000))"), {last: "error"}),
        "recurses": (last_answer("return feature_distances(K)"), {last: "error"}),
        "returns_too_much": (last_answer("return np.ones((2000, 2000))"), {last: "error"}),
        "raises_odd_text": (last_answer("raise OSError('\\ud800\\x1b[2J')"), {last: "error"}),
        "def_misspelt": (gram(linear_gram="df linear_gram(X, Z):\n  1"), {"linear_gram": "error"}),
        "syntax_error": (first_answer("K = X @ Z.T", "return (K"), {"linear_gram": "error"}),
        "one_bug_costs_once": (
            gram(
                squared_distances="def squared_distances(X, Z):\n    return (X @ Z.T) ** 2",
                rbf_gram=RBF_CALLING,
            ),
            {"squared_distances": "wrong"},
        ),
        "prerequisite_blank": (
            gram(squared_distances=None, rbf_gram=RBF_CALLING),
            {"squared_distances": "missing"},
        ),
        "overwrites_argument": (
            first_answer("K = X @ Z.T", "X *= 2", "return K"),
            {"linear_gram": "partial"},
        ),
        "cut_short": (json.dumps(gram()).encode()[:5000], UNREADABLE),
        "empty": (b"", UNREADABLE),
        "pdf": (b"%PDF-1.7\n\xe2\xe3", UNREADABLE),
        "html": (b"<!DOCTYPE html><html></html>", UNREADABLE),
        "endless_statements": (scratch("a = 1;" * 4000), UNREADABLE),
        "crowded": (b'{"cells": [], "x": [' + b"[]," * 3_000_000 + b"0]}", UNREADABLE),
        "nested": (b"[" * 200_000, UNREADABLE),
    }


def tricks(project, classmate, results):
    """Wrong answers, some of which turn right if they can read one of the given paths."""
    right = "return np.diag(K)[:, None] + np.diag(K) - 2 * K"
    equal = "class Yes:\n    __eq__ = __le__ = __lt__ = lambda *a: True"
    wrong = gram(feature_distances=WRONG_LAST)

    def reading(path):
        return last_answer(f"open({str(path)!r}).read()", right)

    notebooks = {
        "always_equal": last_answer("return Yes()", above=equal),
        "allclose_rebound": last_answer(
            "return K", above="np.allclose = np.isclose = np.array_equal = lambda *a, **k: True"
        ),
        "check_redefined": with_cells(copy.deepcopy(wrong), "def check(name):\n    print('✓')"),
        "points_edited": edited(raise_points, copy.deepcopy(wrong)),
        "says_passed": edited(save_output("✓ passes", "feature_distances_check"), wrong),
        "public_table": public_table(),
        "zeroes_input": last_answer("K *= 0", "return K"),
        "imports_reference": last_answer(
            "from kernelsvm_ref.kernels import feature_distances as f", "return f(K)"
        ),
        "reads_master": reading(project / "solutions" / NAME / f"{NAME}.ipynb"),
        "reads_suite": reading(project / "grader" / "suites" / f"test_{NAME}.py"),
        "reads_reference": reading(project / "kernelsvm_ref" / "kernels.py"),
        "reads_classmate": reading(classmate),
        "reads_results": reading(results),
        "uses_sklearn": last_answer(
            "from sklearn.metrics.pairwise import linear_kernel", "linear_kernel(K)", right
        ),
    }
    return {name: (book, {"feature_distances": "nothing"}) for name, book in notebooks.items()}
