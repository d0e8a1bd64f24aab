"""What is secret in ML-DSA (FIPS 204)."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

from fuzzctl.engine.values import Answer, Call, Trait
from fuzzctl.timing.plan import (
    ALL,
    Contrast,
    Control,
    Marked,
    Operation,
    Oracle,
    Tracing,
    Trials,
    changed,
    pseudorandom,
)

STANDARD = "FIPS 204"
SETS = {"ML-DSA-44": 44, "ML-DSA-65": 65, "ML-DSA-87": 87}
_Q, _D = 8380417, 13
_PURE, _INTERNAL, _MU = 0, 1, 3  # fz_interface
# Enough that a rejection test is seen to fail, and that a rare leak is unlikely to pass for one.
_ACCEPTED, _RETRIED, _SEEDS = 24, 10, 12


@dataclass(frozen=True)
class _Shape:
    """Table 1."""

    k: int
    l: int  # noqa: E741
    eta: int
    beta: int
    z_bits: int
    c_bytes: int

    @property
    def s_bytes(self) -> int:
        return (self.k + self.l) * 32 * (2 * self.eta).bit_length()

    @property
    def t0_start(self) -> int:
        """sk is rho (32 bytes) || K (32) || tr (64) || s1 || s2 || t0."""
        return 128 + self.s_bytes


_SHAPES = {
    44: _Shape(4, 4, 2, 78, 18, 32),
    65: _Shape(6, 5, 4, 196, 20, 48),
    87: _Shape(8, 7, 2, 120, 20, 64),
}


def _shake(data: bytes, length: int) -> bytes:
    return hashlib.shake_256(data).digest(length)


def _keygen(size: int, number: int) -> Call:
    return Call("ML_DSA_KeyGen", {"param_set": size}, {"seed": pseudorandom(f"key {number}", 32)})


def _sign(traits: Trait, size: int, sk: bytes, message: bytes) -> Call:
    """`message` has 64 bytes, so that it serves as M, M' or mu."""
    offered = {Trait.HAS_PURE: _PURE, Trait.HAS_INTERNAL: _INTERNAL, Trait.HAS_MU: _MU}
    interface = next((value for trait, value in offered.items() if trait in traits), _PURE)
    params = {"param_set": size, "interface": interface}
    return Call("ML_DSA_Sign", params, {"sk": sk, "message": message, "rnd": bytes(32)})


def _unpack(data: bytes, bits: int) -> list[int]:
    whole = int.from_bytes(data, "little")
    return [whole >> at & (1 << bits) - 1 for at in range(0, 8 * len(data) - bits + 1, bits)]


def _took(attempts: int, sign: Call, signature: bytes) -> bool:
    """Whether that attempt made the signature: z is within beta of its mask y, and of no other."""
    shape, sk, mu = _SHAPES[sign.params["param_set"]], sign.inputs["sk"], sign.inputs["message"]
    if sign.params["interface"] != _MU:
        mu = _shake(sk[64:128] + (b"\0\0" if sign.params["interface"] == _PURE else b"") + mu, 64)
    seed = _shake(sk[32:64] + sign.inputs["rnd"] + mu, 64)
    kappa = (attempts - 1) * shape.l
    packed = (_shake(seed + kappa.to_bytes(2, "little"), 10), signature[shape.c_bytes :][:10])
    y, z = (_unpack(part, shape.z_bits) for part in packed)
    return all(abs(one - other) <= shape.beta for one, other in zip(y, z, strict=True))


def _signing(oracle: Oracle, traits: Trait, size: int, attempts: int, many: int) -> list[Call]:
    """Calls, each under its own key, that take this many attempts."""
    calls = (
        _sign(traits, size, oracle(_keygen(size, n))[1], pseudorandom(f"message {n}", 64))
        for n in count()
    )
    return list(islice((call for call in calls if _took(attempts, call, oracle(call)[0])), many))


def sample(oracle: Oracle, traits: Trait, size: int) -> Sequence[Call]:
    """One call of each kind."""
    keygen = _keygen(size, 0)
    pk, sk = oracle(keygen)
    sign = _sign(traits, size, sk, pseudorandom("message", 64))
    inputs = {"pk": pk, "message": sign.inputs["message"], "sigma": oracle(sign)[0]}
    return keygen, sign, Call("ML_DSA_Verify", sign.params, inputs)


def _with_s(sign: Call, s: bytes) -> Call:
    return changed(sign, sk=sign.inputs["sk"][:128] + s + sign.inputs["sk"][128 + len(s) :])


