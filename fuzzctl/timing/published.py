"""Recognises a branch on a value that its call makes public, by predicting how often it turns."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from fuzzctl.engine.values import Status
from fuzzctl.timing.caller import Site
from fuzzctl.timing.counts import Counts
from fuzzctl.timing.plan import Operation

_STRIDES = (1, 2, 4, 8)  # a line or an unrolled copy may see every fourth coefficient, say
_BITS = 23
# With so many different counts, no prediction fits a secret branch by chance.
_LEAST_DISTINCT = 5

_TESTS: list[Callable[[int], int]] = [
    lambda x: x < 0,
    lambda x: x <= 0,
    *((1 << bit).__and__ for bit in range(_BITS)),
]

Pattern = tuple[int, ...]  # a count in each call, less that in the first


def _pattern(counts: Sequence[int]) -> Pattern:
    return tuple(count - counts[0] for count in counts)


def _tallies(vectors: Sequence[Sequence[int]]) -> Iterator[int]:
    for vector in vectors:
        for test in _TESTS:
            met = bytes(map(bool, map(test, vector)))
            yield from (met[at::stride].count(1) for stride in _STRIDES for at in range(stride))


class Forecast:
    """For calls of one parameter set. Those that were retried must be among them: a branch that
    also sees a rejected attempt then turns more often than what is published can explain."""

    def __init__(self, operation: Operation, runs: Sequence[Counts]) -> None:
        self._operation = operation
        self._runs = [run for run in runs if run.status is Status.OK]

    @cached_property
    def _patterns(self) -> set[Pattern]:
        published = (self._operation.published(r.call, r.answer) for r in self._runs if r.answer)
        patterns = set(map(_pattern, zip(*map(_tallies, published), strict=True)))
        return patterns | {tuple(-count for count in pattern) for pattern in patterns}

    def reaches(self, sites: set[Site]) -> bool:
        return any(run.executed[site] for run in self._runs for site in sites)

    def explains(self, sites: set[Site]) -> bool:
        """Each copy of a line by itself, or all of them together."""
        copies = [{site} for site in sites if self.reaches({site})]
        turning = [copy for copy in copies if not self._follows_on(copy)]
        return (bool(turning) and all(map(self._fits, turning))) or self._fits(sites)

    def _counts(self, sites: set[Site]) -> tuple[list[int], list[int]]:
        return (
            [sum(run.executed[site] for site in sites) for run in self._runs],
            [sum(run.taken[site] for site in sites) for run in self._runs],
        )

    def _predicts(self, counts: Sequence[int]) -> bool:
        return len(set(counts)) >= _LEAST_DISTINCT and _pattern(counts) in self._patterns

    def _fits(self, sites: set[Site]) -> bool:
        executed, taken = self._counts(sites)
        return len(set(executed)) == 1 and self._predicts(taken)

    def _follows_on(self, sites: set[Site]) -> bool:
        """The second half of a range check: a public test leads to it, and it never turns."""
        executed, taken = self._counts(sites)
        return (taken == executed or not any(taken)) and self._predicts(executed)
