"""Sumcheck campaigns: speed against an empty harness, the cost of n = 24, and planted faults."""

import ctypes
import os
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fuzzctl.build.candidate import build
from fuzzctl.build.compilers import system_cc
from fuzzctl.build.engine import afl_driver
from fuzzctl.candidates import resolve
from fuzzctl.engine.binding import open_engine
from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Subject
from fuzzctl.paths import HARNESS

from .campaigns import PORTABLE, named, rate
from .measure import TESTS, fuzzctl, mebibytes, reset_peak, run, seconds, side_by_side

DEFAULT = PORTABLE["sumcheck"]
EMPTY = """
#include <unistd.h>
__AFL_FUZZ_INIT();
int main(void) {
    __AFL_INIT();
    while (__AFL_LOOP(1000000)) (void)__AFL_FUZZ_TESTCASE_LEN;
}
"""


def _empty_rate(scratch: Path) -> float:
    flags = ("NO_UI", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES")
    env = os.environ | {f"AFL_{flag}": "1" for flag in flags}
    run(["afl-fuzz", "-V", 5, "-i", "in", "-o", "out", "./empty"], cwd=scratch, env=env)
    stats = (scratch / "out" / "default" / "fuzzer_stats").read_text()
    return float(re.findall(r"execs_per_sec\s*: ([\d.]+)", stats)[0])


def speed(scratch: Path) -> None:
    (scratch / "empty.c").write_text(EMPTY)
    (scratch / "in").mkdir()
    (scratch / "in" / "seed").write_bytes(bytes(16))
    run(["afl-clang-fast", "-O2", "-w", "empty.c", "-o", "empty"], cwd=scratch)
    campaign = partial(rate, scratch, "sumcheck", *named("sumcheck", [DEFAULT]))
    side_by_side("A default campaign", campaign, partial(_empty_rate, scratch), "/s")
    library = build(resolve(DEFAULT, "sumcheck"), flavour="fuzz").path
    harness = partial(run, [afl_driver("sumcheck"), library, scratch / "in" / "seed"])
    print(f"The harness starts and runs a case in {1e3 * min(map(seconds, [harness] * 9)):.1f} ms")


def _compiled(source: Path, out: Path) -> Path:
    run([system_cc(), "-O2", "-shared", "-fPIC", f"-I{HARNESS}", source, "-o", out])
    return out


def _largest(subject: Subject, edge_name: str, field: int, seed: int) -> tuple[str, float, int]:
    """One multilinear at n = 24: the field that it ran in, CPU seconds, and MiB at the peak."""
    engine = open_engine("sumcheck")
    edge = next(edge for edge in engine.edges if edge.name == edge_name)
    engine.run(subject, engine.prepare(bytes(Case())))  # lets go of the last table
    reset_peak()
    before, start = mebibytes("VmRSS"), time.process_time()
    case = Case(edge.index, field, size=24, lift=LIFTED, seed=seed)
    [verdict] = engine.run(subject, engine.prepare(bytes(case)))
    spent, peak = time.process_time() - start, mebibytes("VmHWM") - before
    return engine.sets[verdict.call.params["field"]], spent, peak


def own_cost(scratch: Path) -> None:
    """Everything but the candidate. A table of 2^24 words is 128 MiB."""
    engine = open_engine("sumcheck")
    idle = engine.load(_compiled(Path(__file__).with_name("stopwatch.c"), scratch / "idle.so"))
    for edge in ("plain", "monomials"):
        for field, name in enumerate(engine.sets):
            runs = sorted(_largest(idle, edge, field, seed) for seed in (3, 4, 5))
            (_, least, _), (ran, usual, _), (_, most, _) = runs
            spent, peak = f"{usual:.2f} s ({least:.2f}–{most:.2f})", max(run[2] for run in runs)
            print(f"| {edge} | {name} | as {ran} | {spent} | {peak} MiB |")


def whole_case(scratch: Path) -> None:
    engine = open_engine("sumcheck")
    os.environ["TIMED"] = str(build(resolve(DEFAULT, "sumcheck"), flavour="fuzz").path)
    library = _compiled(Path(__file__).with_name("stopwatch.c"), scratch / "timed.so")
    subject = engine.load(library)
    del os.environ["TIMED"]
    alone = ctypes.c_double.in_dll(ctypes.CDLL(str(library)), "seconds")

    def whole(edge: str, field: str, seeds: Iterator[int]) -> float:
        return _largest(subject, edge, engine.sets.index(field), next(seeds))[1]

    for edge, what in (("monomials", "monomials"), ("plain", "a table")):
        for field in ("BabyBear", "Goldilocks"):
            case = partial(whole, edge, field, iter(range(9)))
            side_by_side(f"From {what}, {field}", case, lambda: alone.value, "s")


def faults(scratch: Path) -> None:
    """Seconds from the command to a confirmed finding, on one core."""
    for source in (TESTS / "sumcheck" / "textbook.c", TESTS / "sumcheck" / "flat.c"):
        library = _compiled(source, scratch / f"{source.stem}.so")
        for fault in sorted(set(re.findall(r'FAULT\("(.*?)"\)', source.read_text()))):
            out = scratch / f"{source.stem}-{fault}"
            options = ["-c", library, "-o", out, "--jobs", 1, "--until-finding", "--time", "2m"]
            spent = seconds(partial(fuzzctl, "run", "sumcheck", *options, PLANTED=fault))
            found = " ".join(path.stem for path in out.glob("findings/*.case")) or "NOT FOUND"
            print(f"| {source.stem} | {fault} | {spent:.1f} s | {found} |", flush=True)


PARTS = (speed, own_cost, whole_case, faults)
