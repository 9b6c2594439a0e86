"""The feedback page and the class page, as HTML."""

import functools
import re
from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.common.numbers import number
from grader.common.text import clean
from grader.records.gradebook import Grade
from grader.reports.attention import Link
from grader.reports.overview import Overview, outcome

_CODE_SPAN = re.compile(r"`([^`\n]+)`")


def feedback(grade: Grade) -> str:
    return clean(_environment().get_template("feedback.html").render(grade=grade))


def report(overview: Overview) -> Iterator[str]:
    stream = _environment().get_template("report.html").stream(overview=overview)
    stream.enable_buffering(1000)
    return map(clean, stream)


def _prose(text: str) -> Markup:
    """Text, in which `this` is code."""
    return Markup(_CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))


def _link(person: Link) -> Markup:
    label = escape(person.label)
    page = escape(person.page)
    return Markup(f'<a href="{page}">{label}</a>' if page else f"<span>{label}</span>")


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(number=number, prose=_prose, link=_link, outcome=outcome)
    return environment
