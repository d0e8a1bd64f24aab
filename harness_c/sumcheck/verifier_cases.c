/* Seals the cases that go to the candidate's verifier alone: proofs, and edits for its transcript. */
#include "parts.h"

static void write_arguments(const forgery *f, fz_call *call) {
    fz_batch *batch = f->job.batch;
    uint8_t *words = fz_alloc(batch, transcript_room(f->proof->width));
    call->inputs[PROOF] = (fz_in){words, write_transcript(f->proof, words)};
    call->inputs[CLAIM] = fz_keep(batch, f->claim.limb, f->proof->width * sizeof(uint64_t));
}

/* The proof with one value changed, and then the proof again, for a verifier that remembers too much. */
static void add_twin(forgery *f, const fz_call *first) {
    fz_sc_transcript *proof = f->proof;
    fz_call *twin = fz_add(f->job.batch, OP_VERIFY);
    *twin = *fz_add(f->job.batch, OP_VERIFY) = *first;
    uint64_t *const places[] = {f->claim.limb, proof->messages, proof->challenges, proof->values};
    const uint32_t counts[] = {1, f->rounds * sc_message_length(&f->wire), f->rounds, 1};
    uint32_t variant = f->job.recipe->variant;
    put_element(places[variant], fz_below(f->job.from.rng, counts[variant]), proof->width, draw(&f->job.from, GENERIC));
    write_arguments(f, twin);
}

/* Sets the call's edit, and returns how many rounds must be consistent for the verifier to get to it. */
static uint32_t plan_edit(const forgery *f, fz_call *call) {
    const fz_case *recipe = f->job.recipe;
    const uint8_t *edits = f->job.style->edits;
    uint32_t kinds = (uint32_t)strnlen((const char *)edits, sizeof f->job.style->edits);
    uint32_t edit = kinds ? edits[recipe->variant % kinds] : EDIT_NONE, round = recipe->position % f->rounds;
    if (edit == EDIT_DEGREE && least_degree(f->job.protocol) == greatest_degree(f->job.protocol)) edit = EDIT_ROUNDS;
    call->params[EDIT] = edit;
    if (!takes_delta(edit)) return f->rounds;
    element delta = draw_error(&f->job.from, edit >= EDIT_EACH_BIT || edits_shape(edit) ? 0 : recipe->variant / kinds);
    call->inputs[DELTA] = fz_keep(f->job.batch, delta.limb, f->job.from.width * sizeof(uint64_t));
    if (edits_shape(edit)) call->params[EDIT_ELEMENT] = 1 << recipe->position; /* past a truncated count too */
    if (!edits_message(edit)) return 0;
    call->params[EDIT_ROUND] = round;
    uint32_t length = sc_message_length(&f->wire);
    call->params[EDIT_ELEMENT] = fz_below(f->job.from.rng, 3) ? fz_below(f->job.from.rng, length) : length - 1;
    /* A large family is costly, so few size bytes ask for one. */
    if (edit == EDIT_MANY) call->params[EDIT_ELEMENT] = recipe->size >= 224 ? 9 : 4;
    return round;
}

/* A verifier's work is linear in n, so the last size bytes go all the way up, or to the round that
 * the position names. A family of proofs has few rounds. */
static uint32_t choose_rounds(const fz_case *recipe, const style *style) {
    if (style->family) return 1 + recipe->position;
    if (recipe->lifted || recipe->size < 226) return searched_size(recipe);
    uint32_t n = recipe->size >= 252 ? 12u + 4 * (recipe->size - 252) : searched_size(recipe);
    return n > recipe->position ? n : least(recipe->position + 1, SC_MAX_VARIABLES);
}

static uint32_t clamp(uint32_t x, uint32_t low, uint32_t high) { return x < low ? low : x > high ? high : x; }

void seal_verifier(fz_batch *batch, const fz_case *recipe) {
    static const uint8_t degrees[] = {1, 2, 3, 2, 1, 4, 2, 3, 5, 1, 2, 6, 3, 8, 7, SC_MAX_DEGREE};
    static fz_sc_transcript proof;
    const style *style = style_of(recipe);
    fz_rng rng = {recipe->seed};
    forgery f = {.job = {batch, recipe, style, NULL, source_of((sc_field)recipe->set, &rng), {0}}, .proof = &proof};
    uint32_t key = recipe->key, width = f.job.from.width;
    bool binding = style->edge.op == OP_BINDING;
    bool no_rounds = style->no_variables || (style->lie == EXTRA_ROUNDS && recipe->variant == ONLY_EXTRA);
    wanted needs = {
        .field = f.job.from.field, .variables = no_rounds ? 0 : ANY_SIZE, .verifier = true,
        .constants = style->constant, .traits = binding ? FZ_SC_FIAT_SHAMIR : style->edge_challenges ? FZ_SC_CHOSEN : 0,
        .full_form = style->lie == DECOY_SUM || style->lie == CANCELLING,
    };
    const fz_sc_protocol *protocol = f.job.protocol = pick_protocol(&needs, &key);
    fz_call *call = add_call(batch, style->edge.op, needs.field, protocol);
    if (!protocol) return;

    uint32_t n = choose_rounds(recipe, style);
    f.rounds = no_rounds ? 0 : within_limits(protocol, n + !n);
    uint32_t degree = degrees[key % FZ_COUNT(degrees)];
    if (degree == SC_MAX_DEGREE && fz_below(&rng, 3)) degree -= 1 + fz_below(&rng, 7);
    degree = style->constant ? 0 : clamp(degree, least_degree(protocol), greatest_degree(protocol));
    f.wire = (sc_wire){needs.field, (sc_form)protocol->form, degree};
    if (!sc_message_length(&f.wire)) return;
    bool own = binding || !(protocol->traits & FZ_SC_CHOSEN);
    if (binding) f.constants = plan_edit(&f, call) * is_full(f.wire.form);
    else if (own && protocol->traits & FZ_SC_CHECKS_FINAL) f.constants = FZ_SC_MAX_ROUNDS;
    else if (own && is_full(f.wire.form))
        f.constants = style->lie == EXTRA_ROUNDS ? FZ_SC_MAX_ROUNDS : f.rounds - !!f.rounds;

    clear_transcript(&proof, needs.field);
    choose_challenges(&f.job, f.rounds + (style->lie == EXTRA_ROUNDS ? 4 : 0), degree);
    forge(&f, own);

    proof.challenge_count = own ? 0 : proof.message_count > f.rounds ? proof.message_count : f.rounds;
    memcpy(proof.challenges, f.job.challenges, sizeof proof.challenges);
    proof.value_count = 1;
    put_element(proof.values, 0, width, f.running);
    write_arguments(&f, call);
    call->params[VARIABLES] = call->params[ROUNDS] = f.rounds;
    call->params[DEGREE] = degree;
    call->params[OWN_TRANSCRIPT] = own;
    call->params[SEED] = own ? (int64_t)(fz_next(&rng) >> 11) : 0;
    if (style->in_a_row) add_twin(&f, call);
}
