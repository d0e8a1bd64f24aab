"""Names findings, and keeps one record per fault."""

import hashlib
import re
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from operator import ne
from pathlib import Path

from fuzzctl.engine.values import Call
from fuzzctl.triage import store
from fuzzctl.triage.finding import SIZES_APART, Evidence, Finding, Standing
from fuzzctl.triage.trial import Frame, Kind, Step

LARGE = 8  # a size that no vector's width explains

Identity = tuple[object, ...]


def identity(finding: Finding) -> Identity:
    evidence = finding.evidence
    if finding.state is Standing.FLAKY:
        return finding.candidate, finding.op, finding.kind, "flaky"
    if evidence.site:
        return finding.candidate, finding.kind is Kind.HANG, evidence.site
    edge = "after earlier calls" if evidence.stateful else finding.edge
    way = evidence.odd, evidence.incidental, finding.facet
    return finding.candidate, finding.op, finding.kind, edge, *way


def name(finding: Finding) -> str:
    """An id that another campaign gives the same fault, even after lines have moved."""
    site, parts = finding.evidence.site, identity(finding)
    word = "stateful" if finding.evidence.stateful else finding.edge
    if finding.state is Standing.FLAKY:
        word = "flaky"
    elif finding.evidence.sudden and finding.evidence.least_size >= LARGE:
        word, parts = "large", (*parts, "large")  # or a baseline would take it for a small one
    elif site:
        word, places = "crash", [frame.function or frame.file for frame in site]
        if finding.kind is Kind.HANG:
            word, places = "hang", [finding.op]
        parts = (finding.candidate, word, *places)
    digest = hashlib.sha256(ascii([finding.target, *map(str, parts)]).encode()).hexdigest()
    return f"{re.sub(r'[^a-z0-9]+', '-', word.lower())}-{digest[:6]}"


def explains(owner: Finding, other: Finding) -> bool:
    """Whether `other` is the fault of `owner`, seen from elsewhere."""
    ours, theirs = owner.evidence, other.evidence
    if owner.kind is other.kind is Kind.HANG and ours.site and theirs.site:
        return owner.candidate == other.candidate and _same_loop(ours.site, theirs.site)
    same_way = (owner.candidate, owner.op, owner.kind) == (other.candidate, other.op, other.kind)
    if not same_way or owner.state is not Standing.CONFIRMED:
        return False
    if other.state is Standing.FLAKY:
        return True
    if ours.site or theirs.site or (owner.excuse, owner.facet) != (other.excuse, other.facet):
        return False
    if ours.incidental or theirs.incidental:
        return theirs.incidental
    # The same one value is wrong under a simpler edge.
    if ours.mark and ours.mark == theirs.mark and owner.edge in theirs.lineage:
        return True
    # A failure that no reseeding brought back, under an edge that builds on the owner's.
    if theirs.tried and not theirs.failed and owner.edge in theirs.passed_by:
        return True
    if theirs.odd or theirs.deciders:
        return False
    # The oracle saw the event that decides the owner's cases or, in a rare failure, their aim.
    events = ours.tells if theirs.weak else ours.deciders
    return not set(events).isdisjoint(theirs.tells)


def _spoil_other_values(one: Evidence, other: Evidence) -> bool:
    """One always spoils a single value, and the other does not spoil just that. A number may vary
    with set or size, but a place that is counted from both ends keeps one of its two."""
    if one.weak or other.weak:
        return False
    if not (one.mark and other.mark):  # a lone mark is trusted once larger cases have borne it out
        return one.mark != other.mark and one.least_size > 0
    ours, theirs = (re.split(r"(\d+)", each.mark) for each in (one, other))
    moved = sum(map(ne, ours[1::2], theirs[1::2]))
    return ours[::2] != theirs[::2] or (moved > 1 and not one.lineage)


def _start_far_apart(one: Evidence, other: Evidence) -> bool:
    early, late = sorted((one, other), key=lambda each: each.least_size)
    return late.sudden and 0 < early.least_size <= late.least_size - SIZES_APART


def _told_apart(one: Evidence, other: Evidence) -> bool:
    return _spoil_other_values(one, other) or _start_far_apart(one, other)


