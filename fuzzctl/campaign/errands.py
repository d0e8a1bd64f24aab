"""Work that AFL++ cannot do, run on borrowed cores: large cases, and a sanitizer's second look."""

import random
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fuzzctl.campaign import afl, processes
from fuzzctl.campaign.corpus import digest
from fuzzctl.campaign.plan import Entrant, Plan
from fuzzctl.campaign.stats import COUNTER, read_counter
from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.folder import write_atomically

SHARE = 0.1  # of the campaign's core time, for each kind of errand
LIFTED_AT_ONCE = 48
SIMPLE_KEYS = 16  # enough to pick each part of a candidate
SANITIZED_AT_ONCE = 500
SANITIZER_SLICE = 0.5  # seconds
OVERDUE = 240  # seconds after which a size that is still unvisited goes ahead whatever it costs


class Errand:
    """One run of the driver over some files, outside AFL++.

    `limit` is for each case. `report` hears how many cases were dealt with, and the time taken.
    """

    def __init__(
        self,
        plan: Plan,
        name: str,
        entrant: Entrant,
        flavour: str,
        files: Sequence[Path],
        limit: float,
        time_slice: float,
        report: Callable[[int, float], None],
    ) -> None:
        self.plan, self.name, self.files, self.limit = plan, name, files, limit
        self.begun = 0
        self._report, self._slice = report, time_slice
        self._last: int | None = None  # the case that was running when the slice was over
        self._inbox = entrant.accounts(flavour) / "inbox"
        self._inbox.mkdir(parents=True, exist_ok=True)
        self._counter = workplace(plan, name) / COUNTER
        self._counter.write_bytes(bytes(8))
        driver = entrant.drivers[flavour]
        env = afl.driver_environment(driver, plan.search, self._inbox.parent)
        env["FUZZCTL_COUNTER"] = str(self._counter)
        processes.log_file(plan.folder, name).write_bytes(b"")
        self._process = processes.spawn(plan.folder, name, [*driver.argv, *files], env)
        self._start = self._progress = time.monotonic()

    def finished(self) -> bool:
        now, status = time.monotonic(), self._process.poll()
        if (begun := read_counter(self._counter)) != self.begun:
            self.begun, self._progress = begun, now
        hangs = status is None and now - self._progress > self.limit
        if self._last is None and begun and now - self._start > self._slice:
            self._last = begun
        cut_off = status is None and begun > (self._last or begun)
        if status is None and not hangs and not cut_off:
            return False
        self.cancel()
        self._report(begun - cut_off, now - self._start)
        # The driver saves mismatches (status 1) itself, but of deaths only a few on each edge.
        died = status not in (None, 0, 1, -signal.SIGINT, -signal.SIGTERM)
        quit_early = status in (0, 1) and self.begun < len(self.files)
        if status == -signal.SIGKILL:
            self.plan.tell(f"A case of {self.name} was killed, perhaps for want of memory.")
        elif self.begun and (hangs or quit_early or died):
            case = self.files[self.begun - 1].read_bytes()
            write_atomically(self._inbox / f"{'hang' if hangs else 'exit'}-{digest(case)}", case)
        return True

    def cancel(self) -> None:
        self._process.kill()
        self._process.wait()


def workplace(plan: Plan, name: str) -> Path:
    path = plan.folder.work / name
    path.mkdir(parents=True, exist_ok=True)
    return path


@dataclass(slots=True)
class _Size:
    """What lifting one candidate to one size has cost so far."""

    entrant: Entrant
    size: int
    visits: int = 0
    begun: int = 0
    seconds: float = 0.0
    overrun: float = 0.0  # how far its visits went past their slices: the cost of single cases
    busy: bool = False
    seeds: list[bytes] = field(default_factory=list)  # the user's, which AFL++ skips


