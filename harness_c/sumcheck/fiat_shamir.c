/* Gives the candidate's verifier its prover's proof, each under its own transcript. Faults in their
 * arithmetic are left to their own operations. */
#include "parts.h"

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

/* The verifier may refuse the proof, or pay no heed to the challenge in it. */
static void check_forgery(const fz_call *call, const fz_sc_protocol *protocol, element claim,
                          const fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *verdict) {
    static fz_sc_transcript forged;
    uint32_t round = (uint32_t)call->params[FORGED_ROUND] - 1;
    element wrong = plus((sc_field)call->params[FIELD], element_at(proof->challenges, round, proof->width), small(1));
    forged = *proof;
    put_element(forged.challenges, round, proof->width, wrong);
    fz_sc_session session = session_of(call, forged.challenges);
    if (run_verifier(protocol, &session, claim, &forged, result, verdict) == FZ_OK && !verdict->outcome &&
        round < result->challenge_count && same(element_at(result->challenges, round, proof->width), wrong))
        fz_fail(verdict, FZ_ACCEPTS, "takes the challenge of round %u from the proof, where it is not the one drawn",
                round);
}

/* `proof` is the prover's result. `result` gets the verifier's. */
void check_transcript(const fz_call *call, fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *verdict) {
    static fz_sc_transcript honest;
    element claim = judge_proof(call, proof, &honest, verdict);
    if (verdict->outcome || call->params[ROUNDS] != call->params[VARIABLES]) {
        verdict->outcome = FZ_NOT_APPLICABLE;
        return;
    }
    proof->value_count = 1;
    memcpy(proof->values, honest.values, sizeof proof->values);
    const fz_sc_protocol *protocol = named_protocol(call->inputs[PROTOCOL]);
    check_agreement(call, protocol, claim, proof, result, verdict);
    if (!call->params[FORGED_ROUND]) return;
    if (verdict->outcome || call->params[FORGED_ROUND] > proof->challenge_count) verdict->outcome = FZ_NOT_APPLICABLE;
    else check_forgery(call, protocol, claim, proof, result, verdict);
}
