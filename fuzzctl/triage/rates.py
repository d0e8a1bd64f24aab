"""Decides which edge a failure belongs to, by how often that edge and its ancestors fail.

A fault that depends on the data fails under every edge of its operation, each on some seeds. One
case cannot tell that from a fault at the edge itself, but reseeded cases can: an edge keeps a
failure only if it fails clearly more often than each of its ancestors.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import comb
from random import Random

from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Demand, Edge
from fuzzctl.triage import hooks
from fuzzctl.triage.bench import Bench
from fuzzctl.triage.finding import Evidence
from fuzzctl.triage.trial import Feature, Kind, Mark, Step, Symptom, Trial

FIRST, USUAL, MOST = 12, 48, 1536  # cases a side; each round doubles
SLOW_CASE = 0.2  # seconds; for such, the first round is a third as long
USUAL_BUDGET, MOST_BUDGET = 8.0, 0.4  # CPU seconds to reach USUAL cases, and to go beyond
CLEAR = 1e-5  # many edges are each asked several times, so chance must be far off
LIKELY = 0.01  # enough at the end, against an ancestor that never failed
ENOUGH = 6  # failures from which to say what they have in common
ROOMY, COSTLY = 5, 16  # sizes at which an answer holds many values, and a sample takes seconds

# The same for every failure, so that the ancestors' cases are run once.
_random = Random(0)
_DRAWS = [Case.parse(_random.randbytes(16)) for _ in range(MOST)]

Matcher = Callable[[Trial], Step | None]


@dataclass(frozen=True, slots=True)
class Attribution:
    edge: Edge
    case: Case  # one that fails, under `edge` if any was found there
    matches: Matcher
    evidence: Evidence
    holds: Callable[[Case], bool] | None = None  # a further test of each simpler case


@dataclass(frozen=True, slots=True)
class Sample:
    failing: list[tuple[Trial, Step]]
    passing: list[Trial]

    @property
    def failed(self) -> int:
        return len(self.failing)

    @property
    def tried(self) -> int:
        return self.failed + len(self.passing)

    def example(self) -> Case | None:
        cases = (trial.job.work for trial, _ in self.failing)
        return next((case for case in cases if isinstance(case, Case)), None)

    def usual_mark(self) -> Mark | None:
        """The way in which most cases fail, if nearly all failures are of that way."""
        for mark, count in Counter(step.mark for _, step in self.failing).most_common(1):
            if count >= ENOUGH and count * 2 >= self.tried and count * 4 >= self.failed * 3:
                return mark
        return None


def chance(failed: int, tried: int, other_failed: int, other_tried: int) -> float:
    """How likely so many failures on the first side are if both fail alike: Fisher's test."""
    total = failed + other_failed
    ways = sum(comb(tried, k) * comb(other_tried, total - k) for k in range(failed, total + 1))
    return ways / comb(tried + other_tried, total)


def reseeds(bench: Bench, case: Case, count: int) -> Iterator[Case]:
    """Where a target has facets, the key picks one, and so it stays."""
    keep = hooks.has_facets(bench.engine.name)
    return (
        replace(case, key=(case if keep else draw).key, seed=draw.seed) for draw in _DRAWS[:count]
    )


def attribute(bench: Bench, case: Case, trial: Trial, symptom: Symptom) -> Attribution:
    """For a failure that needs no earlier call."""
    return _Inquiry(bench, trial, symptom).settle(case)


