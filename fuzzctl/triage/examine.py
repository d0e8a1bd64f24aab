"""Takes one symptom of one case all the way to a finding."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Call
from fuzzctl.triage import hooks, wording
from fuzzctl.triage.bench import Bench
from fuzzctl.triage.entrants import Entrant
from fuzzctl.triage.finding import Evidence, Finding, Standing
from fuzzctl.triage.ledger import Ledger
from fuzzctl.triage.rates import Attribution, Matcher, attribute
from fuzzctl.triage.shrink import BUDGET, cheaper, fewest, shrink, simpler
from fuzzctl.triage.trial import Job, Kind, Step, Symptom, Trial

RETRIES = 30  # fresh processes for a failure that comes and goes
LEAST_RETRIES = 3
RETRY_BUDGET = 1.0  # CPU seconds


def calls_up_to(trial: Trial, failing: Step) -> tuple[Call, ...]:
    last = next(index for index, step in enumerate(trial.steps) if step is failing)
    return tuple(step.call for step in trial.steps[: last + 1] if step.call)


def until_it_fails(
    bench: Bench, job: Job, fails: Matcher, tries: int = RETRIES, patient: bool = False
) -> Trial:
    """The first of several fresh trials that fails, or else the last."""
    deadline = bench.spent + RETRY_BUDGET
    trial = bench.fresh(job, patient)
    for tried in range(1, tries):
        if fails(trial) or (bench.spent > deadline and tried >= LEAST_RETRIES):
            break
        trial = bench.fresh(job, patient)
    return trial


class Examiner:
    def __init__(self, bench: Bench, ledger: Ledger, entrant: Entrant) -> None:
        self.bench, self._ledger, self.entrant = bench, ledger, entrant

    def examine(self, case: Case, before: Sequence[Case], symptom: Symptom) -> Finding | None:
        """The confirmed finding, new or known. None if no fresh process shows the symptom."""
        bench = self.bench
        shows = partial(Trial.showing, symptom=symptom)
        job = Job(case, full=True)
        trial = bench.fresh(job)
        if not shows(trial) and before:
            trial = bench.fresh(replace(job, before=tuple(before)))
        intermittent = not shows(trial)
        if intermittent:
            trial = until_it_fails(bench, job, shows)
        if not (step := shows(trial)):
            return None

        edge = bench.edge_of(case)
        calls = calls_up_to(trial, step)
        alone = Job(calls[-1:], slack=job.extra_seconds)
        stateful = len(calls) > 1 and not intermittent and not shows(bench.fresh(alone))
        if stateful and not all(shows(bench.fresh(trial.job)) for _ in range(LEAST_RETRIES)):
            stateful, intermittent = False, True  # alone, it passed by chance
        if stateful and trial.job.before:
            edge = [edge, *bench.ancestors(edge, symptom.op)][-1]
        evidence = Evidence(site=step.site, stateful=stateful)
        found = Attribution(edge, case, shows, evidence)
        if not (step.site or stateful):
            cheap = shrink(bench, case, cheaper, shows)
            found = attribute(bench, cheap, bench.run([cheap])[0], symptom)
        if owner := self._ledger.owner(self.draft(found, step)):
            return owner

        if not trial.job.before:
            # A crash is known by its place, so it may move to any simpler edge.
            moves = partial(simpler, bench, op=symptom.op if step.site else None)
            small = shrink(bench, found.case, moves, found.matches, found.holds)
            if step.site:
                found = replace(found, edge=bench.edge_of(small))
            proof = bench.fresh(Job(small, full=True), patient=True)
            if found.matches(proof) or (symptom.kind is Kind.HANG and proof.hung):
                return self._file(replace(found, case=small), proof)
        if symptom.kind is Kind.HANG and not bench.fresh(trial.job, patient=True).hung:
            return None
        if step.site:
            found = replace(found, edge=edge)
        return self._file(replace(found, case=case, matches=shows), trial, intermittent)

    def keep_flaky(self, trial: Trial, op: str, kind: Kind) -> Finding:
        """Keep a case that failed once, with all the calls that came before it."""
        case = trial.job.work
        assert isinstance(case, Case)
        step = next((one for one in reversed(trial.steps) if one.op == op), trial.steps[-1])
        found = Attribution(self.bench.edge_of(case), case, lambda _: step, Evidence())
        draft = self.draft(found, replace(step, symptom=Symptom(step.op, kind)))
        title, detail = wording.flaky(step.op, kind, trial.mishap)
        draft = replace(draft, state=Standing.FLAKY, title=title, detail=detail, severity="low")
        return self._ledger.add(draft, bytes(case), calls_up_to(trial, step))

    def draft(self, found: Attribution, step: Step) -> Finding:
        assert step.symptom
        engine, edge = self.bench.engine, found.edge
        flavour = "sanitize" if self.bench.sandbox.sanitized else "fuzz"
        kind, case = step.symptom.kind, self.bench.reduced(found.case)
        account = hooks.explain(engine.name, step)
        expected, actual = wording.expected_and_actual(step, in_hex=not account)
        lineage = tuple(one.name for one in self.bench.ancestors(edge, step.op))
        on_rule = kind.needs_oracle
        finding = Finding(
            id="",
            target=engine.name,
            candidate=self.entrant.name,
            kind=kind,
            state=Standing.CONFIRMED,
            title=wording.title(step, edge, found.evidence),
            severity=edge.severity if on_rule else wording.SEVERITY[kind],
            op=step.op,
            edge=edge.name,
            facet=step.symptom.facet,
            parameter_set=engine.sets[case.set],
            category=edge.category,
            bug_class=edge.bug_class if on_rule else f"robustness/{kind}",
            standard=engine.standard,
            location=edge.location,
            provenance=edge.provenance if on_rule else None,
            rule=step.rule,
            detail=step.cause,
            expected=expected,
            actual=actual,
            case=wording.case(engine, case),
            account=account,
            stack=step.stack,
            log=step.log,
            evidence=replace(found.evidence, lineage=lineage),
            flavour=flavour,
            stamp=self.entrant.stamp(flavour),
            slack=Job(case).extra_seconds,
            found=time.time(),
        )
        return replace(finding, excuse=self.entrant.excuse(finding))

    def _file(self, found: Attribution, proof: Trial, intermittent: bool = False) -> Finding:
        """Store the fewest calls that fail in a fresh process."""
        bench = self.bench
        step = found.matches(proof) or proof.steps[-1]
        *earlier, last = calls_up_to(proof, step)
        deadline = bench.spent + BUDGET

        def fails(calls: Sequence[Call]) -> bool:
            if bench.spent > deadline:
                return False
            trial = bench.fresh(Job((*calls, last), slack=proof.job.extra_seconds))
            return len(trial.steps) > len(calls) and trial.steps[-1].symptom == step.symptom

        needed = tuple(earlier) if intermittent else fewest(earlier, fails)
        steady = step.symptom and step.symptom.kind is Kind.HANG
        steady = steady or bench.spent > deadline or (fails(needed) and fails(needed))
        evidence = replace(found.evidence, intermittent=intermittent or not steady)
        draft = self.draft(replace(found, evidence=evidence), step)
        return self._ledger.add(draft, bytes(found.case), (*needed, last))
