"""What the sandbox is asked to run, and what it saw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Answer, Call, Demand, Outcome, Verdict

VALUE_BYTES = 8
SECONDS_PER_ENTRY = 1e-5  # of a lifted case's 2^size; some hundred times what a prover needs

Feature = tuple[str, int]  # a probe of the oracle, and its bucket
Mark = str  # see `mark_of`


class Kind(StrEnum):
    MISMATCH = "mismatch"
    REFUSES = "refuses"
    ACCEPTS = "accepts"
    UNCHECKED = "unchecked"
    OVERRUN = "overrun"
    CRASH = "crash"
    SANITIZER = "sanitizer"
    HANG = "hang"

    @classmethod
    def of(cls, outcome: Outcome) -> "Kind | None":
        if outcome is Outcome.DIFFERS:
            return cls.MISMATCH
        return cls[outcome.name] if outcome.is_finding else None

    @property
    def needs_oracle(self) -> bool:
        return self in (Kind.MISMATCH, Kind.REFUSES, Kind.ACCEPTS, Kind.UNCHECKED)


class Frame(NamedTuple):
    function: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return " at ".join(filter(None, (self.function, place)))


class Symptom(NamedTuple):
    """The way in which a call failed. Failures with equal symptoms may be one fault."""

    op: str
    kind: Kind
    site: tuple[Frame, ...] = ()  # of a crash: its top frames
    facet: str = ""  # of a wrong answer: see `hooks.facet`


@dataclass(frozen=True, slots=True)
class Job:
    """Cases or stored calls, run in order in one process. The steps of `before` are not kept."""

    work: Case | tuple[Call, ...]
    before: tuple[Case, ...] = ()
    full: bool = False  # keep arguments and answers, not only symptoms
    slack: float = 0.0  # more seconds than usual that each call may take

    @property
    def extra_seconds(self) -> float:
        if isinstance(self.work, Case) and self.work.lift == LIFTED:
            return self.slack + SECONDS_PER_ENTRY * (1 << min(self.work.size, 24))
        return self.slack


@dataclass(slots=True)
class Step:
    """One call. `outcome` stays None if the candidate never answered."""

    op: str
    demand: Demand
    rule: str
    facet: str
    arguments: int  # a digest, to tell a new call from a repeated one
    call: Call | None = None
    expected: Mapping[str, bytes] = field(default_factory=dict)
    outcome: Outcome | None = None
    symptom: Symptom | None = None
    mark: Mark = ""
    verdict: Verdict | None = None
    answer: Answer | None = None
    cause: str = ""
    stack: tuple[Frame, ...] = ()
    site: tuple[Frame, ...] = ()  # what names a crash or a hang
    log: str = ""
    size: int = -1  # of its case


@dataclass(slots=True)
class Trial:
    job: Job
    steps: list[Step] = field(default_factory=list)
    features: set[Feature] = field(default_factory=set)
    seconds: float = 0.0  # of CPU time, where that can be told
    size: int = -1  # as the target counts it
    died: bool = False
    mishap: str = ""  # a death that cannot be laid on the candidate

    @property
    def symptoms(self) -> list[Symptom]:
        return list(dict.fromkeys(step.symptom for step in self.steps if step.symptom))

    @property
    def hung(self) -> bool:
        return any(symptom.kind is Kind.HANG for symptom in self.symptoms)

    def showing(self, symptom: Symptom) -> Step | None:
        return next((step for step in self.steps if step.symptom == symptom), None)


def mark_of(verdict: Verdict) -> Mark:
    """If one value is wrong and all else is right, the engine's words for that value."""
    expected, actual = verdict.expected, verdict.actual
    if len(expected) != len(actual) or expected == actual:
        return ""
    end = next(at for at, byte in enumerate(expected) if byte != actual[at]) + VALUE_BYTES
    alone = len(expected) > VALUE_BYTES and expected[end:] == actual[end:]
    return verdict.detail.partition(":")[0] if alone else ""
