/* Holds a prover's messages, or a verifier's decision, against the oracle's. */
#include <inttypes.h>
#include <stdio.h>

#include "parts.h"

typedef struct {
    char text[96];
} spelling;

static spelling spell(element e, uint32_t width) {
    spelling s;
    int at = sprintf(s.text, "%s%" PRIu64, width > 1 ? "[" : "", e.limb[0]);
    for (uint32_t i = 1; i < width; i++)
        at += sprintf(s.text + at, ", %" PRIu64 "%s", e.limb[i], i + 1 == width ? "]" : "");
    return s;
}

static spelling name_in_message(const sc_wire *wire, uint32_t index) {
    spelling s;
    sc_form form = wire->form;
    bool skips_0 = form == SC_VALUES_SKIP_0 || form == SC_COEFFICIENTS_SKIP_0 || form == SC_INFINITY_SKIP_0;
    bool skips_1 = form == SC_VALUES_SKIP_1 || form == SC_COEFFICIENTS_SKIP_1 || form == SC_INFINITY_SKIP_1;
    uint32_t point = index + (skips_0 || (skips_1 && index));
    if (form == SC_INFINITY_SECOND ? index == 1 : form >= SC_INFINITY && point == wire->degree)
        strcpy(s.text, "g(inf)");
    else sprintf(s.text, form >= SC_COEFFICIENTS && form < SC_INFINITY ? "c%u" : "g(%u)", point);
    return s;
}

static bool agree(fz_verdict *verdict, const char *what, element expected, element actual, uint32_t width) {
    if (same(expected, actual)) return true;
    fz_fail(verdict, FZ_DIFFERS, "%s differs: expected %s, actual %s", what, spell(expected, width).text,
            spell(actual, width).text);
    return false;
}

bool same_challenges(const fz_call *call, const fz_sc_transcript *actual, const uint64_t *expected,
                     fz_verdict *verdict) {
    for (uint32_t j = 0, width = actual->width; j < actual->challenge_count && j < call->params[ROUNDS]; j++) {
        element want = element_at(expected, j, width), got = element_at(actual->challenges, j, width);
        if (same(want, got)) continue;
        spelling what;
        sprintf(what.text, "the challenge of round %u", j);
        return agree(verdict, what.text, want, got, width);
    }
    return true;
}

bool same_values(const fz_call *call, const fz_sc_transcript *actual, element expected, fz_verdict *verdict) {
    const char *what = call->op < OP_VERIFY && call->params[ROUNDS] == call->params[VARIABLES]
                           ? "the final value"
                           : "the claim that is left";
    for (uint32_t i = 0; i < actual->value_count; i++)
        if (!agree(verdict, what, expected, element_at(actual->values, i, actual->width), actual->width)) return false;
    return true;
}

static bool same_messages(const sc_wire *wire, const fz_sc_transcript *expected, const fz_sc_transcript *actual,
                          fz_verdict *verdict) {
    uint32_t width = expected->width, length = sc_message_length(wire);
    for (uint32_t j = 0; j < expected->message_count && j < actual->message_count; j++) {
        if (actual->lengths[j] != length) {
            fz_fail(verdict, FZ_DIFFERS, "the length of message %u differs: expected %u, actual %u", j, length,
                    actual->lengths[j]);
            return false;
        }
        for (uint32_t i = 0; i < length; i++) {
            element want = element_at(expected->messages, j * length + i, width),
                    got = element_at(actual->messages, j * length + i, width);
            if (same(want, got)) continue;
            char what[128];
            sprintf(what, "%s of round %u", name_in_message(wire, i).text, j);
            return agree(verdict, what, want, got, width);
        }
    }
    if (actual->message_count == expected->message_count) return true;
    fz_fail(verdict, FZ_DIFFERS, "the number of messages differs: expected %u, actual %u", expected->message_count,
            actual->message_count);
    return false;
}

static bool drew_elements(const fz_call *call, const fz_sc_transcript *t, fz_verdict *verdict) {
    if (in_range((sc_field)call->params[FIELD], t->challenges, t->challenge_count * t->width)) return true;
    fz_fail(verdict, FZ_DIFFERS, "reports a challenge that is not below the modulus");
    return false;
}

