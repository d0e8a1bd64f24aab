/* Proofs for the candidate's verifier. A dishonest one breaks one rule, and the rounds after it
 * follow on as a verifier without that rule would expect, so that nothing else gives it away. */
#include "parts.h"

typedef uint64_t message[FZ_SC_MAX_LENGTH * SC_MAX_WIDTH];

static element challenge(const forgery *f, uint32_t round) {
    return element_at(f->job.challenges, round, f->job.from.width);
}

static bool must_be_constant(const forgery *f) { return f->proof->message_count < f->constants; }

static void encode_constant(const sc_wire *wire, element sum, uint64_t *m) {
    message coefficients = {0};
    put_element(coefficients, 0, sc_width(wire->field), halved(wire->field, sum));
    sc_encode(wire, coefficients, m);
}

/* Any message whose g(0) + g(1) is `sum`. Each consistent proof is that of some polynomial. */
static void compose(const forgery *f, const sc_wire *wire, element sum, uint64_t *m) {
    const source *from = &f->job.from;
    if (must_be_constant(f)) return encode_constant(wire, sum, m);
    bool edges = f->job.style->content == EDGE_VALUES;
    uint32_t variant = f->job.recipe->variant, length = sc_message_length(wire);
    for (uint32_t i = 0; i < length && !f->zeros; i++)
        put_element(m, i, from->width, draw(from, edges ? (palette)(BASIC + variant % 3) : GENERIC));
    if (edges && variant == 3) encode_constant(wire, sum, m);
    if (edges && variant == 4) memset(m, 0, sizeof(message));
    if (edges && variant == 5 && wire->degree) { /* a leading coefficient of 0 */
        message coefficients;
        memcpy(coefficients, m, sizeof coefficients);
        put_element(coefficients, wire->degree, from->width, small(0));
        if (wire->degree > 1) balance(&(sc_wire){wire->field, SC_COEFFICIENTS, wire->degree}, coefficients, sum, 0, 1);
        else put_element(coefficients, 0, from->width, halved(wire->field, sum));
        sc_encode(wire, coefficients, m);
    }
    balance(wire, m, sum, fz_below(from->rng, 2), !!wire->degree);
}

/* Sends `length` elements, and moves the claim on as if they were read under `reading`. */
static void send(forgery *f, const uint64_t *m, uint32_t length, const sc_wire *reading) {
    f->earlier = f->running;
    f->running = reduce_claim(reading, f->running, m, challenge(f, f->proof->message_count));
    add_message(f->proof, m, length);
}

static void send_consistent(forgery *f, const sc_wire *wire) {
    message m = {0};
    compose(f, wire, f->running, m);
    send(f, m, sc_message_length(wire), wire);
}

static element error(const forgery *f) { return draw_error(&f->job.from, f->job.recipe->variant); }

static void send_sum(forgery *f, element sum) {
    message m = {0};
    compose(f, &f->wire, sum, m);
    send(f, m, sc_message_length(&f->wire), &f->wire);
}

/* A verifier may pass over a message with nothing in it, and keep its claim. */
static void maybe_keep_claim(forgery *f) {
    if (fz_below(f->job.from.rng, 2)) f->running = f->earlier;
}

static element decoy(const forgery *f) {
    sc_field field = f->wire.field;
    switch (f->zeros ? WHOLE_MESSAGE : f->job.recipe->variant) {
    case NOTHING: return small(0);
    case NEGATIVE: return minus(field, small(0), f->running);
    case DOUBLE: return plus(field, f->running, f->running);
    case HALF: return halved(field, f->running);
    case LAST_CLAIM: return f->earlier;
    case FIRST_CLAIM: return f->claim;
    default: return draw(&f->job.from, GENERIC);
    }
}

static void send_decoy(forgery *f) {
    const fz_sc_transcript *proof = f->proof;
    message m = {0};
    uint32_t variant = f->job.recipe->variant, length = sc_message_length(&f->wire);
    if (variant < WHOLE_MESSAGE || f->zeros) return send_sum(f, decoy(f));
    if (variant == CONSTANT) encode_constant(&f->wire, decoy(f), m);
    if (variant == RIGHT_AT_0) {
        compose(f, &f->wire, decoy(f), m);
        put_element(m, 0, proof->width, f->running);
    }
    if (variant == REPLAYED && proof->message_count)
        memcpy(m, proof->messages + message_offset(proof, proof->message_count - 1), length * proof->width * sizeof *m);
    send(f, m, length, &f->wire);
    if (variant == ALL_ZERO) maybe_keep_claim(f);
}

