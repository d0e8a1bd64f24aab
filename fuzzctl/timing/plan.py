"""What a target tells the timing checks: which bytes are secret, and what may depend on them."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fuzzctl.engine.values import Answer, Call

# The outputs that the standard gives for a call, in order.
Oracle = Callable[[Call], Sequence[bytes]]
Span = tuple[int, int]
ALL: Span = (0, 1 << 31)


def pseudorandom(label: str, length: int) -> bytes:
    """Fixed, so that two runs try the same inputs."""
    return hashlib.shake_128(label.encode()).digest(length)


def changed(call: Call, **inputs: bytes) -> Call:
    return Call(call.op, call.params, {**call.inputs, **inputs})


@dataclass(frozen=True)
class Marked:
    """A call, and the bytes of its inputs to follow."""

    call: Call
    spans: Mapping[str, Sequence[Span]] = field(default_factory=dict)


@dataclass(frozen=True)
class Trials:
    """Calls of one parameter set, whose branches are counted."""

    completed: Sequence[Call]  # different secrets; where there are attempts, the first is accepted
    retried: Sequence[Call] = ()  # the first attempt is rejected, and the second accepted
    malformed: Sequence[Call] = ()  # the private key is out of range
    unsorted: bool = False  # the candidate draws its own randomness: `completed` holds retries too


@dataclass(frozen=True)
class Operation:
    name: str
    probes: Sequence[Marked]
    trials: Callable[[], Sequence[Trials]]
    samples_secrets: bool = False  # the standard draws secrets here by rejection
    obstacle: str = ""  # why this candidate's cannot be traced
    # Vectors that a call works out from secrets and then makes public.
    published: Callable[[Call, Answer], Sequence[Sequence[int]]] = lambda call, answer: ()


@dataclass(frozen=True)
class Control:
    """Probes that mark only a public value, to find the code that works on nothing else."""

    reason: str
    probes: Sequence[Marked]
    same_call: bool = False  # it repeats a secret probe, so its call stacks can be compared too


@dataclass(frozen=True)
class Tracing:
    operations: Sequence[Operation]
    controls: Sequence[Control]
    arithmetic: Sequence[Marked]  # reaches the general-purpose code, which no control may excuse


@dataclass(frozen=True)
class Contrast:
    """Two classes of call that a constant-time implementation takes equally long over."""

    name: str
    title: str
    draw: Callable[[bool, bytes], Call]  # a call of either class, made from RANDOM_BYTES
    keep: Callable[[Call, Answer], bool] = lambda call, answer: True
    obstacle: str = ""


RANDOM_BYTES = 4096