static void observe_messages(const fz_call *call, const fz_sc_transcript *t) {
    uint64_t p = sc_modulus((sc_field)call->params[FIELD]);
    for (size_t i = 0, limbs = message_offset(t, t->message_count); i < limbs; i += t->width) {
        uint64_t limb = t->messages[i];
        if (limb < 2 || limb == p - 1)
            fz_observe(PROBE_MESSAGE, (limb < 2 ? (unsigned)limb : 2) + (i < t->lengths[0] * t->width ? 0 : 3));
    }
}

/* Judges a prover's result under the challenges that it was given or drew, and returns the claim. */
element judge_proof(const fz_call *call, fz_sc_transcript *actual, fz_sc_transcript *expected, fz_verdict *verdict) {
    const fz_sc_protocol *protocol = named_protocol(call->inputs[PROTOCOL]);
    const uint64_t *challenges =
        call->params[OWN_TRANSCRIPT] ? actual->challenges : (const uint64_t *)call->inputs[CHALLENGES].data;
    sc_wire wire = wire_of(call);
    sc_order order = (sc_order)call->params[ORDER];
    clear_transcript(expected, wire.field);
    if (call->params[OWN_TRANSCRIPT] && actual->challenge_count != call->params[ROUNDS]) {
        fz_fail(verdict, FZ_DIFFERS, "the number of challenges differs: expected %" PRId64 ", actual %u",
                call->params[ROUNDS], actual->challenge_count);
        return small(0);
    }
    if (!drew_elements(call, actual, verdict)) return small(0);

    element claim = honest_proof(call, order, challenges, expected);
    observe_messages(call, expected);
    static fz_sc_transcript raised;
    if (protocol->traits & FZ_SC_LOWER_DEGREE) {
        raised = *actual;
        raise_degree(&wire, claim, expected->challenges, actual = &raised);
    }
    if (same_messages(&wire, expected, actual, verdict)) {
        if (same_challenges(call, actual, challenges, verdict))
            same_values(call, actual, element_at(expected->values, 0, expected->width), verdict);
    } else if (call->params[VARIABLES] > 1 && call->params[VARIABLES] <= 12 && !is_gkr(protocol)) {
        static fz_sc_transcript reversed;
        fz_verdict unused;
        honest_proof(call, order == SC_LOW_FIRST ? SC_HIGH_FIRST : SC_LOW_FIRST, challenges, &reversed);
        if (same_messages(&wire, &reversed, actual, &unused) &&
            same_values(call, actual, element_at(reversed.values, 0, reversed.width), &unused))
            strcat(verdict->detail,
                   "; the proof is right for the other variable order, which the candidate can declare");
    }
    return claim;
}

/* Under the challenges in `proof`, whose short messages are raised if the protocol allows them. */
sc_judgement oracle_verdict(const fz_call *call, const fz_sc_protocol *protocol, fz_sc_transcript *proof) {
    sc_wire wire = wire_of(call);
    element claim = element_at((const uint64_t *)call->inputs[CLAIM].data, 0, proof->width);
    if (protocol->traits & FZ_SC_LOWER_DEGREE) raise_degree(&wire, claim, proof->challenges, proof);
    sc_judgement judgement = {0};
    sc_verify(&wire, (uint32_t)call->params[ROUNDS], claim.limb,
              &(sc_transcript){proof->message_count, proof->lengths, proof->messages}, proof->challenges,
              protocol->traits & FZ_SC_CHECKS_FINAL ? proof->values : NULL, &judgement);
    return judgement;
}

static void accepted_wrongly(const fz_call *call, const fz_sc_transcript *proof, const sc_judgement *judgement,
                             fz_verdict *verdict) {
    sc_wire wire = wire_of(call);
    uint32_t round = judgement->round, width = proof->width;
    spelling claim = spell(element_at(judgement->claim, 0, width), width);
    switch (judgement->verdict) {
    case SC_REJECT_ROUNDS:
        return fz_fail(verdict, FZ_UNCHECKED, "accepts %u messages for %" PRId64 " rounds", proof->message_count,
                       call->params[ROUNDS]);
    case SC_REJECT_LENGTH:
        return fz_fail(verdict, FZ_UNCHECKED, "accepts %u elements in round %u, where degree %u has %u",
                       proof->lengths[round], round, wire.degree, sc_message_length(&wire));
    case SC_REJECT_RANGE:
        return fz_fail(verdict, FZ_UNCHECKED, "accepts a value in round %u that is not below the modulus", round);
    case SC_REJECT_SUM:
        return fz_fail(verdict, FZ_ACCEPTS, "accepts g(0) + g(1) = %s in round %u, where the claim is %s",
                       spell(message_sum(&wire, proof->messages + message_offset(proof, round)), width).text, round,
                       claim.text);
    default:
        return fz_fail(verdict, FZ_ACCEPTS, "accepts the final value %s, where the last claim is %s",
                       spell(element_at(proof->values, 0, width), width).text, claim.text);
    }
}

