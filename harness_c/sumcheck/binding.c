/* Checks that the challenges which a verifier draws change with what it is given. Whether it then
 * accepts plays no part, so no prover is needed, and any size is cheap. */
#include <stdio.h>

#include "parts.h"

void read_setting(const fz_call *call, setting *given) {
    read_transcript(call->inputs[PROOF], (sc_field)call->params[FIELD], &given->proof);
    given->claim = element_at((const uint64_t *)call->inputs[CLAIM].data, 0, given->proof.width);
    given->session = session_of(call, given->proof.challenges);
}

/* Whether the verifier gets as far as the edited round's challenge. `seen` also gets the messages. */
bool draws(const fz_call *call, const setting *given, fz_sc_transcript *seen) {
    const fz_sc_transcript *proof = &given->proof;
    fz_verdict ignored; /* a panic stays in `seen` */
    fz_status status =
        run_verifier(named_protocol(call->inputs[PROTOCOL]), &given->session, given->claim, proof, seen, &ignored);
    seen->message_count = seen->value_count = 0;
    for (uint32_t j = 0; j < proof->message_count; j++)
        add_message(seen, proof->messages + message_offset(proof, j), proof->lengths[j]);
    return status != FZ_UNSUPPORTED && seen->challenge_count > call->params[EDIT_ROUND] &&
           in_range((sc_field)call->params[FIELD], seen->challenges, seen->challenge_count * seen->width);
}

/* In a full form every edit keeps g(0) + g(1): a transcript may leave out what the claim fixes. */
static bool edit_message(const fz_call *call, element delta, fz_sc_transcript *proof) {
    sc_wire wire = wire_of(call);
    uint32_t round = (uint32_t)call->params[EDIT_ROUND], length = proof->lengths[round], width = proof->width;
    uint32_t index = edits_shape(call->params[EDIT]) ? 0 : (uint32_t)call->params[EDIT_ELEMENT];
    uint64_t *message = proof->messages + message_offset(proof, round), choice = (uint64_t)call->params[SEED];
    uint32_t other = partner(&wire, length, index, choice);
    element sum = is_full(wire.form) ? message_sum(&wire, message) : small(0);
    put_element(message, index, width, plus(wire.field, element_at(message, index, width), delta));
    balance(&wire, message, sum, index, (uint32_t)(choice % length));
    if (!is_full(wire.form) && call->params[EDIT] == EDIT_BALANCED && other != index)
        put_element(message, other, width, minus(wire.field, element_at(message, other, width), delta));
    return wire.degree;
}

/* The call's setting with its edit made `trial` times over; false if that changes nothing. For a swap
 * or a change of shape, this only gives each trial a message of its own to start from. */
bool apply_edit(const fz_call *call, uint32_t trial, setting *given) {
    sc_field field = (sc_field)call->params[FIELD];
    int64_t edit = call->params[EDIT];
    read_setting(call, given);
    if (edit == EDIT_CONTEXT || edit == EDIT_SPREAD) given->session.seed += trial;
    if (edit == EDIT_CONTEXT) return true;
    element delta =
        times(field, element_at((const uint64_t *)call->inputs[DELTA].data, 0, sc_width(field)), small(trial));
    if (edit == EDIT_CLAIM) given->claim = plus(field, given->claim, delta);
    return !same(delta, small(0)) && (edit == EDIT_CLAIM || edit_message(call, delta, &given->proof));
}

