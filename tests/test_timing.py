"""Tracing secrets under Valgrind, through a toy with planted leaks and through real libraries."""

import json
import platform
import random
import shutil
import sys
from pathlib import Path

import pytest

from fuzzctl import candidates
from fuzzctl.audit import tools
from fuzzctl.build import packages
from fuzzctl.build.candidate import missing_cpu_features
from fuzzctl.build.needs import install_optional, program
from fuzzctl.engine.values import Answer, Call, Status
from fuzzctl.results import State
from fuzzctl.timing import statistical
from fuzzctl.timing.caller import Reply
from fuzzctl.timing.plan import Contrast
from fuzzctl.timing.runner import Request, timing

TOY = Path(__file__).parent / "fixtures" / "timing" / "toy_kem.c"
LEAKS = {
    "KEYGEN_BRANCH": "branch",
    "BRANCH": "branch",
    "RARE_BRANCH": "branch",
    "EARLY_EXIT": "branch",
    "LOOKUP": "address",
    "DIVIDEND": "division",
    "DIVISOR": "division",
}
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="divisions are x86-64's")


def toy(folder, *defines, flags=()):
    manifest = f"sources = {json.dumps([str(TOY)])}\ndefines = {json.dumps(defines)}\n"
    manifest += f"flags = {json.dumps(flags)}\n"
    (folder / "candidate.toml").write_text(f'name = "toy"\nlanguage = "c"\n[ml-kem]\n{manifest}')
    return candidates.resolve(str(folder), "ml-kem")


def trace(candidate, *opts, sets=("512",)):
    return timing(candidate, Request(["gcc"], opts or ["2"], sets, cores=2)).results


def comment(result):
    """The comment on the line that a result blames."""
    line = Path(result.file).read_text().splitlines()[result.line - 1]
    return line.partition("/* ")[2].partition(" */")[0]


@on_x86
def test_each_planted_leak_is_found_on_its_line(tmp_path):
    results = trace(toy(tmp_path, "KEY_CHECK", "ASSERTION", *LEAKS))
    assert {comment(r): r.meta.category for r in results if r.fails} == LEAKS
    allowed = {comment(r): r.meta.name for r in results if r.meta.category == "allowed"}
    assert "public matrix" in allowed["public: rejection"]
    assert "public matrix" in allowed["public: division"]
    assert "key's encoding" in allowed["public: key check"]
    assert "ends the process" in allowed["public: assertion"]


@on_x86
def test_a_leak_that_the_compiler_makes_names_its_builds(tmp_path):
    results = trace(toy(tmp_path, "CONSTANT_DIVISOR", flags=["-O3"]), "2", "s")
    (failure,) = (result for result in results if result.fails)
    assert comment(failure) == "CONSTANT_DIVISOR"
    assert failure.detail.endswith("Builds: gcc -Os")
    assert "trace-Decaps-gcc-O2" in {r.meta.id for r in results if r.state is State.PASS}


@on_x86
def test_a_candidate_that_draws_its_own_m_is_not_excused_through_the_hash_of_ek(tmp_path):
    assert [comment(r) for r in trace(toy(tmp_path, "OWN_MESSAGE")) if r.fails] == ["OWN_MESSAGE"]


def test_a_secret_that_is_not_used_gives_no_pass(tmp_path):
    states = {result.meta.id: result.state for result in trace(toy(tmp_path, "IGNORED_SEED"))}
    assert states["trace-KeyGen-gcc-O2"] is State.SKIP
    assert states["trace-Encaps-gcc-O2"] is State.PASS


def test_a_crash_is_an_error(tmp_path):
    (result,) = trace(toy(tmp_path, "CRASH"))
    assert result.state is State.ERROR
    assert "crashed" in result.detail


def test_without_valgrind_times_are_still_compared(tmp_path, monkeypatch):
    which = tools.shutil.which
    candidate = toy(tmp_path)
    monkeypatch.setattr(
        tools.shutil, "which", lambda n, **k: (n != "valgrind" and which(n, **k)) or None
    )
    first, *rest = timing(candidate, Request(seconds=0.1)).results
    assert "valgrind is not installed" in first.detail
    assert [result.meta.category for result in rest] == ["dudect"] * 3


