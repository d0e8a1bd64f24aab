/* Arithmetic for building cases, and the values at which field arithmetic tends to break. */
#include "parts.h"

const char *const field_names[SC_FIELD_COUNT] = {
    "F19", "M31", "BabyBear", "KoalaBear", "Goldilocks", "BabyBear4", "KoalaBear4", "Goldilocks2",
};

sc_field prime_field(sc_field field) {
    return field < SC_BABYBEAR4 ? field : (sc_field)(field - SC_BABYBEAR4 + SC_BABYBEAR);
}

source source_of(sc_field field, fz_rng *rng) {
    return (source){field, sc_width(field), sc_modulus(field), rng};
}

typedef sc_status operation(sc_field, const uint64_t *, const uint64_t *, uint64_t *);

static element apply(operation *op, sc_field field, element a, element b) {
    element result = {{0}};
    op(field, a.limb, b.limb, result.limb);
    return result;
}

element plus(sc_field field, element a, element b) { return apply(sc_add, field, a, b); }
element minus(sc_field field, element a, element b) { return apply(sc_sub, field, a, b); }
element times(sc_field field, element a, element b) { return apply(sc_mul, field, a, b); }

element over(sc_field field, element a, element b) {
    sc_inverse(field, b.limb, b.limb);
    return times(field, a, b);
}

element halved(sc_field field, element a) { return times(field, a, small(sc_modulus(field) / 2 + 1)); }

/* 2^bits: what a value is multiplied by in Montgomery form. */
element radix(sc_field field, unsigned bits) {
    return small((uint64_t)(((unsigned __int128)1 << bits) % sc_modulus(field)));
}

bool in_range(sc_field field, const uint64_t *limbs, size_t count) {
    uint64_t p = sc_modulus(field);
    for (size_t i = 0; i < count; i++)
        if (limbs[i] >= p) return false;
    return true;
}

/* A prime's palettes lie end to end and share no value, so a fault at one value has one edge. */
static struct {
    uint64_t values[512];
    uint32_t count, ends[PALETTES];
} tables[SC_BABYBEAR4];

bool on_a_palette(sc_field field, uint64_t limb) {
    field = prime_field(field);
    for (uint32_t i = 0; i < tables[field].count; i++)
        if (tables[field].values[i] == limb) return true;
    return false;
}

static void offer(sc_field field, uint64_t value) {
    if (value < sc_modulus(field) && !on_a_palette(field, value)) tables[field].values[tables[field].count++] = value;
}

static void offer_carries(sc_field field) {
    /* Limb and half-limb widths, the primes' own powers of two, and the 52 bits of IFMA. */
    static const unsigned bits[] = {8, 16, 24, 27, 30, 31, 32, 33, 48, 52, 62, 63};
    uint64_t p = sc_modulus(field);
    offer(field, 2);
    offer(field, p - 2);
    offer(field, p / 2);
    offer(field, p / 2 + 1);
    for (size_t i = 0; i < FZ_COUNT(bits) && UINT64_C(1) << bits[i] < p; i++)
        for (uint64_t power = UINT64_C(1) << bits[i], value = power - 1; value <= power + 1; value++) {
            offer(field, value);
            offer(field, p - value);
        }
}

/* The values that are held as one of the earlier ones in Montgomery form. */
static void offer_montgomery(sc_field field) {
    static const unsigned radix_bits[] = {32, 64, 52};
    for (size_t r = 0; r < FZ_COUNT(radix_bits); r++) {
        element scale = over(field, small(1), radix(field, radix_bits[r]));
        for (uint32_t i = 0; i < tables[field].ends[CARRY]; i++)
            offer(field, times(field, small(tables[field].values[i]), scale).limb[0]);
    }
}

void init_palettes(void) {
    for (sc_field field = SC_F19; field <= SC_GOLDILOCKS; field++) {
        offer(field, 0);
        offer(field, 1);
        offer(field, sc_modulus(field) - 1);
        tables[field].ends[BASIC] = tables[field].count;
        if (field != SC_F19) offer_carries(field);
        tables[field].ends[CARRY] = tables[field].count;
        if (field != SC_F19) offer_montgomery(field);
        tables[field].ends[MONTGOMERY] = tables[field].count;
    }
}

