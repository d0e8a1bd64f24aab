"""The sumcheck engine, on C candidates with planted faults and on the default library."""

import ctypes
import json
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzctl.build.candidate import build
from fuzzctl.build.compilers import system_cc
from fuzzctl.candidates import resolve
from fuzzctl.engine.binding import open_engine
from fuzzctl.engine.case import LIFTED, Case
from fuzzctl.engine.values import Call, Demand, Outcome
from fuzzctl.errors import UserError
from fuzzctl.paths import HARNESS
from fuzzctl.sumcheck import explain, read_calls
from fuzzctl.sumcheck.words import FIELDS, Kind, Multilinear, Polynomial, Product, Transcript

SOURCES = Path(__file__).parent / "sumcheck"
DIFFERS, ACCEPTS, UNCHECKED = Outcome.DIFFERS, Outcome.ACCEPTS, Outcome.UNCHECKED

# Each fault, the simplest edge that shows it, and how.
TEXTBOOK_FAULTS = {
    "vector-tail": ("plain", DIFFERS),
    "degree-8": ("plain", DIFFERS),
    "extension": ("plain", DIFFERS),
    "writes-input": ("plain", Outcome.OVERRUN),
    "minus-one": ("edge-values", DIFFERS),
    "carry": ("carry-values", DIFFERS),
    "montgomery": ("montgomery-values", DIFFERS),
    "equal-neighbours": ("paired-values", DIFFERS),
    "after-folding": ("folded-values", DIFFERS),
    "trims-padding": ("padded-tables", DIFFERS),
    "shares-alike-tables": ("related-tables", DIFFERS),
    "stops-at-zero": ("message-values", DIFFERS),
    "32-products": ("many-products", DIFFERS),
    "remembers-table": ("prove-state", DIFFERS),
    "challenge-one": ("edge-challenges", DIFFERS),
    "no-variables": ("no-variables", DIFFERS),
    "partial": ("partial-run", DIFFERS),
    "divides-at-last-point": ("proof-challenges", DIFFERS),
    "skips-last-sum": ("wrong-sum", ACCEPTS),
    "compares-first-limb": ("wrong-sum", ACCEPTS),
    "adds-up-limbs": ("wrong-sum", ACCEPTS),
    "trusts-zero-claim": ("decoy-sum", ACCEPTS),
    "ignores-sign": ("decoy-sum", ACCEPTS),
    "adds-up-errors": ("cancelling-errors", ACCEPTS),
    "zero-is-no-final": ("decoy-final", ACCEPTS),
    "remembers-proof": ("verify-state", ACCEPTS),
    "checks-total-length": ("degree-too-high", UNCHECKED),
    "passes-over-empty": ("degree-too-low", UNCHECKED),
    "zero-needs-no-proof": ("too-few-rounds", UNCHECKED),
    "skips-final": ("false-claim", ACCEPTS),
    "allows-higher-degree": ("degree-too-high", UNCHECKED),
    "allows-lower-degree": ("degree-too-low", UNCHECKED),
    "allows-fewer-rounds": ("too-few-rounds", UNCHECKED),
    "allows-more-rounds": ("too-many-rounds", UNCHECKED),
    "allows-p": ("out-of-range", UNCHECKED),
    "accepts-empty": ("no-rounds", ACCEPTS),
    "verifier-drifts": ("same-challenges", DIFFERS),
    "omits-last-element": ("binds-messages", DIFFERS),
    "omits-last-limb": ("binds-messages", DIFFERS),
    "absorbs-two-coefficients": ("binds-messages", DIFFERS),
    "absorbs-32-bits": ("binds-messages", DIFFERS),
    "forgets-earlier-messages": ("binds-messages", DIFFERS),
    "absorbs-the-sum": ("binds-messages", DIFFERS),
    "absorbs-sum-of-limbs": ("binds-messages", DIFFERS),
    "absorbs-trimmed": ("transcript-values", DIFFERS),
    "adds-up-elements": ("binds-order", DIFFERS),
    "adds-up-messages": ("binds-order", DIFFERS),
    "prime-challenges": ("challenge-range", DIFFERS),
    "repeats-a-limb": ("challenge-range", DIFFERS),
    "32-bit-challenges": ("challenge-range", DIFFERS),
    "short-montgomery-challenges": ("challenge-range", DIFFERS),
    "skips-zeros": ("message-collisions", DIFFERS),
    "folds-words": ("message-collisions", DIFFERS),
    "absorbs-a-checksum": ("message-collisions", DIFFERS),
    "absorbs-16-rounds": ("binds-messages", DIFFERS),
    "counts-transcripts": ("steady-challenges", DIFFERS),
    "adds-up-shape": ("binds-shape", DIFFERS),
    "trusts-carried-challenges": ("carried-challenges", ACCEPTS),
    "absorbs-24-limbs": ("binds-messages", DIFFERS),
    "absorbs-4-bits-of-rounds": ("binds-shape", DIFFERS),
    "panics-hashing": ("binds-messages", Outcome.CRASH),
    "no-rounds-no-count": ("too-many-rounds", UNCHECKED),
    "ignores-empty-tail": ("too-many-rounds", UNCHECKED),
    "last-challenge-one": ("partial-run", DIFFERS),
    "omits-context": ("binds-context", UNCHECKED),
    "omits-claim": ("binds-claim", DIFFERS),
    "omits-rounds": ("binds-shape", DIFFERS),
    "omits-degree": ("binds-shape", DIFFERS),
}
FLAT_FAULTS = {
    "64-terms": ("many-terms", DIFFERS),
    "overwrites-repeats": ("repeated-terms", DIFFERS),
    "keeps-cancelled": ("cancelling-terms", DIFFERS),
    "minus-one": ("edge-values", DIFFERS),
    "overruns": ("plain", Outcome.OVERRUN),
    "panics": ("plain", Outcome.CRASH),
}
ARK_FAULTS = {
    ("degree-too-high", Outcome.CRASH),
    ("degree-too-low", Outcome.CRASH),
    ("too-few-rounds", Outcome.CRASH),
    ("too-many-rounds", UNCHECKED),
}
UNBOUND = {("binds-claim", UNCHECKED), ("binds-shape", UNCHECKED)}


