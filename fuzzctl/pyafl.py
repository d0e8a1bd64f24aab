"""The python-afl driver, for Python candidates and JSON-line harnesses.

    afl-fuzz ... -- python -m fuzzctl.pyafl TARGET BUILT.json

Campaigns import this module for its settings alone, so the rest is imported in `main`.
"""

import os
import sys
from pathlib import Path

ENVIRONMENT = {
    "AFL_SKIP_BIN_CHECK": "1",
    "AFL_DUMB_FORKSRV": "1",
    "PYTHON_AFL_PERSISTENT": "1",
    "PYTHON_AFL_SIGNAL": "SIGUSR1",
    "PYTHONHASHSEED": "0",
}
_MAP_SIZE = 65536
# Tracing makes a case ten times slower, and most faults show without it. A case's own bytes
# decide whether it is traced, so its map stays the same from run to run.
_TRACE_ONE_IN = 8
_TRACE_SECONDS = 1.0  # of CPU time in one case, lest tracing make a long signing loop a hang


def command(target: str, built_json: Path) -> list[str]:
    return [sys.executable, "-P", "-m", "fuzzctl.pyafl", target, str(built_json)]


def _afl_map() -> int:
    """The address of the coverage map, which python-afl keeps to itself."""
    import ctypes

    if "__AFL_SHM_ID" not in os.environ:
        return 0
    shmat = ctypes.CDLL(None).shmat
    shmat.restype = ctypes.c_ssize_t
    return max(0, int(shmat(int(os.environ["__AFL_SHM_ID"]), None, 0)))


def main(target: str, built_json: str) -> None:
    import ctypes
    import gc
    import json
    import signal
    import zlib

    import afl

    from fuzzctl.build.built import Built
    from fuzzctl.engine.binding import open_engine
    from fuzzctl.engine.case import MAX_CASE
    from fuzzctl.protocol.died import Died
    from fuzzctl.subjects import open_subject
    from fuzzctl.subjects.python import PythonSubject

    engine = open_engine(target)
    subject = open_subject(Built.from_json(json.loads(Path(built_json).read_bytes())), engine)
    # A harness is probed once, here. Each forked child starts its own when it first needs it.
    subject.close()
    engine.skip_oracle(bool(os.environ.get("FUZZCTL_NO_ORACLE")))
    if accounts := os.environ.get("FUZZCTL_ACCOUNTS"):
        engine.accounts(accounts)
    slots = _afl_map()
    gc.freeze()

    def stop_tracing(*_: object) -> None:
        sys.settrace(None)
        if isinstance(subject, PythonSubject):
            subject.tracer = None  # or the case's next call would start it again

    signal.signal(signal.SIGVTALRM, stop_tracing)
    tracer = None
    while afl.loop():
        tracer = sys.gettrace() or tracer  # python-afl turns it on once, for everything
        sys.settrace(None)
        if slots:  # AFL++ gives up on a seed whose map is empty, as an inapplicable case's is
            ctypes.memset(slots + _MAP_SIZE - 1, 1, 1)
        case = os.read(0, MAX_CASE)
        if isinstance(subject, PythonSubject):
            subject.tracer = None if zlib.crc32(case) % _TRACE_ONE_IN else tracer
            signal.setitimer(signal.ITIMER_VIRTUAL, _TRACE_SECONDS)
        try:
            if not engine.fuzz_one(subject, case, slots):
                continue
        except Died as died:
            print(died, died.log, sep="\n", file=sys.stderr)
        subject.close()
        os.abort()
    subject.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