/* The field of 19 is too small for more than the basic palette. */
static palette available(sc_field field, palette colours) { return field == SC_F19 ? BASIC : colours; }

uint32_t palette_size(sc_field field, palette colours) {
    const uint32_t *ends = tables[prime_field(field)].ends + available(field, colours);
    return ends[0] - ends[-1];
}

static uint64_t palette_limb(sc_field field, palette colours, uint32_t index) {
    uint32_t first = tables[prime_field(field)].ends[available(field, colours) - 1];
    return tables[prime_field(field)].values[first + index % palette_size(field, colours)];
}

/* In an extension: the value in the prime field, in one limb alone, or in every limb. */
element palette_value(const source *from, palette colours, uint32_t index) {
    uint64_t limb = palette_limb(from->field, colours, index);
    uint32_t where = from->width > 1 ? fz_below(from->rng, from->width + 2) : 0;
    element e = {{0}};
    for (uint32_t i = 0; i < from->width; i++)
        if (where == i || where == from->width || (where > from->width && !i)) e.limb[i] = limb;
    return e;
}

static uint64_t between(const source *from, uint64_t least, uint64_t most) {
    return least + (uint64_t)((unsigned __int128)fz_next(from->rng) * (most - least + 1) >> 64);
}

/* A GENERIC value is never 0, 1 or p - 1, which even the field of 19 leaves to their own edge. */
element draw(const source *from, palette colours) {
    if (colours != GENERIC && fz_below(from->rng, 2))
        return palette_value(from, colours, fz_below(from->rng, 1u << 16));
    element e = {{0}};
    for (uint32_t i = 0; i < from->width; i++)
        e.limb[i] = colours == GENERIC ? between(from, 2, from->p - 2)
                                       : palette_limb(from->field, colours, fz_below(from->rng, 1u << 16));
    return e;
}

enum { OTHER_CHALLENGES = 6 };

uint32_t challenge_kinds(uint32_t degree) { return degree + 2 + OTHER_CHALLENGES; }

/* The interpolation points and the next one, then other values that provers treat specially. */
element draw_challenge(const source *from, uint32_t degree, uint32_t kind) {
    kind %= challenge_kinds(degree);
    if (kind <= degree + 1) return small(kind);
    switch (kind - degree - 2) {
    case 0: return small(from->p - 1);
    case 1: return small(from->p / 2 + 1);
    case 2: return small(between(from, 2, from->p - 2));
    case 3: { /* an interpolation point in the first limb alone */
        element e = draw(from, GENERIC);
        e.limb[0] = fz_below(from->rng, degree + 1);
        return e;
    }
    case 4: return draw(from, CARRY);
    default: return draw(from, MONTGOMERY);
    }
}

/* Never 0. The later kinds get past a comparison or a hash that reads only part of an element, or
 * of its Montgomery form, or that folds its limbs into one. */
element draw_error(const source *from, uint32_t kind) {
    element e = {{0}};
    unsigned bits = 63 - (unsigned)__builtin_clzll(from->p);
    uint32_t at = fz_below(from->rng, from->width);
    uint32_t other = (at + 1 + fz_below(from->rng, from->width - 1)) % from->width;
    e.limb[at] = UINT64_C(1) << fz_below(from->rng, bits + 1);
    switch (kind % ERROR_KINDS) {
    case 0: return draw(from, GENERIC);
    case 1: return small(1);
    case 2: return small(from->p - 1);
    case 3: return e;
    case 4:
        e = small(0);
        e.limb[from->width - 1] = UINT64_C(1) << (bits + 1) / 2 << fz_below(from->rng, bits / 4 + 1);
        return e;
    case 5: return over(from->field, e, radix(from->field, 32u << fz_below(from->rng, 2)));
    case 6: e.limb[other] = from->p - e.limb[at]; return e;
    default: e.limb[other] = e.limb[at]; return e;
    }
}
