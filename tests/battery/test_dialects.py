"""A correct harness never fails, whatever its habits, and no habit excuses a wrong one."""

import shlex

import pytest

from fuzzctl.results import State, exit_status

KEM, DSA = "ml-kem", "ml-dsa"
ONE_SET = {KEM: ("768",), DSA: ("44",)}


def ids(report, state):
    return {result.meta.id for result in report.results if result.state is state}


@pytest.mark.parametrize("target", [KEM, DSA])
def test_a_harness_that_announces_nothing_passes(check_quirk, target):
    report = check_quirk("plain", target)
    assert exit_status([report]) == 0
    assert len(ids(report, State.PASS)) > 0.8 * len(report.results)


@pytest.mark.parametrize(
    ("quirk", "target"),
    [
        ("shouting", KEM),
        ("chatty", KEM),
        ("by_length", KEM),
        ("one_line_a_read", KEM),
        ("seed_or_expanded", KEM),
        ("other_names", DSA),
    ],
)
def test_a_harmless_habit_costs_no_test(check_quirk, quirk, target):
    report, plain = (check_quirk(name, target, sets=ONE_SET[target]) for name in (quirk, "plain"))
    assert ids(report, State.PASS) == ids(plain, State.PASS)
    assert exit_status([report]) == 0


@pytest.mark.parametrize(
    ("quirk", "target", "note"),
    [
        ("own_randomness", KEM, "ML_KEM_Encaps draws its own randomness"),
        ("own_randomness", DSA, "ML_DSA_Sign draws its own randomness"),
        ("seeded_generator", KEM, "ML_KEM_KeyGen draws its own randomness"),
        ("seed_as_key", KEM, "a seed in place of the private key"),
        ("seed_as_key", DSA, "a seed in place of the private key"),
        ("announced_seeds", KEM, "only as seeds"),
        ("announced_seeds", DSA, "only as seeds"),
        ("remembering", KEM, "that it has generated"),
        ("remembering", DSA, "that it has generated"),
        ("external", DSA, "passes the message to pure signing"),
        ("bridging", DSA, "takes M′ only for pure signing"),
        ("deterministic", DSA, "always signs deterministically"),
        ("own_hedging", DSA, "draws its own rnd unless it is zero"),
    ],
)
def test_a_narrower_api_passes_and_is_named(check_quirk, quirk, target, note):
    report = check_quirk(quirk, target, sets=ONE_SET[target])
    assert [result.detail for result in report.results if result.fails] == []
    assert any(note in line for line in report.notes)
    needed = {KEM: "decapsulation-reencryption-ML-KEM-768", DSA: "norms-z-norm-bound-ML-DSA-44"}
    assert needed[target] in ids(report, State.PASS)


@pytest.mark.parametrize(("target", "holder"), [(KEM, "ML_KEM_Decaps"), (DSA, "ML_DSA_Sign")])
def test_a_store_of_random_keys_is_not_blamed_for_refusing_ours(check_quirk, target, holder):
    report = check_quirk("remembering_random_keys", target, sets=ONE_SET[target])
    assert [result.detail for result in report.results if result.fails] == []
    assert any(f"{holder} is not tested" in line for line in report.notes)
    assert ids(report, State.PASS)


@pytest.mark.parametrize(
    ("quirk", "target", "lacking"),
    [
        ("middle_set_only", KEM, "ML-KEM-512"),
        ("middle_set_only", DSA, "ML-DSA-87"),
        ("always_768", KEM, "ML-KEM-1024"),
        ("lists_too_much", KEM, "ML_KEM_Encaps"),
    ],
)
def test_what_is_lacking_is_skipped_by_name(check_quirk, quirk, target, lacking):
    report = check_quirk(quirk, target)
    assert exit_status([report]) == 0
    assert f"it does not offer {lacking}" in {result.detail for result in report.results}


@pytest.mark.parametrize(
    ("quirk", "target", "functions"),
    [
        ("refuses_all", KEM, "KeyGen Encaps Decaps"),
        ("refuses_all", DSA, "KeyGen Sign Verify"),
        ("accepts_all", KEM, "Encaps Decaps"),
        ("accepts_all", DSA, "Verify"),
        ("fixed_randomness", KEM, "KeyGen Encaps"),
        ("fixed_randomness", DSA, "KeyGen Sign"),
        ("random_and_wrong", KEM, "KeyGen Encaps"),
        ("random_and_wrong", DSA, "KeyGen Sign"),
        ("signs_external_verifies_internal", DSA, "Verify"),
        ("drifting", DSA, "Sign"),
        ("wrong_prefix", DSA, "Sign Verify"),
        ("denies_ignoring_rnd", DSA, "Sign"),
    ],
)
def test_no_probe_excuses_a_fault(check_quirk, quirk, target, functions):
    report = check_quirk(quirk, target, sets=ONE_SET[target])
    blamed = {result.calls[-1].op for result in report.results if result.state is State.FAIL}
    assert {name[7:] for name in blamed if name.startswith("ML_")} == set(functions.split())


def test_a_harness_with_its_own_randomness_can_be_timed(fuzzctl, quirky):
    options = ("--target", KEM, "--method", "dudect", "--time", 0.1)
    done = fuzzctl("timing", "--harness", shlex.join(quirky("own_randomness")), *options)
    assert "draws its own randomness" in done.stdout


def test_randomness_in_one_set_alone_is_a_fault(check_quirk):
    report = check_quirk("random_in_one_set", only="ntt-keygen-ML")
    assert ids(report, State.FAIL) == {"ntt-keygen-ML-KEM-768"}
