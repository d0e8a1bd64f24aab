/* Seals the cases that start with the candidate's prover: proofs, and checks of its transcript. */
#include "parts.h"

/* The cost of a case doubles with n, so each n from 4 up has fewer size bytes than the last. */
uint32_t searched_size(const fz_case *recipe) {
    static const uint8_t first_byte[] = {16, 48, 100, 156, 200, 226, 240, 248, 252, 254, 255};
    if (recipe->lifted) return recipe->size < SC_MAX_VARIABLES ? recipe->size : SC_MAX_VARIABLES;
    uint32_t n = 1;
    while (n <= FZ_COUNT(first_byte) && recipe->size >= first_byte[n - 1]) n++;
    return n;
}

/* Roughly the prime-field multiplications of a proof: what AFL++ may spend, and a lifted case. */
static const uint64_t SEARCH_WORK = UINT64_C(1) << 13, LIFTED_WORK = UINT64_C(1) << 27;

enum { REPEATED_VARIABLES = 16 }; /* the most for a case that needs several proofs */

static uint64_t work(const statement *s) {
    uint64_t factors = 0, width = sc_width(s->field);
    for (uint32_t i = 0; i < s->product_count; i++) factors += s->products[i].degree;
    return factors * (s->degree + 1) * width * width << s->n;
}

/* Generic challenges avoid the interpolation points, even in the field of 19. */
void choose_challenges(sealing *job, uint32_t rounds, uint32_t degree) {
    const source *from = &job->from;
    uint32_t kinds = challenge_kinds(degree), kind = job->recipe->position, variant = job->recipe->variant;
    uint32_t chosen = fz_below(from->rng, rounds + !rounds);
    for (uint32_t j = 0; j < rounds; j++) {
        element r = draw(from, GENERIC);
        if (from->field == SC_F19 && r.limb[0] <= degree) r = small(17);
        if (job->style->edge_challenges) {
            if (variant == 2) kind = fz_below(from->rng, kinds);
            if (variant == 3) r = j ? element_at(job->challenges, 0, from->width) : r;
            else if (variant || j == chosen) r = draw_challenge(from, degree, kind);
        }
        put_element(job->challenges, j, from->width, r);
    }
}

uint32_t within_limits(const fz_sc_protocol *protocol, uint32_t n) {
    uint32_t step = 1 + is_gkr(protocol);
    if (n < protocol->min_variables) n = protocol->min_variables;
    n += n % step;
    return n <= protocol->max_variables ? n : protocol->max_variables - protocol->max_variables % step;
}

/* A searched case keeps its shape and gives up variables. A lifted one keeps n, and gives up first
 * its shape and then its extension field. */
static void fit_to_budget(sealing *job, uint32_t shape, statement *s) {
    lay_out(job, shape, s);
    if (!job->recipe->lifted) {
        while (work(s) > SEARCH_WORK && s->n > (job->style->many_products ? 1 : 3) &&
               within_limits(job->protocol, s->n - 1 - is_gkr(job->protocol)) < s->n)
            s->n -= 1 + is_gkr(job->protocol);
        return;
    }
    /* Most keep to shapes that are cheap for their size, so that one case seldom takes the time of a hundred. */
    uint64_t usual = UINT64_C(1) << (s->n + 8);
    uint64_t most = s->n > SEARCHED_VARIABLES && job->recipe->seed % 8 && usual < LIFTED_WORK ? usual : LIFTED_WORK;
    while (work(s) >= most && shape) lay_out(job, --shape, s);
    if (work(s) >= LIFTED_WORK && job->protocol->fields >> prime_field(s->field) & 1) {
        s->field = prime_field(s->field);
        job->from = source_of(s->field, job->from.rng);
        lay_out(job, shape, s);
    }
}