static void send_edited(forgery *f) {
    message m = {0};
    uint32_t length = sc_message_length(&f->wire), width = f->job.from.width, index = fz_below(f->job.from.rng, length);
    compose(f, &f->wire, f->running, m);
    put_element(m, index, width, plus(f->wire.field, element_at(m, index, width), error(f)));
    send(f, m, length, &f->wire);
}

/* Variants: a true message of another degree, here or in every round; one that is right once its
 * tail is ignored or filled with zeros; a much longer or an empty one; and one for whose length
 * another makes up. */
static void send_wrong_length(forgery *f, bool longer) {
    message m = {0};
    sc_wire other = {f->wire.field, f->wire.form, longer ? f->wire.degree + 1 : f->wire.degree - 1};
    uint32_t variant = f->job.recipe->variant, length = sc_message_length(&f->wire), width = f->job.from.width;
    bool far = variant == FAR_OFF || variant == ZEROS_FAR_OFF;
    if ((variant < ONE_OFF || variant == EVENED_OUT) && sc_message_length(&other)) return send_consistent(f, &other);
    compose(f, &f->wire, f->running, m);
    uint32_t sent = longer ? length + (far ? 3 : 1) : far ? 0 : length - 1;
    for (uint32_t i = length; i < sent; i++)
        put_element(m, i, width, far ? draw(&f->job.from, GENERIC) : small(0));
    for (uint32_t i = sent; i < length; i++) put_element(m, i, width, small(0));
    if (sent && sent < length) balance(&f->wire, m, f->running, 1, 0);
    send(f, m, sent, &f->wire);
    if (!sent) maybe_keep_claim(f);
}

/* The right value plus a multiple of p, within the bits that an encoding has. */
static void send_out_of_range(forgery *f) {
    const source *from = &f->job.from;
    message m = {0};
    uint64_t p = from->p, top = p >> 32 ? ~UINT64_C(0) : p >> 8 ? UINT32_MAX : UINT8_MAX;
    uint64_t choices[] = {p, p + 1, top, p >> 32 ? p + (top - p) / 2 : UINT64_C(2) << (63 - __builtin_clzll(p))};
    uint64_t wide = choices[f->job.recipe->variant % FZ_COUNT(choices)];
    uint32_t length = sc_message_length(&f->wire), at = fz_below(from->rng, length * from->width);
    compose(f, &f->wire, f->running, m);
    if (must_be_constant(f)) wide = m[at] < top - p ? m[at] + p : wide;
    m[at] = wide % p;
    balance(&f->wire, m, f->running, at / from->width, !!f->wire.degree);
    send(f, m, length, &f->wire);
    f->proof->messages[message_offset(f->proof, f->proof->message_count - 1) + at] = wide;
}

static void send_lie(forgery *f, lie kind) {
    switch (kind) {
    case WRONG_SUM: return send_sum(f, plus(f->wire.field, f->running, error(f)));
    case DECOY_SUM: return send_decoy(f);
    case EDITED: return send_edited(f);
    case TOO_LONG: return send_wrong_length(f, true);
    case TOO_SHORT: return send_wrong_length(f, false);
    case OUT_OF_RANGE: return send_out_of_range(f);
    default: return send_consistent(f, &f->wire);
    }
}

static void tell(forgery *f, lie kind) {
    const fz_case *recipe = f->job.recipe;
    uint32_t sent = f->rounds, at = recipe->position % (f->rounds + !f->rounds), step = 1 + is_gkr(f->job.protocol);
    bool lengths = kind == TOO_LONG || kind == TOO_SHORT;
    bool everywhere = lengths && recipe->variant == OTHER_DEGREE_THROUGHOUT;
    uint32_t evening = lengths && recipe->variant == EVENED_OUT ? (at + 1) % f->rounds : at;
    if (kind == EXTRA_ROUNDS) sent += step * (1 + recipe->variant / 2 % 2);
    if (kind == MISSING_ROUNDS) sent = recipe->variant % 2 ? 0 : sent - step;

    element at_the_end = f->running;
    for (uint32_t j = 0; j < sent; j++) {
        if (j >= f->rounds && recipe->variant == EMPTY_EXTRA) add_message(f->proof, f->claim.limb, 0);
        else if (j == at || everywhere) send_lie(f, kind);
        else send_lie(f, j != evening ? HONEST : kind == TOO_LONG ? TOO_SHORT : TOO_LONG);
        if (j < f->rounds) at_the_end = f->running;
    }
    /* A verifier may stop after its own number of rounds, or follow the proof to its end. */
    if (kind == EXTRA_ROUNDS && recipe->variant % 2) f->running = at_the_end;
    if (kind == WRONG_FINAL || kind == FALSE_CLAIM) f->running = plus(f->wire.field, f->running, error(f));
    if (kind == DECOY_FINAL) f->running = decoy(f);
}

