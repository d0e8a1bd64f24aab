"""What the sumcheck target adds to triage and `replay`."""

from collections.abc import Iterator
from dataclasses import replace

from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Call, Outcome, Verdict
from fuzzctl.sumcheck.by_hand import read_calls
from fuzzctl.sumcheck.show import explain
from fuzzctl.sumcheck.words import FIELDS, Transcript

__all__ = ["explain", "facet", "mark", "read_calls", "simplify"]

_SIMPLE_KEYS = 24


def facet(call: Call) -> str:
    return call.inputs["protocol"].decode(errors="replace")


def mark(verdict: Verdict) -> str:
    """A prover's one wrong message, counted from both ends, or its final value."""
    if verdict.outcome is not Outcome.DIFFERS or "_Prove_" not in verdict.call.op:
        return ""
    width = FIELDS[verdict.call.params["field"]].width
    right, given = (Transcript.parse(side, width) for side in (verdict.expected, verdict.actual))
    rounds, last = len(right.messages), verdict.call.params["variables"] - 1
    if len(given.messages) != rounds:
        return ""
    wrong = [
        f"message {j}, with {last - j} variables left"
        for j in range(rounds)
        if given.messages[j] != right.messages[j]
    ]
    wrong += ["the final value"] * any(value not in right.values for value in given.values)
    return wrong[0] if len(wrong) == 1 else ""


def simplify(case: Case) -> Iterator[Case]:
    """A key picks a prover by its remainder, so halving it seldom keeps the prover that failed."""
    return (replace(case, key=key) for key in range(min(case.key, _SIMPLE_KEYS)))
