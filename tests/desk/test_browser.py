"""The real command, in Chromium, with every other address blocked."""

import http.client
import signal
import subprocess
import time
from urllib.parse import urlsplit

import pytest

from grader.records.store import Store
from tests.browser import page as page
from tests.conftest import KSVM
from tests.desk.marking import marks, save, sheet
from tests.desk.tabs import Tab
from tests.reports.classes import (
    ASSIGNMENT,
    PNG,
    coded,
    make_store,
    mistaken,
    read_csv,
    result,
    written,
)

pytestmark = pytest.mark.slow
DRAWN = written(
    "$x^2$ ![](attachment:p.png)", attachments={"p.png": f"data:image/png;base64,{PNG}"}
)


@pytest.fixture
def store(tmp_path):
    return make_store(
        tmp_path / "out",
        *(result(f"same{n}", mistaken(), written()) for n in range(3)),
        *(result(f"drawn{n}", coded(), DRAWN) for n in range(2)),
        result("odd", coded(), written("No idea."), name="Odd One"),
    )


@pytest.fixture
def serve(store):
    processes = []

    def start(*options):
        command = [KSVM, "desk", store.folder, "--no-browser", "--marker", "Ada", *options]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        process.link = next(line.strip() for line in process.stdout if line.startswith("http"))
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def expect():
    return pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def tab(page, expect):
    """Fails the test if the page asks for any other address, or its script fails."""
    faults = []

    def only_the_desk(route):
        url = urlsplit(route.request.url)
        if url.hostname == "127.0.0.1" and url.path.count("/") > 1:
            return route.continue_()
        faults.append(route.request.url)
        route.abort()

    expect.set_options(timeout=60_000)
    page.context.route("**/*", only_the_desk)
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert not faults


def press(page, *keys):
    """With no pause between them. A key in a list is text to type."""
    for key in keys:
        page.keyboard.type(key[0]) if isinstance(key, list) else page.keyboard.press(key)
    page.wait_for_selector("body:not([aria-busy=true])")


def totals(store):
    return {row["student"]: row["score"] for row in read_csv(store.folder / "totals.csv")}


def until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_class_is_marked_by_keyboard_and_outlives_a_kill(tab, expect, store, serve):
    desk = serve()
    tab.goto(desk.link)
    press(tab, "Enter", "m", "a", ["Shows $x^2$"], "Tab", ["0,5"], "Enter")
    press(tab, "1", "c", ["Say why, for once."], "Control+Enter")
    expect(tab.locator(".answer math")).to_be_visible()
    assert tab.locator(".answer img").evaluate("image => image.naturalWidth") == 1
    press(tab, "1", "2", "r", "Enter", "Enter", "f", "u", "s", ["0.25"], "Enter")
    expect(tab.locator(".progress")).to_have_text("6 of 6 marked")
    press(tab, "e", "Enter", "Tab", ["2"], "Enter")
    press(tab, "/", ["same1"], "Enter", "o", ["3"], "Tab", ["On a second look"], "Enter")
    press(tab, "q", "ArrowDown", "ArrowDown", "Enter", "s", ["1"], "Enter")
    desk.kill()

    tab.goto(serve().link)
    expect(tab.locator(".progress")).to_have_text("6 of 6 marked")
    expected = {"same0": 3, "same1": 4, "same2": 3, "drawn0": 4.5, "drawn1": 4.5, "odd": 2.25}
    assert totals(store) == {student: f"{total:g}" for student, total in expected.items()}
    for student, parts in {
        "drawn1": ["For O(d) (+2)", "(+0.5)", "Say why, for once."],
        "same1": ["The mark was set to 3: On a second look", "Say why, for once."],
    }.items():
        tab.set_content((store.folder / f"feedback/{student}/{ASSIGNMENT}.html").read_text("utf-8"))
        for part in parts:
            expect(tab.locator("body")).to_contain_text(part)


