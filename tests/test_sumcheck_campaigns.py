"""Sumcheck campaigns with real AFL++, and the candidates that take minutes to build."""

import json
import time

import pytest
from test_sumcheck import TEXTBOOK_FAULTS, UNBOUND, UNCHECKED, compile_candidate, findings

from fuzzctl.build.candidate import build, missing_cpu_features
from fuzzctl.candidates import resolve
from fuzzctl.engine.binding import open_engine
from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.tally import read_tally
from fuzzctl.engine.values import Outcome
from fuzzctl.folder import Folder


def sweep(fuzzctl, library, out, faults, *options):
    """Runs a campaign until it has been through the battery, and returns its findings."""
    env, cases = {"PLANTED": faults}, len(open_engine("sumcheck").sweep()) // 16
    command = ["run", "sumcheck", "--candidate", library, "--out", out, "--jobs", 1, *options]
    assert fuzzctl(*command, "--time", "10m", "--detach", env=env).returncode == 0
    try:
        accounts, deadline = Folder.open(out).accounts(library.stem), time.monotonic() + 600
        while read_tally(accounts).cases < cases * 2 and time.monotonic() < deadline:
            time.sleep(0.2)
    finally:
        fuzzctl("stop", out)
    return json.loads(fuzzctl("findings", out, "--json").stdout)


def test_two_planted_faults_give_two_findings_that_replay(fuzzctl, tmp_path):
    faults, library = "babybear-round-2,overwrites-repeats", compile_candidate(tmp_path, "flat")
    found = sweep(fuzzctl, library, tmp_path / "out", faults)
    assert sorted(one["edge"] for one in found) == ["plain", "repeated-terms"]
    for one in found:
        replayed = fuzzctl("replay", one["input"], env={"PLANTED": faults})
        assert replayed.returncode == 1
        assert all(
            part in replayed.stdout
            for part in ("m0 = ", "differs: expected", ", actual ", "<- differs")
        )
        assert fuzzctl("replay", one["calls"], "--candidate", library).returncode == 0


@pytest.mark.parametrize(
    ("faults", "edges"),
    [
        ("truncates", ["plain"]),
        ("carry", ["carry-values"]),
        ("8-pairs", ["plain"]),
        ("large-round-0,babybear-round-2", ["plain", "plain"]),
        ("large-round-0,truncates", ["plain", "plain"]),
        ("unreduced-zero,64-terms,minus-one", ["edge-values", "many-terms", "plain"]),
    ],
)
def test_each_fault_is_one_finding(fuzzctl, tmp_path, faults, edges):
    found = sweep(fuzzctl, compile_candidate(tmp_path, "flat"), tmp_path / "out", faults)
    assert sorted(one["edge"] for one in found) == edges


def test_a_fault_at_one_large_size_is_not_lost_behind_a_common_one(fuzzctl, tmp_path):
    library, out = compile_candidate(tmp_path, "textbook", "-DONE_PROTOCOL"), tmp_path / "out"
    seed = tmp_path / "seed"
    seed.write_bytes(bytes(Case(set=2, size=13, lift=LIFTED)))
    found = sweep(fuzzctl, library, out, "degree-8,one-size", "--seeds", seed)
    assert sorted(one["title"].endswith("from size 13") for one in found) == [False, True]


def test_the_same_candidate_without_faults_gives_none(fuzzctl, tmp_path):
    assert sweep(fuzzctl, compile_candidate(tmp_path, "flat"), tmp_path / "out", "") == []


def test_without_the_oracle_only_a_panic_counts(fuzzctl, tmp_path):
    library = compile_candidate(tmp_path, "flat")
    found = sweep(fuzzctl, library, tmp_path / "out", "goldilocks-final,panics", "--no-oracle")
    assert [one["kind"] for one in found] == ["crash"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault", [*TEXTBOOK_FAULTS, "parallel-split", "one-size", "skips-round-20"]
)
def test_a_campaign_finds_a_planted_fault(fuzzctl, tmp_path, fault):
    command = [
        "run",
        "sumcheck",
        "--candidate",
        compile_candidate(tmp_path, "textbook"),
        "--jobs",
        1,
    ]
    done = fuzzctl(
        *command, "--until-finding", "--time", "5m", cwd=tmp_path, env={"PLANTED": fault}
    )
    assert done.returncode == 1


ROUNDS = {("too-few-rounds", UNCHECKED), ("too-many-rounds", UNCHECKED)}
CLAIM = {("binds-claim", UNCHECKED)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("p3-sumcheck", CLAIM),
        ("p3-sumcheck-avx2", CLAIM),
        ("p3-sumcheck-avx512", CLAIM),
        ("p3-sumcheck@0.6.3", ROUNDS | UNBOUND),
        ("p3-sumcheck@0.7.0", UNBOUND),
        ("slop-sumcheck", {("out-of-range", UNCHECKED), ("binds-shape", UNCHECKED)}),
    ],
)
def test_a_library_has_its_known_findings_and_no_others(spec, expected):
    candidate, engine = resolve(spec, "sumcheck"), open_engine("sumcheck")
    if missing_cpu_features(candidate):
        pytest.skip(f"this processor cannot run {spec}")
    assert findings(engine, engine.load(build(candidate, flavour="fuzz").path)) == expected


def test_the_template_builds_and_is_right(fuzzctl, tmp_path):
    assert fuzzctl("new", tmp_path / "mine", "--target", "sumcheck").returncode == 0
    engine = open_engine("sumcheck")
    subject = engine.load(build(resolve(str(tmp_path / "mine"), "sumcheck")).path)
    assert not findings(engine, subject)
    for name in ("plain", "wrong-sum"):
        [edge] = [edge for edge in engine.edges if edge.name == name]
        [verdict] = engine.run(subject, engine.prepare(engine.battery(edge, 2)[1]))
        assert verdict.outcome is Outcome.PASS
