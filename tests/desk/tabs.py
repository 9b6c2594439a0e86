"""A tab of the desk without a browser: it posts what the page's script would."""

import json
import secrets
from urllib.parse import urlencode

from bs4 import BeautifulSoup

from grader.desk.publishing import Publisher
from grader.desk.questions import handle_of
from grader.desk.web.app import make_app
from grader.records.store import Store
from tests.reports.classes import ASSIGNMENT


class Tab:
    def __init__(self, folder, marker="Ada", exercise="why_kernels", assignment=ASSIGNMENT):
        app = make_app(Store(folder), marker, Publisher(folder))
        app.testing = True
        self.client, self.question = (
            app.test_client(),
            {"assignment": assignment, "exercise": exercise},
        )
        self.open()

    def open(self, student="", **place):
        at = {"at": handle_of(student)} if student else {}
        return self._show(self.client.get("/screen?" + urlencode(self.question | at | place)))

    def go(self, where):
        return self._show(self.client.get(f"/screen{self.place}&go={where}"))

    def post(self, kind, **fields):
        """Returns the refusal, if there is one."""
        change = {"id": secrets.token_hex(6), "kind": kind, **self.question, **fields}
        response = self.client.post(f"/change{self.place}", json=change)
        if response.status_code == 400:
            return response.json["error"]
        self._show(response)

    def score(self, points="", **fields):
        fields = {"items": self.data("#score", "items"), "points": str(points)} | fields
        return self.post("score", **self._seen("#score") | fields)

    def comment(self, text):
        return self.post("comment", **self._seen("#comment"), text=text)

    def item(self, name, points, **fields):
        """Add or edit the item with this id."""
        button = f'.edit[data-item="{name}"]'
        replaces = self.data(button, "replaces") if self.page.select(button) else []
        fields = {"text": name.capitalize(), "points": str(points), "replaces": replaces} | fields
        return self.post("item", subjects={name: ""}, **fields)

    def undo(self):
        return self.post("undo", undoes=self.page.select_one("[data-key=u]")["data-action"])

    def data(self, selector, name):
        return json.loads(self.page.select_one(selector)[f"data-{name}"])

    def text(self, selector):
        return " ".join(" ".join(each.get_text() for each in self.page.select(selector)).split())

    def _seen(self, form):
        return {"subjects": self.data("main", "subjects"), "replaces": self.data(form, "replaces")}

    def _show(self, response):
        self.place = response.json["place"]
        self.page = BeautifulSoup(response.json["html"], "html.parser")
        return self