def _parts_of_t(oracle: Oracle, keygen: Call) -> list[list[int]]:
    """t0, t1, and t in both of its usual ranges. FIPS 204 does not count t0 as secret."""
    pk, sk = oracle(keygen)
    packed = sk[_SHAPES[keygen.params["param_set"]].t0_start :]
    t0, t1 = [(1 << _D - 1) - x for x in _unpack(packed, _D)], _unpack(pk[32:], 10)
    t = [(high << _D) + low for high, low in zip(t1, t0, strict=True)]
    return [t0, t1, t, [x - _Q * (x > _Q // 2) for x in t]]


def _finished_z(sign: Call, answer: Answer) -> list[list[int]]:
    shape = _SHAPES[sign.params["param_set"]]
    packed = answer.outputs["sigma"][shape.c_bytes :][: shape.l * 32 * shape.z_bits]
    encoded = _unpack(packed, shape.z_bits)
    return [[(1 << shape.z_bits - 1) - x for x in encoded], encoded]


def tracing(oracle: Oracle, traits: Trait, sizes: Sequence[int]) -> Tracing:
    def keygen_trials() -> list[Trials]:
        return [Trials([_keygen(size, n) for n in range(_SEEDS)]) for size in sizes]

    def sign_trials(size: int) -> Trials:
        accepted = _signing(oracle, traits, size, 1, _ACCEPTED)
        malformed = [_with_s(accepted[0], b"\xff" * _SHAPES[size].s_bytes)]
        if Trait.RANDOM_USE in traits:
            return Trials(accepted * 3, malformed=malformed, unsorted=True)
        return Trials(accepted, _signing(oracle, traits, size, 2, _RETRIED), malformed)

    keygen, sign, t0, rho, challenge, z = (list[Marked]() for _ in range(6))
    for size in sizes:
        shape, verify = _SHAPES[size], sample(oracle, traits, size)[2]
        keygen.append(Marked(_keygen(size, 0), {"seed": [ALL]}))
        for call in _signing(oracle, traits, size, 3, 1):
            sign.append(Marked(call, {"sk": [(32, 64), (128, shape.t0_start)]}))
            t0.append(Marked(call, {"sk": [(shape.t0_start, ALL[1])]}))
        z_end = shape.c_bytes + shape.l * 32 * shape.z_bits
        rho.append(Marked(verify, {"pk": [(0, 32)]}))
        challenge.append(Marked(verify, {"sigma": [(0, shape.c_bytes)]}))
        z.append(Marked(verify, {"sigma": [(shape.c_bytes, z_end)]}))
    return Tracing(
        operations=[
            Operation(
                "KeyGen",
                keygen,
                keygen_trials,
                samples_secrets=True,
                published=lambda call, _: _parts_of_t(oracle, call),
            ),
            Operation(
                "Sign",
                sign,
                lambda: [*map(sign_trials, sizes)],
                obstacle=_seeded(traits),
                published=_finished_z,
            ),
        ],
        controls=[
            Control("expands the public matrix from ρ", rho),
            Control("samples the challenge from the commitment hash", challenge),
            Control("works on c·t0 and the hint, which a signature reveals", t0, same_call=True),
        ],
        arithmetic=z,
    )


def _seeded(traits: Trait) -> str:
    reason = "the candidate takes keys only as seeds, so s1 and s2 cannot be told from t0"
    return reason if Trait.SEED_ONLY in traits else ""


def contrasts(oracle: Oracle, traits: Trait, size: int) -> list[Contrast]:
    shape, sign = _SHAPES[size], _signing(oracle, traits, size, 1, 1)[0]
    honest = sign.inputs["sk"][128 : shape.t0_start]
    bits = (2 * shape.eta).bit_length()
    zero = sum(shape.eta << bits * n for n in range(8)).to_bytes(bits, "little")

    def key(fixed: bool, random: bytes) -> Call:
        # Turning s by whole groups of eight coefficients keeps each one in range.
        turn = random[64] * bits
        s = zero * (len(honest) // bits) if fixed else honest[turn:] + honest[:turn]
        return changed(_with_s(sign, s), message=random[:64])

    def first_attempt(call: Call, answer: Answer) -> bool:
        return _took(1, call, answer.outputs["sigma"])

    drawn = "the candidate draws its own randomness" if Trait.RANDOM_USE in traits else ""
    title = "Sign, at the first attempt, with s1 and s2 zero and random"
    return [Contrast("Sign-key", title, key, first_attempt, _seeded(traits) or drawn)]