@pytest.mark.parametrize("through_harness", [False, True])
def test_the_command_measures_a_planted_delay(tmp_path, fuzzctl, through_harness):
    toy(tmp_path, "SLOW_MESSAGE")
    harness = f"{sys.executable} -m fuzzctl serve {tmp_path}"
    subject = ["--harness", harness, "--target", "ml-kem"] if through_harness else [tmp_path]
    for seconds in (0.5, 3, 20):  # a loaded machine needs longer
        run = fuzzctl("timing", *subject, "--method", "dudect", "--time", seconds, "--json")
        results = json.loads(run.stdout)["results"]
        if failed := [r["meta"]["id"] for r in results if r["outcome"]["status"] == "fail"]:
            break
    assert (run.returncode, failed) == (1, ["dudect-Encaps-message-ML-KEM-512"])


def test_a_harness_that_parses_unevenly_is_inconclusive():
    def stopwatch(calls):
        def reply(message):
            status = Status.OK if len(message) == 32 else Status.REFUSED
            return Reply(Answer(status), 9000 + 20 * sum(map(bool, message)) + noise.randrange(99))

        return [reply(call.inputs["m"]) for call in calls]

    def draw(fixed, drawn):
        return Call("Encaps", {}, {"m": bytes(32) if fixed else drawn[:32]})

    noise, contrast = random.Random(1), Contrast("message", "", draw)
    assert statistical.test(contrast, "", stopwatch, 0.5, parsed=False).state is State.FAIL
    assert "inconclusive" in statistical.test(contrast, "", stopwatch, 0.5, parsed=True).detail


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["mlkem-nativ"], "Did you mean mlkem-native"),
        (["mlkem-native", "--opt", "4"], "no level '4'"),
        (["mlkem-native", "--compiler", "gcc-1"], "gcc-1 is not installed"),
        (["mlkem-native", "-p", "769"], "no parameter set '769'"),
        (["reference", "--target", "sumcheck"], "no secrets"),
        (["kyber-py", "--opt", "2"], "does not apply"),
    ],
)
def test_bad_arguments_are_named(fuzzctl, arguments, words):
    run = fuzzctl("timing", *arguments)
    assert run.returncode == 2
    assert words in run.stderr


def test_mlkem_native_raises_no_alarm():
    results = trace(candidates.resolve("mlkem-native", "ml-kem"), sets=())
    assert {result.state for result in results} == {State.PASS}
    assert sum(result.meta.category == "trace" for result in results) == 3


# File, text to put the leak before, the leak, and its kind.
DSA_LEAKS = [
    ("sign.c", "/* Matrix-vector",
     "for (int i = 0; i < 9 && s1.vec[0].coeffs[i]; i++) sink = 1;", "branch"),
    ("poly.c", "t = a->coeffs[i] >> 31;", "if (a->coeffs[i] < 0) sink = 1;", "branch"),
    ("poly.c", "c->coeffs[i] = a->coeffs[i] + b->coeffs[i];",
     "if (b->coeffs[i] == 7) sink = 1;", "branch"),
    ("poly.c", "t[0] = (uint8_t) (ETA - a->coeffs[8 * i + 0]);",
     "if (a->coeffs[8 * i] & 1 && table[1] == 0 && a->coeffs[8 * i] & 2) sink = 1;", "branch"),
    ("sign.c", "if (PQCLEAN_MLDSA44_CLEAN_polyvecl_chknorm(&z, GAMMA1 - BETA)) {\n        goto",
     "for (int i = 0; i < L * N; i++) if (z.vec[i / N].coeffs[i % N] < 0) sink = 1;", "branch"),
    ("packing.c", "key[i] = sk[i];", "sink = table[sk[i]];", "address"),
    ("rounding.c", "a1  = (a + 127) >> 7;", "sink = a / (sink | 3);", "division"),
]  # fmt: skip
# On t and on the finished z, which are public.
DSA_HARMLESS = [
    ("rounding.c", "*a0 = a - (a1 << D);", "if (a - (a1 << D) < 0) sink = 1;", "public"),
    ("poly.c", "t[1] = GAMMA1 - a->coeffs[4 * i + 1];",
     "if (a->coeffs[4 * i + 1] > 0) sink = 1;", "public"),
    ("poly.c", "t[2] = GAMMA1 - a->coeffs[4 * i + 2];",
     "if (a->coeffs[4 * i] < 0 && a->coeffs[4 * i] < table[2] - GAMMA1) sink = 1;", "public"),
]  # fmt: skip


