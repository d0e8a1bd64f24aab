/* Sumcheck in every shape and wire form, written apart from the oracle, with faults to plant. */
#include <stdbool.h>

#include "candidate_sumcheck.h"
#include "planted.h"

enum { MOST = FZ_SC_MAX_LENGTH + 1 };
typedef struct {
    uint64_t limb[4];
} element;

static uint32_t width;
static bool verifying, implies_second;
static bool absorbs_two; /* in coefficient form, where the verifier then checks before it draws */
static uint64_t nonresidue;
static const element ZERO, ONE = {{1}};

static void enter_field(uint32_t field) {
    static const uint64_t nonresidues[] = {11, 3, 7};
    p = MODULI[field < FZ_SC_BABYBEAR4 ? field : field - 3];
    width = field < FZ_SC_BABYBEAR4 ? 1 : field == FZ_SC_GOLDILOCKS2 ? 2 : 4;
    nonresidue = width == 1 ? 0 : nonresidues[field - FZ_SC_BABYBEAR4];
}

static element load(const uint64_t *limbs, size_t index, uint32_t count) {
    element e = ZERO;
    for (uint32_t i = 0; i < count; i++) e.limb[i] = limbs[index * count + i];
    return e;
}

static void push(uint64_t *limbs, uint32_t *count, element e) { memcpy(limbs + (*count)++ * width, e.limb, 8 * width); }
static bool equal(element a, element b) { return !memcmp(&a, &b, sizeof a); }
static bool is(element a, uint64_t value) { return equal(a, (element){{value}}); }

static element add(element a, element b) {
    for (uint32_t i = 0; i < width; i++) a.limb[i] = add1(a.limb[i], b.limb[i]);
    return a;
}

static element sub(element a, element b) {
    for (uint32_t i = 0; i < width; i++) a.limb[i] = sub1(a.limb[i], b.limb[i]);
    return a;
}

static element scale(element a, uint64_t by) {
    for (uint32_t i = 0; i < width; i++) a.limb[i] = mul1(a.limb[i], by);
    return a;
}

static element mul(element a, element b) {
    element c = ZERO;
    for (uint32_t i = 0; i < width; i++)
        for (uint32_t k = 0; k < width; k++) {
            uint64_t term = mul1(a.limb[i], b.limb[k]);
            c.limb[(i + k) % width] = add1(c.limb[(i + k) % width], i + k < width ? term : mul1(term, nonresidue));
        }
    return c;
}

static uint64_t invert(uint64_t a) {
    uint64_t result = 1;
    for (uint64_t e = a == 1 ? 0 : p - 2; e; e /= 2, a = mul1(a, a))
        if (e & 1) result = mul1(result, a);
    return result;
}

static bool is_full(uint32_t form) {
    return form == FZ_SC_VALUES || form == FZ_SC_COEFFICIENTS || form == FZ_SC_INFINITY;
}

/* Element `index` of a message is the sum of row[k] times coefficient k. */
static void row_of(uint32_t form, uint32_t degree, uint32_t index, uint64_t *row) {
    uint32_t at = index;
    if (form == FZ_SC_VALUES_SKIP_0 || form == FZ_SC_COEFFICIENTS_SKIP_0 || form == FZ_SC_INFINITY_SKIP_0) at++;
    if (form == FZ_SC_VALUES_SKIP_1 || form == FZ_SC_COEFFICIENTS_SKIP_1 || form == FZ_SC_INFINITY_SKIP_1)
        at += index > 0;
    bool coefficient = form >= FZ_SC_COEFFICIENTS && form < FZ_SC_INFINITY;
    if (form == FZ_SC_INFINITY_SECOND ? index == 1 : form >= FZ_SC_INFINITY && at == degree)
        coefficient = true, at = degree;
    for (uint32_t k = 0; k <= degree; k++) row[k] = coefficient ? k == at : k ? mul1(row[k - 1], at % p) : 1;
}

