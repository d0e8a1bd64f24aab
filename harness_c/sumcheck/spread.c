/* Tells from a few challenges whether they come from a small part of the field. It takes the loss
 * of half the bits, so a sampler that drops a bit or a byte passes. Uniform challenges fail less
 * than once in 2^100. */
#include "parts.h"

enum { SAMPLES = 10 };

/* Of the space that the rows span over the prime field. It spoils them. */
static uint32_t dimension(sc_field field, element *rows, uint32_t count) {
    uint32_t rank = 0;
    for (uint32_t column = 0; column < sc_width(field); column++) {
        uint32_t at = 0;
        while (at < count && !rows[at].limb[column]) at++;
        if (at == count) continue;
        element pivot = rows[at];
        for (element *row = rows; row < rows + count; row++)
            *row = minus(field, times(field, *row, small(pivot.limb[column])),
                         times(field, pivot, small(row->limb[column])));
        rank++;
    }
    return rank;
}

/* The fewest bits that vary in any limb, once each sample is multiplied by 2^shift. */
static unsigned varying_bits(sc_field field, const element *samples, unsigned shift) {
    element varying = small(0), first = times(field, *samples, radix(field, shift));
    for (uint32_t i = 1; i < SAMPLES; i++) {
        element sample = times(field, samples[i], radix(field, shift));
        for (uint32_t k = 0; k < SC_MAX_WIDTH; k++) varying.limb[k] |= sample.limb[k] ^ first.limb[k];
    }
    unsigned fewest = 64;
    for (uint32_t k = 0; k < sc_width(field); k++)
        fewest = least(fewest, (unsigned)__builtin_popcountll(varying.limb[k]));
    return fewest;
}

static void judge_spread(sc_field field, const element *samples, uint32_t round, fz_verdict *verdict) {
    element gaps[SAMPLES - 1];
    for (uint32_t i = 0; i < FZ_COUNT(gaps); i++) gaps[i] = minus(field, samples[i + 1], *samples);
    uint32_t rank = dimension(field, gaps, FZ_COUNT(gaps)), bits = 64 - (uint32_t)__builtin_clzll(sc_modulus(field));
    if (!rank) {
        verdict->outcome = FZ_NOT_APPLICABLE; /* a challenge that never changes is not bound */
        return;
    }
    if (rank < sc_width(field))
        return fz_fail(verdict, FZ_DIFFERS, "%d challenges of round %u span only %u of the extension's %u dimensions",
                       SAMPLES, round, rank, sc_width(field));
    for (unsigned shift = 0; shift <= 64; shift += 32) {
        unsigned varying = varying_bits(field, samples, shift);
        if (varying <= (bits + 1) / 2)
            return fz_fail(verdict, FZ_DIFFERS, "only %u of %u bits vary among %d challenges of round %u%s", varying,
                           bits, SAMPLES, round, shift ? ", in Montgomery form" : "");
    }
}

void check_spread(const fz_call *call, fz_sc_transcript *first, fz_sc_transcript *last, fz_verdict *verdict) {
    static setting given;
    element samples[SAMPLES];
    uint32_t round = (uint32_t)call->params[EDIT_ROUND];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        fz_sc_transcript *seen = i ? last : first;
        if (!apply_edit(call, i + 1, &given) || !draws(call, &given, seen)) {
            verdict->outcome = FZ_NOT_APPLICABLE;
            return;
        }
        samples[i] = element_at(seen->challenges, round, seen->width);
    }
    judge_spread((sc_field)call->params[FIELD], samples, round, verdict);
}
