/* Spreads an edge's budget of battery cases over its variants and positions. */
#include <string.h>

#include "core.h"

enum { QUICK_LEAST = 4, QUICK_MOST = 16 };

static uint32_t gcd(uint32_t a, uint32_t b) { return b ? gcd(b, a % b) : a; }

/* The first position, the last, then the rest in a stride that soon visits every vector lane. */
static uint32_t nth_position(uint32_t n, uint32_t positions, uint32_t stride) {
    if (n < 2) return n ? positions - 1 : 0;
    return 1 + (uint32_t)((uint64_t)(n - 2) * stride % (positions - 2));
}

uint32_t fz_battery(uint32_t index, uint32_t set, int quick, uint8_t *cases, uint32_t room) {
    const fz_edge *edge = fz_the_target->edges[index];
    if (!fz_has_set(edge, set)) return 0;
    uint32_t variants = fz_variants(edge), positions = fz_positions(edge, set);
    uint32_t count = edge->budget ? edge->budget : variants * positions;
    /* A budget that does not cover the grid still leaves out no variant at either end. */
    uint32_t sampled = count, ends = positions > 2 && count < variants * positions ? 2 * variants : 0;
    if (!quick) {
        count += ends + edge->everywhere * positions;
    } else {
        uint32_t enough = variants < QUICK_LEAST ? QUICK_LEAST : variants > QUICK_MOST ? QUICK_MOST : variants;
        if (count > enough) count = enough;
    }
    uint32_t stride = (uint32_t)(positions * UINT64_C(618) / 1000) | 1; /* the golden ratio */
    while (positions > 2 && gcd(stride, positions - 2) != 1) stride++;

    for (uint32_t i = 0; i < count && i < room; i++) {
        uint32_t n = i % positions, variant = (n + i / positions) % variants;
        if (i >= sampled + ends) n = (i - sampled - ends) % positions, variant = (i - sampled - ends) / positions;
        else if (i >= sampled) n = (i - sampled) % 2, variant = (i - sampled) / 2;
        uint32_t position = nth_position(n, positions, stride);
        uint8_t *out = memset(cases + (size_t)i * FZ_HEADER, 0, FZ_HEADER);
        uint64_t seed = i;
        out[FZ_AT_EDGE] = (uint8_t)index;
        out[FZ_AT_SET] = (uint8_t)set;
        out[FZ_AT_VARIANT] = (uint8_t)variant;
        out[FZ_AT_KEY] = (uint8_t)i;
        out[FZ_AT_POSITION] = (uint8_t)position;
        out[FZ_AT_POSITION + 1] = (uint8_t)(position >> 8);
        if (fz_the_target->max_size) {
            out[FZ_AT_SIZE] = (uint8_t)(i * 37);
            /* The key picks a part of the candidate, and must not keep step with the variant. */
            out[FZ_AT_KEY] = i ? (uint8_t)fz_next(&(fz_rng){i}) : 0;
        }
        memcpy(out + FZ_AT_SEED, &seed, sizeof seed);
    }
    return count;
}
