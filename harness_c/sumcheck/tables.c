/* What the multilinears of a case hold. */
#include "parts.h"

/* Tables of more variables than these are stored as a rule, or repeat. */
enum { LISTED_VARIABLES = 6, PATTERN_VARIABLES = 8, FLAT_VARIABLES = 3, FEW_TERMS = 8, MOST_TERMS = 256 };

/* One multilinear polynomial while it is being filled. */
typedef struct {
    const sealing *job;
    source from;
    uint32_t n;
    multilinear *m;
    uint64_t *masks, *values;
} filling;

static void reserve(filling *f, kind kind, uint32_t count, uint64_t parameter) {
    f->values = (uint64_t *)fz_alloc(f->job->batch, (size_t)count * (f->from.width + 1) * sizeof(uint64_t));
    f->masks = f->values + count * f->from.width;
    *f->m = (multilinear){kind, f->from.width, count, parameter, f->masks, f->values};
}

static void set(filling *f, uint32_t index, element value) { put_element(f->values, index, f->from.width, value); }
static element get(const filling *f, uint32_t index) { return element_at(f->values, index, f->from.width); }

static void fill_all(filling *f, palette colours) {
    for (uint32_t i = 0; i < f->m->count; i++) set(f, i, draw(&f->from, colours));
}

/* A table over the variables that are bound first, constant in the others. */
static uint32_t reserve_pattern(filling *f) {
    uint32_t k = least(f->n, is_flat(f->job->protocol) ? FLAT_VARIABLES : PATTERN_VARIABLES);
    reserve(f, TABLE, 1u << k, f->job->protocol->order == FZ_SC_HIGH_FIRST ? f->n - k : 0);
    return k;
}

static uint32_t bit_of_round(const filling *f, uint32_t k, uint32_t round) {
    return 1u << (f->job->protocol->order == FZ_SC_HIGH_FIRST ? k - 1 - round : round);
}

static uint64_t unused_mask(const filling *f, uint32_t before, uint64_t mask) {
    for (uint32_t t = 0; t < before; t++)
        if (f->masks[t] == mask) mask = (mask + 1) % (UINT64_C(1) << f->n), t = ~0u;
    return mask;
}

/* Distinct monomials: of about half the variables, of one, of none, or of all. */
static void fill_terms(filling *f, uint32_t count) {
    fz_rng *rng = f->from.rng;
    uint64_t all = (UINT64_C(1) << f->n) - 1;
    reserve(f, MONOMIALS, least(count, 1u << f->n), 0);
    for (uint32_t t = 0; t < f->m->count; t++) {
        uint64_t choices[] = {fz_next(rng), UINT64_C(1) << fz_below(rng, f->n + !f->n), 0, all};
        f->masks[t] = unused_mask(f, t, choices[t < FEW_TERMS && fz_below(rng, 2) ? fz_below(rng, 4) : 0] & all);
    }
    fill_all(f, GENERIC);
}

static uint32_t few(const filling *f) { return 1 + fz_below(f->from.rng, FEW_TERMS); }

/* A library may well evaluate every term at every point, so large tables get fewer terms. */
static uint32_t many(const filling *f) {
    return FEW_TERMS + 1 + f->job->recipe->position % ((f->n > 10 ? MOST_TERMS / 4 : MOST_TERMS) - FEW_TERMS);
}

static void fill_repeated_terms(filling *f, bool cancelling) {
    fill_terms(f, 1 + fz_below(f->from.rng, FEW_TERMS / 2));
    multilinear distinct = *f->m;
    uint32_t again = 1 + fz_below(f->from.rng, distinct.count);
    reserve(f, MONOMIALS, distinct.count + again, 0);
    for (uint32_t t = 0; t < f->m->count; t++) {
        uint32_t earlier = t < distinct.count ? t : f->m->count - 1 - t;
        element c = element_at(distinct.values, earlier, distinct.width);
        f->masks[t] = distinct.masks[earlier];
        set(f, t, t == earlier ? c : cancelling ? minus(f->from.field, small(0), c) : draw(&f->from, GENERIC));
    }
}

/* Terms straight from the case's bytes, where AFL++ can copy in a constant that the candidate
 * compares with. Values and repeats that have edges of their own are left to those. */
static void fill_given_terms(filling *f) {
    fz_in extra = f->job->recipe->extra;
    fill_terms(f, extra.len >= GIVEN_TERM ? (uint32_t)extra.len / GIVEN_TERM : 1);
    for (uint32_t t = 0; t < f->m->count && (t + 1) * GIVEN_TERM <= extra.len; t++) {
        uint64_t value = 0, mask = 0;
        memcpy(&value, extra.data + t * GIVEN_TERM, f->from.p >> 32 ? 8 : 4);
        memcpy(&mask, extra.data + t * GIVEN_TERM + 8, 4);
        f->masks[t] = unused_mask(f, t, mask % (UINT64_C(1) << f->n));
        if (!on_a_palette(f->from.field, value % f->from.p)) set(f, t, small(value % f->from.p));
    }
}

