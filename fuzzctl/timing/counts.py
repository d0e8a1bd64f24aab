"""How often each instruction ran, and each jump was taken, in each call: from Callgrind."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzctl.engine.values import Answer, Call, Status
from fuzzctl.timing.caller import Caller, Site
from fuzzctl.timing.plan import Marked

CALLGRIND = (
    "valgrind",
    "-q",
    "--tool=callgrind",
    "--callgrind-out-file=counts.%p",
    "--collect-jumps=yes",
    "--dump-instr=yes",
    "--dump-line=no",
    "--compress-pos=no",
    "--compress-strings=no",
    "--vex-guest-max-insns=25",
)


@dataclass(frozen=True)
class Counts:
    call: Call
    answer: Answer | None  # None if the call crashed
    total: int
    executed: Counter[Site]
    taken: Counter[Site]

    @property
    def status(self) -> Status | None:
        return self.answer.status if self.answer else None

    def at(self, site: Site) -> tuple[int, int]:
        return self.executed[site], self.taken[site]


def count(
    caller: Caller,
    scripts: Sequence[Sequence[Call]],
    sites: set[Site],
    inverted: Sequence[Site] = (),
) -> list[list[Counts]]:
    """The counts at `sites`, for each call as far as the first that crashes in its script."""
    session = caller.play(
        [[*map(Marked, script)] for script in scripts], CALLGRIND, inverted=inverted
    )
    wanted = {(str(site.binary), hex(site.offset)): site for site in sites}
    found = []
    for script, played in zip(scripts, session.scripts, strict=True):
        stem = session.folder / f"counts.{played.pid}"
        dumps: list[tuple[Path, Answer | None]] = [
            (Path(f"{stem}.{number}"), reply.answer)
            for number, reply in enumerate(played.replies, 1)
        ]
        if len(dumps) < len(script) and stem.exists():
            dumps.append((stem, None))
        found.append(
            [
                Counts(call, answer, *_read(path, wanted))
                for call, (path, answer) in zip(script, dumps, strict=False)
            ]
        )
    return found


def _read(
    path: Path, wanted: dict[tuple[str, str], Site]
) -> tuple[int, Counter[Site], Counter[Site]]:
    executed, taken = Counter[Site](), Counter[Site]()
    binary, total, jumps = "", 0, None
    for line in path.read_text(errors="replace").splitlines():
        if line.startswith("0x"):
            address, _, cost = line.partition(" ")
            if site := wanted.get((binary, address)):
                # After a jump's or a call's line comes its origin, not a count of its own.
                if jumps is None:
                    executed[site] += int(cost or 0)
                else:
                    taken[site] += jumps
            jumps = None
        elif line.startswith(("jcnd=", "jump=", "calls=")):
            jumps = int(line.partition("=")[2].replace("/", " ").split()[0])
        elif line.startswith("ob="):
            binary = line[3:]
        elif line.startswith("totals:"):
            total = int(line.split()[1])
    path.unlink()
    return total, executed, taken
