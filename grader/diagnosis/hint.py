"""Choose the sentences of a hint, from what the search proved and what the run showed.

The surest comes first. Where several edits fit, the hint says only what they share.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.diagnosis.code import Code, Edit, Finding
from grader.diagnosis.remarks import Remark
from grader.diagnosis.search import Slip
from grader.diagnosis.source import Place

_MOST_FINDINGS = 3
_MOST_PLACES = 3
_SURE_RANK, _LIKELY_RANK = 1.5, 3
# Kinds of edit, and what is true whichever of them is the real mend.
_SHARED = [
    ({"sign"}, "sign", "a sign is wrong"),
    ({"factor", "constant"}, "factor", "a factor is wrong or missing"),
    ({"transpose", "shape", "axis"}, "shape", "an array is lined up along the wrong axis"),
    (
        {"off_by_one", "comparison", "constant", "index"},
        "off_by_one",
        "a bound or a position is off",
    ),
    ({"power"}, "power", "a power or a root is wrong or missing"),
    ({"name"}, "name", "the wrong variable is used"),
    ({"order"}, "order", "things are in the wrong order"),
    ({"type"}, "type", "a value has the wrong type"),
    ({"overwrite"}, "overwrite", "the caller's own array is changed, for want of a copy,"),
    ({"term"}, "term", "a term is missing"),
    ({"brackets"}, "brackets", "things are worked out in the wrong order"),
    ({"position", "indentation"}, "position", "a statement is in the wrong place"),
]


def on_named_mistake(
    code: Code, mistake: str, hint: str, slips: Sequence[Slip], error: Finding | None
) -> list[Remark]:
    """Give the course's own words, with the place of the mend or else of the error."""
    if slips:
        places = _on_edits(code, slips[0].edits).places
    else:
        places = _on_finding(code, error).places if error else []
    return [Remark(mistake, hint, places, is_named=True)]


def on_findings(code: Code, findings: Sequence[Finding]) -> list[Remark]:
    return [_on_finding(code, finding) for finding in findings[:_MOST_FINDINGS]]


def adds_to(code: Code, slips: Sequence[Slip], findings: Sequence[Finding], is_thin: bool) -> bool:
    """Say whether slips are sure enough to be told where the run itself has shown a cause.

    `is_thin` says that the cases which the slips mend are few and small.
    """
    seen = [finding for finding in findings if finding.cause]
    errors = [finding for finding in seen if finding.cause.startswith("error_")]
    for edits in (slip.edits for slip in slips if slip.edits and seen):
        if any(_says_it_better(code, finding, edits) for finding in seen):
            continue
        if not _on_edits(code, edits).cause:
            return False
        highest_rank = _SURE_RANK if is_thin else _LIKELY_RANK
        if errors and not edits[0].is_at_the_error and edits[0].rank > highest_rank:
            return False
        if errors and is_thin and len(_apart(code, edits)) > 1:
            return False
    return True


def on_slips(
    code: Code, slips: Sequence[Slip], hints: Mapping[str, str], findings: Sequence[Finding]
) -> list[Remark]:
    """Tell of each slip, and then of the error that it leads to."""
    remarks: list[Remark] = []
    told: list[Finding] = []
    for slip in slips:
        if slip.mistake:
            remarks.append(
                _on_later_mistake(code, slip, hints, is_after_an_edit=bool(slips[0].edits))
            )
            continue
        remark = _on_edits(code, slip.edits)
        if finding := next((f for f in findings if _says_it_better(code, f, slip.edits)), None):
            cause = f"slip_{slip.edits[0].kind}"
            is_here = _rows(_on_finding(code, finding).places) == _rows(remark.places)
            is_sure = bool(remark.cause) and is_here and len(slip.edits) == 1
            places = remark.places if is_sure else _on_finding(code, finding).places
            remark = Remark(cause, finding.words, places)
            told.append(finding)
        remarks.append(remark)
    errors = [f for f in findings if f.cause.startswith("error_") and f not in told]
    for error in errors:
        if all(remark.cause for remark in remarks):
            remarks.append(replace(_on_finding(code, error), cause="", is_marked=False))
        else:
            remarks.insert(0, _on_finding(code, error))
    return remarks


def _says_it_better(code: Code, finding: Finding, edits: Sequence[Edit]) -> bool:
    """Say whether something that was seen is the very fault that an edit mends."""
    if finding.cause == "no_return":
        return finding.is_complete and edits[0].kind == "return"
    rows = _rows([code.place(mark) for edit in edits for mark in edit.marks])
    is_there = bool(rows & _rows(_on_finding(code, finding).places))
    is_vague = edits[0].rank >= _LIKELY_RANK and not finding.cause.startswith("error_")
    return is_there and bool(finding.cause) and (finding.is_complete or is_vague)


def _on_later_mistake(
    code: Code, slip: Slip, hints: Mapping[str, str], is_after_an_edit: bool
) -> Remark:
    """Give the words of a named mistake that fits only a part of the cases, or only once mended."""
    opening = "Once that is mended, this remains: " if is_after_an_edit else ""
    # A factor or a term can be made up for in many places, and the search stops at the first.
    edits = [edit for edit in slip.edits if edit.kind not in ("factor", "term")]
    places = _on_edits(code, edits).places if edits else []
    return Remark(slip.mistake, opening + hints[slip.mistake], places, is_named=True)


def _on_edits(code: Code, edits: Sequence[Edit]) -> Remark:
    """Tell of an edit, or of what it shares with the rivals that lie elsewhere."""
    apart = _apart(code, edits)
    is_one_line = len({code.place(edit.marks[0]).row for edit in apart}) == 1
    if apart[0].removes and is_one_line and all(edit.kind != "constant" for edit in apart):
        apart = apart[:1]  # The others on its line only make up for what it takes out.
    places = [code.place(mark) for edit in apart[:_MOST_PLACES] for mark in edit.marks]
    if len(apart) == 1:
        return Remark(f"slip_{apart[0].kind}", apart[0].words, places)
    kinds = {edit.kind for edit in apart}
    for family, kind, words in _SHARED:
        if kinds <= family:
            return Remark(f"slip_{kind}", f"{words} at one of the marked places.", places)
    return Remark("", "the fault is at one of the marked places.", places)


def _apart(code: Code, edits: Sequence[Edit]) -> list[Edit]:
    """Keep the first of the edits that are about one place, or that say the same."""
    apart: list[Edit] = []
    for edit in edits:
        if not any(code.overlap(edit, other) or edit.words == other.words for other in apart):
            apart.append(edit)
    return apart


def _on_finding(code: Code, finding: Finding) -> Remark:
    return Remark(finding.cause, finding.words, [code.place(mark) for mark in finding.marks])


def _rows(places: Sequence[Place]) -> set[int]:
    return {place.row for place in places}