/* Solves for the coefficients. A compressed form's missing equation is g(0) + g(1) = claim. */
static void decode(uint32_t form, uint32_t degree, element claim, const element *message, element *g) {
    uint64_t rows[MOST][MOST];
    for (uint32_t i = 0; i <= degree; i++) {
        bool sent = i < degree || is_full(form);
        for (uint32_t k = 0; k <= degree; k++) rows[i][k] = 1 + !k;
        if (sent) row_of(form, degree, i, rows[i]);
        g[i] = sent ? message[i] : claim;
    }
    for (uint32_t c = 0; c <= degree; c++) {
        for (uint32_t i = c + 1; !rows[c][c] && i <= degree; i++) {
            for (uint32_t k = 0; k <= degree; k++) rows[c][k] = add1(rows[c][k], rows[i][k]);
            g[c] = add(g[c], g[i]);
        }
        uint64_t inverse = invert(rows[c][c]);
        for (uint32_t k = 0; k <= degree; k++) rows[c][k] = mul1(rows[c][k], inverse);
        g[c] = scale(g[c], inverse);
        for (uint32_t i = 0; i <= degree; i++) {
            uint64_t factor = i == c ? 0 : rows[i][c];
            for (uint32_t k = 0; factor && k <= degree; k++) rows[i][k] = sub1(rows[i][k], mul1(factor, rows[c][k]));
            g[i] = sub(g[i], scale(g[c], factor));
        }
    }
}

static element evaluate(const element *g, uint32_t degree, element x) {
    element value = ZERO;
    for (uint32_t k = degree + 1; k--;) value = add(mul(value, x), g[k]);
    return value;
}

static uint64_t open_transcript(const fz_sc_session *session, element claim) {
    uint64_t state = FAULT("omits-context") ? 0 : session->seed;
    static uint64_t opened;
    if (FAULT("counts-transcripts")) stir(&state, opened++);
    if (!FAULT("omits-rounds")) stir(&state, session->rounds % (FAULT("absorbs-4-bits-of-rounds") ? 16 : 64) +
                                               (FAULT("adds-up-shape") ? session->degree : 0));
    if (!FAULT("omits-degree") && !FAULT("adds-up-shape")) stir(&state, session->degree);
    for (uint32_t i = 0; i < width && !FAULT("omits-claim"); i++) stir(&state, claim.limb[i]);
    return state;
}

static void absorb(uint64_t *state, const element *message, uint32_t length) {
    uint64_t before = *state, unordered = 0;
    element total = ZERO;
    if (FAULT("adds-up-messages") || FAULT("absorbs-a-checksum")) *state = 0;
    for (uint32_t i = 0; i < length; i++) {
        element e = FAULT("absorbs-the-sum") ? total = add(total, message[i]) : message[i];
        if ((is(e, 0) && FAULT("skips-zeros")) || (i == 1 && implies_second)) continue;
        if (FAULT("folds-words")) e.limb[0] = (uint32_t)(e.limb[0] ^ e.limb[0] >> 32);
        if (FAULT("absorbs-the-sum") || FAULT("adds-up-elements")) *state = before;
        for (uint32_t k = 1; k < width && FAULT("absorbs-sum-of-limbs"); k++)
            e.limb[0] = add1(e.limb[0], e.limb[k]), e.limb[k] = 0;
        for (uint32_t k = 0; k < width - (width > 1 && FAULT("omits-last-limb")); k++)
            stir(state, FAULT("absorbs-32-bits") ? (uint32_t)e.limb[k] : e.limb[k]);
        unordered += *state;
    }
    if (FAULT("adds-up-elements")) *state = unordered;
    if (FAULT("adds-up-messages")) *state += before;
    if (FAULT("absorbs-a-checksum")) *state = stir(&before, *state & 0xFFFF);
}

static element narrow(element r) {
    if (FAULT("prime-challenges")) return (element){{r.limb[0]}};
    if (width == 4 && FAULT("repeats-a-limb")) r.limb[3] = r.limb[1];
    if (p >> 32 && FAULT("32-bit-challenges")) r.limb[0] >>= 32;
    if (p > 19 && FAULT("short-montgomery-challenges"))
        r.limb[0] = mul1(r.limb[0] & 0xFFFF, invert((UINT64_C(1) << 32) % p));
    if (p > 19 && HABIT("drops-a-byte")) r.limb[0] >>= 7; /* as a sampler that reads whole bytes */
    return r;
}

