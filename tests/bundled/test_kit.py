"""The kit, as a student meets it: with none of the project importable."""

import ast
import inspect
import json
import os
import secrets
import socket
import subprocess
import sys
import sysconfig
import time
import zipfile

import pytest

from grader.authoring.release import ZIP_NAME, release
from grader.authoring.solutions import export_solution
from grader.common.errors import UserError
from grader.course.folder import BUNDLED
from grader.records.settings import Config
from grader.sandbox import plain
from tests.browser import page  # noqa: F401
from tests.notebooks import solved, write

NAME = "02_gram_matrices"


@pytest.fixture
def kit(tmp_path):
    with zipfile.ZipFile(release(BUNDLED.select(), tmp_path / "released", Config())) as archive:
        archive.extractall(tmp_path / "kit")
    return tmp_path / "kit"


def python_without_the_project(*args, cwd):
    """-S leaves out the editable install. .ci/run also tries an environment of the kit's own."""
    env = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    command = [sys.executable, "-S", *map(str, args)]
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")


def test_a_solved_notebook_passes_and_a_stub_fails(kit):
    write(solved(NAME), kit / "mine.ipynb")
    passed = python_without_the_project("-m", "grader.check", "mine.ipynb", cwd=kit)
    assert passed.returncode == 0, passed.stdout + passed.stderr
    assert "hand in that one file" in passed.stdout
    failed = python_without_the_project("-m", "grader.check", f"{NAME}.ipynb", cwd=kit)
    assert failed.returncode == 1
    assert "stub is still open" in failed.stdout


def test_the_kit_checks_with_its_own_grader_where_another_is_installed(kit, tmp_path):
    write(b"raise ImportError('another release')", tmp_path / "site/grader/__init__.py")
    write(solved(NAME), kit / "mine.ipynb")
    # As in a notebook, the kit is on the path only as the working folder.
    code = f"import runpy, sys; sys.path.append({str(tmp_path / 'site')!r}); "
    code += "runpy.run_module('grader.check', run_name='__main__')"
    done = python_without_the_project("-c", code, "mine.ipynb", cwd=kit)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_zip_alone_is_enough_as_on_colab(tmp_path):
    archive = release(BUNDLED.select([NAME]), tmp_path / "released", Config())
    (colab := tmp_path / "content").mkdir()
    archive.rename(colab / "kernelsvm-kit (1).zip")
    code = BUNDLED.assignment(NAME).setup[0] + "\nlinear_gram = np.inner\ncheck('linear_gram')"
    done = python_without_the_project("-c", code, cwd=colab)
    assert "✓ linear_gram" in done.stdout, done.stderr


def squeezed(text):
    return "".join(text.replace("\\n", "").replace("\\", "").replace("'", '"').split())


def body_of(source):
    """A function without its header and docstring, or all of any other answer."""
    function = ast.parse(source).body[0]
    if not isinstance(function, ast.FunctionDef):
        return squeezed(source)
    body = function.body[bool(ast.get_docstring(function)) :]
    return squeezed("".join(source.splitlines()[body[0].lineno - 1 :]))


def test_the_kit_holds_no_solution_hidden_case_or_wrong_variant(kit):
    files = [path for path in kit.rglob("*") if path.is_file()]
    assert not [
        p for p in files if {"suites", "solutions", "audit"} & set(p.relative_to(kit).parts)
    ]
    texts = [path.read_text(encoding="utf-8") for path in files]
    for path in kit.glob("*.ipynb"):
        texts += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    everything = squeezed("".join(texts))
    assert "kernelsvm_ref" not in everything
    assert "nbgrader" not in (kit / "requirements.txt").read_text()
    for assignment in BUNDLED.select():
        for name, exercise in assignment.exercises.items():
            assert body_of(assignment.tasks[name].solution) not in everything, name
            for mistake in exercise.mistakes:
                if mistake.function.__name__ == mistake.id:
                    assert f"def{mistake.id}(" not in everything
                    body = body_of(inspect.cleandoc("\n" + inspect.getsource(mistake.function)))
                    assert len(body) < 25 or body not in everything, mistake.id
            for trial in exercise.quiz(0).trials:
                args = squeezed(json.dumps(plain.encode(trial.args, keep_containers=True)))
                assert len(args) < 40 or (args in everything) != trial.hidden, (name, trial.title)


def test_reading_the_masters_does_not_load_scikit_learn():
    """It would be most of the time that a release takes."""
    code = "import sys; from grader.course.folder import BUNDLED; "
    code += "[each.handout for each in BUNDLED.select()]; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_releasing_again_does_not_overwrite_work(tmp_path):
    release(BUNDLED.select([NAME]), tmp_path, Config())
    release(BUNDLED.select([NAME]), tmp_path, Config())
    write(solved(NAME), tmp_path / f"{NAME}.ipynb")
    with pytest.raises(UserError, match="has been worked on"):
        release(BUNDLED.select([NAME]), tmp_path, Config())
    (tmp_path / ZIP_NAME).unlink()
    with pytest.raises(UserError, match="not part of a kit"):
        release(BUNDLED.select(["03"]), tmp_path, Config())


@pytest.mark.slow
def test_solutions_export_with_figures_and_without_scaffolding(tmp_path):
    html = export_solution(BUNDLED.assignment(NAME), tmp_path).read_text(encoding="utf-8")
    assert "data:image/png" in html
    assert "BEGIN SOLUTION" not in html
    assert "nbgrader_cell" not in html


@pytest.fixture
def lab(kit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--port={port}"]
    command += ["--ip=127.0.0.1", f"--IdentityProvider.token={token}", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly"]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = os.environ | {name: str(tmp_path / name) for name in homes}
    with subprocess.Popen(command, cwd=kit, env=env) as server:
        try:
            while not list((tmp_path / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/{NAME}.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.mark.slow
def test_in_jupyterlab_answers_get_their_verdicts_and_a_slider_redraws(page, lab):  # noqa: F811
    page.set_default_timeout(60_000)
    page.set_viewport_size({"width": 1200, "height": 6000})
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()

    def editor(text):
        return page.locator(".jp-CodeCell .cm-content", has_text=text).first

    def answer(body):
        editor("def linear_gram").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(f"def linear_gram(X, Z): return {body}")
        page.keyboard.press("Shift+Enter")
        editor('check("linear_gram")').click()
        page.keyboard.press("Shift+Enter")

    editor("import numpy").click()
    page.keyboard.press("Shift+Enter")
    answer("Z @ X.T")
    assert "expected" in page.locator(".ksvm-wrong").inner_text()
    answer("X @ Z.T")
    assert "passes" in page.locator(".ksvm-correct").inner_text()

    editor("def poly_gram").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("explore(lambda ax, c: ax.set_title(f'at {c}'), c=[1, 2, 3, 4, 5])")
    page.keyboard.press("Shift+Enter")
    page.get_by_alt_text("at 3").wait_for()
    page.locator(".ksvm-sliders input").click(position={"x": 95, "y": 8})
    page.get_by_alt_text("at 4").wait_for()

    # The sliders need no kernel, so they still work in the notebook as it was saved.
    with page.expect_response(lambda r: r.request.method == "PUT" and NAME in r.url):
        page.keyboard.press("ControlOrMeta+s")
    page.reload()
    page.locator(".ksvm-sliders input").click(position={"x": 35, "y": 8})
    page.get_by_alt_text("at 2").wait_for()
