/* Which products the polynomial of a case has, and of which factors. */
#include "parts.h"

static sc_product *add_product(statement *s, element coefficient) {
    sc_product *p = &s->products[s->product_count++];
    *p = (sc_product){0};
    memcpy(p->coefficient, coefficient.limb, sizeof p->coefficient);
    return p;
}

static void add_factor(statement *s, sc_product *p, uint32_t index) {
    p->factors[p->degree++] = index;
    while (s->multilinear_count <= index) s->multilinears[s->multilinear_count++] = (multilinear){.kind = TABLE};
    if (p->degree > s->degree) s->degree = p->degree;
}

static void add_listed(statement *s, element coefficient, const char *factors) {
    for (sc_product *p = add_product(s, coefficient); *factors; factors++) add_factor(s, p, (uint32_t)(*factors - '0'));
}

static void add_cycle(statement *s, element coefficient, uint32_t degree, uint32_t distinct) {
    sc_product *p = add_product(s, coefficient);
    for (uint32_t i = 0; i < degree; i++) add_factor(s, p, i % distinct);
}

/* Shapes are numbered from the simplest, and most are cheap. */
static void lay_out_products(const sealing *job, uint32_t shape, statement *s) {
    fz_rng *rng = job->from.rng;
    uint32_t most = greatest_degree(job->protocol), fewest = least_degree(job->protocol);
    palette colours = job->style->content == EDGE_VALUES ? job->style->palette : GENERIC;
    element one = small(1), a = draw(&job->from, colours);
    if (most < 3 && (shape == 6 || (most < 2 && shape == 4))) shape = 2;
    switch (shape) {
    case 0: add_cycle(s, one, 1, 1); break;
    case 1: add_cycle(s, one, least(2, most), 2); break;
    case 2:
        add_listed(s, a, "0");
        add_listed(s, draw(&job->from, colours), "1");
        break;
    case 3: add_cycle(s, a, least(2 + fz_below(rng, 2), most), 1); break; /* a power */
    case 4:
        add_listed(s, one, "01");
        s->multilinears[0].kind = EQ;
        break;
    case 5: add_cycle(s, a, least(3, most), 3); break;
    case 6: /* the zero check of R1CS */
        add_listed(s, one, "012");
        add_listed(s, small(job->from.p - 1), "03");
        s->multilinears[0].kind = EQ;
        break;
    case 7: /* mixed degrees and shared factors; then a product that repeats or cancels another */
        for (uint32_t k = 2 + fz_below(rng, 3); k; k--) {
            sc_product *p = add_product(s, draw(&job->from, colours));
            for (uint32_t i = least(1 + fz_below(rng, 4), most) - (!fewest && !fz_below(rng, 4) && k > 1); i; i--)
                add_factor(s, p, fz_below(rng, least(s->multilinear_count + 1, 4)));
        }
        if (fz_below(rng, 2)) {
            element c = element_at(s->products->coefficient, 0, SC_MAX_WIDTH);
            sc_product *p = add_product(s, fz_below(rng, 2) ? c : minus(s->field, small(0), c));
            for (uint32_t i = 0; i < s->products->degree; i++) add_factor(s, p, s->products->factors[i]);
        }
        break;
    case 8: add_cycle(s, a, least(4 + fz_below(rng, 5), most), 2 + fz_below(rng, 7)); break;
    default: add_cycle(s, a, least(9 + fz_below(rng, 8), most), 1 + fz_below(rng, 4)); break;
    }
    while (s->degree < fewest) add_factor(s, s->products, 0);
}

/* How many products a case of many has, or 0 where they would cost too much. Most have dozens. */
static uint32_t many_products(const sealing *job, uint32_t n) {
    static const uint16_t counts[CROWD_SIZES] = {6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18, 20, 23, 24, 25,
                                                 31, 32, 33, 48, 63, 64, 65, 129, MAX_PRODUCTS};
    uint32_t count = least(counts[job->recipe->position % CROWD_SIZES], (1u << 19) >> n);
    return job->style->many_products && count >= *counts ? count : 0;
}

/* Variants: a table for each product; pairs of tables; and a few tables that all products share. */
static void lay_out_crowd(const sealing *job, uint32_t count, statement *s) {
    uint32_t variant = job->recipe->variant, most = least(1 + variant, greatest_degree(job->protocol)), next = 0;
    while (count--) {
        sc_product *p = add_product(s, draw(&job->from, GENERIC));
        for (uint32_t i = variant == 2 ? 1 + fz_below(job->from.rng, most) : most; i; i--, next++)
            add_factor(s, p, variant == 2 && next >= 4 ? fz_below(job->from.rng, 4) : next % MAX_MULTILINEARS);
    }
    while (s->degree < least_degree(job->protocol)) add_factor(s, s->products, 0);
}

static void lay_out_batch(const sealing *job, uint32_t count, statement *s) {
    element power = small(1), ratio = draw(&job->from, job->style->palette);
    for (uint32_t i = 0; i < count; i++) add_factor(s, add_product(s, power), i);
    for (uint32_t i = count; i--; power = times(s->field, power, ratio))
        memcpy(s->products[i].coefficient, power.limb, sizeof power.limb);
}

void lay_out(const sealing *job, uint32_t shape, statement *s) {
    element one = small(1);
    uint32_t crowd = many_products(job, s->n);
    s->multilinear_count = s->product_count = s->degree = 0;
    switch (job->protocol->shape) {
    case FZ_SC_MULTILINEAR: add_listed(s, one, "0"); break;
    case FZ_SC_INNER_PRODUCT:
    case FZ_SC_EQ_PRODUCT:
        add_listed(s, one, "01");
        if (job->protocol->shape == FZ_SC_EQ_PRODUCT || shape % 4 == 3) s->multilinears[0].kind = EQ;
        break;
    case FZ_SC_BATCH: lay_out_batch(job, crowd ? least(crowd, MAX_MULTILINEARS) : 1 + shape % 4, s); break;
    case FZ_SC_GKR_PRODUCT: add_listed(s, one, "012"); break;
    case FZ_SC_GKR_LAYER:
        add_listed(s, one, "02");
        add_listed(s, one, "03");
        add_listed(s, one, "123");
        break;
    default:
        if (crowd) lay_out_crowd(job, crowd, s);
        else if (!job->style->constant) lay_out_products(job, shape, s);
        else if (job->recipe->variant % 2) add_product(s, draw(&job->from, GENERIC));
    }
}