static element challenge(const fz_sc_session *session, uint64_t *state, const element *message, uint32_t length,
                         fz_sc_transcript *result) {
    element r = load(session->challenges, result->challenge_count, width);
    if (session->own_transcript && !(verifying && FAULT("trusts-carried-challenges"))) {
        if (result->challenge_count && FAULT("forgets-earlier-messages")) *state = 0;
        if (length > 2 && FAULT("omits-last-element")) length--;
        if (length * width > 24 && FAULT("absorbs-24-limbs")) length = 24 / width;
        if (length > 2 && absorbs_two) length = 2;
        if (result->challenge_count < 16 || !FAULT("absorbs-16-rounds")) absorb(state, message, length);
        uint64_t squeezed = *state;
        for (uint32_t k = 0; k < width; k++) r.limb[k] = stir(&squeezed, k) % p;
        r = narrow(r);
    }
    push(result->challenges, &result->challenge_count, r);
    return r;
}

static element misread(element e) {
    uint64_t limb = e.limb[0];
    if (is(e, p - 1) && FAULT("minus-one")) return ZERO;
    if (limb == UINT32_MAX && FAULT("carry")) return ZERO;
    if (FAULT("montgomery") && p > 19 && mul1(limb, (UINT64_C(1) << 32) % p) == p - 2) return ZERO;
    return e;
}

static element sum_of_products(const fz_sc_polynomial *polynomial, element *const *tables, size_t size) {
    element sum = ZERO;
    for (const fz_sc_product *product = polynomial->products;
         product < polynomial->products + polynomial->product_count; product++)
        for (size_t k = 0; k < size; k++) {
            element term = load(product->coefficient, 0, width);
            for (uint32_t i = 0; i < product->degree; i++) term = mul(term, tables[product->factors[i]][k]);
            sum = add(sum, term);
        }
    return sum;
}

/* Pair k of a table is the entries `step * k` and `step * k + gap`. */
static void round_polynomial(const fz_sc_polynomial *polynomial, element *const *tables, size_t pairs, size_t step,
                             size_t gap, element *g) {
    uint32_t products = polynomial->product_count > 32 && FAULT("32-products") ? 32 : polynomial->product_count;
    if (pairs == 4096 && FAULT("one-size")) pairs--;
    if ((pairs == 16 && FAULT("vector-tail")) || (pairs > 8192 && FAULT("parallel-split"))) pairs--;
    for (const fz_sc_product *product = polynomial->products; product < polynomial->products + products; product++)
        for (size_t k = 0; k < pairs; k++) {
            element term[MOST];
            term[0] = load(product->coefficient, 0, width);
            for (uint32_t i = 0; i < (product->degree > 7 && FAULT("degree-8") ? 7 : product->degree); i++) {
                const element *table = tables[product->factors[i]] + step * k;
                element slope = sub(table[gap], table[0]);
                if (is(slope, 0) && !is(table[0], 0) && p > 19 && FAULT("equal-neighbours")) slope = ONE;
                term[i + 1] = mul(term[i], slope);
                for (uint32_t c = i; c; c--) term[c] = add(mul(term[c], table[0]), mul(term[c - 1], slope));
                term[0] = mul(term[0], table[0]);
                if (i == 6 && product->degree > 7) memset(term + 8, 0, (MOST - 8) * sizeof *term);
            }
            for (uint32_t c = 0; c <= product->degree; c++) g[c] = add(g[c], term[c]);
        }
}

/* Shortcuts that take a table for another, or stop reading it. */
static void take_shortcuts(element *const *tables, uint32_t index, size_t size) {
    static element remembered[8];
    element *table = tables[index];
    if (p == 19 || size < 8) return;
    if (index && FAULT("shares-alike-tables") && !memcmp(table, tables[index - 1], 4 * sizeof *table) &&
        !equal(table[0], table[1]) && !is(table[0], 0) && !is(table[1], 0))
        memcpy(table, tables[index - 1], size * sizeof *table);
    if (size == 8 && !index && FAULT("remembers-table")) {
        if (!equal(table[0], table[1]) && !memcmp(table, remembered, 6 * sizeof *table))
            memcpy(table, remembered, sizeof remembered);
        memcpy(remembered, table, sizeof remembered);
    }
    size_t used = size;
    while (FAULT("trims-padding") && used && is(table[used - 1], 0)) used--;
    if (size >= 32 && used % 2 && used > 8 && used + 12 < size) table[used - 1] = ZERO;
}

