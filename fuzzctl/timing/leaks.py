"""Tells leaks from what the standard allows, by experiment and never by a function's name.

docs/timing.md gives the reasoning behind each rule.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from fuzzctl.engine.values import Call, Status
from fuzzctl.timing import binaries, taint
from fuzzctl.timing.caller import Caller, Division, Site
from fuzzctl.timing.counts import Counts, count
from fuzzctl.timing.plan import Control, Operation, Tracing, Trials
from fuzzctl.timing.published import Forecast
from fuzzctl.timing.taint import Alarm, Kind, Place, Trace

# A second signing attempt adds far more instructions than this, and a first varies by far less.
_ONE_ATTEMPT = 1.05
# ML-DSA draws at least 2048 secret coefficients, and a vector holds at most 64.
_SAMPLER_TURNS = 32
_BLOCK_WORDS = 17
_COEFFICIENTS = 256

Line = tuple[Kind, str, int]


@dataclass(frozen=True)
class Dependence:
    """A line whose timing depends on marked secrets. It is a leak unless `allowed` says why not."""

    kind: Kind
    place: Place
    callers: tuple[str, ...]
    allowed: str = ""


@dataclass(frozen=True)
class Examined:
    operation: str
    dependences: list[Dependence] = field(default_factory=list)
    skipped: str = ""


@dataclass(frozen=True)
class _Runs:
    first: Call
    completed: list[Counts]
    retried: list[Counts]
    refused: list[Counts]


def _line(alarm: Alarm) -> Line:
    place = alarm.place
    return alarm.kind, place.file if place.line else place.function, place.line


def examine(caller: Caller, plan: Tracing) -> list[Examined]:
    operations = [operation for operation in plan.operations if not operation.obstacle]
    divisions = _divisions_run(caller, operations)
    scripts = [plan.arithmetic, *(c.probes for c in plan.controls), *(o.probes for o in operations)]
    arithmetic, *traces = taint.trace(caller, scripts, divisions)
    public = _Public(arithmetic, [(control, traces.pop(0)) for control in plan.controls])
    examined = {o.name: Examined(o.name, skipped=o.obstacle) for o in plan.operations}
    leaking: set[Line] = set()
    # A sampler's excuse must not cover code that is already known to leak elsewhere.
    for operation, trace in sorted(
        zip(operations, traces, strict=True), key=lambda pair: pair[0].samples_secrets
    ):
        if reason := _untraceable(trace):
            examined[operation.name] = Examined(operation.name, skipped=reason)
            continue
        found = _judge(caller, operation, trace, public, leaking)
        leaking |= {line for line, dependence in found.items() if not dependence.allowed}
        examined[operation.name] = Examined(operation.name, list(found.values()))
    return list(examined.values())


def _untraceable(trace: Trace) -> str:
    """A probe that cannot show a leak must not pass."""
    if not any(reply.answer.status is Status.OK for reply in trace.replies):
        return "the candidate does not perform it"
    if not any(reply.reached for reply in trace.replies):
        return "the secrets that it is given never reach its output, so they cannot be followed"
    return ""


def _divisions_run(caller: Caller, operations: Sequence[Operation]) -> list[Division]:
    """Only what really runs is patched, since a disassembler also finds divisions in data."""
    listed = binaries.divisions(caller)
    if not listed:
        return []
    calls = [probe.call for operation in operations for probe in operation.probes]
    (runs,) = count(caller, [calls], {division.site for division in listed})
    return [division for division in listed if any(run.executed[division.site] for run in runs)]


class _Public:
    """The code that is reached by marking a public value alone."""

    def __init__(self, arithmetic: Trace, controls: Sequence[tuple[Control, Trace]]) -> None:
        self.general = set(map(_line, arithmetic.alarms))
        self._controls = [
            (control, {self._key(control, alarm) for alarm in trace.alarms})
            for control, trace in controls
        ]

    @staticmethod
    def _key(control: Control, alarm: Alarm) -> object:
        return _line(alarm), alarm.stack if control.same_call else ()

    def reason(self, alarm: Alarm) -> str:
        if _line(alarm) in self.general:
            return ""
        # A division comes with no stack, so a helper that also serves s1 could not be told apart.
        usable = (one for one in self._controls if alarm.stack or not one[0].same_call)
        return next((c.reason for c, keys in usable if self._key(c, alarm) in keys), "")


def _judge(
    caller: Caller, operation: Operation, trace: Trace, public: _Public, leaking: set[Line]
) -> dict[Line, Dependence]:
    verdicts: dict[Line, Dependence] = {}
    unexplained: dict[Line, list[Alarm]] = defaultdict(list)
    for alarm in trace.alarms:
        if reason := public.reason(alarm):
            verdicts[_line(alarm)] = Dependence(alarm.kind, alarm.place, alarm.callers, reason)
        else:
            unexplained[_line(alarm)].append(alarm)
    sites = {
        line: {alarm.site for alarm in alarms if alarm.site}
        for line, alarms in unexplained.items()
        if line[0] is not Kind.DIVISION and all(alarm.site for alarm in alarms)
    }
    every = set[Site]().union(*sites.values())
    runs = _count_trials(caller, operation.trials(), every) if every else []
    assertions = _assertions(caller, [sites[x] for x in sites if x[0] is Kind.BRANCH], runs)
    sampling: set[Line] = set()
    if operation.samples_secrets:
        eligible = {
            x: (unexplained[x][0], sites[x]) for x in sites.keys() - public.general - leaking
        }
        sampling = _sampler_lines(eligible, runs)
    forecasts = [Forecast(operation, [*each.completed, *each.retried]) for each in runs]
    for line, (alarm, *_) in unexplained.items():
        allowed = ""
        if alarm.kind is Kind.BRANCH and sites.get(line, set()) & assertions:
            allowed = "is an assertion: its other way ends the process"
        elif line in sampling:
            allowed = "is part of a rejection sampler, whose loop has no fixed length"
        elif line in sites and alarm.kind is Kind.BRANCH:
            allowed = _test_that_abandons(sites[line], runs) or _published(sites[line], forecasts)
        verdicts[line] = Dependence(alarm.kind, alarm.place, alarm.callers, allowed)
    return verdicts


def _count_trials(caller: Caller, trials: Sequence[Trials], sites: set[Site]) -> list[_Runs]:
    scripts = [script for t in trials for script in ([*t.completed, *t.retried], t.malformed)]
    counted = iter(count(caller, scripts, sites))
    runs = []
    for each in trials:
        honest, malformed = next(counted), next(counted)
        completed, retried = honest[: len(each.completed)], honest[len(each.completed) :]
        if each.unsorted:
            limit = _ONE_ATTEMPT * min(run.total for run in honest)
            completed = [run for run in honest if run.total <= limit]
            retried = [run for run in honest if run.total > limit]
        refused = [run for run in malformed if run.status in (None, Status.REFUSED)]
        runs.append(_Runs(each.completed[0], completed, retried, refused))
    return runs


def _assertions(caller: Caller, lines: Sequence[set[Site]], runs: Sequence[_Runs]) -> set[Site]:
    """One site of each line that never turns, and that dies on the spot when it is made to."""
    tried: dict[Site, Call] = {}
    for sites in lines:
        seen = [
            (site, each.first, *run.at(site))
            for each in runs
            for run in (*each.completed, *each.retried)
            for site in sorted(sites)
            if run.executed[site]
        ]
        ways = {(site, taken / executed) for site, _, executed, taken in seen}
        if seen and len(ways) == len(dict(ways)) and all(share in (0, 1) for _, share in ways):
            tried[seen[0][0]] = seen[0][1]
    if not tried:
        return set()
    forced = count(caller, [[call] for call in tried.values()], set(tried), list(tried))
    return {
        site
        for site, script in zip(tried, forced, strict=True)
        if any(run.status is None and run.executed[site] == 1 for run in script)
    }


def _sampler_lines(lines: dict[Line, tuple[Alarm, set[Site]]], runs: Sequence[_Runs]) -> set[Line]:
    """Those of functions with a long loop of varying length, and of the loops that refill them."""

    def repeats(sites: set[Site]) -> list[set[int]]:
        """For each parameter set that runs it, the counts that its seeds gave."""
        counts = ({sum(r.executed[s] for s in sites) for r in each.completed} for each in runs)
        return [seen for seen in counts if any(seen)]

    each_site = [(one.place.function, repeats({s})) for one, sites in lines.values() for s in sites]
    busiest = dict(sorted(each_site, key=lambda pair: sum(map(max, pair[1]))))

    def walks_a_vector(function: str) -> bool:
        """Its outer loop has a fixed length, and not that of whole blocks of SHAKE256.

        A vector sampler's may be fixed too, but takes fewer turns than one polynomial would.
        """
        return all(
            len(seen) == 1 and min(seen) >= _COEFFICIENTS and min(seen) % _BLOCK_WORDS
            for seen in busiest[function]
        )

    def loops(turns: int) -> list[Alarm]:
        return [
            alarm
            for alarm, sites in lines.values()
            if any(len(seen) > 1 and min(seen) >= turns for seen in repeats(sites))
            and not walks_a_vector(alarm.place.function)
        ]

    callers = {name for alarm in loops(_SAMPLER_TURNS) for name in alarm.callers[:1]}
    # A vector sampler leaves its last few coefficients to a short loop beside it.
    tails = [alarm for alarm in loops(0) if callers.intersection(alarm.callers[:1])]
    functions = {(a.place.file, a.place.function) for a in (*loops(_SAMPLER_TURNS), *tails)}
    return {
        line
        for line, (alarm, sites) in lines.items()
        if (alarm.place.file, alarm.place.function) in functions
        or (
            alarm.kind is Kind.BRANCH
            and alarm.place.function in callers
            and all(min(seen) > 1 for seen in repeats(sites))
        )
    }


def _published(sites: set[Site], forecasts: Sequence[Forecast]) -> str:
    fits = [forecast.explains(sites) for forecast in forecasts if forecast.reaches(sites)]
    return "turns on values that the call makes public" if fits and all(fits) else ""


def _test_that_abandons(sites: set[Site], runs: Sequence[_Runs]) -> str:
    """A branch that goes its other way only when the work is thrown away reveals just that."""
    pairs = [(site, each) for site in sites for each in runs if each.completed]
    if any(len({run.at(site) for run in each.completed}) > 1 for site, each in pairs):
        return ""

    def turns_in(abandoned: Callable[[_Runs], Iterable[Counts]]) -> bool:
        for site, each in pairs:
            executed, taken = each.completed[0].at(site)
            if any(
                run.taken[site] * executed != taken * run.executed[site] for run in abandoned(each)
            ):
                return True
        return False

    if turns_in(lambda each: each.retried):
        return "is a rejection test: it goes one way in every accepted attempt"
    if turns_in(lambda each: each.refused):
        return "checks the key's encoding: it goes one way for every valid key"
    return ""