/* A near twin of the call, and then the call again, for a prover that remembers too much. */
static void add_twin(sealing *job, const fz_call *first, statement *s) {
    enum { OTHER_CHALLENGE, OTHER_ENTRY, SWAPPED_ENTRIES, OTHER_COEFFICIENT };
    fz_rng *rng = job->from.rng;
    fz_call *twin = fz_add(job->batch, first->op);
    *twin = *fz_add(job->batch, first->op) = *first;
    uint32_t variant = job->recipe->variant, width = job->from.width;
    if (variant == OTHER_CHALLENGE && first->params[OWN_TRANSCRIPT]) {
        twin->params[SEED] ^= 1;
    } else if (variant == OTHER_CHALLENGE) {
        put_element(job->challenges, fz_below(rng, s->n), width, draw(&job->from, GENERIC));
        twin->inputs[CHALLENGES] = fz_keep(job->batch, job->challenges, first->inputs[CHALLENGES].len);
    } else if (variant == OTHER_COEFFICIENT && job->protocol->shape == FZ_SC_PRODUCTS) {
        put_element(s->products[fz_below(rng, s->product_count)].coefficient, 0, width, draw(&job->from, GENERIC));
    } else {
        alter_values(&job->from, &s->multilinears[fz_below(rng, s->multilinear_count)], variant == SWAPPED_ENTRIES);
    }
    twin->inputs[POLYNOMIAL] = write_statement(job->batch, s);
}

void seal_prover(fz_batch *batch, const fz_case *recipe) {
    static statement s;
    const style *style = style_of(recipe);
    fz_rng rng = {recipe->seed};
    sealing job = {.batch = batch, .recipe = recipe, .style = style, .from = source_of((sc_field)recipe->set, &rng)};
    bool transcript = style->edge.op == OP_TRANSCRIPT, own = transcript || style->own_transcript;
    uint32_t n = style->no_variables ? 0 : searched_size(recipe), key = recipe->key;
    if (!n && !style->no_variables) n = 1;

    wanted needs = {
        .field = job.from.field,
        .variables = recipe->lifted || !n ? n : ANY_SIZE,
        .prover = true,
        .verifier = transcript,
        .constants = style->constant,
        .shapes = style->shapes,
        .traits = (own ? FZ_SC_FIAT_SHAMIR : 0) | (style->partial ? FZ_SC_PARTIAL : 0) |
                  (style->edge_challenges || style->content == FOLDED ? FZ_SC_CHOSEN : 0),
    };
    job.protocol = pick_protocol(&needs, &key);
    if (!job.protocol || ((style->aimed || style->in_a_row) && n > REPEATED_VARIABLES)) {
        add_call(batch, style->edge.op, needs.field, NULL);
        return;
    }
    s.field = needs.field;
    /* The same under every edge, or a fault that depends on n would seem to depend on the edge. */
    s.n = within_limits(job.protocol, n);
    fit_to_budget(&job, key % SHAPES, &s);
    uint32_t degree = is_gkr(job.protocol) ? 2 : s.degree, rounds = s.n;
    if (style->partial && s.n > 1) rounds = 1 + recipe->position % (s.n - 1);
    choose_challenges(&job, s.n, degree);
    if (style->partial && recipe->variant)
        put_element(job.challenges, rounds - 1, job.from.width, draw_challenge(&job.from, degree, fz_below(&rng, 256)));
    fill_in(&job, &s);

    fz_call *call = add_call(batch, transcript ? OP_TRANSCRIPT : job.protocol->shape, s.field, job.protocol);
    own |= !(job.protocol->traits & FZ_SC_CHOSEN);
    call->params[VARIABLES] = s.n;
    call->params[ROUNDS] = rounds;
    call->params[DEGREE] = degree;
    call->params[OWN_TRANSCRIPT] = own;
    if (style->aimed) aim(&job, call, &s);
    call->inputs[POLYNOMIAL] = write_statement(batch, &s);
    if (own) call->params[SEED] = (int64_t)(fz_next(&rng) >> 11); /* exact as a JSON number */
    else call->inputs[CHALLENGES] = fz_keep(batch, job.challenges, rounds * job.from.width * sizeof(uint64_t));
    if (style->in_a_row) add_twin(&job, call, &s);
    if (style->lie == WRONG_CHALLENGE) call->params[FORGED_ROUND] = 1 + recipe->position % s.n;
    batch->size = (int32_t)s.n;
}