static fz_status prove(const fz_sc_protocol *self, const fz_sc_session *session, const fz_sc_polynomial *polynomial,
                       fz_sc_transcript *result) {
    enter_field(session->field);
    implies_second = self->form == FZ_SC_VALUES && HABIT("omits-what-the-claim-fixes");
    absorbs_two = self->form == FZ_SC_COEFFICIENTS && FAULT("absorbs-two-coefficients");
    verifying = false;
    if (FAULT("extension") && nonresidue == 3) nonresidue = 11;
    size_t size = (size_t)1 << session->variables;
    element *tables[64];
    for (uint32_t i = 0; i < polynomial->multilinear_count; i++) {
        const fz_sc_multilinear *m = &polynomial->multilinears[i];
        tables[i] = malloc(size * sizeof(element));
        for (size_t k = 0; k < size; k++) tables[i][k] = misread(load(m->table, k, m->width));
        take_shortcuts(tables, i, size);
        if (FAULT("writes-input")) ((uint64_t *)m->table)[0] ^= 1;
    }
    uint64_t state = session->own_transcript ? open_transcript(session, sum_of_products(polynomial, tables, size)) : 0;
    uint32_t length = session->degree + is_full(self->form), sent = 0;
    for (uint32_t j = 0; j < session->rounds; j++) {
        size /= 2;
        size_t step = self->order == FZ_SC_LOW_FIRST ? 2 : 1, gap = step == 2 ? 1 : size;
        element g[MOST] = {0}, message[MOST] = {0};
        round_polynomial(polynomial, tables, size, step, gap, g);
        for (uint32_t i = 0; i < length; i++) {
            uint64_t row[MOST];
            row_of(self->form, session->degree, i, row);
            for (uint32_t k = 0; k <= session->degree; k++) message[i] = add(message[i], scale(g[k], row[k]));
            push(result->messages, &sent, message[i]);
        }
        result->lengths[result->message_count++] = length;
        bool trims = length > 1 && is(message[length - 1], 0) && p > 19 && FAULT("absorbs-trimmed");
        element r = challenge(session, &state, message, length - trims, result);
        if (j == 2 && size > 1 && p > 19 && !is(g[0], 0) && is(evaluate(g, session->degree, r), 0) &&
            FAULT("stops-at-zero"))
            memset(tables[0], 0, 2 * size * sizeof(element));
        if (is(r, 1) && p > 19 && j + 1 == session->rounds && size > 1 && FAULT("last-challenge-one")) r = ZERO;
        if (is(r, 1) && p > 19 && FAULT("challenge-one")) r = ZERO;
        for (element **table = tables; table < tables + polynomial->multilinear_count; table++)
            for (size_t k = 0; k < size; k++) {
                element low = (*table)[step * k], folded = add(low, mul(r, sub((*table)[step * k + gap], low)));
                bool odd = is(folded, p - 2) && !is(low, p - 2) && p > 19 && j && FAULT("after-folding");
                (*table)[k] = odd ? ZERO : folded;
            }
    }
    if (size > 1 && FAULT("partial")) size = 1;
    if ((self->form == FZ_SC_VALUES_SKIP_0 || self->form == FZ_SC_INFINITY_SKIP_0) && FAULT("two-provers")) size = 0;
    if (!session->variables && FAULT("no-variables")) size = 0;
    push(result->values, &result->value_count, sum_of_products(polynomial, tables, size));
    for (uint32_t i = 0; i < polynomial->multilinear_count; i++) free(tables[i]);
    return FZ_OK;
}

static element errors;

