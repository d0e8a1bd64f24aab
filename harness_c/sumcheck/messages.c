/* Transcripts: editing them in memory, and storing them as 64-bit words. */
#include "parts.h"

bool is_full(sc_form form) { return form == SC_VALUES || form == SC_COEFFICIENTS || form == SC_INFINITY; }

size_t message_offset(const fz_sc_transcript *t, uint32_t round) {
    size_t elements = 0;
    for (uint32_t j = 0; j < round; j++) elements += t->lengths[j];
    return elements * t->width;
}

void clear_transcript(fz_sc_transcript *t, sc_field field) {
    t->width = sc_width(field);
    t->message_count = t->challenge_count = t->value_count = 0;
    t->panic[0] = '\0';
}

void add_message(fz_sc_transcript *t, const uint64_t *limbs, uint32_t length) {
    memcpy(t->messages + message_offset(t, t->message_count), limbs, length * t->width * sizeof *limbs);
    t->lengths[t->message_count++] = length;
}

/* The next claim, whether or not the message agrees with this one. */
element reduce_claim(const sc_wire *wire, element claim, const uint64_t *message, element challenge) {
    uint64_t coefficients[SC_MAX_MESSAGE * SC_MAX_WIDTH];
    if (sc_decode(wire, claim.limb, message, coefficients) == SC_OK)
        sc_horner(wire->field, wire->degree + 1, coefficients, challenge.limb, claim.limb);
    return claim;
}

/* How often an element of a message in a full form counts in g(0) + g(1). */
static unsigned weight(const sc_wire *wire, uint32_t index) {
    bool coefficients =
        wire->form == SC_COEFFICIENTS || !wire->degree || (wire->form == SC_INFINITY && wire->degree == 1);
    return coefficients ? 1 + !index : index < 2;
}

element message_sum(const sc_wire *wire, const uint64_t *message) {
    element sum = small(0);
    for (uint32_t i = 0, width = sc_width(wire->field); i <= wire->degree; i++)
        for (unsigned k = weight(wire, i); k; k--) sum = plus(wire->field, sum, element_at(message, i, width));
    return sum;
}

/* Makes g(0) + g(1) the claim by changing one element, and not the one at `keep` if it can. It is
 * the one at `wanted`, if that counts in the sum. */
void balance(const sc_wire *wire, uint64_t *message, element claim, uint32_t keep, uint32_t wanted) {
    if (!is_full(wire->form)) return;
    uint32_t index = wanted != keep && weight(wire, wanted) ? wanted : keep != 1 && wire->degree;
    uint32_t width = sc_width(wire->field);
    element gap = minus(wire->field, claim, message_sum(wire, message));
    if (weight(wire, index) == 2) gap = halved(wire->field, gap);
    put_element(message, index, width, plus(wire->field, element_at(message, index, width), gap));
}

/* Another element of a message, which counts as much in g(0) + g(1) if there is such a one. */
uint32_t partner(const sc_wire *wire, uint32_t length, uint32_t index, uint64_t choice) {
    uint32_t other = index;
    for (uint32_t i = 0; i + 1 < length; i++) {
        other = (index + 1 + (uint32_t)((choice + i) % (length - 1))) % length;
        if (!is_full(wire->form) || weight(wire, other) == weight(wire, index)) break;
    }
    return other;
}

/* Restates each short message as the same polynomial at the wire's own degree. */
void raise_degree(const sc_wire *wire, element claim, const uint64_t *challenges, fz_sc_transcript *t) {
    static fz_sc_transcript sent;
    sent = *t;
    t->message_count = 0;
    uint32_t length = sc_message_length(wire);
    for (uint32_t j = 0; j < sent.message_count; j++) {
        const uint64_t *message = sent.messages + message_offset(&sent, j);
        uint64_t coefficients[SC_MAX_MESSAGE * SC_MAX_WIDTH] = {0}, raised[SC_MAX_MESSAGE * SC_MAX_WIDTH];
        sc_wire lower = {wire->field, wire->form, wire->degree + sent.lengths[j] - length};
        bool empty = is_full(wire->form) && !sent.lengths[j]; /* the zero polynomial */
        if (sent.lengths[j] < length && (empty || sc_decode(&lower, claim.limb, message, coefficients) == SC_OK)) {
            sc_encode(wire, coefficients, raised);
            message = raised;
        }
        add_message(t, message, message == raised ? length : sent.lengths[j]);
        if (t->lengths[j] == length) claim = reduce_claim(wire, claim, message, element_at(challenges, j, t->width));
    }
}

bool fits_limits(const fz_sc_transcript *t) {
    if (t->message_count > FZ_SC_MAX_ROUNDS || t->challenge_count > FZ_SC_MAX_ROUNDS) return false;
    for (uint32_t j = 0; j < t->message_count; j++)
        if (t->lengths[j] > FZ_SC_MAX_LENGTH) return false;
    return t->value_count <= FZ_SC_MAX_VALUES;
}

size_t transcript_room(uint32_t width) {
    return sizeof(uint64_t) * (3 + FZ_SC_MAX_ROUNDS * (1 + (FZ_SC_MAX_LENGTH + 1) * width) + FZ_SC_MAX_VALUES * width);
}

static uint8_t *put_list(uint8_t *out, uint64_t count, const uint64_t *limbs, uint32_t width) {
    memcpy(out, &count, sizeof count);
    memcpy(out + sizeof count, limbs, count * width * sizeof *limbs);
    return out + (1 + count * width) * sizeof *limbs;
}

size_t write_transcript(const fz_sc_transcript *t, uint8_t *out) {
    const uint64_t *message = t->messages;
    uint8_t *at = put_list(out, t->message_count, message, 0);
    for (uint32_t j = 0; j < t->message_count; message += t->lengths[j++] * t->width)
        at = put_list(at, t->lengths[j], message, t->width);
    at = put_list(at, t->challenge_count, t->challenges, t->width);
    return (size_t)(put_list(at, t->value_count, t->values, t->width) - out);
}

static bool take_list(fz_in *in, uint32_t *count, uint32_t most, uint64_t *limbs, uint32_t width) {
    uint64_t stated;
    if (in->len < sizeof stated) return false;
    memcpy(&stated, in->data, sizeof stated);
    size_t bytes = (1 + stated * width) * sizeof stated;
    if (stated > most || bytes > in->len) return false;
    memcpy(limbs, in->data + sizeof stated, bytes - sizeof stated);
    *count = (uint32_t)stated;
    *in = (fz_in){in->data + bytes, in->len - bytes};
    return true;
}

/* Challenges beyond those stored are arbitrary but fixed, for a verifier that draws too many. */
bool read_transcript(fz_in in, sc_field field, fz_sc_transcript *t) {
    clear_transcript(t, field);
    for (uint32_t i = 0; i < FZ_SC_MAX_ROUNDS * t->width; i++) t->challenges[i] = 17;
    uint64_t *message = t->messages;
    if (!take_list(&in, &t->message_count, FZ_SC_MAX_ROUNDS, message, 0)) return false;
    for (uint32_t j = 0; j < t->message_count; message += t->lengths[j++] * t->width)
        if (!take_list(&in, &t->lengths[j], FZ_SC_MAX_LENGTH, message, t->width)) return false;
    return take_list(&in, &t->challenge_count, FZ_SC_MAX_ROUNDS, t->challenges, t->width) &&
           take_list(&in, &t->value_count, FZ_SC_MAX_VALUES, t->values, t->width) && !in.len;
}
