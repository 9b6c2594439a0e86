"""Prose and comments as overlapping runs of words, whatever their case, layout and punctuation."""

import re
from collections.abc import Iterable, Iterator, Sequence

Span = tuple[int, int]
Run = tuple[int, Span]
"""The hash of a few words or syntax nodes in a row, and where in the text they stand."""

_WORDS_IN_PROSE, _WORDS_IN_COMMENTS = 4, 3
# Formulas and links are skipped: there are few ways to write them. Chinese and Japanese have no
# spaces, and about two characters to a word.
_WORD = re.compile(
    r"\$\$[^$]{1,500}\$\$|\$[^$\n]{1,200}\$|\\[a-zA-Z]+|(?:https?|attachment):\S+"
    r"|(?P<word>[\u3040-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]{2,})"
)
_STRING_OR_COMMENT = re.compile(
    r'''(?P<comment>#.*|"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\')|"[^"\n]*"|'[^'\n]*\''''
)


def prose_runs(text: str) -> Iterator[Run]:
    return runs(_words(text, 0, len(text)), _WORDS_IN_PROSE)


def comment_spans(code: str) -> Iterator[Span]:
    """Docstrings count as comments."""
    return (found.span() for found in _STRING_OR_COMMENT.finditer(code) if found["comment"])


def comment_runs(code: str) -> Iterator[Run]:
    for span in comment_spans(code):
        yield from runs(_words(code, *span), _WORDS_IN_COMMENTS)


def as_comment_runs(text: str) -> Iterator[Run]:
    """Of prose, as they would be if it were pasted into a comment."""
    return runs(_words(text, 0, len(text)), _WORDS_IN_COMMENTS)


def without_comments(code: str) -> str:
    """With blanks in their place, so that all else stays where it is."""
    return _STRING_OR_COMMENT.sub(lambda m: " " * len(m[0]) if m["comment"] else m[0], code)


def runs(items: Sequence[tuple[str, Span]], length: int) -> Iterator[Run]:
    """Fewer items than `length` make one run."""
    if not items:
        return
    labels, spans = zip(*items, strict=True)
    starts, ends = zip(*spans, strict=True)
    for first in range(max(1, len(items) - length + 1)):
        window = slice(first, first + length)
        yield hash(labels[window]), (min(starts[window]), max(ends[window]))


def hashes(found: Iterable[Run]) -> frozenset[int]:
    return frozenset(run for run, _ in found)


def _words(text: str, start: int, end: int) -> list[tuple[str, Span]]:
    return [(m[0].casefold(), m.span()) for m in _WORD.finditer(text, start, end) if m["word"]]
