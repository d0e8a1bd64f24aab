"""Runs cases and stored calls on one build of a candidate, in a process that may die."""

import math
import re
import signal
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzzctl.build.built import Built
from fuzzctl.build.sanitizers import needs_sanitizer_runtime
from fuzzctl.engine.case import Case
from fuzzctl.errors import UserError
from fuzzctl.triage import stack
from fuzzctl.triage.life import Life, Message
from fuzzctl.triage.nursery import Nursery
from fuzzctl.triage.trial import Job, Kind, Step, Symptom, Trial

CHUNK = 32  # jobs sent at once
OUR_LIMIT = 120.0  # seconds to open a candidate, or for the engine to seal or judge
SCREEN_LIMIT = 0.1
HASTE = 20  # how much sooner a hasty run gives up on a call
_SANITIZER_REPORT = re.compile(r"ERROR: (\w+Sanitizer: [\w-]+)|: (runtime error: .*)")


class Sandbox:
    def __init__(self, nursery: Nursery, built: Built, limit: float | None = None) -> None:
        """`limit` replaces the usual CPU seconds that a call may take."""
        self.built, self.sanitized = built, built.flavour == "sanitize"
        self._nursery, self._limit = nursery, limit
        self._life: Life | None = None
        self.start_seconds = math.inf  # the least seen, which load has touched least
        self._needs_runtime = needs_sanitizer_runtime(built)

    def run(self, jobs: Sequence[Job], hasty: bool = False) -> Iterator[Trial]:
        """One trial per job, reusing the process for as long as it lives."""
        for start in range(0, len(jobs), CHUNK):
            waiting, trials = list(jobs[start : start + CHUNK]), []
            while waiting:
                life = self._life or self._start()
                life.send(waiting)
                while waiting and self._life:
                    trials.append(self._follow(life, waiting.pop(0), hasty))
            yield from trials

    def fresh(self, job: Job, hasty: bool = False) -> Trial:
        """Run one job in a process that has run nothing else."""
        self.close()
        [trial] = self.run([job], hasty)
        return trial

    def screen(self, cases: Sequence[Case]) -> list[stack.Stack]:
        """Where each case's first call crashes, if it does, at a tenth of the cost of a death.

        The process carries on after each crash, so this can recognise one and never prove one.
        """
        self.close()
        crashed: list[bool] = []
        if self.built.kind == "native" and not self.built.late_load:
            life = self._start()
            life.send(list(cases))
            while len(crashed) < len(cases):
                word, *rest = life.receive(SCREEN_LIMIT)
                if word != "screened":
                    break
                crashed += rest
        stacks = iter(self._end()[1].split("\n\n") if self._life else ())
        host = self._nursery.host(self._needs_runtime)
        sites = [stack.of_crash(next(stacks, ""), "", host)[1] if one else () for one in crashed]
        return sites + [()] * (len(cases) - len(sites))

    def close(self) -> None:
        if self._life:
            self._end()

    def let_exit(self) -> None:
        """End the process as a program ends, so that it writes its coverage profile."""
        if self._life:
            self._life.send([])
            self._life.receive(OUR_LIMIT)
            self._end()

    def limit(self, job: Job, oracle_seconds: float = 0.0) -> float:
        """The CPU seconds after which a call hangs: far more than a slow implementation needs."""
        if self._limit is not None:
            return self._limit
        usual, times_oracle = (5, 200) if self.built.kind == "native" else (30, 2000)
        seconds = max(usual, times_oracle * oracle_seconds) + job.extra_seconds
        return seconds * (3 if self.sanitized else 1)

    def _start(self) -> Life:
        host = self._nursery.host(self._needs_runtime)
        start = time.monotonic()
        life = self._life = Life(host, self.built)
        word, *rest = life.receive(OUR_LIMIT)
        self.start_seconds = min(self.start_seconds, time.monotonic() - start)
        if word == "ready":
            return life
        status, _, log = self._end()
        if word == "refused":
            raise UserError(*rest)
        cause = "\n".join(rest) or (_ending(status) if word == "ended" else "it never got ready")
        raise UserError(f"{self.built.name} cannot be started: {cause}\n{log[-2000:]}".strip())

    def _end(self) -> tuple[int, str, str]:
        assert self._life
        life, self._life = self._life, None
        return life.end()

    def _follow(self, life: Life, job: Job, hasty: bool) -> Trial:
        trial, limit, begun, asking = Trial(job), OUR_LIMIT, 0, False
        while True:
            match message := life.receive(limit):
                case ("begin",):
                    begun += 1
                    if not job.full:
                        trial.steps.clear()
                    for step in trial.steps:
                        step.symptom = None
                case ("sized", size):
                    trial.size = size
                case ("ask", seconds, *fields):
                    trial.steps.append(Step(*fields))
                    trial.steps[-1].size = trial.size
                    asking, limit = True, self.limit(job, seconds) / (HASTE if hasty else 1)
                case ("answered",):
                    asking, limit = False, OUR_LIMIT
                case ("judged", *fields):
                    step = trial.steps[-1]
                    step.outcome, step.cause, step.mark, step.verdict, step.answer = fields
                    _diagnose(step)
                case ("done", features, seconds):
                    return replace(trial, features=features, seconds=seconds)
                case _:
                    self._died(life, trial, message, asking, limit)
                    trial.died = True
                    trial.seconds = self.start_seconds + limit * (message == ("silent",))
                    if begun <= len(job.before):
                        trial.steps.clear()
                    return trial

    def _died(self, life: Life, trial: Trial, how: Message, asking: bool, limit: float) -> None:
        word, *rest = how
        if word == "silent" and asking:
            life.sample_stacks()
        status, notes, log = self._end()
        if word == "refused":
            raise UserError(*rest)
        host = self._nursery.host(self._needs_runtime)
        kind, cause = Kind.CRASH, _ending(status)
        if word == "silent":
            kind, cause = Kind.HANG, f"no answer after {limit:.3g} s of CPU time or sleep"
        elif word == "died":
            cause, log = rest[0], (log + rest[1])
        elif self.sanitized and (report := _SANITIZER_REPORT.search(log)):
            kind, cause = Kind.SANITIZER, report[1] or report[2]

        if word == "broken":
            trial.mishap = rest[0]
        elif not asking or (kind is not Kind.HANG and stack.is_engines(notes, host)):
            trial.mishap = f"{cause} in fuzzctl's own code\n{log}".strip()
        else:
            step = trial.steps[-1]
            if kind is Kind.HANG:
                # Samples of one loop may end at different depths, so they are no part of a symptom.
                step.stack, step.site = stack.of_hang(notes, host)
                step.symptom = Symptom(step.op, kind)
            else:
                step.stack, step.site = stack.of_crash(notes, log, host)
                step.symptom = Symptom(step.op, kind, step.site)
            step.cause = cause
            step.log = stack.symbolise_log(log, host) if trial.job.full else log


def _diagnose(step: Step) -> None:
    if step.outcome is not None and (kind := Kind.of(step.outcome)):
        if kind is Kind.CRASH:  # a panic that the adapter caught
            step.stack = stack.in_text(step.cause)
            step.site = stack.site_of(step.stack)
        step.symptom = Symptom(step.op, kind, step.site, "" if step.site else step.facet)


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"killed by signal {-status} ({signal.strsignal(-status)})"
