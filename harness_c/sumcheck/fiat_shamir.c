/* Checks the candidate's own transcript, by giving its verifier its prover's proof and edits of it.
 * Faults in the prover's or the verifier's arithmetic are left to their own operations. */
#include <stdio.h>

#include "parts.h"

/* Two challenges match by chance once in p, which a campaign would see in a field of 31 bits. Three
 * different edits must all match, which leaves 2^-92 a challenge. */
enum { TRIALS = 3 };

static bool agrees(const fz_call *call, fz_status status, const fz_sc_transcript *result, const fz_sc_transcript *proof,
                   fz_verdict *verdict) {
    if (!same_challenges(call, result, proof->challenges, verdict)) return false;
    if (status == FZ_OK) return same_values(call, result, element_at(proof->values, 0, proof->width), verdict);
    fz_fail(verdict, FZ_REFUSES, "the verifier refuses its own prover's proof");
    return false;
}

static void check_agreement(const fz_call *call, const fz_sc_protocol *protocol, element claim,
                            const fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *verdict) {
    static fz_sc_transcript control;
    fz_sc_session session = session_of(call, proof->challenges);
    fz_status status = run_verifier(protocol, &session, claim, proof, result, verdict);
    if (status == FZ_UNSUPPORTED) verdict->outcome = FZ_NOT_APPLICABLE;
    else if (!verdict->outcome) agrees(call, status, result, proof, verdict);
    if (verdict->outcome < FZ_DIFFERS || !(protocol->traits & FZ_SC_CHOSEN)) return;

    /* If the verifier is also wrong when handed the same challenges, the transcript is not why. */
    fz_verdict second = {.outcome = FZ_PASS};
    session.own_transcript = 0;
    status = run_verifier(protocol, &session, claim, proof, &control, &second);
    if (second.outcome || !agrees(call, status, &control, proof, &second)) verdict->outcome = FZ_NOT_APPLICABLE;
}

/* What the verifier is given in one trial. */
typedef struct {
    fz_sc_session session;
    element claim;
    fz_sc_transcript proof;
} setting;

static bool edit_message(const fz_call *call, element delta, fz_sc_transcript *proof) {
    sc_wire wire = wire_of(call);
    uint32_t round = (uint32_t)call->params[EDIT_ROUND], index = (uint32_t)call->params[EDIT_ELEMENT];
    if (round >= proof->message_count || index >= proof->lengths[round]) return false;
    uint64_t *message = proof->messages + message_offset(proof, round), choice = (uint64_t)call->params[SEED];
    uint32_t length = proof->lengths[round], width = proof->width, other = partner(&wire, length, index, choice);
    bool balanced = call->params[EDIT] != EDIT_ONE && length > 1 && length == sc_message_length(&wire);
    element sum = balanced && is_full(wire.form) ? message_sum(&wire, message) : small(0);
    put_element(message, index, width, plus(wire.field, element_at(message, index, width), delta));
    /* So that a verifier gets as far as the challenge, even if neither element is absorbed. */
    if (balanced && is_full(wire.form)) balance(&wire, message, sum, index, (uint32_t)(choice % length));
    else if (balanced && call->params[EDIT] == EDIT_BALANCED)
        put_element(message, other, width, minus(wire.field, element_at(message, other, width), delta));
    return true;
}