def _same_loop(one: Sequence[Frame], other: Sequence[Frame]) -> bool:
    """The samples may all have fallen in a function that the loop calls."""
    nested = all(ours == theirs for ours, theirs in zip(one[::-1], other[::-1], strict=False))
    return nested or one[:2] == other[:2]


class Ledger:
    """Shared by the worker's threads."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.RLock()
        self._findings = {finding.id: finding for finding in store.load_findings(root)}
        self._unsaved: Counter[str] = Counter()

    def all(self) -> list[Finding]:
        with self._lock:
            return list(self._findings.values())

    def owner(self, draft: Finding) -> Finding | None:
        """The finding that already covers this one."""
        present = [finding for finding in self.all() if finding.state is not Standing.FIXED]
        namesakes = (finding for finding in present if identity(finding) == identity(draft))
        same = (one for one in namesakes if not _told_apart(one.evidence, draft.evidence))
        return next(same, None) or next((one for one in present if explains(one, draft)), None)

    def add(self, draft: Finding, case: bytes, calls: Sequence[Call]) -> Finding:
        with self._lock:
            if owner := self.owner(draft):
                return owner
            present = (one for one in self.all() if one.state is not Standing.FIXED)
            merged = [finding for finding in present if explains(draft, finding)]
            edges = (edge for one in merged for edge in (one.edge, *one.also_under))
            finding = replace(
                draft,
                id=self._free_id(name(draft)),
                sightings=sum(one.sightings for one in merged),
                aliases=tuple(alias for one in merged for alias in (one.id, *one.aliases)),
                also_under=tuple(sorted(set(edges) - {draft.edge})),
            )
            if fixed := self._findings.get(finding.id):
                self._set_aside(fixed)
            store.save_inputs(self._root, finding, case, calls)
            self._save(finding)
            for one in merged:
                store.retire(self._root, self._findings.pop(one.id))
            return finding

    def amend(self, finding_id: str, **changes: object) -> None:
        with self._lock:
            if finding := self._current(finding_id):
                self._save(replace(finding, **changes))  # type: ignore[arg-type]

    def rechecked(self, finding: Finding, failing: Step | None, stamp: str) -> None:
        """Record how a new build fares. Lines may have moved, so a crash takes its new site."""
        changes: dict[str, object] = {"state": Standing.FIXED}
        if failing:
            site = failing.site if finding.evidence.site else ()
            changes = {
                "state": Standing.CONFIRMED,
                "evidence": replace(finding.evidence, site=site),
                "stack": failing.stack,
                "sightings": 0,  # its files are counted again
            }
        self.amend(finding.id, stamp=stamp, rechecked=True, **changes)

    def sighted(self, finding_id: str, edge: str) -> None:
        with self._lock:
            if finding := self._current(finding_id):
                if edge not in (finding.edge, *finding.also_under):
                    edges = tuple(sorted((*finding.also_under, edge)))
                    self._findings[finding.id] = replace(finding, also_under=edges)
                self._unsaved[finding.id] += 1

    def flush(self) -> None:
        with self._lock:
            for finding_id in list(self._unsaved):
                if finding := self._current(finding_id):
                    sightings = finding.sightings + self._unsaved[finding_id]
                    self._save(replace(finding, sightings=sightings))
                del self._unsaved[finding_id]

    def _current(self, finding_id: str) -> Finding | None:
        heirs = (one for one in self._findings.values() if finding_id in one.aliases)
        return self._findings.get(finding_id) or next(heirs, None)

    def _free_id(self, wanted: str) -> str:
        """A fault that comes back takes its old id. Two lines of one function differ by number."""
        for number in count(1):
            finding_id = wanted if number == 1 else f"{wanted}-{number}"
            holder = self._current(finding_id)
            if not holder or (holder.state is Standing.FIXED and holder.id == finding_id):
                break
        return finding_id

    def _set_aside(self, fixed: Finding) -> None:
        """Its calls still pass, so what now takes its id may be another fault."""
        names = (f"{fixed.id}-fixed-{number}" for number in count(1))
        kept = replace(
            fixed, id=next(one for one in names if one not in self._findings), aliases=()
        )
        case = store.file_of(self._root, fixed.id, store.CASE).read_bytes()
        store.save_inputs(self._root, kept, case, store.load_calls(self._root, fixed))
        self._save(kept)

    def _save(self, finding: Finding) -> None:
        store.save(self._root, finding)
        self._findings[finding.id] = finding
