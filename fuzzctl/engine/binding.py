"""Calls the C engine through cffi. Decoding, sealing and verdicts all happen there."""

import functools
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

from fuzzctl.build.engine import engine_bindings, engine_library
from fuzzctl.engine.batch import Batch, Marshal
from fuzzctl.engine.case import HEADER, Case
from fuzzctl.engine.native import NativeSubject
from fuzzctl.engine.values import (
    Answer,
    Call,
    Demand,
    Edge,
    Op,
    Outcome,
    Status,
    Subject,
    Trait,
    Verdict,
)
from fuzzctl.errors import UserError

_NOT_SENT = Answer(Status.UNSUPPORTED)


class Engine:
    """One target's engine. It holds one candidate's traits, and is not thread-safe."""

    def __init__(self, target: str) -> None:
        self._ffi = ffi = engine_bindings()
        # Global, so that an instrumented candidate finds the engine's coverage hook.
        # Never unloaded: callbacks and candidates point into it until the process ends.
        flags = ffi.RTLD_NOW | ffi.RTLD_GLOBAL | ffi.RTLD_NODELETE
        self._lib = ffi.dlopen(str(engine_library(target)), flags)
        about = self._lib.fz_init()
        self.name = self._text(about.name)
        self.standard = self._text(about.standard)
        self.sets = self._names(about.sets)
        self.probes = self._names(about.probes[i] for i in range(about.probe_count))
        self.max_extra: int = about.max_extra
        self.search_size: int = about.search_size
        self.max_size: int = about.max_size
        ops = [self._op(about.ops[i]) for i in range(about.op_count)]
        self.ops = {op.name: op for op in ops}
        self.edges = tuple(self._edge(i, about.edges[i], ops) for i in range(about.edge_count))
        self._marshal = Marshal(ffi, self._lib, ops)
        self._fuzzed = Batch(self._marshal)

    def _text(self, pointer: Any) -> str:
        return str(self._ffi.string(pointer), errors="replace") if pointer else ""

    def _names(self, pointers: Iterable[Any]) -> tuple[str, ...]:
        return tuple(map(self._text, takewhile(bool, pointers)))

    def _op(self, op: Any) -> Op:
        return Op(self._text(op.name), *map(self._names, (op.params, op.inputs, op.outputs)))

    def _edge(self, index: int, edge: Any, ops: Sequence[Op]) -> Edge:
        text = self._text
        return Edge(
            index=index,
            name=text(edge.name),
            parent=text(edge.parent) or None,
            op=ops[edge.op].name,
            title=text(edge.title),
            category=text(edge.category),
            bug_class=text(edge.bug_class),
            location=text(edge.location),
            severity=text(edge.severity),
            provenance=text(edge.provenance) or None,
            sets=tuple(i for i in range(len(self.sets)) if (edge.only_sets or -1) >> i & 1),
        )

    def load(self, path: Path | str) -> NativeSubject:
        """Load a native candidate into this process, which it may then crash."""
        if problem := self._lib.fz_load(os.fsencode(os.path.abspath(path))):
            raise UserError(f"Cannot load {path} as a {self.name} candidate: {self._text(problem)}")
        return NativeSubject(self._marshal, Trait(self._lib.fz_traits))

    def use(self, traits: Trait) -> None:
        self._lib.fz_traits = int(traits)

    def skip_oracle(self, skip: bool = True) -> None:
        """From now on, only crashes and overruns count."""
        self._lib.fz_no_oracle = int(skip)

    def decode(self, case: bytes) -> Case:
        """The same case with every field in its range."""
        recipe = self._ffi.new("fz_case *")
        self._lib.fz_decode(recipe, case, len(case))
        written = Case.parse(case)
        return Case(
            recipe.edge,
            recipe.set,
            recipe.variant,
            recipe.key,
            recipe.position,
            recipe.size,
            written.lift if recipe.lifted else 0,
            recipe.seed,
            written.extra[: recipe.extra.len],
        )

    def prepare(self, case: bytes) -> Batch:
        return Batch(self._marshal).prepare(case)

    def restore(self, calls: Iterable[Call]) -> Batch:
        """Ask the oracle about concrete calls."""
        return Batch(self._marshal).restore(calls)

    def features(self, judged: Batch | None = None) -> set[tuple[str, int]]:
        """The (probe, bucket) pairs of the batch made last. Name it to add those of its answers."""
        lib = self._lib
        if judged:
            lib.fz_publish_features(judged.native)
        per_probe = lib.FZ_MAX_SETS * lib.FZ_BUCKETS
        slots = self._ffi.buffer(lib.fz_features, per_probe * len(self.probes))[:]
        found = set()
        slot = -1
        while (slot := slots.find(1, slot + 1)) >= 0:
            found.add((self.probes[slot // per_probe], slot % lib.FZ_BUCKETS))
        return found

    def judge_all(
        self, subject: Subject, batches: Iterable[Batch]
    ) -> Iterator[tuple[Batch, list[Verdict]]]:
        """Judge batches in order, while the subject reads ahead as far as it likes."""
        waiting: deque[Batch] = deque()

        def calls() -> Iterator[Call]:
            for batch in batches:
                waiting.append(batch)
                for call, demand in zip(batch.calls, batch.demands, strict=True):
                    if demand != Demand.DO_NOT_SEND:
                        yield call

        def finished() -> Iterator[tuple[Batch, list[Verdict]]]:
            while waiting:
                batch = waiting[0]
                if len(verdicts) == len(batch.calls):
                    yield waiting.popleft(), verdicts.copy()
                    verdicts.clear()
                elif batch.demands[len(verdicts)] == Demand.DO_NOT_SEND:
                    verdicts.append(batch.judge(len(verdicts), _NOT_SENT))
                else:
                    return

        verdicts: list[Verdict] = []
        for answer in subject.answer(calls()):
            yield from finished()
            verdicts.append(waiting[0].judge(len(verdicts), answer))
            yield from finished()
        yield from finished()

    def run(self, subject: Subject, batch: Batch) -> list[Verdict]:
        [(_, verdicts)] = self.judge_all(subject, [batch])
        return verdicts

    def battery(self, edge: Edge, set_index: int, quick: bool = False) -> list[bytes]:
        """The cases of one named test."""
        count = self._lib.fz_battery(edge.index, set_index, quick, self._ffi.NULL, 0)
        room = self._ffi.new("uint8_t[]", count * HEADER)
        self._lib.fz_battery(edge.index, set_index, quick, room, count)
        cases = self._ffi.buffer(room)[:]
        return [cases[at : at + HEADER] for at in range(0, len(cases), HEADER)]

    def seeds(self) -> dict[str, bytes]:
        """One case of each edge. The sweep soon adds the rest."""
        seeds = {}
        for edge in self.edges:
            set_index = edge.sets[edge.index % len(edge.sets)]
            seeds[edge.name] = self.battery(edge, set_index, quick=True)[0]
        return seeds

    def sweep(self) -> bytes:
        """The whole battery, with the tests taking turns so that none waits for a long one."""
        tests = [self.battery(edge, index) for edge in self.edges for index in edge.sets]
        return b"".join(b"".join(turn) for turn in zip_longest(*tests, fillvalue=b""))

    def accounts(self, folder: Path | str) -> None:
        if problem := self._lib.fz_open_accounts(os.fsencode(folder)):
            raise UserError(f"Cannot keep accounts in {folder}: {os.strerror(problem)}")

    def fuzz_one(self, subject: Subject, case: bytes, afl_map: Any = None) -> bool:
        """Run and count one case. True at the first sighting of a finding.

        If the subject raises, that is counted and saved as a crash, and the exception goes on.
        """
        lib, batch = self._lib, self._fuzzed
        lib.fz_begin(case, len(case))
        batch.prepare(case)
        try:
            outcomes = [verdict.outcome for verdict in self.run(subject, batch)]
        except Exception:
            lib.fz_account(batch.native, batch.native.calls[0].op, Outcome.CRASH)
            raise
        finally:
            slots = self._ffi.cast("uint8_t *", afl_map or 0)
            lib.fz_end(batch.native, slots)
        first = False
        for index, outcome in enumerate(outcomes):
            if lib.fz_account(batch.native, batch.native.calls[index].op, outcome):
                first = True
                if slots:
                    slots[lib.FZ_MAP_FINDINGS + batch.edge * lib.FZ_OUTCOMES + outcome] = 1
        return first


@functools.cache
def open_engine(target: str) -> Engine:
    return Engine(target)
