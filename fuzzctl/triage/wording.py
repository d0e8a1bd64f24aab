"""The words in which cases and failures are told."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Demand, Edge
from fuzzctl.triage.finding import SIZES_APART, Evidence
from fuzzctl.triage.trial import Frame, Kind, Step

if TYPE_CHECKING:
    from fuzzctl.engine.binding import Engine

WINDOW = 32  # bytes shown of a longer value

SEVERITY = {
    Kind.OVERRUN: "critical",
    Kind.SANITIZER: "high",
    Kind.CRASH: "high",
    Kind.HANG: "medium",
}
_DOES = {
    Kind.MISMATCH: "gives a wrong answer",
    Kind.REFUSES: "refuses a valid input",
    Kind.ACCEPTS: "accepts an invalid input",
    Kind.UNCHECKED: "leaves out a check",
    Kind.OVERRUN: "writes outside its output buffer",
    Kind.CRASH: "crashes",
    Kind.SANITIZER: "trips a sanitizer",
    Kind.HANG: "hangs",
}
_DEMANDED = {
    Demand.EQUAL: "the oracle's answer",
    Demand.REFUSE: "a refusal",
    Demand.EQUAL_OR_REFUSE: "the oracle's answer, or a refusal",
    Demand.SURVIVE: "any answer, or a refusal",
    Demand.DO_NOT_SEND: "nothing",
}
# A value that the engine spelt out, where the bytes would say little.
_VALUES = re.compile(r" differs: expected (\d+|\[.*?\]), actual (\d+|\[.*?\])")
_GOT = {Kind.REFUSES: "a refusal", Kind.ACCEPTS: "accepted", Kind.UNCHECKED: "accepted"}


def case(engine: "Engine", recipe: Case) -> str:
    words = [f"edge {engine.edges[recipe.edge].name}", engine.sets[recipe.set]]
    for name in ("variant", "position", "key", "size", "seed"):
        if value := getattr(recipe, name):
            words.append(f"{name} {value}")
    if recipe.lift == LIFTED:
        words.append("lifted")
    if recipe.extra:
        words.append(f"extra {_window(recipe.extra, 0)}")
    return ", ".join(words)


def stack(frames: Sequence[Frame]) -> str:
    return "\n".join(f"#{depth} {frame}" for depth, frame in enumerate(frames))


def act(op: str, kind: Kind) -> str:
    return f"{op} {_DOES[kind]}"


def title(step: Step, edge: Edge, evidence: Evidence) -> str:
    assert step.symptom
    facet = step.symptom.facet
    text = act(f"{step.op} ({facet})" if facet else step.op, step.symptom.kind)
    if evidence.site and step.symptom.kind is Kind.HANG:
        return f"{text} in {' < '.join(frame.function for frame in evidence.site[:3])}"
    if evidence.site:
        top = evidence.site[0]
        return f"{text} in {top.function}" if top.function else f"{text} at {top}"
    if evidence.stateful:
        return f"{text} after earlier calls"
    if edge.parent:
        return f'{text}, against "{edge.title}"'
    if evidence.sudden and evidence.least_size > SIZES_APART:
        return f"{text} from size {evidence.least_size}"
    if evidence.failed * 10 < evidence.tried:
        return f"{text} on rare inputs"
    return f"{text} on ordinary inputs" + (", in a second way" if evidence.odd else "")


def flaky(op: str, kind: Kind, mishap: str) -> tuple[str, str]:
    """A title and a detail."""
    if mishap:
        return (
            f"fuzzctl crashed after a call of {op}",
            f"Either the candidate corrupted memory, or this is a fault in fuzzctl: {mishap}",
        )
    return (
        f"{op} failed once ({kind}), and not again",
        "It passed in fresh processes, alone and after the calls that came before it.",
    )


def expected_and_actual(step: Step, in_hex: bool = True) -> tuple[str, str]:
    """For a mismatch, the two values around their first difference."""
    verdict = step.verdict
    if not step.symptom:
        return "", ""
    kind = step.symptom.kind
    if kind is Kind.MISMATCH and (values := _VALUES.search(step.cause)):
        return values[1], values[2]
    if kind is Kind.MISMATCH and not in_hex:
        return "", ""
    if kind is Kind.MISMATCH and verdict and (verdict.expected or verdict.actual):
        pairs = enumerate(zip(verdict.expected, verdict.actual, strict=False))
        first = next((offset for offset, (one, other) in pairs if one != other), 0)
        start = first - first % WINDOW
        expected = _window(verdict.expected, start) or _DEMANDED[step.demand]
        return expected, _window(verdict.actual, start) or "nothing"
    return _DEMANDED[step.demand], _GOT.get(kind, f"it {_DOES[kind]}")


def _window(value: bytes, start: int) -> str:
    part = value[start : start + WINDOW]
    if len(part) == len(value):
        return value.hex()
    return f"{part.hex()} (bytes {start} to {start + len(part) - 1} of {len(value)})"