static void judge_decision(const fz_call *call, fz_status status, const fz_sc_transcript *actual,
                           fz_sc_transcript *proof, fz_verdict *verdict) {
    read_transcript(call->inputs[PROOF], (sc_field)call->params[FIELD], proof);
    bool own = call->params[OWN_TRANSCRIPT], blind = own && actual->challenge_count < call->params[ROUNDS];
    if (own) {
        if (!drew_elements(call, actual, verdict)) return;
        proof->challenge_count = actual->challenge_count;
        memcpy(proof->challenges, actual->challenges, actual->challenge_count * actual->width * sizeof(uint64_t));
    } else if (call->demand == FZ_REFUSE && status != FZ_OK) {
        proof->value_count = 0;
        return;
    }
    size_t limbs_sent = message_offset(proof, proof->message_count);
    sc_judgement judgement = oracle_verdict(call, named_protocol(call->inputs[PROTOCOL]), proof);
    element left = element_at(judgement.claim, 0, proof->width);
    bool valid = judgement.verdict == SC_ACCEPT;
    if (status != FZ_OK) {
        if (valid && blind)
            verdict->outcome = FZ_NOT_APPLICABLE; /* it may be right under challenges that it kept to itself */
        else if (valid && message_offset(proof, proof->message_count) > limbs_sent)
            verdict->outcome = FZ_DECLINED; /* short messages */
        else if (valid) fz_fail(verdict, FZ_REFUSES, "refuses a proof that passes every check");
    } else if (blind && (valid || judgement.verdict >= SC_REJECT_SUM)) {
        fz_fail(verdict, FZ_DIFFERS, "accepts after drawing %u challenges in %" PRId64 " rounds",
                actual->challenge_count, call->params[ROUNDS]);
    } else if (!valid) {
        accepted_wrongly(call, proof, &judgement, verdict);
    } else if (same_challenges(call, actual, proof->challenges, verdict)) {
        same_values(call, actual, left, verdict);
    }
    proof->value_count = valid;
    put_element(proof->values, 0, proof->width, left);
}

/* Whatever the outcome, `expected` and `actual` are the two transcripts, for replay to show. */
void judge(const fz_call *call, const fz_answer *answer, fz_verdict *verdict) {
    static fz_sc_transcript actual, expected;
    static uint8_t words[sizeof expected + 512];
    sc_field field = (sc_field)call->params[FIELD];
    fz_in fault = answer->outputs[FAULT];
    *verdict = (fz_verdict){.outcome = FZ_PASS, .actual = answer->outputs[TRANSCRIPT]};
    clear_transcript(&expected, field);

    fz_status status = fault.len ? FZ_REFUSED : answer->status;
    if (call->op < OP_TRANSCRIPT && !fz_no_oracle) {
        if (!read_transcript(answer->outputs[TRANSCRIPT], field, &actual)) clear_transcript(&actual, field);
        if (call->op == OP_VERIFY) judge_decision(call, status, &actual, &expected, verdict);
        else if (status == FZ_OK || !call->params[OWN_TRANSCRIPT]) judge_proof(call, &actual, &expected, verdict);
        if (call->op != OP_VERIFY && status != FZ_OK) fz_fail(verdict, FZ_REFUSES, "refuses to prove a true claim");
    }
    verdict->expected =
        call->op >= OP_TRANSCRIPT ? answer->outputs[EARLIER] : (fz_in){words, write_transcript(&expected, words)};
    if (fault.len && fault.data[0] >= FZ_DIFFERS && (!fz_no_oracle || fault.data[0] >= FZ_OVERRUN))
        fz_fail(verdict, (fz_outcome)fault.data[0], "%.*s", (int)fault.len - 1, fault.data + 1);

    if (verdict->outcome >= FZ_DIFFERS && verdict->outcome != FZ_CRASH) {
        size_t used = strlen(verdict->detail);
        snprintf(verdict->detail + used, sizeof verdict->detail - used,
                 " (%.*s, %s, n = %" PRId64 ", degree %" PRId64 ")", (int)call->inputs[PROTOCOL].len,
                 call->inputs[PROTOCOL].data, field_names[field], call->params[VARIABLES], call->params[DEGREE]);
    }
}
