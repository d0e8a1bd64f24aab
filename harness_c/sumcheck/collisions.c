/* Looks in a family of messages for two that give one challenge, as they do when a transcript skips
 * zeros, folds words together, or absorbs a short checksum. */
#include "parts.h"

enum { MOST_MEMBERS = 1024 };

static uint32_t family_size(const fz_call *call) {
    sc_wire wire = wire_of(call);
    switch (call->params[EDIT]) {
    case EDIT_EACH_BIT: return 1 + 64 - (uint32_t)__builtin_clzll(sc_modulus(wire.field));
    case EDIT_EACH_PLACE: return 1 + sc_message_length(&wire) * sc_width(wire.field);
    default: return least(1u << call->params[EDIT_ELEMENT], MOST_MEMBERS);
    }
}

/* Member 0 is all zeros. Returns the element that sets this one apart. */
static uint32_t fill_member(const fz_call *call, uint32_t member, uint32_t scale, uint64_t *message) {
    sc_wire wire = wire_of(call);
    uint32_t width = sc_width(wire.field), length = sc_message_length(&wire);
    uint32_t index = (uint32_t)call->params[EDIT_ELEMENT];
    uint64_t value = *(const uint64_t *)call->inputs[DELTA].data;
    memset(message, 0, length * width * sizeof *message);
    if (!member--) return 0;
    if (call->params[EDIT] == EDIT_EACH_BIT) {
        message[index * width + value % width] = times(wire.field, small(UINT64_C(1) << member), small(scale)).limb[0];
        return index;
    }
    if (call->params[EDIT] == EDIT_EACH_PLACE) {
        message[member] = times(wire.field, small(value), small(scale)).limb[0];
        return member / width;
    }
    fz_rng rng = {value + ((uint64_t)member << 32)};
    for (uint32_t i = 0; i < length * width; i++) message[i] = fz_next(&rng) % sc_modulus(wire.field);
    return 0;
}

static bool draws_for(const fz_call *call, uint32_t member, uint32_t trial, fz_sc_transcript *seen) {
    static setting given;
    sc_wire wire = wire_of(call);
    read_setting(call, &given);
    given.session.seed += trial;
    uint64_t *message = given.proof.messages + message_offset(&given.proof, (uint32_t)call->params[EDIT_ROUND]);
    element sum = is_full(wire.form) ? message_sum(&wire, message) : small(0);
    uint32_t index = fill_member(call, member, 2 * trial + 1, message);
    balance(&wire, message, sum, index, 0);
    return draws(call, &given, seen);
}

static element drawn(const fz_call *call, const fz_sc_transcript *seen) {
    return element_at(seen->challenges, (size_t)call->params[EDIT_ROUND], seen->width);
}

/* A match by chance does not last when the seed, or the scale of the values, gives other challenges. */
static bool lasts(const fz_call *call, uint32_t a, uint32_t b, element first, fz_sc_transcript *one,
                  fz_sc_transcript *other) {
    element seen[TRIALS + 1] = {first};
    for (uint32_t trial = 1; trial <= TRIALS; trial++) {
        if (!draws_for(call, a, trial, one) || !draws_for(call, b, trial, other) ||
            !same(seen[trial] = drawn(call, one), drawn(call, other)) ||
            !memcmp(one->messages, other->messages, message_offset(one, one->message_count) * sizeof *one->messages))
            return false;
        for (uint32_t earlier = 0; earlier < trial; earlier++)
            if (same(seen[earlier], seen[trial])) return false;
    }
    return true;
}

void check_collisions(const fz_call *call, fz_sc_transcript *one, fz_sc_transcript *other, fz_verdict *verdict) {
    static element challenges[MOST_MEMBERS];
    for (uint32_t member = 0, size = family_size(call); member < size; member++) {
        if (!draws_for(call, member, 0, member ? other : one)) {
            verdict->outcome = FZ_NOT_APPLICABLE;
            return;
        }
        element challenge = challenges[member] = drawn(call, member ? other : one);
        uint32_t twin = 0;
        while (!same(challenges[twin], challenge)) twin++;
        if (twin < member && lasts(call, twin, member, challenge, one, other))
            return fz_fail(verdict, FZ_DIFFERS, "the challenge of round %u is the same for two different messages",
                           (unsigned)call->params[EDIT_ROUND]);
    }
}