static void fill_dense(filling *f) {
    if (is_flat(f->job->protocol)) {
        fill_terms(f, few(f));
    } else if (f->n > LISTED_VARIABLES) {
        reserve(f, RANDOM, 0, fz_next(f->from.rng));
    } else {
        reserve(f, TABLE, 1u << f->n, 0);
        fill_all(f, GENERIC);
    }
}

static void fill_edge_values(filling *f, bool tables_only) {
    enum { ONE_ENTRY, MIXTURE, EVERY_ENTRY, TWO_VALUES, OTHER_BASIS };
    uint32_t variant = f->job->recipe->variant;
    palette colours = f->job->style->palette;
    element chosen = palette_value(&f->from, colours, f->job->recipe->position);
    element other = draw(&f->from, fz_below(f->from.rng, 2) ? colours : BASIC);
    bool flat = is_flat(f->job->protocol);

    if (!tables_only && flat != (variant == OTHER_BASIS)) fill_terms(f, few(f));
    else if (flat || variant == ONE_ENTRY || f->n <= LISTED_VARIABLES || tables_only) reserve_pattern(f);
    else reserve(f, MIXED, 16, fz_next(f->from.rng));

    fill_all(f, variant == ONE_ENTRY ? GENERIC : colours);
    for (uint32_t i = 0; i < f->m->count && (variant == EVERY_ENTRY || variant == TWO_VALUES); i++)
        set(f, i, variant == TWO_VALUES && fz_below(f->from.rng, 2) ? other : chosen);
    set(f, fz_below(f->from.rng, f->m->count), chosen);
}

static element draw_any_edge(const source *from) { return draw(from, (palette)(BASIC + fz_below(from->rng, 3))); }

/* Pairs of entries whose sum, difference or product is on an edge. The second of a pair is the
 * entry that the first folds with, is summed with, or is multiplied by. */
static void fill_neighbours(filling *f, const multilinear *previous) {
    uint32_t k = reserve_pattern(f), variant = f->job->recipe->variant;
    sc_field field = f->from.field;
    fill_all(f, GENERIC);
    uint32_t bit = k ? bit_of_round(f, k, variant == 2 ? k - 1 : 0) : 0;
    bool paired =
        previous && previous->kind == TABLE && previous->count == f->m->count && previous->width == f->m->width;
    element target = fz_below(f->from.rng, 2) ? draw(&f->from, BASIC) : draw_any_edge(&f->from);
    for (uint32_t i = 0; i < f->m->count; i++) {
        if (variant == 3 && paired && i < 32)
            set(f, i, over(field, target, element_at(previous->values, i, previous->width)));
        else if (variant == 3 && f->job->protocol->shape != FZ_SC_MULTILINEAR) continue;
        else if (i & bit)
            set(f, i, variant ? minus(field, target, get(f, i ^ bit)) : plus(field, target, get(f, i ^ bit)));
    }
}

/* A table that holds edge values once some rounds have folded it: undoes each fold, by drawing a
 * line through the folded value at that round's challenge. */
static void fill_folded(filling *f) {
    uint32_t k = reserve_pattern(f), folds = k ? 1 + f->job->recipe->position % k : 0, bound = 0;
    sc_field field = f->from.field;
    palette colours = (palette)(BASIC + f->job->recipe->variant);
    for (uint32_t j = 0; j < folds; j++) bound |= bit_of_round(f, k, j);
    fill_all(f, colours);
    while (folds--) {
        uint32_t bit = bit_of_round(f, k, folds);
        element challenge = element_at(f->job->challenges, folds, f->from.width);
        for (uint32_t i = 0; i < f->m->count; i++) {
            if (i & bound) continue;
            element slope = draw(&f->from, GENERIC), at_zero = minus(field, get(f, i), times(field, challenge, slope));
            set(f, i, at_zero);
            set(f, i | bit, plus(field, at_zero, slope));
        }
        bound &= ~bit;
    }
}

static void fill_pattern(filling *f) {
    reserve_pattern(f);
    fill_all(f, GENERIC);
}

/* A table as real systems pad it, or a selector. Variants: the padding is at the end; at the
 * start; at both; or everywhere but one entry. */
static void fill_padded(filling *f) {
    fz_rng *rng = f->from.rng;
    uint32_t k = reserve_pattern(f), count = f->m->count, variant = f->job->recipe->variant;
    uint32_t cut = fz_below(rng, 2) ? fz_below(rng, count) : count >> (1 + fz_below(rng, k + !k));
    uint32_t start = variant ? cut : 0, end = variant == 0   ? cut + !cut
                                              : variant == 1 ? count
                                                             : cut + 1 + (variant == 2) * fz_below(rng, count - cut);
    element padding = small(!fz_below(rng, 4));
    f->m->parameter = f->n - k; /* so that the ends of the pattern are those of the table */
    for (uint32_t i = 0; i < count; i++) set(f, i, i >= start && i < end ? draw(&f->from, GENERIC) : padding);
}