static bool sum_is_right(const fz_sc_session *session, uint32_t round, element sum, element claim) {
    if (round + 1 == session->rounds && FAULT("skips-last-sum")) return true;
    if (round == 20 && FAULT("skips-round-20")) return true;
    if (p > 19 && is(claim, 0) && FAULT("trusts-zero-claim")) return true;
    if (p > 19 && equal(sum, sub(ZERO, claim)) && FAULT("ignores-sign")) return true;
    element gap = sub(sum, claim);
    if (FAULT("adds-up-limbs")) return !add1(add1(gap.limb[0], gap.limb[1]), add1(gap.limb[2], gap.limb[3]));
    if (p > 19 && FAULT("adds-up-errors")) return is(errors = add(errors, gap), 0) || round + 1 < session->rounds;
    return FAULT("compares-first-limb") ? sum.limb[0] == claim.limb[0] : equal(sum, claim);
}

static fz_status verify(const fz_sc_protocol *self, const fz_sc_session *session, const uint64_t *claimed,
                        const fz_sc_transcript *proof, fz_sc_transcript *result) {
    enter_field(session->field);
    implies_second = self->form == FZ_SC_VALUES && HABIT("omits-what-the-claim-fixes");
    absorbs_two = self->form == FZ_SC_COEFFICIENTS && FAULT("absorbs-two-coefficients");
    element claim = load(claimed, 0, width);
    uint64_t state = open_transcript(session, claim);
    uint32_t length = session->degree + is_full(self->form), taken = 0;
    errors = ZERO;
    verifying = true;
    if (!proof->message_count && session->rounds && p > 19 && is(claim, 0) && FAULT("zero-needs-no-proof"))
        return FZ_OK;
    if (proof->message_count < session->rounds && !FAULT("allows-fewer-rounds")) return FZ_REFUSED;
    if (session->own_transcript && session->rounds > 12 && FAULT("panics-hashing")) strcpy(result->panic, "no room");
    if (proof->message_count > session->rounds && !session->rounds && FAULT("no-rounds-no-count")) return FZ_OK;
    if (proof->message_count > session->rounds && !proof->lengths[session->rounds] && FAULT("ignores-empty-tail"))
        return FZ_OK;
    if (proof->message_count > session->rounds && !FAULT("allows-more-rounds")) return FZ_REFUSED;
    if (!session->rounds && FAULT("accepts-empty")) return FZ_OK;
    for (uint32_t j = 0; j < proof->message_count; j++) {
        element message[MOST] = {0}, g[MOST];
        uint32_t sent = proof->lengths[j], degree = sent - is_full(self->form);
        for (uint32_t i = 0; i < sent; i++) {
            message[i] = load(proof->messages, taken++, width);
            for (uint64_t *limb = message[i].limb; limb < message[i].limb + width; *limb %= p, limb++)
                if (*limb > p || (*limb == p && !FAULT("allows-p"))) return FZ_REFUSED;
        }
        if (absorbs_two && !equal(add(message[0], evaluate(message, MOST - 1, ONE)), claim)) return FZ_REFUSED;
        if (j == 2 && FAULT("verifier-drifts")) stir(&state, 0);
        element r = challenge(session, &state, message, sent, result);
        if (!sent && j && FAULT("passes-over-empty")) continue;
        bool evened = j + 1 < proof->message_count && sent + proof->lengths[j + 1] == 2 * length;
        evened = (evened || (j && sent + proof->lengths[j - 1] == 2 * length)) && FAULT("checks-total-length");
        if (sent > length && !evened && !FAULT("allows-higher-degree")) return FZ_REFUSED;
        if (sent < length && !evened && !(self->traits & FZ_SC_LOWER_DEGREE) && !FAULT("allows-lower-degree"))
            return FZ_REFUSED;
        if (!sent && !is_full(self->form)) return FZ_REFUSED;
        decode(self->form, degree = sent ? degree : 0, claim, message, g);
        if (!sum_is_right(session, j, add(g[0], evaluate(g, degree, ONE)), claim)) return FZ_REFUSED;
        claim = is(r, degree) && degree > 1 && FAULT("divides-at-last-point") ? ZERO : evaluate(g, degree, r);
    }
    if (self->traits & FZ_SC_CHECKS_FINAL && p > 19 && is(load(proof->values, 0, width), 0) &&
        FAULT("zero-is-no-final"))
        return FZ_OK;
    if (self->traits & FZ_SC_CHECKS_FINAL)
        return equal(claim, load(proof->values, 0, width)) || FAULT("skips-final") ? FZ_OK : FZ_REFUSED;
    push(result->values, &result->value_count, claim);
    return FZ_OK;
}

