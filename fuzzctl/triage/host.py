"""The sandbox's own side: `python -m fuzzctl.triage.host TARGET SOCKET HELPERS...`.

The host holds the engine and never a candidate. It forks one *life* per request, so a fresh
process costs milliseconds. A life announces each call before it is made, so that the parent knows
whose code was running when it died.
"""

import ctypes
import gc
import os
import pickle
import signal
import socket
import sys
import time
import traceback
import zlib
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType
from typing import Any

from fuzzctl.build.built import Built
from fuzzctl.build.engine import engine_bindings
from fuzzctl.engine.batch import Batch
from fuzzctl.engine.binding import Engine, open_engine
from fuzzctl.engine.case import Case
from fuzzctl.engine.values import Answer, Call, Demand, Status
from fuzzctl.errors import UserError
from fuzzctl.protocol.died import Died
from fuzzctl.subjects import open_subject
from fuzzctl.triage import hooks
from fuzzctl.triage.trial import Feature, Job

NO_TIMEOUT = 86400.0  # the parent keeps time, and by the CPU's clock


class Life:
    def __init__(self, engine: Engine, built: Built, link: Connection) -> None:
        self._engine, self._link = engine, link
        self._subject = open_subject(built, engine, timeout=NO_TIMEOUT)
        self._clock = time.monotonic if built.kind == "harness" else time.process_time

    def run(self, job: Job) -> None:
        features: set[Feature] = set()
        start = self._clock()
        for work in (*job.before, job.work):
            self._link.send(("begin",))
            for batch, seconds in self._batches(work):
                self._link.send(("sized", batch.native.size))
                for index in range(len(batch.calls)):
                    self._ask(batch, index, seconds, job.full)
                features = self._engine.features(batch)
        self._link.send(("done", features, self._clock() - start))

    def _batches(self, work: Case | tuple[Call, ...]) -> Iterator[tuple[Batch, float]]:
        for part in [work] if isinstance(work, Case) else work:
            start = time.process_time()
            if isinstance(part, Case):
                batch = self._engine.prepare(bytes(part))
            else:
                batch = self._engine.restore([part])
            yield batch, time.process_time() - start

    def _ask(self, batch: Batch, index: int, oracle_seconds: float, full: bool) -> None:
        call, demand = batch.calls[index], batch.demands[index]
        digest = zlib.crc32(repr(call.params).encode())
        for value in call.inputs.values():
            digest = zlib.crc32(value, digest)
        details = (call, batch.expected(index)) if full else ()
        about = call.op, demand, batch.reason(index), hooks.facet(self._engine.name, call)
        self._link.send(("ask", oracle_seconds, *about, digest, *details))
        answer = Answer(Status.UNSUPPORTED)
        if demand is not Demand.DO_NOT_SEND:
            [answer] = self._subject.answer([call])
        self._link.send(("answered",))
        verdict = batch.judge(index, answer)
        mark = hooks.mark(self._engine.name, verdict)
        kept = (verdict, answer) if full else (None, None)
        self._link.send(("judged", verdict.outcome, verdict.detail, mark, *kept))


def _crashes(engine: Engine, helper: ctypes.CDLL, case: Case) -> bool:
    """Whether a native candidate crashes on the case's first call."""
    batch = engine.prepare(bytes(case))
    if not batch.calls or batch.demands[0] is Demand.DO_NOT_SEND:
        return False
    call = ctypes.c_void_p(int(engine_bindings().cast("uintptr_t", batch.native.calls)))
    return bool(helper.fz_crashes(ctypes.CDLL(None).fz_invoke, call))


def _live(engine: Engine, helper: ctypes.CDLL, built: Built, files: list[int]) -> None:
    link, log, notes = Connection(files[0]), files[1], files[2]
    os.dup2(log, 1)
    os.dup2(log, 2)
    helper.fz_die_with_parent()
    helper.fz_leave_last_words(notes)

    def tell_where(_number: int, frame: FrameType | None) -> None:
        os.write(notes, "".join(traceback.format_stack(frame)).strip().encode() + b"\n\n")

    if built.kind == "python":
        signal.signal(signal.SIGXCPU, tell_where)
    try:
        life = Life(engine, built, link)
        link.send(("ready",))
        while requests := link.recv():
            for request in requests:
                if isinstance(request, Job):
                    life.run(request)
                else:
                    link.send(("screened", _crashes(engine, helper, request)))
        ctypes.CDLL(None).exit(0)  # runs the library's exit handlers
    except Died as died:
        link.send(("died", died.cause, died.log))
    except UserError as error:
        link.send(("refused", error.cause, error.remedy))
    except EOFError:
        return
    except Exception:
        link.send(("broken", traceback.format_exc()))


def _modules() -> set[str]:
    lines = Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()
    return {line[line.index("/") :] for line in lines if "/" in line}


def main(target: str, descriptor: str, helper_path: str, idle_coverage: str) -> None:
    helper = ctypes.CDLL(helper_path)
    helper.fz_die_with_parent()
    os.environ["RUST_BACKTRACE"] = "0"
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    control = socket.socket(fileno=int(descriptor))
    engine = open_engine(target)
    ctypes.CDLL(idle_coverage, ctypes.RTLD_GLOBAL)
    control.send(pickle.dumps(_modules()))
    hooks.has_facets(target)  # imports its module once, and not in each life
    gc.freeze()  # or each life's first collection would copy every page
    while True:
        data, files, _, _ = socket.recv_fds(control, 1 << 20, 3)
        if not data:
            return
        request: Any = pickle.loads(data)
        if not files:
            reply = os.waitstatus_to_exitcode(os.waitpid(request, 0)[1])
        elif not (reply := os.fork()):
            try:
                control.close()
                _live(engine, helper, request, files)
            finally:
                os._exit(0)
        for file in files:
            os.close(file)
        control.send(pickle.dumps(reply))


if __name__ == "__main__":
    main(*sys.argv[1:])
