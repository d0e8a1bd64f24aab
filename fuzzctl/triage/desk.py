"""Sorts one candidate's suspect cases into findings, examining as few as it safely can."""

import re
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from fuzzctl.engine.binding import Engine
from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Edge, Outcome
from fuzzctl.errors import UserError
from fuzzctl.triage.bench import Bench
from fuzzctl.triage.entrants import Entrant
from fuzzctl.triage.examine import Examiner, until_it_fails
from fuzzctl.triage.finding import SIZES_APART, Finding
from fuzzctl.triage.ledger import Ledger
from fuzzctl.triage.nursery import Nursery
from fuzzctl.triage.rates import FIRST, reseeds
from fuzzctl.triage.sandbox import CHUNK, Sandbox
from fuzzctl.triage.stack import Stack
from fuzzctl.triage.trial import Job, Kind, Mark, Step, Symptom, Trial
from fuzzctl.triage.watch import Suspect, history

MARKS = 4  # different marks on one edge that each get a look of their own
SPOTTY = 0.7  # the failure rate up to which a fault that always fails can be told from it
SECOND_LOOKS, LOOKS_PER_SIZE = 8, 2
FLOOD = 64  # deaths after which cases are first screened for a crash that is known
SURE_HANGS = 3  # after this many on one edge, only samples of its hang files are run
BEHIND_BUDGET = 0.1  # CPU seconds to search an edge for a fault behind a shallow one
_SAMPLE_NAME = re.compile(r"\d+-(\d+)-(\d+)-")  # the engine's: edge, operation, outcome


class TooSlow(Exception):
    """This case would hold up the others."""


