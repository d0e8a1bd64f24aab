/* Checks a call's arguments, states the demand, and runs it on the candidate. */
#include <stdio.h>
#include <stdlib.h>

#include "parts.h"

static const char PROVER_RULE[] =
    "Sumcheck, prover: message j is the sum of the polynomial over the variables not yet bound, with the earlier "
    "ones at their challenges; the final value is the polynomial at the challenges";
static const char *const VERIFIER_RULES[] = {
    [SC_ACCEPT] =
        "Sumcheck, verifier: a proof that passes every check is accepted, and leaves the claim g(r) of its last round",
    [SC_REJECT_ROUNDS] = "Sumcheck, verifier: a proof has exactly one message for each round",
    [SC_REJECT_LENGTH] = "Sumcheck, verifier: each message is a polynomial within the degree bound, in the agreed form",
    [SC_REJECT_RANGE] = "Sumcheck, verifier: each value is a field element, below the modulus",
    [SC_REJECT_SUM] = "Sumcheck, verifier: g(0) + g(1) equals the running claim in each round",
    [SC_REJECT_FINAL] = "Sumcheck, verifier: the last claim equals the polynomial's value at the challenges",
};
static const char TRANSCRIPT_RULE[] =
    "Fiat-Shamir: prover and verifier draw the same challenges, so an honest proof is accepted";
static const char CARRIED_RULE[] = "Fiat-Shamir: challenges come from the transcript, never from the proof";

static const char *binding_rule(int64_t edit) {
    switch (edit) {
    case EDIT_NONE: return "Fiat-Shamir: the same statement and proof give the same challenges";
    case EDIT_CLAIM: return "Fiat-Shamir: the challenges depend on the claimed sum";
    case EDIT_CONTEXT:
        return "Fiat-Shamir: the challenges depend on what the caller absorbed before, such as commitments";
    case EDIT_SPREAD: return "Sumcheck, verifier: each challenge is drawn from the whole field";
    default:
        return edits_message(edit) ? "Fiat-Shamir: each challenge depends on all of every message before it, in order"
                                   : "Fiat-Shamir: the challenges depend on the number of rounds and the degree bound";
    }
}

static bool holds_elements(const fz_call *call, int input, size_t count) {
    sc_field field = (sc_field)call->params[FIELD];
    size_t limbs = count * sc_width(field);
    return call->inputs[input].len == limbs * sizeof(uint64_t) &&
           in_range(field, (const uint64_t *)call->inputs[input].data, limbs);
}

static bool params_in_range(const int64_t *params) {
    static const int64_t most[] = {
        [FIELD] = SC_FIELD_COUNT - 1,
        [VARIABLES] = SC_MAX_VARIABLES,
        [ROUNDS] = SC_MAX_VARIABLES,
        [DEGREE] = SC_MAX_DEGREE,
        [ORDER] = SC_ORDER_COUNT - 1,
        [FORM] = SC_FORM_COUNT - 1,
        [OWN_TRANSCRIPT] = 1,
        [SEED] = INT64_MAX,
        [NAMED_ONLY] = 1,
        [EDIT] = EDIT_KINDS - 1,
        [EDIT_ROUND] = SC_MAX_VARIABLES,
        [EDIT_ELEMENT] = SC_MAX_MESSAGE,
    };
    for (size_t i = 0; i < FZ_COUNT(most); i++)
        if (params[i] > most[i] || params[i] < -(i == FORM)) return false;
    return params[ROUNDS] <= params[VARIABLES];
}

static void observe_challenges(const fz_call *call, const uint64_t *challenges) {
    for (uint32_t j = 0, width = sc_width((sc_field)call->params[FIELD]); j < call->params[ROUNDS]; j++)
        if (challenges[j * width] <= (uint64_t)call->params[DEGREE])
            fz_observe(PROBE_CHALLENGE, (unsigned)challenges[j * width]);
}

static const char *lacking(const fz_call *call, const char *usual) {
    if (!call->params[NAMED_ONLY]) return usual;
    return named_protocol(call->inputs[PROTOCOL]) ? "the protocol that it names does not take this field, shape or size"
                                                  : protocol_names();
}

