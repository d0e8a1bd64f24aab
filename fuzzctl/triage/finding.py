"""One distinct way in which one candidate is wrong."""

from dataclasses import dataclass, field
from enum import StrEnum

from fuzzctl.text import printable
from fuzzctl.triage.trial import Feature, Frame, Kind, Mark

FORMAT = 1
SIZES_APART = 4  # one fault starts at nearer sizes than this, whatever the width of a vector


class Standing(StrEnum):
    CONFIRMED = "confirmed"
    FLAKY = "flaky"
    FIXED = "fixed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """What tells this fault from another in the same operation."""

    lineage: tuple[str, ...] = ()  # the edge's ancestors
    passed_by: tuple[str, ...] = ()  # the edges from the one that met it down to its own
    odd: bool = False  # it fails unlike most failures of its edge
    failed: int = 0  # of `tried` reseeded cases of the edge
    tried: int = 0
    least_size: int = -1  # at which the plain edge fails, where cases have sizes
    sudden: bool = False  # at that size, every case does
    mark: Mark = ""  # the one value that is wrong, if it is always the same
    tells: tuple[Feature, ...] = ()  # oracle features that set its failures apart
    deciders: tuple[Feature, ...] = ()  # the plain edge fails just when it has one of these
    site: tuple[Frame, ...] = ()
    stateful: bool = False  # the failing call passes on its own
    incidental: bool = False  # met by an edge about state, though one call is enough
    intermittent: bool = False  # the same calls do not always fail

    @property
    def weak(self) -> bool:
        """Most cases of its edge pass, so the edge may only have met the fault by chance."""
        return self.failed * 2 < self.tried


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """Its arguments are kept apart, in ID.calls.json, as they can be large."""

    format: int = FORMAT
    id: str
    target: str
    candidate: str
    kind: Kind
    state: Standing
    title: str
    severity: str
    op: str
    edge: str
    facet: str = ""  # the part of the candidate, such as one of its provers
    parameter_set: str = ""
    category: str = ""
    bug_class: str = ""
    standard: str = ""
    location: str = ""
    provenance: str | None = None
    rule: str = ""
    detail: str = ""
    expected: str = ""
    actual: str = ""
    case: str = ""  # the recipe in words
    account: str = ""  # the target's own, such as both transcripts
    stack: tuple[Frame, ...] = ()
    log: str = ""
    evidence: Evidence = Evidence()
    flavour: str = "fuzz"
    stamp: str = ""  # of the build on which it was last run
    slack: float = 0.0  # more seconds than usual that its calls may take
    found: float = 0.0
    rechecked: bool = False  # on a later build than the one that showed it
    sightings: int = 1
    also_under: tuple[str, ...] = ()  # other edges whose failures were this fault
    aliases: tuple[str, ...] = ()  # ids of findings that turned out to be this one
    others: dict[str, str] = field(default_factory=dict)  # how the other candidates fare
    excuse: str = ""

    @property
    def fails(self) -> bool:
        return self.state is Standing.CONFIRMED and not self.excuse

    @property
    def status(self) -> str:
        if self.state is Standing.CONFIRMED and self.excuse:
            return self.excuse.partition(":")[0]
        return "still there" if self.fails and self.rechecked else self.state.value

    @property
    def headline(self) -> str:
        status = "" if self.status == Standing.CONFIRMED else f" ({self.status})"
        line = f"{self.id} [{self.severity}] {self.candidate}: {self.title}{status}"
        return printable(line).replace("\n", " ")