/* Changes one value, or else swaps two, which keeps their sum. */
void alter_values(const source *from, multilinear *m, bool swap) {
    uint64_t *values = (uint64_t *)m->values; /* a case's own are in its batch */
    uint32_t i = fz_below(from->rng, 2) ? m->count - 1 : fz_below(from->rng, m->count);
    uint32_t k = (i + 1 + fz_below(from->rng, m->count - 1)) % m->count;
    element was = element_at(values, i, m->width);
    put_element(values, i, m->width, swap ? element_at(values, k, m->width) : draw(from, GENERIC));
    if (swap) put_element(values, k, m->width, was);
}

/* Variants: a copy of the table before; one with an entry changed, or two swapped; its negative;
 * and the product of the two before, which satisfies a zero check. */
static void fill_related(filling *f, const multilinear *previous, bool third) {
    enum { COPY, CHANGED, SWAPPED, NEGATED, PRODUCT };
    uint32_t variant = f->job->recipe->variant;
    fill_pattern(f);
    for (uint32_t i = 0; previous && (third || variant != PRODUCT) && i < f->m->count; i++) {
        element value = element_at(previous->values, i, previous->width);
        if (variant == NEGATED) value = minus(f->from.field, small(0), value);
        if (variant == PRODUCT)
            value = times(f->from.field, value, element_at(previous[-1].values, i, previous->width));
        set(f, i, value);
    }
    if (previous && (variant == CHANGED || variant == SWAPPED)) alter_values(&f->from, f->m, variant == SWAPPED);
}

static void fill_eq(filling *f) {
    const style *style = f->job->style;
    reserve(f, EQ, f->n, 0);
    fill_all(f, style->content == EDGE_VALUES ? style->palette : GENERIC);
    /* eq's factor for a variable is 0 at w / (2w - 1), and constant if w is 1/2. */
    for (uint32_t j = 0; style->edge_challenges && j < f->n; j++) {
        element r = element_at(f->job->challenges, j, f->from.width);
        element choices[] = {r,
                             over(f->from.field, minus(f->from.field, r, small(1)),
                                  minus(f->from.field, plus(f->from.field, r, r), small(1))),
                             small(f->from.p / 2 + 1)};
        if (!fz_below(f->from.rng, 3))
            set(f, f->job->protocol->order == FZ_SC_HIGH_FIRST ? f->n - 1 - j : j, choices[fz_below(f->from.rng, 3)]);
    }
}

/* `before` multilinears come right before this one, and are not eq. */
static void fill(filling *f, uint32_t before) {
    const multilinear *previous = before ? f->m - 1 : NULL;
    switch (f->job->style->content) {
    case DENSE: fill_dense(f); break;
    case TERMS: fill_terms(f, few(f)); break;
    case MANY_TERMS: fill_terms(f, many(f)); break;
    case REPEATED_TERMS: fill_repeated_terms(f, false); break;
    case CANCELLING_TERMS: fill_repeated_terms(f, true); break;
    case GIVEN_TERMS: fill_given_terms(f); break;
    case ZERO:
        if (previous && fz_below(f->from.rng, 2)) fill_dense(f);
        else fill_terms(f, 0);
        break;
    case EDGE_VALUES: fill_edge_values(f, false); break;
    case NEIGHBOURS: fill_neighbours(f, previous); break;
    case FOLDED: fill_folded(f); break;
    case PADDED: fill_padded(f); break;
    case RELATED: fill_related(f, previous, before > 1); break;
    case LISTED: fill_pattern(f); break;
    }
}

/* The last two multilinears of a GKR shape each depend on half of the variables. */
static void fill_halves(filling *f, statement *s) {
    multilinear *x = &s->multilinears[s->multilinear_count - 2], *y = x + 1;
    f->n = s->n / 2;
    for (f->m = x; f->m <= y; f->m++) {
        if (f->job->style->content == EDGE_VALUES && f->n <= PATTERN_VARIABLES) {
            fill_edge_values(f, true);
        } else {
            reserve(f, TABLE, 1u << f->n, 0);
            fill_all(f, GENERIC);
        }
    }
    if (f->job->protocol->shape == FZ_SC_GKR_LAYER) *y = *x;
    x->parameter = f->job->protocol->order == FZ_SC_LOW_FIRST ? 0 : f->n;
    y->parameter = f->n - x->parameter;
}

void fill_in(const sealing *job, statement *s) {
    /* Real systems mostly sum prime-field tables under challenges from an extension. */
    bool solved = job->style->content == FOLDED || job->style->aimed;
    bool prime = !solved && (fz_below(job->from.rng, 2) || s->n > 20);
    source entries = source_of(prime ? prime_field(s->field) : s->field, job->from.rng);
    filling f = {.job = job, .n = s->n};
    for (uint32_t i = 0; i < s->multilinear_count - (is_gkr(job->protocol) ? 2 : 0); i++) {
        f.m = &s->multilinears[i];
        f.from = f.m->kind == EQ ? job->from : entries;
        if (f.m->kind == EQ) fill_eq(&f);
        else fill(&f, i - (s->multilinears->kind == EQ));
    }
    if (is_gkr(job->protocol)) fill_halves(&f, s);
}