/* Applies the call's edit `trial` times over; false if the protocol or the proof has no room for it. */
static bool apply_edit(const fz_call *call, const fz_sc_protocol *protocol, uint32_t trial, setting *given) {
    sc_wire wire = wire_of(call);
    int64_t edit = call->params[EDIT];
    fz_sc_session *session = &given->session;
    fz_sc_transcript *proof = &given->proof;
    if (edit == EDIT_CONTEXT || edit == EDIT_SPREAD) session->seed += trial;
    if (edit == EDIT_CONTEXT) return true;
    if (edit == EDIT_DEGREE) return (session->degree += trial) <= greatest_degree(protocol);
    if (edit == EDIT_ROUNDS) {
        const uint64_t zeros[SC_MAX_MESSAGE * SC_MAX_WIDTH] = {0};
        session->variables = session->rounds += trial * (1 + is_gkr(protocol));
        while (proof->message_count < session->rounds) add_message(proof, zeros, sc_message_length(&wire));
        memset(proof->challenges + proof->challenge_count * proof->width, 0,
               (session->rounds - proof->challenge_count) * proof->width * sizeof(uint64_t));
        proof->challenge_count = session->rounds;
        return session->rounds <= protocol->max_variables;
    }
    element delta =
        times(wire.field, element_at((const uint64_t *)call->inputs[DELTA].data, 0, proof->width), small(trial));
    if (same(delta, small(0))) return false;
    if (edit != EDIT_CLAIM) return edit_message(call, delta, proof);
    given->claim = plus(wire.field, given->claim, delta);
    return true;
}

/* Swaps the edited element with its partner, or the edited message with the one before it. False if
 * that changes nothing. */
static bool swap(const fz_call *call, fz_sc_transcript *proof) {
    sc_wire wire = wire_of(call);
    uint32_t round = (uint32_t)call->params[EDIT_ROUND], index = (uint32_t)call->params[EDIT_ELEMENT];
    size_t length = proof->lengths[round], limbs = proof->width;
    uint64_t *one = proof->messages + message_offset(proof, round), *other, changed = 0;
    if (call->params[EDIT] == EDIT_SWAP_MESSAGES) {
        if (!round || proof->lengths[round - 1] != length) return false;
        other = one - (limbs *= length);
    } else {
        other = one + limbs * partner(&wire, (uint32_t)length, index, (uint64_t)call->params[SEED]);
        one += limbs * index;
    }
    for (size_t i = 0; i < limbs; i++) {
        uint64_t difference = one[i] ^ other[i];
        if (difference) one[i] ^= difference, other[i] ^= difference, changed = 1;
    }
    return changed;
}

/* Whether the verifier gets as far as the edited round's challenge. `seen` also gets the messages. */
static bool draws(const fz_call *call, const fz_sc_protocol *protocol, const setting *given, fz_sc_transcript *seen) {
    fz_verdict ignored; /* a panic on a bad proof is for Sumcheck_Verify to report */
    fz_status status = run_verifier(protocol, &given->session, given->claim, &given->proof, seen, &ignored);
    seen->message_count = 0;
    for (uint32_t j = 0; j < given->proof.message_count; j++)
        add_message(seen, given->proof.messages + message_offset(&given->proof, j), given->proof.lengths[j]);
    return status != FZ_UNSUPPORTED && seen->challenge_count > call->params[EDIT_ROUND];
}

/* The setting of one trial, once the verifier has drawn from it; NULL if it cannot or does not. */
static setting *try_edit(const fz_call *call, const fz_sc_protocol *protocol, uint32_t trial, element claim,
                         const fz_sc_transcript *proof, fz_sc_transcript *seen) {
    static setting given;
    given.proof = *proof;
    given.claim = claim;
    given.session = session_of(call, given.proof.challenges);
    return apply_edit(call, protocol, trial, &given) && draws(call, protocol, &given, seen) ? &given : NULL;
}

