"""Run edited copies of an answer beside the student's code. No expected value is sent here."""

import contextlib
import copy
import dataclasses
import functools
import importlib
import json
from collections.abc import Sequence
from types import CodeType, FunctionType
from typing import Any, ClassVar

import numpy as np

from grader.diagnosis import meter
from grader.diagnosis.collector import Collector
from grader.diagnosis.no_effects import no_effects
from grader.diagnosis.recorder import Recorder
from grader.sandbox import calls, plain
from grader.sandbox.probes import Args, Probe, Request

# Fees, in the meter's units.
_COMPILING, _CALLING = 150, 60
_JUDGING = {"matplotlib": 60_000, "sklearn": 3000, "sympy": 800}
_MOST_REPLY_CHARACTERS = 1_000_000
_FAILED = json.dumps({"ending": "raised"})
_IS_MENDED = "__is_mended__"


@dataclasses.dataclass(frozen=True)
class _OnTheNotebook(Probe):
    """A probe that is given the notebook's names, and makes an exercise's calls there."""

    takes_namespace: ClassVar[bool] = True

    request_json: str
    """The exercise's own request, with the calls that are wanted."""

    @functools.cached_property
    def _request(self) -> Request:
        return Request.from_json(json.loads(self.request_json))

    @functools.cached_property
    def _libraries(self) -> dict[str, Any]:
        """Modules for edits to use. Grading leaves out the imports that no answer needs."""
        has_symbols = '{"sympy"' in self.request_json
        names = ["math", "numpy", "sympy"] if has_symbols else ["math", "numpy"]
        return {f"__{name}__": importlib.import_module(name) for name in names}

    def _define(self, code: CodeType, scope: dict[str, Any], notebook: dict[str, Any]) -> None:
        """Run the code in `scope`. A class keeps the master's methods that stand in for its own."""
        before = notebook.get(self._request.name)
        exec(code, scope)
        for name, method in vars(before).items() if isinstance(before, type) else ():
            names = method.__globals__ if isinstance(method, FunctionType) else notebook
            if names is not notebook and names.get("__name__") == notebook.get("__name__"):
                setattr(scope[self._request.name], name, method)


@dataclasses.dataclass(frozen=True)
class _OnACopy(_OnTheNotebook):
    """Runs code in a copy of the notebook's names, so that the notebook is left as it was."""

    reads: Sequence[str]
    """The notebook's names that the code reads."""
    most_lines: int

    def _scope(self, notebook: dict[str, Any]) -> dict[str, Any]:
        scope = self._libraries | notebook
        scope[meter.POWER] = meter.power
        for name in self.reads:
            value = notebook.get(name)
            if isinstance(value, list | dict | set | np.ndarray) or hasattr(type(value), "iloc"):
                scope[name] = copy.deepcopy(value)
        return scope

    def _record(
        self, recorder: Recorder, notebook: dict[str, Any], case: Any
    ) -> BaseException | None:
        """Run the recorder's code on one case, and return the error that stopped it, if any."""
        scope = recorder.start(self._scope(notebook))
        try:
            with calls.seeded():
                recorder.metered(self._define)(recorder.code, scope, notebook)
                calls.invoke(scope, self._request, case, recorder.metered)
        except (Exception, SystemExit, meter.Exhausted) as error:
            return error
        return None


@dataclasses.dataclass(frozen=True)
class Watching(_OnACopy):
    """Runs code on some cases, and reports what each of its expressions gave."""

    text: str

    def probe(self, notebook: Any, args: Args) -> str:
        recorder = Recorder(self.text, notebook, self._request.forbidden, self.most_lines)
        last_error = None
        with no_effects():
            for case in self._request.calls:
                last_error = self._record(recorder, notebook, case)
            return json.dumps(recorder.report(last_error))


@dataclasses.dataclass(frozen=True)
class Collecting(_OnACopy):
    """Runs code on some cases, and reports the numbers that it met on each and the lines run."""

    text: str

    def probe(self, notebook: Any, args: Args) -> list[Any]:
        collector = Collector(self.text, notebook, self._request.forbidden, self.most_lines)
        numbers: list[np.ndarray | None] = []
        with no_effects():
            for case in self._request.calls:
                error = self._record(collector, notebook, case)
                numbers.append(collector.numbers if error is None else None)
        return [numbers, sorted(filter(None, collector.lines_run))]


@dataclasses.dataclass(frozen=True)
class Trying(_OnACopy):
    """Runs edited copies of the answer on some cases, for as long as the allowance lasts."""

    texts: str
    """A list in JSON, like the reply: one string travels far more cheaply than many."""
    allowance: int
    calls_a_large_library: bool

    def probe(self, notebook: Any, args: Args) -> list[str]:
        """Return what was spent with the numbers of each text's reports, then each report."""
        cases = self._request.calls
        libraries = {module.partition(".")[0] for module in self._request.probe.imports()}
        fee = _CALLING + sum(_JUDGING.get(library, 0) for library in libraries)
        reports: dict[str, int] = {}
        rows, spent, written = [], 0, 0
        with no_effects():
            for text in json.loads(self.texts):
                if spent >= self.allowance or written > _MOST_REPLY_CHARACTERS:
                    break
                spent += _COMPILING + len(text)
                try:
                    code = meter.compiled(text, self.calls_a_large_library)
                except (SyntaxError, ValueError):
                    rows.append([reports.setdefault(_FAILED, len(reports))] * len(cases))
                    continue
                row = []
                for case in cases:
                    with calls.seeded() if "random" in text else contextlib.nullcontext():
                        report, work = self._call(code, notebook, case)
                    spent += fee + work + len(report) // 10
                    written += len(report)
                    row.append(reports.setdefault(report, len(reports)))
                rows.append(row)
        return [json.dumps([spent, rows]), *reports]

    def _call(self, code: CodeType, notebook: dict[str, Any], case: Any) -> tuple[str, int]:
        """Return the report of one call, and its cost."""
        scope = self._scope(notebook)
        counter = meter.Meter([scope, notebook], self._request.forbidden, self.most_lines)
        scope[meter.UNTRACED] = counter.untraced
        try:
            counter.metered(self._define)(code, scope, notebook)
            text = json.dumps(calls.invoke(scope, self._request, case, counter.metered))
        except (Exception, SystemExit, meter.Exhausted) as error:
            text = json.dumps(calls.failure(error, {}) | {"message": ""})
        return text if len(text) <= plain.MAX_TEXT else _FAILED, counter.spent


@dataclasses.dataclass(frozen=True)
class Confirming(_OnTheNotebook):
    """Puts mended code in the answer's place, and makes one call just as marking does.

    It changes the notebook's names, so it is only for a fresh copy of the process.
    """

    text: str

    def probe(self, notebook: Any, args: Args) -> str:
        with no_effects():
            if _IS_MENDED not in notebook:
                notebook.update(self._libraries | {_IS_MENDED: True})
                code = compile(self.text, "<cell>", "exec", dont_inherit=True)
                self._define(code, notebook, notebook)
            return json.dumps(calls.call(notebook, self._request, self._request.calls[args[0]]))