/* False if the protocol has no room for the change. */
static bool reshape(const fz_call *call, setting *given) {
    const fz_sc_protocol *protocol = named_protocol(call->inputs[PROTOCOL]);
    const uint64_t zeros[SC_MAX_MESSAGE * SC_MAX_WIDTH] = {0};
    sc_wire wire = wire_of(call);
    fz_sc_session *session = &given->session;
    uint32_t amount = (uint32_t)call->params[EDIT_ELEMENT], lowest = least_degree(protocol) + !least_degree(protocol);
    if (call->params[EDIT] == EDIT_DEGREE) {
        session->degree = lowest + (wire.degree - lowest + amount) % (greatest_degree(protocol) - lowest + 1);
        return session->degree != wire.degree;
    }
    if (call->params[EDIT] == EDIT_TRADE) {
        if (wire.degree < lowest + amount) return false;
        session->degree -= amount;
    }
    session->variables = session->rounds += amount + is_gkr(protocol) * amount % 2;
    if (!amount || session->rounds > least(protocol->max_variables, SC_MAX_VARIABLES)) return false;
    while (given->proof.message_count < session->rounds) add_message(&given->proof, zeros, sc_message_length(&wire));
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
        if (!round) return false;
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

static void report_unbound(const fz_call *call, uint32_t round, fz_verdict *verdict) {
    static const char *const changes[] = {
        [EDIT_CLAIM] = "the claim changes",
        [EDIT_ROUNDS] = "the number of rounds changes",
        [EDIT_DEGREE] = "the degree bound changes",
        [EDIT_TRADE] = "the rounds go up and the degree bound down by as much",
        [EDIT_CONTEXT] = "the seed changes, which stands for all that came before",
        [EDIT_ONE] = "message %u changes in element %u, with g(0) + g(1) kept",
        [EDIT_BALANCED] = "message %u changes in element %u, and in any other that must make up for it",
        [EDIT_SWAP_ELEMENTS] = "message %u has element %u swapped with another",
        [EDIT_SWAP_MESSAGES] = "message %u is swapped with the one before",
    };
    int64_t edit = call->params[EDIT];
    char change[128];
    snprintf(change, sizeof change, changes[edit], (unsigned)call->params[EDIT_ROUND],
             (unsigned)call->params[EDIT_ELEMENT]);
    uint32_t promise = edit == EDIT_CLAIM ? FZ_SC_BINDS_CLAIM : edit == EDIT_CONTEXT ? 0 : FZ_SC_BINDS_SHAPE;
    bool promised = edits_message(edit) || named_protocol(call->inputs[PROTOCOL])->traits & promise;
    fz_fail(verdict, promised ? FZ_DIFFERS : FZ_UNCHECKED, "the challenge of round %u stays the same when %s", round,
            change);
}

/* Bit j is set if both drew the same challenge in round j. */
static uint32_t matching(const fz_sc_transcript *a, const fz_sc_transcript *b) {
    uint32_t rounds = 0;
    for (uint32_t j = 0; j < least(a->challenge_count, b->challenge_count); j++)
        rounds |= (uint32_t)same(element_at(a->challenges, j, a->width), element_at(b->challenges, j, b->width)) << j;
    return rounds;
}

static bool check_edit(const fz_call *call, fz_sc_transcript *before, fz_sc_transcript *after, fz_verdict *verdict) {
    static setting given;
    bool swaps = call->params[EDIT] == EDIT_SWAP_ELEMENTS || call->params[EDIT] == EDIT_SWAP_MESSAGES;
    bool reshapes = edits_shape(call->params[EDIT]), paired = swaps || reshapes;
    read_setting(call, &given);
    if (!paired && !draws(call, &given, before)) return false;
    if (!call->params[EDIT]) {
        if (!draws(call, &given, after)) return false;
        after->challenge_count = least(after->challenge_count, before->challenge_count);
        same_challenges(call, after, before->challenges, verdict);
        return true;
    }
    uint32_t unchanged = ~0u << call->params[EDIT_ROUND];
    for (uint32_t trial = 1; trial <= TRIALS && unchanged; trial++) {
        if (!apply_edit(call, trial, &given) || (paired && !draws(call, &given, before)) ||
            (swaps && !swap(call, &given.proof)) || (reshapes && !reshape(call, &given)) || !draws(call, &given, after))
            return false;
        unchanged &= matching(before, after);
    }
    if (unchanged) report_unbound(call, (uint32_t)__builtin_ctz(unchanged), verdict);
    return true;
}

/* `before` and `after` get what the verifier was given and drew, in two of its runs. */
void check_binding(const fz_call *call, fz_sc_transcript *before, fz_sc_transcript *after, fz_verdict *verdict) {
    int64_t edit = call->params[EDIT];
    if (edit && call->params[FIELD] == SC_F19) verdict->outcome = FZ_NOT_APPLICABLE;
    else if (edit == EDIT_SPREAD) check_spread(call, before, after, verdict);
    else if (edit >= EDIT_EACH_BIT) check_collisions(call, before, after, verdict);
    else if (!check_edit(call, before, after, verdict)) verdict->outcome = FZ_NOT_APPLICABLE;
    /* A panic on a proof of the wrong shape is for Sumcheck_Verify to report. */
    const char *panic = before->panic[0] || edits_shape(edit) ? before->panic : after->panic;
    if (*panic) fz_fail(verdict, FZ_CRASH, "%.*s", (int)sizeof before->panic, panic);
}