static void report_unbound(const fz_call *call, const fz_sc_protocol *protocol, uint32_t round, fz_verdict *verdict) {
    static const char *const things[] = {
        [EDIT_CLAIM] = "claim", [EDIT_ROUNDS] = "number of rounds", [EDIT_DEGREE] = "degree bound",
        [EDIT_CONTEXT] = "seed, which stands for all that came before,",
    };
    unsigned edit = (unsigned)call->params[EDIT], at = (unsigned)call->params[EDIT_ROUND];
    char change[96];
    if (edit == EDIT_SWAP_MESSAGES) sprintf(change, "messages %u and %u change places", at - 1, at);
    else if (edit == EDIT_SWAP_ELEMENTS) sprintf(change, "two elements of message %u change places", at);
    else if (edits_message(edit)) sprintf(change, "element %u of message %u changes", (unsigned)call->params[EDIT_ELEMENT], at);
    else sprintf(change, "the %s changes", things[edit]);
    uint32_t promise = edit == EDIT_CLAIM ? FZ_SC_BINDS_CLAIM : edit == EDIT_CONTEXT ? 0 : FZ_SC_BINDS_SHAPE;
    fz_fail(verdict, edits_message(edit) || protocol->traits & promise ? FZ_DIFFERS : FZ_UNCHECKED,
            "the challenge of round %u stays the same when %s", round, change);
}

/* After a swap, `proof` is what the verifier saw before it. */
static void check_binding(const fz_call *call, const fz_sc_protocol *protocol, element claim, fz_sc_transcript *proof,
                          fz_sc_transcript *result, fz_verdict *verdict) {
    static fz_sc_transcript unswapped;
    bool swaps = call->params[EDIT] >= EDIT_SWAP_ELEMENTS;
    const fz_sc_transcript *before = swaps ? &unswapped : proof;
    uint32_t unchanged = ~0u << call->params[EDIT_ROUND];
    for (uint32_t trial = 1; trial <= TRIALS && unchanged; trial++) {
        setting *given = try_edit(call, protocol, trial, claim, proof, swaps ? &unswapped : result);
        if (!given || (swaps && !(swap(call, &given->proof) && draws(call, protocol, given, result)))) {
            verdict->outcome = FZ_NOT_APPLICABLE;
            return;
        }
        for (uint32_t j = 0; j < FZ_SC_MAX_ROUNDS; j++)
            if (j >= result->challenge_count || j >= before->challenge_count ||
                !same(element_at(result->challenges, j, proof->width), element_at(before->challenges, j, proof->width)))
                unchanged &= ~(1u << j);
    }
    if (swaps) *proof = unswapped;
    if (unchanged) report_unbound(call, protocol, (uint32_t)__builtin_ctz(unchanged), verdict);
}

static void check_spread(const fz_call *call, const fz_sc_protocol *protocol, element claim,
                         const fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *verdict) {
    element samples[SPREAD_SAMPLES];
    sc_field field = (sc_field)call->params[FIELD];
    uint32_t round = (uint32_t)call->params[EDIT_ROUND];
    for (uint32_t i = 0; i < SPREAD_SAMPLES; i++) {
        if (!try_edit(call, protocol, i + 1, claim, proof, result) ||
            !in_range(field, result->challenges + round * proof->width, proof->width)) {
            verdict->outcome = FZ_NOT_APPLICABLE;
            return;
        }
        samples[i] = element_at(result->challenges, round, proof->width);
    }
    judge_spread(field, samples, round, verdict);
}

/* `proof` is the prover's result. `result` gets the verifier's, for the last proof that it saw. */
void check_transcript(const fz_call *call, fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *verdict) {
    static fz_sc_transcript honest;
    const fz_sc_protocol *protocol = named_protocol(call->inputs[PROTOCOL]);
    element claim = judge_proof(call, proof, &honest, verdict);
    if (verdict->outcome || call->params[ROUNDS] != call->params[VARIABLES]) {
        verdict->outcome = FZ_NOT_APPLICABLE;
        return;
    }
    proof->value_count = 1;
    memcpy(proof->values, honest.values, sizeof proof->values);
    check_agreement(call, protocol, claim, proof, result, verdict);
    if (!call->params[EDIT]) return;
    if (verdict->outcome || call->params[FIELD] == SC_F19) verdict->outcome = FZ_NOT_APPLICABLE;
    else if (call->params[EDIT] == EDIT_SPREAD) check_spread(call, protocol, claim, proof, result, verdict);
    else check_binding(call, protocol, claim, proof, result, verdict);
}