class _Inquiry:
    def __init__(self, bench: Bench, trial: Trial, symptom: Symptom) -> None:
        self._bench, self._trial, self._symptom = bench, trial, symptom
        self._first = FIRST // 3 if trial.seconds > SLOW_CASE else FIRST
        self._start = bench.spent
        self._usual: Mark | None = None
        self._odd = self._rival_failed = False

    def settle(self, case: Case) -> Attribution:
        bench, op = self._bench, self._symptom.op
        edge = bench.edge_of(case)
        line = [one for one in bench.ancestors(edge, op) if self._can_fail(self._under(case, one))]
        root = self._under(case, line[-1]) if line else case
        if self._symptom.kind is Kind.MISMATCH:
            self._learn_way(case, root)
        # Where the plain edge always gets the same value wrong, that value names the fault.
        same_value = bool(self._usual) and not self._odd
        base, names = case, [one.name for one in (edge, *line)]
        for ancestor in line:
            twin = self._under(base, ancestor)
            if same_value or not self._earns(base, twin):
                examples = ([twin], reseeds(bench, twin, self._first), self._roaming(twin))
                found = (self._sample_of(cases).example() for cases in examples)
                edge, base = ancestor, next(filter(None, found), twin)
                case = base if self._matches(bench.run([base])[0]) else case
        # An edge about state kept between calls proves nothing if one call is enough.
        incidental = edge.bug_class.startswith("state/")
        edge = next((one for one in (edge, *line) if not one.bug_class.startswith("state/")), edge)
        passed_by = tuple(names[: names.index(edge.name)])
        evidence = replace(self._evidence(base, root), incidental=incidental, passed_by=passed_by)

        def holds(simpler: Case) -> bool:
            """Or shrinking would slip to the shallower fault, which most simple cases also show."""
            sample = self._sample(simpler, 2 * self._first)
            return sample.failed * evidence.tried >= evidence.failed * sample.tried

        shallower = base.edge != root.edge and self._rival_failed
        return Attribution(edge, case, self._matches, evidence, holds if shallower else None)

    def _matches(self, trial: Trial) -> Step | None:
        for step in trial.steps:
            odd = self._usual is not None and step.mark != self._usual
            if step.symptom == self._symptom and odd == self._odd:
                return step
        return None

    def _learn_way(self, case: Case, root: Case) -> None:
        """Set this failure apart if the plain edge fails in one way, and this is another."""
        step = self._trial.showing(self._symptom)
        usual = self._sample(root, 2 * self._first).usual_mark()
        if step is None or usual is None or (usual and not self._stays_single(root)):
            return
        if usual or not step.mark:
            self._usual, self._odd = usual, step.mark != usual
            return
        # A fault that spoils many values may by chance spoil one, but not often the same one.
        own = self._sample(case, USUAL)
        same = sum(other.mark == step.mark for _, other in own.failing)
        if same * 3 >= max(own.tried, FIRST) and self._stays_single(case):
            self._usual, self._odd = usual, True

    def _stays_single(self, case: Case) -> bool:
        """Whether a larger case also has one wrong value. A small one may have no more to spoil."""
        size = self._trial.size
        if size < 0 or size >= COSTLY:
            return size < 0
        larger = self._at_size(case, max(size + 2, ROOMY))
        if any(trial.size <= size for trial, _ in larger.failing):
            return False
        return sum(bool(step.mark) for _, step in larger.failing) * 2 >= larger.failed

    def _under(self, case: Case, edge: Edge) -> Case:
        """The same case on another edge, and no smaller: edges read the size byte differently."""

        def is_large_enough(size: int) -> bool:
            return self._bench.run([replace(twin, size=size)])[0].size >= self._trial.size

        twin = replace(case, edge=edge.index)
        if self._trial.size < 0 or case.lift == LIFTED or is_large_enough(case.size):
            return twin
        return replace(twin, size=bisect_left(range(255), True, case.size, key=is_large_enough))

    def _can_fail(self, case: Case) -> bool:
        """An edge whose calls are all valid, for one, says nothing about accepting bad ones."""
        return self._sample(case).tried > 0 or self._sample_of(self._roaming(case)).tried > 0

    def _earns(self, case: Case, twin: Case) -> bool:
        count = self._first
        while True:
            own = self._sample(case, count)
            # Variant and position may mean other things to an ancestor, so others are tried too.
            others = [self._sample(twin, count), self._sample_of(self._roaming(twin, count))]
            odds = max(chance(own.failed, own.tried, one.failed, one.tried) for one in others)
            failed = max(other.failed for other in others)
            self._rival_failed |= bool(failed)
            if odds < CLEAR:
                return not (failed and self._is_luck(case, max(others, key=lambda one: one.failed)))
            if failed >= ENOUGH and (failed >= own.failed or count >= USUAL * 2):
                return False
            budget = USUAL_BUDGET if count < USUAL else MOST_BUDGET
            if count * 2 > MOST or self._bench.spent - self._start > budget:
                return not failed and (odds < LIKELY or own.failed * 2 >= own.tried > 0)
            count *= 2

    def _is_luck(self, case: Case, ancestor: Sample) -> bool:
        """Whether the edge's variant and position fix the data that the ancestor's fault needs.

        Each choice of them then always fails or never does, and counts as a single draw.
        """
        reduced = map(self._bench.reduced, self._roaming(case, USUAL))
        choices = self._sample_of({(one.variant, one.position): one for one in reduced}.values())
        spared = next((trial.job.work for trial in choices.passing), None)
        if not isinstance(spared, Case):
            return False
        again = self._sample(spared, USUAL)
        pinned = chance(ancestor.failed, ancestor.tried, again.failed, again.tried) < LIKELY
        odds = chance(choices.failed, choices.tried, ancestor.failed, ancestor.tried)
        return pinned and not again.failed and odds >= CLEAR

    def _roaming(self, case: Case, count: int | None = None) -> Iterator[Case]:
        for reseeded, draw in zip(
            reseeds(self._bench, case, count or self._first), _DRAWS, strict=False
        ):
            yield replace(reseeded, variant=draw.variant, position=draw.position)

    def _sample(self, case: Case, count: int | None = None) -> Sample:
        return self._sample_of(reseeds(self._bench, case, count or self._first))

    def _at_size(self, case: Case, size: int) -> Sample:
        """Failures of any way count, since the place of a wrong value moves with the size."""
        count = FIRST if size < COSTLY else 1
        cases = reseeds(self._bench, replace(case, lift=LIFTED, size=size), count)
        return self._sample_of(cases, lambda trial: trial.showing(self._symptom))

    def _sample_of(self, cases: Iterable[Case], matches: Matcher | None = None) -> Sample:
        """Counts the calls that could have failed this way, and each set of arguments once."""
        sample, seen = Sample([], []), set()
        for trial in self._bench.run([self._bench.reduced(case) for case in cases]):
            failing = (matches or self._matches)(trial)
            steps = [failing] if failing else [s for s in trial.steps if self._exposed(s)]
            arguments = tuple(step.arguments for step in steps)
            if steps and arguments not in seen:
                seen.add(arguments)
                sample.failing.append((trial, failing)) if failing else sample.passing.append(trial)
        return sample

    def _exposed(self, step: Step) -> bool:
        op, kind, *_ = self._symptom
        if kind in (Kind.ACCEPTS, Kind.UNCHECKED):
            return step.op == op and step.demand is Demand.REFUSE
        return step.op == op and (step.demand is not Demand.REFUSE or not kind.needs_oracle)

    def _with_onset(self, evidence: Evidence, case: Case) -> Evidence:
        for size in range(1, self._trial.size + 1):
            sample = self._at_size(case, size)
            if sample.failing:
                return replace(evidence, least_size=size, sudden=not sample.passing)
        return replace(evidence, least_size=self._trial.size)

    def _evidence(self, base: Case, root: Case) -> Evidence:
        cheap = self._trial.seconds * USUAL < MOST_BUDGET
        sample = self._sample(base, USUAL if cheap else None)
        evidence = Evidence(failed=sample.failed, tried=sample.tried)
        usual = sample.passing if evidence.weak else self._sample(root).passing
        step = self._trial.showing(self._symptom)
        marks = {other.mark for _, other in sample.failing} | {step.mark if step else ""}
        mark = marks.pop()
        failing = [trial for trial, _ in sample.failing]
        if base.edge == root.edge:
            evidence = self._with_onset(evidence, base)
            if evidence.weak and sample.failed >= ENOUGH:
                evidence = replace(evidence, deciders=_tells(failing, usual, tolerated=0))
        return replace(
            evidence,
            odd=self._odd and base.edge == root.edge,
            mark=mark if mark and not marks and self._stays_single(base) else "",
            tells=_tells([self._trial, *failing], usual, (len(usual) - 1) // 10),
        )


def _tells(
    failing: Sequence[Trial], passing: Sequence[Trial], tolerated: int
) -> tuple[Feature, ...]:
    """Features that few passing cases have, of the probes where each failure has such a one."""
    common = Counter(feature for trial in passing for feature in trial.features)
    unusual = [{f for f in trial.features if common[f] <= tolerated} for trial in failing]
    probes = set.intersection(*({probe for probe, _ in features} for features in unusual))
    return tuple(sorted({f for features in unusual for f in features if f[0] in probes}))