def test_by_mouse_beside_a_colleague_and_the_sheet(tab, expect, store, serve):
    desk = serve()
    tab.goto(desk.link)
    tab.click("a.written")
    tab.click("text=Use the model answer")
    tab.fill("textarea", "Typed, then a click.")
    tab.click(".item")
    expect(tab.locator(".progress")).to_have_text("3 of 6 marked")
    tab.click("text=Next to mark")
    expect(tab.locator("textarea")).to_have_value("")

    tab.fill("#score input", "1")
    Tab(store.folder, "Bo").open("drawn0").score(3)
    press(tab, "Enter")
    tab.click("text=Keep 3 (Bo, desk)")
    expect(tab.locator(".progress")).to_have_text("5 of 6 marked")
    save(store, [row | {"score": "2"} for row in sheet(store) if row["student"] == "odd"])
    expect(tab.locator(".progress")).to_have_text("6 of 6 marked")
    until(lambda: all(totals(store).values()))
    assert {mark.comment for mark in store.human_marks()} == {"", "Typed, then a click."}

    press(tab, "z")
    desk.send_signal(signal.SIGTERM)
    assert desk.wait() == 0
    assert [totals(store)[s] for s in ("same0", "drawn0", "odd")] == ["1.5", "2", "4"]


def test_nothing_typed_is_lost_to_a_refusal_a_dead_server_or_a_closed_tab(
    tab, expect, store, serve
):
    desk = serve()
    tab.goto(desk.link)
    press(tab, "Enter", "s", ["7"], "Enter", "ArrowRight")
    expect(tab.locator("#said")).to_contain_text("takes 0 to 3")
    expect(tab.locator("[data-do=find]")).to_contain_text("1 of 3")
    press(tab, "Escape", "c", ["First."])
    desk.kill()
    desk.wait()
    tab.keyboard.type(" Second.")
    tab.fill("#offline input", serve("--port", str(urlsplit(desk.link).port)).link)
    tab.click("#offline button")
    expect(tab.locator(".history")).to_contain_text("First.")
    tab.fill("textarea", "Last words.")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.context.unroute("**/*")  # A closed tab cannot answer for its requests.
    tab.close(run_before_unload=True)
    until(lambda: {mark.comment for mark in Store(store.folder).human_marks()} == {"Last words."})


def test_a_students_text_neither_runs_nor_fetches(tab, expect, store, serve):
    desk = serve()
    bait = f"http://{urlsplit(desk.link).netloc}/bait"
    text = (
        "</textarea><script>document.title=1</script><img src=x onerror=document.title=2>"
        f'![]({bait}) <link rel=stylesheet href="{bait}"> <a href="?share=1/2" data-key="x">x</a>'
    )
    svg = {"p": "data:image/svg+xml;base64,PHN2Zy8+"}
    bad = written(f"{text} ![](attachment:p)", attachments=svg)
    store.save(
        result(text, mistaken(answer=text, got=text, hint=text, diagnosis="x"), bad, name=text)
    )
    tab.goto(desk.link)
    press(tab, "n", "Enter", "/", ["</t"], "Enter")
    tab.fill("textarea", text)
    press(tab, "Escape", "a")
    tab.fill("#item [name=text]", text)
    press(tab, "Enter")
    for keys in ([], ["q", "ArrowDown", "ArrowDown", "Enter", "/", ["</t"], "Enter"], ["h"]):
        press(tab, *keys)
        expect(tab.locator("#screen")).to_contain_text("<script>")
        assert tab.locator("body :is(script, img, link), .markup [data-key]").count() == 0
    assert tab.title() == "Marking desk"


def test_only_the_link_opens_the_desk(store, serve):
    link = urlsplit(serve().link)
    assert link.hostname == "127.0.0.1"
    colleague = Tab(store.folder, "Bo")
    colleague.score(1)
    log = store.log_path.read_bytes()
    store.log_path.unlink()

    def ask(path, body=None, **headers):
        connection = http.client.HTTPConnection(link.netloc)
        connection.request("POST" if body else "GET", path, body, headers)
        with connection.getresponse() as response:
            return response.status, response.getheader("Content-Security-Policy")

    for path in ("/", "/screen", "/static/desk.js", link.path[:-2] + "/", link.path[:-1] + "x/"):
        assert ask(path)[0] == 403
    assert ask("/merge", log)[0] == 403
    assert ask(link.path, Host="elsewhere.test")[0] == 403
    for origin in ("null", "http://elsewhere.test", "http://127.0.0.1"):
        assert ask(f"{link.path}merge", log, Origin=origin)[0] == 403
    assert marks(store) == {}
    status, policy = ask(f"{link.path}merge", log, Origin=f"http://{link.netloc}")
    assert status == 200 and "default-src 'none'" in policy and len(marks(store)) == 3


def test_a_port_in_use_is_named(store, serve, ksvm):
    port = urlsplit(serve().link).port
    assert f"Port {port} is not free" in ksvm("desk", store.folder, "--port", port, code=2).stderr