class Desk:
    def __init__(
        self, engine: Engine, nursery: Nursery, ledger: Ledger, entrant: Entrant, patient: bool
    ) -> None:
        """Unless `patient`, a case that is slow or hangs is handed back."""
        self._engine, self._ledger, self._patient = engine, ledger, patient
        self._nursery = nursery
        self._examiners: dict[str, Examiner] = {}
        self.update(entrant)
        self._met: Counter[object] = Counter()
        self._owners: dict[object, Finding] = {}
        self._unconfirmed: set[object] = set()
        self._marks: defaultdict[object, set[Mark]] = defaultdict(set)
        self._hangs: defaultdict[int, list[str]] = defaultdict(list)
        self._searched: set[tuple[Edge, Examiner]] = set()
        self.failed = False
        self.masked: list[tuple[Edge, Examiner]] = []

    def update(self, entrant: Entrant) -> None:
        """Take note of builds that have arrived since."""
        self.entrant = entrant
        for flavour, built in entrant.builds.items():
            old = self._examiners.get(flavour)
            if old and old.bench.sandbox.built == built:
                old.entrant = entrant
                continue
            if old:
                old.bench.sandbox.close()
            bench = Bench(self._engine, Sandbox(self._nursery, built))
            self._examiners[flavour] = Examiner(bench, self._ledger, entrant)

    def bench(self, flavour: str = "fuzz") -> Bench:
        return self._examiners[flavour].bench

    def close(self) -> None:
        """End the processes. The next case starts them again."""
        for examiner in self._examiners.values():
            examiner.bench.sandbox.close()

    def sort(
        self, suspects: Sequence[Suspect], hand_back: Callable[[Suspect], None]
    ) -> Iterator[Suspect]:
        """Yields each suspect once it is dealt with."""
        fuzz = self.bench()
        for start in range(0, len(suspects), CHUNK):
            chunk = list(suspects[start : start + CHUNK])
            flood = self._met["deaths"] > FLOOD and len(chunk) > 1
            sites = fuzz.sandbox.screen([one.case for one in chunk]) if flood else [()] * len(chunk)
            for suspect, site in zip(tuple(chunk), sites, strict=True):
                if self._known_crash(suspect, site) or self._presumed_hang(suspect):
                    chunk.remove(suspect)
                    yield suspect
            trials = list(fuzz.sandbox.run([Job(suspect.case) for suspect in chunk], hasty=True))
            self._met["deaths"] += sum(trial.died for trial in trials)
            for suspect, trial in zip(chunk, trials, strict=True):
                try:
                    self._judge(suspect, trial)
                except TooSlow:
                    hand_back(suspect)
                except (UserError, OSError):
                    raise
                except Exception:
                    # One case must not keep all later ones waiting. It stays due for the next run.
                    print(f"{suspect.path}: {traceback.format_exc()}", flush=True)
                    self.failed = True
                    self.close()
                else:
                    yield suspect

    def search_behind(self) -> None:
        """Start on the battery of an edge whose failures were a shallower fault's.

        The engine saves only a few of an edge's failures, so a deeper fault could go unseen.
        """
        edge, examiner = self.masked.pop(0)
        bench = examiner.bench
        deadline = bench.spent + BEHIND_BUDGET
        tests = [self._engine.battery(edge, index) for index in edge.sets]
        for case in (Case.parse(data) for turn in zip_longest(*tests) for data in turn if data):
            if bench.spent > deadline:
                break
            with suppress(TooSlow):
                for step in self._failing(bench.run([case])[0]):
                    self._place(examiner, case, None, step)

    def _failing(self, trial: Trial) -> list[Step]:
        steps = {(step.symptom, step.mark): step for step in trial.steps if step.symptom}
        return [
            step
            for (symptom, _), step in steps.items()
            if not (self.entrant.no_oracle and symptom.kind.needs_oracle)
        ]

    def _judge(self, suspect: Suspect, trial: Trial) -> None:
        examiner, case = self._examiners["fuzz"], suspect.case
        placed = self._place_all(examiner, suspect, trial)
        # A wrong answer may hide a sanitizer's report; any other death would only repeat itself.
        died = any(step.symptom and not step.symptom.kind.needs_oracle for step in trial.steps)
        checker = self._examiners.get("sanitize")
        if checker and not died and (not placed or suspect.path.parts[-3] == "sanitize"):
            [second] = checker.bench.sandbox.run([Job(case)], hasty=True)
            if placed:
                second.steps = [s for s in second.steps if s.symptom not in trial.symptoms]
            placed |= self._place_all(checker, suspect, second)
        if not placed and not suspect.was_killed and suspect.modified >= self.entrant.built_at:
            self._chase(suspect)

    def _place_all(self, examiner: Examiner, suspect: Suspect, trial: Trial) -> bool:
        placed = False
        for step in self._failing(trial):
            owner = self._place(examiner, suspect.case, suspect.path, step)
            slow = step.symptom and step.symptom.kind is Kind.HANG
            if owner:
                edge = examiner.bench.edge_of(suspect.case)
                self._ledger.sighted(owner, edge.name)
                if slow:
                    self._hangs[edge.index].append(owner)
            elif slow and examiner.bench.hasty:
                # It is slow, and does not hang. Its answers still have to be right.
                patient = examiner.bench.fresh(Job(suspect.case), patient=True)
                for other in self._failing(patient):
                    self._place(examiner, suspect.case, suspect.path, other, hasty=False)
            placed |= bool(owner or slow)
        return placed

    def _place(
        self, examiner: Examiner, case: Case, path: Path | None, step: Step, hasty: bool = True
    ) -> str | None:
        """The id of the finding that this failure belongs to, if it can be confirmed."""
        symptom, edge = step.symptom, examiner.bench.edge_of(case)
        assert symptom
        if symptom.kind is Kind.HANG and not self._patient:
            raise TooSlow
        key = self._key(step, edge)
        self._met[key] += 1
        # Later failures on an edge get a look too, ever more rarely: they may be another fault.
        known = self._owners.get(key)
        due = not step.site and _sampled(self._met[key])
        due = due or bool(known and self._needs_its_size(known, examiner.bench, case, step))
        if known and not (due or self._stands_out(key, examiner.bench, case, symptom)):
            return known.id
        before = history(path) if path else ()
        if key in self._unconfirmed and not known:
            if symptom.kind is Kind.HANG:
                worth_it = examiner.bench.fresh(Job(case), patient=True).hung
            else:
                worth_it = bool(before) or self._met[key] <= MARKS or _sampled(self._met[key])
            if not worth_it:
                return None
        examiner.bench.hasty = hasty
        finding = examiner.examine(case, before, symptom)
        examiner.bench.hasty = True
        if not finding:
            self._unconfirmed.add(key)
            return None
        self._owners.setdefault(key, finding)
        masked = finding.edge != edge.name and symptom.kind.needs_oracle
        if masked and (edge, examiner) not in self._searched:
            self._searched.add((edge, examiner))
            self.masked.append((edge, examiner))
        return finding.id

    def _needs_its_size(self, owner: Finding, bench: Bench, case: Case, step: Step) -> bool:
        """Whether it passes at the much smaller size where the owner's fault already shows."""
        assert step.symptom
        least, key = owner.evidence.least_size, ("size", step.symptom, step.size)
        if not 0 < least <= step.size - SIZES_APART or self._met[key] >= LOOKS_PER_SIZE:
            return False
        [small] = bench.run([replace(case, lift=LIFTED, size=least + SIZES_APART - 1)])
        passes = not small.showing(step.symptom)
        self._met[key] += passes
        return passes

    def _stands_out(self, key: object, bench: Bench, case: Case, symptom: Symptom) -> bool:
        """Whether it fails on every seed, unlike the fault that its edge's failures were so far."""
        owner = self._owners[key]
        spotty = owner.evidence.failed < SPOTTY * owner.evidence.tried
        if not spotty or self._met["stood out", key] >= SECOND_LOOKS:
            return False
        steady = all(bench.run([one])[0].showing(symptom) for one in reseeds(bench, case, FIRST))
        self._met["stood out", key] += steady
        return steady

    def _key(self, step: Step, edge: Edge) -> object:
        if step.site:
            return step.site
        symptom, mark = step.symptom, step.mark
        marks = self._marks[symptom, edge.index]
        if not mark or len(marks) < MARKS:
            marks.add(mark)
        return symptom, edge.index, mark if mark in marks else None

    def _known_crash(self, suspect: Suspect, site: Stack) -> bool:
        if owner := self._owners.get(site):
            self._ledger.sighted(owner.id, self.bench().edge_of(suspect.case).name)
        return bool(owner)

    def _presumed_hang(self, suspect: Suspect) -> bool:
        edge = self.bench().edge_of(suspect.case)
        owners = self._hangs[edge.index]
        if not suspect.hang or len(owners) < SURE_HANGS or len(set(owners)) > 1:
            return False
        self._met["hang", edge.index] += 1
        if _sampled(self._met["hang", edge.index]):
            return False
        self._ledger.sighted(owners[0], edge.name)
        return True

    def _chase(self, suspect: Suspect) -> None:
        """It failed in the campaign and passes here. Earlier cases, or luck, may bring it back."""
        edge = self.bench().edge_of(suspect.case)
        self._met["passed", edge.index] += 1
        if (count := self._met["passed", edge.index]) > MARKS and not _sampled(count):
            return
        job = Job(suspect.case, history(suspect.path))
        for examiner in self._examiners.values():
            trial = until_it_fails(
                examiner.bench, job, lambda one: next(iter(self._failing(one)), None)
            )
            if self._place_all(examiner, suspect, trial):
                return
        examiner = self._examiners["fuzz"]
        trial = examiner.bench.fresh(Job(suspect.case, job.before, full=True))
        if not trial.steps:
            print(f"{suspect.path}: {trial.mishap}", flush=True)
        elif not trial.symptoms or self._failing(trial):
            finding = examiner.keep_flaky(trial, *self._reported(suspect, edge))
            self._ledger.sighted(finding.id, edge.name)

    def _reported(self, suspect: Suspect, edge: Edge) -> tuple[str, Kind]:
        """What the engine saw when it saved the case."""
        if match := _SAMPLE_NAME.match(suspect.path.name):
            with suppress(IndexError, ValueError):
                op, outcome = list(self._engine.ops)[int(match[1])], Outcome(int(match[2]))
                return op, Kind.of(outcome) or Kind.CRASH
        return edge.op, Kind.CRASH


def _sampled(count: int) -> bool:
    """At 1, 4, 16 and so on."""
    return count.bit_count() == 1 and count.bit_length() % 2 == 1