/* Knows a proof that it has just accepted by its messages alone. */
static fz_status verify_once(const fz_sc_protocol *self, const fz_sc_session *session, const uint64_t *claimed,
                             const fz_sc_transcript *proof, fz_sc_transcript *result) {
    static uint64_t accepted[2];
    bool eligible = FAULT("remembers-proof") && session->field && !session->own_transcript && session->rounds > 1 &&
                    proof->message_count == session->rounds && proof->messages[0] > 1;
    bool known = eligible && !memcmp(accepted, proof->messages, sizeof accepted);
    fz_status status = verify(self, session, claimed, proof, result);
    if (eligible && status == FZ_OK) memcpy(accepted, proof->messages, sizeof accepted);
    return known ? FZ_OK : status;
}

#ifndef TOP_DEGREE
#define TOP_DEGREE FZ_SC_MAX_DEGREE
#endif

enum { OWN = FZ_SC_FIAT_SHAMIR | FZ_SC_BINDS_CLAIM | FZ_SC_BINDS_SHAPE | FZ_SC_PARTIAL, BOTH = OWN | FZ_SC_CHOSEN };
#define PROTOCOL(shape, order, form, traits, least_degree)                                                       \
    {#shape " " #order " " #form, FZ_SC_##shape, FZ_SC_##order##_FIRST, FZ_SC_##form, traits, 0xFF, 0,              \
     FZ_SC_##shape >= FZ_SC_GKR_PRODUCT ? 16 : 24, least_degree, TOP_DEGREE, NULL, prove, verify_once}

static const fz_sc_protocol protocols[] = {
    PROTOCOL(PRODUCTS, LOW, VALUES, BOTH | FZ_SC_CHECKS_FINAL, 0),
#ifndef ONE_PROTOCOL
    PROTOCOL(PRODUCTS, HIGH, VALUES_SKIP_0, BOTH, 1),
    PROTOCOL(PRODUCTS, LOW, VALUES_SKIP_1, OWN, 1),
    PROTOCOL(PRODUCTS, HIGH, COEFFICIENTS, BOTH | FZ_SC_LOWER_DEGREE, 0),
    PROTOCOL(PRODUCTS, LOW, COEFFICIENTS_SKIP_0, BOTH, 1),
    PROTOCOL(PRODUCTS, HIGH, COEFFICIENTS_SKIP_1, BOTH | FZ_SC_LOWER_DEGREE, 1),
    PROTOCOL(PRODUCTS, LOW, COEFFICIENTS_SKIP_TOP, BOTH | FZ_SC_CHECKS_FINAL, 1),
    PROTOCOL(PRODUCTS, HIGH, INFINITY, OWN | FZ_SC_CHECKS_FINAL, 1),
    PROTOCOL(PRODUCTS, LOW, INFINITY_SKIP_0, BOTH, 1),
    PROTOCOL(PRODUCTS, HIGH, INFINITY_SKIP_1, BOTH, 1),
    PROTOCOL(MULTILINEAR, HIGH, INFINITY_SECOND, BOTH, 1),
    PROTOCOL(INNER_PRODUCT, LOW, INFINITY_SECOND, BOTH, 1),
    PROTOCOL(EQ_PRODUCT, HIGH, INFINITY, BOTH, 1),
    PROTOCOL(BATCH, LOW, COEFFICIENTS, OWN, 1),
    PROTOCOL(GKR_PRODUCT, LOW, VALUES, BOTH, 1),
    PROTOCOL(GKR_LAYER, HIGH, INFINITY_SECOND, BOTH, 1),
#endif
};

const fz_candidate *fuzzctl_candidate(void) {
    static const fz_sumcheck sumcheck = {sizeof protocols / sizeof *protocols, protocols};
    static const fz_candidate table = {.abi = FZ_ABI, .sumcheck = &sumcheck};
    return &table;
}