/* Each of these returns why the call cannot be sent, or NULL. */
static const char *expect_proof(fz_call *call) {
    static statement s;
    const int64_t *params = call->params;
    if (!read_statement(call->inputs[POLYNOMIAL], (sc_field)params[FIELD], (uint32_t)params[VARIABLES], &s))
        return "the polynomial is malformed, or its tables would take more than 4 GiB";
    if (!protocol_for(call, &s)) return lacking(call, "the candidate has no prover for this field, shape and size");
    if (!params[OWN_TRANSCRIPT] && !holds_elements(call, CHALLENGES, (size_t)params[ROUNDS]))
        return "there must be one challenge for each round";

    call->reason = call->op != OP_TRANSCRIPT ? PROVER_RULE : params[FORGED_ROUND] ? CARRIED_RULE : TRANSCRIPT_RULE;
    fz_observe(PROBE_SHAPE, call->op);
    if (s.multilinear_count && s.multilinears->kind == MONOMIALS)
        fz_observe(PROBE_TERMS, fz_magnitude(s.multilinears->count));
    if (!params[OWN_TRANSCRIPT]) observe_challenges(call, (const uint64_t *)call->inputs[CHALLENGES].data);
    return NULL;
}

static const char *expect_binding(fz_call *call, const fz_sc_transcript *proof) {
    sc_wire wire = wire_of(call);
    const int64_t *params = call->params;
    bool whole = proof->message_count == params[ROUNDS] &&
                 in_range(wire.field, proof->messages, message_offset(proof, proof->message_count));
    for (uint32_t j = 0; j < proof->message_count; j++) whole &= proof->lengths[j] == sc_message_length(&wire);
    if (!whole) return "the proof must have the right shape, and values in range";
    if (params[EDIT_ROUND] >= params[ROUNDS] ||
        (edits_message(params[EDIT]) && params[EDIT] != EDIT_MANY && params[EDIT_ELEMENT] >= *proof->lengths))
        return "the proof has no such element to edit";
    if (takes_delta(params[EDIT]) && !holds_elements(call, DELTA, 1)) return "delta must be one field element";
    call->reason = binding_rule(params[EDIT]);
    fz_observe(PROBE_SHAPE, call->op);
    return NULL;
}

static const char *expect_verdict(fz_call *call) {
    static fz_sc_transcript proof;
    sc_field field = (sc_field)call->params[FIELD];
    if (!read_transcript(call->inputs[PROOF], field, &proof) || !holds_elements(call, CLAIM, 1) ||
        proof.value_count > 1 || !in_range(field, proof.challenges, proof.challenge_count * proof.width) ||
        !in_range(field, proof.values, proof.value_count * proof.width) ||
        call->params[ROUNDS] != call->params[VARIABLES])
        return "the proof or the claim is malformed";
    const fz_sc_protocol *protocol = protocol_for(call, NULL);
    if (!protocol) return lacking(call, "the candidate has no verifier for this field, form, degree and size");
    if (call->op == OP_BINDING) return expect_binding(call, &proof);
    if (protocol->traits & FZ_SC_CHECKS_FINAL && !proof.value_count) return "this verifier needs the final value";
    if (fz_no_oracle) return NULL;

    /* Under the candidate's own challenges, only the shape and the first sum are known by now. */
    sc_judgement judgement = oracle_verdict(call, protocol, &proof);
    call->reason = VERIFIER_RULES[judgement.verdict];
    call->demand = judgement.verdict == SC_ACCEPT ? FZ_EQUAL : FZ_REFUSE;
    call->delegable = judgement.verdict != SC_ACCEPT && judgement.verdict < SC_REJECT_SUM;
    fz_observe(PROBE_SHAPE, call->op);
    fz_observe(PROBE_VERDICT, judgement.verdict);
    if (judgement.verdict == SC_REJECT_SUM) fz_observe(PROBE_SURVIVED, fz_magnitude(judgement.round));
    if (!call->params[OWN_TRANSCRIPT]) observe_challenges(call, proof.challenges);
    return NULL;
}

void expect(fz_batch *batch, fz_call *call) {
    (void)batch;
    call->demand = FZ_EQUAL;
    const char *obstacle = !params_in_range(call->params) ? "a parameter is out of range"
                           : !call->inputs[POLYNOMIAL].len
                               ? "the candidate has no protocol for this kind of case in this field"
                           : takes_proof(call->op) ? expect_verdict(call)
                                                   : expect_proof(call);
    if (obstacle) {
        call->demand = FZ_DO_NOT_SEND;
        call->reason = obstacle;
        return;
    }
    fz_observe(PROBE_ROUNDS, (unsigned)call->params[ROUNDS]);
    fz_observe(PROBE_DEGREE, (unsigned)call->params[DEGREE]);
    /* What is right may depend on challenges that the candidate draws, so only room is set aside. */
    call->expected[TRANSCRIPT].len = transcript_room(sc_width((sc_field)call->params[FIELD]));
    call->expected[FAULT].len = 1 + sizeof((fz_verdict *)0)->detail;
    if (call->op >= OP_TRANSCRIPT) call->expected[EARLIER].len = call->expected[TRANSCRIPT].len;
}