@on_x86
@pytest.mark.parametrize("leaks", [[], DSA_LEAKS], ids=["as published", "with planted leaks"])
def test_ml_dsa_rejection_is_allowed_and_leaks_beside_it_are_not(tmp_path, leaks):
    published = packages.source("crate:pqcrypto-mldsa", "0.1.2") / "pqclean"
    for part in ("common", "crypto_sign/ml-dsa-44/clean"):
        shutil.copytree(published / part, tmp_path / part)
    folder = tmp_path / "crypto_sign" / "ml-dsa-44" / "clean"
    harmless = DSA_HARMLESS if leaks else []
    for name, before, leak, kind in leaks + harmless:
        text = (folder / name).read_text()
        assert before in text
        text = text.replace(before, f"{leak} /* {kind} in {name} */\n{before}", 1)
        (folder / name).write_text(f"static volatile int sink, table[256];\n{text}")
    results = trace(candidates.resolve(str(folder), "ml-dsa"), sets=())
    found = sorted((comment(r), r.meta.category) for r in results if r.fails)
    assert found == sorted((f"{kind} in {name}", kind) for name, _, _, kind in leaks)
    public = sorted(comment(r) for r in results if "makes public" in r.meta.name)
    assert public == sorted(f"public in {name}" for name, *_ in harmless)
    reasons = " ".join(r.meta.name for r in results if r.meta.category == "allowed")
    for words in ("public matrix", "challenge", "hint", "rejection test", "rejection sampler"):
        assert words in reasons


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [("pqclean-avx2", "ml-dsa"), ("pqclean-avx2", "ml-kem"), ("libcrux", "ml-dsa")],
)
def test_other_styles_of_rejection_raise_no_alarm(name, target):
    candidate = candidates.resolve(name, target)
    if missing_cpu_features(candidate):
        pytest.skip("this processor lacks AVX2")
    compilers = ["gcc"] if candidate.recipe.language == "c" else []
    results = timing(candidate, Request(compilers, ["3"], cores=2)).results
    assert {result.state for result in results} == {State.PASS}


@on_x86
@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "size", "faulty", "fixed", "function"),
    [
        ("ml-kem", "512", "0.1.0", "0.1.1", "compress"),
        ("ml-dsa", "44", "0.0.4", "0.1.0-rc.3", "decompose"),
    ],
)
def test_published_divisions_are_found_until_fixed(target, size, faulty, fixed, function):
    def divides(version):
        candidate = candidates.resolve(f"rustcrypto@{version}", target)
        results = timing(candidate, Request(opts=["z"], sets=[size])).results
        assert all(result.state is not State.ERROR for result in results)
        return any(r.meta.category == "division" and function in r.detail for r in results)

    assert divides(faulty)
    assert not divides(fixed)


@on_x86
@pytest.mark.slow
def test_kyberslash_is_found_in_pqc_kyber():
    candidate = candidates.resolve(str(TOY.with_name("pqc-kyber")), "ml-kem")
    results = timing(candidate, Request(opts=["z"])).results
    divisions = " ".join(r.detail for r in results if r.meta.category == "division")
    assert "poly_tomsg" in divisions
    assert "poly_compress" in divisions


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "leaks"), [("pq-crystals@0.9.1", True), ("pq-crystals", False)])
def test_the_branch_that_clang_makes_of_a_mask_is_found_until_fixed(spec, leaks):
    install_optional([program("clang-16", "this test")])
    if not shutil.which("clang-16"):
        pytest.skip("the branch is made by clang 15 to 18")
    request = Request(["clang-16"], ["s"], ["512"])
    results = timing(candidates.resolve(spec, "ml-kem"), request).results
    assert ["poly_frommsg" in result.detail for result in results if result.fails] == [True] * leaks