def compile_candidate(folder, source, *flags):
    out = folder / f"{'-'.join([source, *(flag[2:] for flag in flags)])}.so"
    command = [system_cc(), "-O2", "-g", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", *flags]
    subprocess.run([*command, f"-I{HARNESS}", SOURCES / f"{source}.c", "-o", out], check=True)
    return out


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sumcheck")
    return {source: compile_candidate(folder, source) for source in ("textbook", "flat")}


@pytest.fixture(scope="module")
def engine():
    return open_engine("sumcheck")


def load(engine, library, fault=""):
    ctypes.CDLL(str(library)).plant(fault.encode())
    return engine.load(library)


def battery(engine, subject, names=None):
    """The edge and verdict of each case."""
    for edge in engine.edges:
        if names is None or edge.name in names:
            cases = (case for index in edge.sets for case in engine.battery(edge, index))
            for _, verdicts in engine.judge_all(subject, map(engine.prepare, cases)):
                yield from ((edge.name, verdict) for verdict in verdicts)


def findings(engine, subject, names=None):
    verdicts = battery(engine, subject, names)
    return {(name, verdict.outcome) for name, verdict in verdicts if verdict.outcome.is_finding}


def test_a_right_candidate_passes_every_edge_in_every_shape_form_and_field(engine, libraries):
    verdicts = list(battery(engine, load(engine, libraries["textbook"])))
    assert not [verdict.detail for _, verdict in verdicts if verdict.outcome.is_finding]
    passed = [(name, verdict.call) for name, verdict in verdicts if verdict.outcome is Outcome.PASS]
    assert {name for name, _ in passed} == {edge.name for edge in engine.edges}
    assert {call.op for _, call in passed} == set(engine.ops)
    for op in (
        "Sumcheck_Prove_Products",
        "Sumcheck_Verify",
        "Sumcheck_FiatShamir",
        "Sumcheck_Challenges",
    ):
        params = [call.params for _, call in passed if call.op == op]
        assert {one["field"] for one in params} >= set(
            range(op == "Sumcheck_Challenges", len(FIELDS))
        )
        assert len({one["form"] for one in params}) >= 10
    assert {call.params["degree"] for _, call in passed} == set(range(17))


@pytest.mark.parametrize(
    ("source", "fault", "edge", "outcome"),
    [("textbook", fault, *how) for fault, how in TEXTBOOK_FAULTS.items()]
    + [("flat", fault, *how) for fault, how in FLAT_FAULTS.items()],
)
def test_a_planted_fault_shows_under_its_edge(engine, libraries, source, fault, edge, outcome):
    subject = load(engine, libraries[source], fault)
    assert any(verdict.outcome is outcome for _, verdict in battery(engine, subject, {edge}))


@pytest.mark.parametrize("fault", ["vector-tail", "divides-at-last-point"])
def test_a_fault_in_arithmetic_is_not_blamed_on_the_transcript(engine, tmp_path, fault):
    library = compile_candidate(tmp_path, "textbook", "-DONE_PROTOCOL", "-O0")
    assert not findings(engine, load(engine, library, fault), {"same-challenges", "binds-claim"})


def test_a_write_into_several_tables_is_always_an_overrun(engine, libraries):
    subject = load(engine, libraries["textbook"], "writes-input")
    assert findings(engine, subject, {"plain", "related-tables"}) == {
        ("plain", Outcome.OVERRUN),
        ("related-tables", Outcome.OVERRUN),
    }


def test_a_transcript_may_leave_out_what_the_claim_fixes(engine, libraries):
    names = {edge.name for edge in engine.edges if edge.category == "transcript"}
    subject = load(engine, libraries["textbook"], "omits-what-the-claim-fixes")
    assert not findings(engine, subject, names)


def test_collisions_show_in_a_transcript_that_takes_no_seed(engine, libraries):
    subject = load(engine, libraries["textbook"], "skips-zeros,omits-context")
    assert findings(engine, subject, {"message-collisions"})


def test_an_unbound_degree_shows_among_few_degrees(engine, tmp_path):
    library = compile_candidate(tmp_path, "textbook", "-DONE_PROTOCOL", "-DTOP_DEGREE=2", "-O0")
    assert findings(engine, load(engine, library, "omits-degree"), {"binds-shape"})


def test_a_sampler_that_reads_whole_bytes_is_no_finding(engine, libraries):
    subject = load(engine, libraries["textbook"], "drops-a-byte")
    outcomes = Counter(v.outcome for _, v in battery(engine, subject, {"challenge-range"}))
    assert outcomes[Outcome.PASS] > 100
    assert not any(outcome.is_finding for outcome in outcomes)


def test_a_lie_survives_by_luck_only_in_the_field_of_19(engine, tmp_path):
    subject = load(engine, compile_candidate(tmp_path, "textbook", "-DONE_PROTOCOL", "-O0"))
    verdicts = [verdict for _, verdict in battery(engine, subject, {"false-claim"})]
    assert {verdict.outcome for verdict in verdicts} == {Outcome.PASS}
    lucky = Counter(v.call.params["field"] for v in verdicts if v.demand is Demand.EQUAL)
    assert set(lucky) == {0}
    assert 5 < lucky[0] < 40


def test_lifting_reaches_a_fault_that_needs_a_large_table(engine, libraries):
    subject = load(engine, libraries["textbook"], "parallel-split")
    for n, outcome in ((14, Outcome.PASS), (15, DIFFERS)):
        [verdict] = engine.run(subject, engine.prepare(bytes(Case(set=2, size=n, lift=LIFTED))))
        assert (verdict.call.params["variables"], verdict.outcome) == (n, outcome)


@pytest.mark.parametrize("name", ["monomials", "many-terms", "cancelling-terms"])
def test_large_tables_from_monomials_agree_with_the_oracles_closed_form(engine, libraries, name):
    subject = load(engine, libraries["textbook"])
    [edge] = [edge for edge in engine.edges if edge.name == name]
    for field in (0, 4, 5):
        case = Case(edge.index, field, size=17, lift=LIFTED, seed=field)
        [verdict] = engine.run(subject, engine.prepare(bytes(case)))
        assert (verdict.call.params["variables"], verdict.outcome) == (17, Outcome.PASS)


def test_stored_calls_stay_small_at_every_size(engine, libraries):
    load(engine, libraries["textbook"])
    for edge in engine.edges:
        for key in range(0, 160, 7):
            case = Case(edge.index, 5, key, key, size=24, lift=LIFTED, seed=key)
            call = engine.prepare(bytes(case)).calls[-1]
            assert sum(map(len, call.inputs.values())) < 20_000


@settings(max_examples=1500)
@given(st.binary(min_size=16, max_size=60))
def test_any_case_passes_and_replays_from_its_stored_call(engine, libraries, case):
    subject = load(engine, libraries["textbook"])
    verdicts = engine.run(subject, engine.prepare(case[:7] + b"\0" + case[8:]))
    assert not [verdict.detail for verdict in verdicts if verdict.outcome.is_finding]
    verdict = verdicts[len(verdicts) // 2]
    stored = Call.from_json(json.loads(json.dumps(verdict.call.to_json())))
    batch = engine.restore([stored])
    [answer] = subject.answer([stored])
    assert batch.judge(0, answer) == verdict
    assert bool(explain(verdict, {}, answer)) == (verdict.demand is not Demand.DO_NOT_SEND)


@settings(max_examples=1500)
@given(st.integers(0, 2**128), st.data())
def test_a_damaged_stored_call_is_set_aside_or_judged_rightly(engine, libraries, number, data):
    subject = load(engine, libraries["textbook"])
    case = Case(number % 256, number >> 8 & 255, key=number >> 16 & 255, size=60, seed=number >> 65)
    call = engine.prepare(bytes(case)).calls[-1]
    params, inputs = dict(call.params), dict(call.inputs)
    name = data.draw(st.sampled_from([*params, *inputs, *inputs]))
    word = data.draw(st.integers(-1, 12) | st.sampled_from([2**31, 2**32, 2**63 - 1]))
    if name in params:
        params[name] = word
    else:
        at = 8 * data.draw(st.integers(0, len(inputs[name]) // 8))
        rest = inputs[name][at + 8 :] if data.draw(st.booleans()) else b""
        inputs[name] = inputs[name][:at] + word.to_bytes(8, "little", signed=True) + rest
    [verdict] = engine.run(subject, engine.restore([Call(call.op, params, inputs)]))
    assert not verdict.outcome.is_finding, verdict.detail


def test_generated_tables_follow_the_documented_rule(engine, libraries):
    def draws(state, bound):
        while True:
            x = state = (state + 0x9E3779B97F4A7C15) % 2**64
            x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
            yield (x ^ x >> 31) * bound >> 64

    def proof(multilinear):
        polynomial = Polynomial([multilinear], [Product((1,), (0,))])
        params = {"field": 4, "variables": 5, "rounds": 5, "own_transcript": 1}
        call = Call("Sumcheck_Prove_Products", params, {"polynomial": bytes(polynomial)})
        return engine.run(subject, engine.restore([call]))[0].expected

    subject, p, some = load(engine, libraries["textbook"]), FIELDS[4].p, ((5,), (6,), (7,), (8,))
    random, picks = draws(9, p - 3), draws(9, 4)
    for compact, entry in (
        (Multilinear(Kind.RANDOM, 1, (), parameter=9), lambda i: (2 + next(random),)),
        (Multilinear(Kind.MIXED, 1, some, parameter=9), lambda i: some[next(picks)]),
        (Multilinear(Kind.TABLE, 1, some, parameter=2), lambda i: some[(i >> 2) % 4]),
    ):
        assert (
            proof(compact) == proof(Multilinear(Kind.TABLE, 1, tuple(map(entry, range(32))))) != b""
        )


def test_the_other_variable_order_is_named_and_can_be_declared(engine, tmp_path):
    subject = load(engine, compile_candidate(tmp_path, "flat", "-DHIGH_FIRST"))
    wrong = [v for _, v in battery(engine, subject, {"plain"}) if v.outcome.is_finding]
    assert wrong
    assert all("other variable order" in verdict.detail for verdict in wrong)
    declared = compile_candidate(tmp_path, "flat", "-DHIGH_FIRST", "-DDECLARED")
    assert not findings(engine, load(engine, declared))


def test_a_library_with_neither_entry_point_is_turned_down(engine, tmp_path):
    with pytest.raises(UserError, match="neither rust_run_sumcheck nor"):
        engine.load(compile_candidate(tmp_path, "flat", "-Drust_run_sumcheck=other"))


def test_the_default_library_is_right_but_for_its_checks_on_a_proofs_shape(engine):
    subject = engine.load(build(resolve("ark-linear-sumcheck", "sumcheck"), flavour="fuzz").path)
    assert findings(engine, subject) == ARK_FAULTS | UNBOUND


INNER_PRODUCT = {
    "field": 19,
    "multilinears": {"f": {"table": [1, 2, "3", "0x4"]}, "g": {"table": [5, 6, 7, -11]}},
    "challenges": [2, 3],
}


def test_a_polynomial_written_by_hand_gives_the_transcript_worked_by_hand(engine, libraries):
    [verdict] = engine.run(
        load(engine, libraries["textbook"]), engine.restore(read_calls(INNER_PRODUCT))
    )
    # f = 1 + x0 + 2 x1 and g = f + 4, so the first message is (1 + X)(5 + X) + (3 + X)(7 + X).
    messages = [[26, 44, 66], [3 * 7, 5 * 9, 7 * 11]]
    reduced = [tuple((value % 19,) for value in message) for message in messages]
    assert Transcript.parse(verdict.expected, 1) == Transcript(
        reduced, ((2,), (3,)), ((9 * 13 % 19,),)
    )
    assert verdict.outcome is Outcome.PASS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"field": "bn254"}, "no field 'bn254'"),
        ({"chalenges": []}, "unknown field `chalenges`"),
        ({"challenges": [1, 19]}, "entry 1 of `challenges` .* out of range"),
        ({"challenges": [1, "two"]}, "not an integer"),
        ({"challenges": [1, 2.5]}, r"challenges\[1\]"),
        ({"challenges": [1, [2, 3]]}, "2 limbs"),
        ({"challenges": [1, 2, 3]}, "3 challenges for 2 variables"),
        ({"variables": 3}, "table of f has 4 values"),
        ({"variables": 25}, "<= 24"),
        ({"table": [1, 2]}, "not both"),
        ({"products": [{"factors": ["h"]}]}, "names 'h'"),
        ({"multilinears": {"f": {}}}, "exactly one of"),
        ({"multilinears": {"f": {"monomials": [{"variables": [1, 1]}]}}}, "distinct variables"),
        ({"claim": 3}, "either a polynomial"),
        ({"claim": 3, "multilinears": None}, "a proof needs"),
        ({"multilinears": {"f": [1, 2]}}, "f must be an object"),
        ({"multilinears": {"f": {"tabel": [1, 2]}}}, "in f, .* unknown field `tabel`"),
        ({"multilinears": {"f": {"table": [1, 2, 3]}}}, "not a power of two"),
    ],
)
def test_a_mistake_in_the_json_is_named(change, message):
    with pytest.raises(UserError, match=message):
        read_calls(INNER_PRODUCT | change)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ('{"field": 19, "table": [1, 2], "protocol": "MLSumCheck"}', 2, 'only "MLSumcheck", "IP'),
        ('{"field": 19, "table": [1, 2], "protocol": "GKRRoundSumcheck"}', 2, "does not take"),
        ('// mine\n{"field": 19, "table": [1, 2]}', 2, "not valid JSON"),
        ('{"field": 19, "table": [1, 2], "table": [3, 4]}', 2, "'table' appears twice"),
        ('[{"field": 19, "table": [1, 2]}, {"field": "M31", "table": [3, 4]}]', 0, "over M31"),
        (
            '{"field": 19, "claim": 3, "degree": 1, "messages": [[1, 2]], "challenges": [5],'
            ' "final": 1}',
            0,
            "leaves it to its caller",
        ),
    ],
)
def test_replay_passes_over_nothing_that_was_written(fuzzctl, tmp_path, text, status, words):
    (tmp_path / "case.txt").write_text(text)
    done = fuzzctl("replay", tmp_path / "case.txt")
    assert done.returncode == status
    assert words in " ".join((done.stdout + done.stderr).split())


def test_replay_prints_both_transcripts(fuzzctl, libraries, tmp_path):
    path = tmp_path / "by hand.json"
    tables = {"f": {"table": [1, 2, 3, 4]}, "g": {"table": [5, 6, 7, 8]}}
    path.write_text(json.dumps({"field": "m31", "multilinears": tables, "challenges": [1, 3]}))
    right = fuzzctl("replay", path, "--candidate", libraries["textbook"])
    assert right.returncode == 0
    assert "final value 96 96" in " ".join(right.stdout.split())
    wrong = fuzzctl(
        "replay", path, "--candidate", libraries["textbook"], env={"PLANTED": "challenge-one"}
    )
    assert wrong.returncode == 1
    assert "round 1 g(0) 12 5 <- differs" in " ".join(wrong.stdout.split())

    proof = {
        "field": "M31",
        "claim": 3,
        "degree": 1,
        "messages": [[1, 1]],
        "challenges": [4],
        "final": 1,
    }
    path.write_text(json.dumps(proof))
    lenient = fuzzctl(
        "replay", path, "--candidate", libraries["textbook"], env={"PLANTED": "skips-last-sum"}
    )
    assert lenient.returncode == 1
    assert "decision refuses accepts <- differs" in " ".join(lenient.stdout.split())