class Lifter:
    """Runs corpus cases at each size above AFL++'s, giving each size the same time.

    One size's cases differ a millionfold in cost. So a visit takes more of them than will fit,
    and ends with the one that is running when its slice of time is over.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._debt = 0.0
        self._sizes = {
            (entrant.name, size): _Size(entrant, size)
            for size in plan.sizes
            for entrant in plan.entrants
            if entrant.drivers["fuzz"].native
        }
        for seed in plan.user_seeds if plan.sizes else ():
            case = Case.parse(seed)
            size = min(max(case.size, plan.sizes[0]), plan.sizes[-1])
            for entrant in plan.entrants if case.lift == LIFTED else ():
                if account := self._sizes.get((entrant.name, size)):
                    account.seeds.append(seed)

    def next(self, name: str, age: float, left: float) -> Errand | None:
        """The errand that is due `age` seconds into a campaign with `left` to go, if any."""
        idle = [account for account in self._sizes.values() if not account.busy]
        urgent = [at for at in idle if at.seeds or (age > OVERDUE and not at.visits)]
        credit = SHARE * age * self.plan.jobs - self._debt
        if not urgent and credit <= 0:
            return None
        # Counting part of the coming cost lets cheap sizes go first, without starving dear ones.
        fitting = [at for at in urgent or idle if at.seeds or self._overrun(at) < left]
        account = min(fitting, key=lambda at: at.seconds + self._overrun(at) / 4, default=None)
        if not account or (not urgent and self._overrun(account) / 2 > credit):
            return None
        return self._visit(name, account)

    def _overrun(self, account: _Size) -> float:
        """What to expect of its next visit: as measured, or twice that of the size below."""
        if account.visits:
            return account.overrun / account.visits
        below = self._sizes.get((account.entrant.name, account.size - 1))
        return 2 * max(self._overrun(below), 0.0005) if below else 0.0

    def _visit(self, name: str, account: _Size) -> Errand:
        cases = [account.seeds.pop()] if account.seeds else self._lift(account)
        place = workplace(self.plan, name)
        files = [place / str(index) for index in range(len(cases))]
        for file, case in zip(files, cases, strict=True):
            file.write_bytes(case)
        share = SHARE * self.plan.jobs
        time_slice = min(share, 1.0) * (2 if account.visits else 0.25)
        expected = time_slice + self._overrun(account)

        def report(begun: int, seconds: float) -> None:
            # The floor keeps the cheapest sizes from becoming a stream of new processes.
            self._debt += max(seconds, share / 2 if account.visits else 0) - expected
            account.visits += 1
            account.begun += begun
            account.seconds += max(seconds, time_slice)
            account.overrun += max(seconds - time_slice, 0)
            account.busy = False

        limit = self.plan.lifted_limit(account.size)
        errand = Errand(self.plan, name, account.entrant, "fuzz", files, limit, time_slice, report)
        account.busy = True
        self._debt += expected
        return errand

    def _lift(self, account: _Size) -> list[bytes]:
        """So few large cases run that every other is plain, with the simplest keys in turn."""
        corpus, cases = self.plan.corpus, []
        picks = random.choices(range(len(corpus)), k=LIFTED_AT_ONCE)
        for turn, index in enumerate(picks, account.begun):
            case = Case.parse(corpus.file(index).read_bytes())
            seed = random.choice((case.seed, random.getrandbits(64)))
            if turn % 2 == 0:
                case = Case(set=case.set, key=(account.size + turn // 2) % SIMPLE_KEYS)
            cases.append(bytes(replace(case, size=account.size, lift=LIFTED, seed=seed)))
        return cases


class SecondLook:
    """Runs the corpus on the sanitizer build of each candidate that has no instance for it."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._debt = 0.0
        self._busy = False
        self._done = {entrant.name: 0 for entrant in plan.entrants}

    def next(self, name: str, age: float, left: float) -> Errand | None:
        corpus = self.plan.corpus
        behind = [
            entrant
            for entrant in self.plan.entrants
            if "sanitize" in entrant.drivers
            and all(role.flavour != "sanitize" for role in entrant.roles)
            and self._done[entrant.name] < len(corpus)
        ]
        if self._busy or not behind or self._debt > SHARE * age * self.plan.jobs:
            return None
        entrant = min(behind, key=lambda entrant: self._done[entrant.name])
        first = self._done[entrant.name]
        files = [
            corpus.file(at) for at in range(first, min(first + SANITIZED_AT_ONCE, len(corpus)))
        ]

        def report(begun: int, seconds: float) -> None:
            self._busy = False
            self._debt += max(seconds, 0.05)
            self._done[entrant.name] += begun
            if not begun:
                del entrant.drivers["sanitize"]
                log = processes.log_file(self.plan.folder, name)
                self.plan.tell(f"The sanitizer build of {entrant.name} does not run: see {log}.")

        limit = 3 * entrant.drivers["sanitize"].timeout
        errand = Errand(self.plan, name, entrant, "sanitize", files, limit, SANITIZER_SLICE, report)
        self._busy = True
        return errand