/* Two checks that are off by equal or opposite amounts, for a verifier that tests only their total. */
static void tell_cancelling(forgery *f) {
    const source *from = &f->job.from;
    uint32_t checks = f->rounds + !!(f->job.protocol->traits & FZ_SC_CHECKS_FINAL);
    uint32_t first = f->job.recipe->position % checks, second = (first + 1 + fz_below(from->rng, checks - 1)) % checks;
    element gap = error(f), other = f->job.recipe->variant < ERROR_KINDS ? minus(from->field, small(0), gap) : gap;
    for (uint32_t j = 0; j <= f->rounds; j++) {
        element off = first == second ? small(0) : j == first ? gap : j == second ? other : small(0);
        element value = plus(from->field, f->running, off);
        if (j < f->rounds) send_sum(f, value);
        else f->running = value;
    }
}

/* Adds to g a polynomial with as many roots as the degree allows that carries the error in the
 * claim. A challenge on a root makes the claim true from then on. */
static void add_lie(const forgery *f, element gap, uint64_t *g) {
    sc_field field = f->wire.field;
    uint32_t width = f->job.from.width, degree = f->wire.degree, first = fz_below(f->job.from.rng, 19);
    message lie = {1};
    for (uint32_t k = 1; k <= degree; k++) {
        element root = small((first + k) % 19);
        for (uint32_t i = k + 1; i--;) {
            element below = i ? element_at(lie, i - 1, width) : small(0);
            put_element(lie, i, width, minus(field, below, times(field, root, element_at(lie, i, width))));
        }
    }
    sc_wire coefficients = {field, SC_COEFFICIENTS, degree};
    element sum = message_sum(&coefficients, lie);
    if (same(sum, small(0)))
        put_element(lie, 0, width, plus(field, element_at(lie, 0, width), small(1))), sum = small(2);
    element scale = over(field, gap, sum);
    for (uint32_t i = 0; i <= degree; i++)
        put_element(g, i, width, plus(field, element_at(g, i, width), times(field, scale, element_at(lie, i, width))));
}

/* The best prover for a false claim about a real polynomial: f times a power of one monomial. */
static void defend_false_claim(forgery *f) {
    const source *from = &f->job.from;
    enum { TERM_COUNT = 3 };
    uint32_t masks[TERM_COUNT], width = from->width, degree = f->wire.degree;
    uint64_t values[TERM_COUNT * SC_MAX_WIDTH], claims[(SC_MAX_VARIABLES + 1) * SC_MAX_WIDTH];
    uint64_t honest[SC_MAX_VARIABLES * SC_MAX_MESSAGE * SC_MAX_WIDTH];
    for (uint32_t t = 0; t < TERM_COUNT; t++) {
        masks[t] = (uint32_t)fz_next(from->rng) % (1u << f->rounds);
        put_element(values, t, width, draw(from, GENERIC));
    }
    sc_multilinear factors[] = {{SC_MONOMIALS, 0, 1, masks, values}, {SC_MONOMIALS, 0, TERM_COUNT, masks, values}};
    sc_product product = {.coefficient = {1}, .degree = degree, .factors = {1}};
    sc_polynomial polynomial = {from->field, f->rounds, SC_LOW_FIRST, 2, factors, 1, &product};
    sc_wire coefficients = {from->field, SC_COEFFICIENTS, degree};
    sc_prove(&polynomial, &coefficients, f->rounds, f->job.challenges, honest, claims);

    f->running = f->claim = plus(from->field, element_at(claims, 0, width), error(f));
    for (uint32_t j = 0; j < f->rounds; j++) {
        message m;
        uint64_t *g = honest + j * (degree + 1) * width;
        add_lie(f, minus(from->field, f->running, element_at(claims, j, width)), g);
        sc_encode(&f->wire, g, m);
        sc_horner(from->field, degree + 1, g, challenge(f, j).limb, f->running.limb);
        add_message(f->proof, m, sc_message_length(&f->wire));
    }
    f->running = element_at(claims, f->rounds, width);
}

/* Fills in the claim and the messages, and leaves the final value in `running`. */
void forge(forgery *f, bool own_challenges) {
    const style *style = f->job.style;
    uint32_t variant = f->job.recipe->variant;
    f->zeros = style->zeros_from && variant >= style->zeros_from;
    f->claim = f->zeros ? small(0) : draw(&f->job.from, style->content == EDGE_VALUES ? BASIC : GENERIC);
    f->earlier = f->running = f->claim;
    if (style->lie == FALSE_CLAIM && !own_challenges) defend_false_claim(f);
    else if (style->lie == CANCELLING) tell_cancelling(f);
    else tell(f, style->no_variables && variant ? WRONG_FINAL : style->lie);
}