fz_sc_session session_of(const fz_call *call, const uint64_t *challenges) {
    const int64_t *p = call->params;
    return (fz_sc_session){(uint32_t)p[FIELD], (uint32_t)p[VARIABLES], (uint32_t)p[ROUNDS], (uint32_t)p[DEGREE],
                           (uint32_t)p[OWN_TRANSCRIPT], (uint64_t)p[SEED], challenges};
}

static fz_status settle(fz_status status, sc_field field, fz_sc_transcript *result, fz_verdict *fault) {
    if (result->panic[0]) {
        fz_fail(fault, FZ_CRASH, "%.*s", (int)sizeof result->panic, result->panic);
        status = FZ_REFUSED;
    }
    if (result->width != sc_width(field) || !fits_limits(result)) {
        fz_fail(fault, FZ_OVERRUN, "reports more messages, challenges or values than a transcript has room for");
        clear_transcript(result, field);
    }
    return status;
}

fz_status run_verifier(const fz_sc_protocol *protocol, const fz_sc_session *session, element claim,
                       const fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *fault) {
    clear_transcript(result, (sc_field)session->field);
    return settle(protocol->verify(protocol, session, claim.limb, proof, result), (sc_field)session->field, result,
                  fault);
}

static fz_status run_prover(const fz_sc_protocol *protocol, const fz_call *call, fz_sc_transcript *result,
                            fz_verdict *fault) {
    const statement *s = load_statement(call);
    sc_field field = s->field;
    clear_transcript(result, field);
    if (is_flat(protocol)) return prove_flat(s, (uint64_t)call->params[SEED], result, fault);

    uint64_t challenges[FZ_SC_MAX_ROUNDS * SC_MAX_WIDTH] = {0};
    if (!call->params[OWN_TRANSCRIPT]) memcpy(challenges, call->inputs[CHALLENGES].data, call->inputs[CHALLENGES].len);
    fz_sc_session session = session_of(call, challenges);
    fz_status status = settle(protocol->prove(protocol, &session, loaded_tables(), result), field, result, fault);
    if (!loaded_tables_intact()) fz_fail(fault, FZ_OVERRUN, "wrote into a table that it was given to read");
    return status;
}

fz_status invoke(const fz_call *call, const fz_in *inputs, fz_out *outputs) {
    static fz_sc_transcript result, earlier;
    (void)inputs; /* the candidate sees only decoded copies */
    if (call->demand == FZ_DO_NOT_SEND) return FZ_UNSUPPORTED;
    const fz_sc_protocol *protocol = named_protocol(call->inputs[PROTOCOL]);
    sc_field field = (sc_field)call->params[FIELD];
    fz_verdict fault = {.outcome = FZ_PASS};
    fz_status status;

    if (call->op == OP_VERIFY) {
        static setting given;
        read_setting(call, &given);
        status = run_verifier(protocol, &given.session, given.claim, &given.proof, &result, &fault);
    } else if (call->op >= OP_TRANSCRIPT) {
        clear_transcript(&result, field);
        clear_transcript(&earlier, field);
        if (call->op == OP_BINDING) check_binding(call, &earlier, &result, &fault);
        else if (run_prover(protocol, call, &earlier, &fault) == FZ_OK && !fault.outcome)
            check_transcript(call, &earlier, &result, &fault);
        else fault.outcome = FZ_NOT_APPLICABLE; /* a prover that fails is reported by its own operation */
        status = fault.outcome == FZ_NOT_APPLICABLE ? FZ_UNSUPPORTED : FZ_OK;
        outputs[EARLIER].len = write_transcript(&earlier, outputs[EARLIER].data);
    } else {
        status = run_prover(protocol, call, &result, &fault);
    }

    outputs[TRANSCRIPT].len = write_transcript(&result, outputs[TRANSCRIPT].data);
    outputs[FAULT].len = 0;
    /* A refusal carries no outputs, so one whose challenges matter travels as a fault. */
    if (!fault.outcome && status != FZ_OK && status != FZ_UNSUPPORTED && call->params[OWN_TRANSCRIPT])
        fault.outcome = FZ_DECLINED;
    if (!fault.outcome || fault.outcome == FZ_NOT_APPLICABLE) return status;
    outputs[FAULT].data[0] = (uint8_t)fault.outcome;
    outputs[FAULT].len = 1 + (size_t)sprintf((char *)outputs[FAULT].data + 1, "%s", fault.detail);
    return FZ_OK;
}
