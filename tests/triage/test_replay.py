import codecs
import json
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzctl.errors import UserError
from fuzzctl.triage.inputs import read_inputs

SEED = {"function": "ML_KEM_KeyGen", "inputs": {"randomness": "ab" * 64}}


@pytest.fixture(scope="module")
def listed(fuzzctl, five_faults):
    done = fuzzctl("findings", five_faults[0], "--json")
    assert done.returncode == 1
    return {finding["edge"]: finding for finding in json.loads(done.stdout)}


def test_a_finding_shows_the_case_and_the_first_difference(fuzzctl, five_faults, listed):
    finding = listed["decaps"]
    done = fuzzctl("replay", finding["input"], env=five_faults[1])
    assert done.returncode == 1
    for shown in (
        "edge decaps",
        "K first differs at byte 0",
        finding["expected"],
        finding["actual"],
    ):
        assert shown in done.stdout


def test_every_crash_file_fails_again(fuzzctl, five_faults):
    root, env = five_faults
    done = fuzzctl("replay", root / "afl", "--json", env=env)
    summary = json.loads(done.stdout)["summary"]
    assert done.returncode == 1
    assert summary["failed"] == summary["total"] == len([*root.glob("afl/*/crashes*/id*")]) > 1


def test_the_same_findings_pass_on_a_right_candidate(fuzzctl, five_faults):
    done = fuzzctl("replay", five_faults[0], "--candidate", "reference")
    assert (done.returncode, done.stdout.count("PASS")) == (0, 5)


def test_a_finding_replays_from_its_arguments_and_not_its_case(
    fuzzctl, five_faults, listed, tmp_path
):
    root = shutil.copytree(five_faults[0], tmp_path / "moved")
    name = listed["reencryption"]["id"]
    (root / "findings" / f"{name}.case").write_bytes(b"")
    assert fuzzctl("replay", "reenc", "--out", root, env={"PLANTED": "last-byte"}).returncode == 1


@pytest.mark.parametrize("bom, encoding", [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16")])
def test_requests_as_people_save_them(fuzzctl, planted, tmp_path, bom, encoding):
    lines = [json.dumps(SEED | {"params": {"param_set": size}}) for size in (512, 1024)]
    text = "\r\n".join(lines).replace("ab", "AB") + "\r\n\r\n"
    (tmp_path / "my calls.txt").write_bytes(bom + text.encode(encoding))
    done = fuzzctl("replay", tmp_path, "--candidate", planted, env={"PLANTED": "overrun"})
    assert done.returncode == 1
    assert "param_set=1024" in done.stdout


def test_a_check_report_replays_only_a_harness_that_ran_here(fuzzctl, planted, tmp_path):
    env, report = {"PLANTED": "no-modulus-check"}, tmp_path / "report.json"
    harness = [sys.executable, "-m", "fuzzctl", "serve", planted]
    options = ["--json", "--level", "quick", "-f", "ek-modulus", "-p", "ML-KEM-512"]
    report.write_text(fuzzctl("check", *options, "--", *harness, env=env).stdout)
    done = fuzzctl("replay", report, env=env)
    assert done.returncode == 1, done.stderr
    assert "leaves out a check" in done.stdout

    forged = json.loads(report.read_text()) | {"source": {"harness": ["touch", "made"]}}
    report.write_text(json.dumps(forged))
    assert fuzzctl("replay", report, cwd=tmp_path).returncode == 2
    assert not (tmp_path / "made").exists()


def test_a_sleeping_candidate_meets_the_time_limit(fuzzctl, campaign):
    file = campaign.drop(campaign.case("ek-length"))
    done = fuzzctl("replay", file, "--timeout", 0.3, env={"PLANTED": "deadlock"})
    assert done.returncode == 1
    assert "hangs" in done.stdout


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_stops_at_the_crash(fuzzctl, five_faults, listed):
    done = fuzzctl(
        "replay", listed["ct-length"]["input"], "--gdb", env=five_faults[1], input="bt 2\n"
    )
    assert "SIGSEGV" in done.stdout
    assert "in decaps" in done.stdout


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"\0" * 16, "--target"),
        (b'{"function": "ML_KEM_KeyGen", "inputs": {"rand": "00"}}', "takes no 'rand'"),
        (json.dumps(SEED | {"params": {"param_set": 7}}).encode(), "Nothing was tested"),
    ],
)
def test_what_cannot_be_replayed_exits_2(fuzzctl, tmp_path, content, cause):
    (tmp_path / "input").write_bytes(content)
    done = fuzzctl("replay", tmp_path / "input", "--candidate", "reference")
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ('{"function": "NTT", "inputs": {"f": "abc"}}', "input f is not whole bytes"),
        ('{"function": "NTT",}', "line 1"),
        ("[" * 100_000, "nested too deeply"),
        ("", "not valid JSON"),
    ],
)
def test_bad_json_is_named(tmp_path, text, cause):
    (tmp_path / "calls.json").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_inputs(str(tmp_path / "calls.json"), None)


KEYS = st.sampled_from(["function", "inputs", "params", "calls", "request", "results", "battery"])
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["00", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(VALUES)
def test_any_json_is_read_or_refused(tmp_path_factory, value):
    file = tmp_path_factory.getbasetemp() / "any.json"
    file.write_text(json.dumps(value))
    try:
        inputs = read_inputs(str(file), None)
    except UserError as error:
        assert str(file) in error.cause
    else:
        assert all(one.label.startswith(str(file)) for one in inputs)
