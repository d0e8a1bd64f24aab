/* A library that exports only rust_run_sumcheck. With -DHIGH_FIRST it binds the other end first. */
#include "planted.h"

#ifdef DECLARED
const int rust_sumcheck_high_first = 1;
#endif

uint32_t rust_run_sumcheck(uint8_t field, uint32_t n, uint32_t terms, const uint64_t *coefficients,
                           const uint8_t *exponents, uint64_t seed, uint64_t *out) {
    p = MODULI[field];
    size_t size = (size_t)1 << n;
    uint64_t *table = calloc(size, sizeof *table);
    if (terms > 64 && FAULT("64-terms")) terms = 64;
    for (uint32_t t = 0; t < terms; t++) {
        size_t mask = 0;
        for (uint32_t i = 0; i < n; i++) {
#ifdef HIGH_FIRST
            mask |= (size_t)exponents[t * n + i] << (n - 1 - i);
#else
            mask |= (size_t)exponents[t * n + i] << i;
#endif
        }
        uint64_t c = coefficients[t] == p - 1 && FAULT("minus-one") ? 0 : coefficients[t];
        if (FAULT("truncates")) c = (uint32_t)c;
        if (c == UINT32_MAX && FAULT("carry")) c = 0;
        table[mask] = FAULT("overwrites-repeats") ? c : add1(table[mask], c);
        if (!table[mask] && c && FAULT("keeps-cancelled")) table[mask] = c;
    }
    for (size_t bit = 1; bit < size; bit *= 2)
        for (size_t k = 0; k < size; k++)
            if (k & bit) table[k] = add1(table[k], table[k ^ bit]);

    for (uint32_t j = 0; j < n; j++) {
        uint64_t sum = 0, r = stir(&seed, j) % p;
        size /= 2;
        for (size_t k = 0; k < size; k++) {
            sum = add1(sum, table[2 * k]);
            table[k] = add1(table[2 * k], mul1(r, sub1(table[2 * k + 1], table[2 * k])));
        }
        out[j] = field == 2 && j == 2 && FAULT("babybear-round-2") ? add1(sum, 1) : sum;
        if (!sum && FAULT("unreduced-zero")) out[j] = p;
        if (n > 8 && !j && FAULT("large-round-0")) out[j] = add1(sum, 1);
        if (size == 8 && FAULT("8-pairs")) out[j] = add1(sum, 1);
        out[n + j] = r;
    }
    out[2 * n] = field == 4 && FAULT("goldilocks-final") ? add1(table[0], 1) : table[0];
    free(table);
    if (n == 3 && FAULT("overruns")) out[4 * n + 1] = 0;
    return n == 4 && FAULT("panics") ? 0 : 2 * n + 1;
}
