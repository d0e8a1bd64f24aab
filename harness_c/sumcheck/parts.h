/* What the files of the sumcheck target share. docs/sumcheck.md describes the stored calls. */
#ifndef FUZZCTL_SUMCHECK_PARTS_H
#define FUZZCTL_SUMCHECK_PARTS_H

#include <stdbool.h>
#include <string.h>

#include "candidate_sumcheck.h"
#include "sumcheck.h"
#include "target.h"

/* A prover's operation is its fz_sc_shape, so that faults in different provers stay apart. */
enum { OP_VERIFY = FZ_SC_GKR_LAYER + 1, OP_TRANSCRIPT, OP_BINDING };
enum {
    FIELD, VARIABLES, ROUNDS, DEGREE, ORDER, FORM, OWN_TRANSCRIPT, SEED, NAMED_ONLY, EDIT_ROUND, EDIT, EDIT_ELEMENT
};
enum { FORGED_ROUND = EDIT_ROUND }; /* of OP_TRANSCRIPT, counted from 1 */
enum { PROTOCOL, POLYNOMIAL, PROOF = POLYNOMIAL, CHALLENGES, CLAIM = CHALLENGES, DELTA };
enum { TRANSCRIPT, FAULT, EARLIER };
enum {
    EDIT_NONE, EDIT_CLAIM, EDIT_ROUNDS, EDIT_DEGREE, EDIT_TRADE, EDIT_CONTEXT,
    /* of one message, and then families of such */
    EDIT_ONE, EDIT_BALANCED, EDIT_SWAP_ELEMENTS, EDIT_SWAP_MESSAGES, EDIT_SPREAD,
    EDIT_EACH_BIT, EDIT_EACH_PLACE, EDIT_MANY, EDIT_KINDS
};
enum {
    PROBE_SHAPE, PROBE_ROUNDS, PROBE_DEGREE, PROBE_TERMS, PROBE_MESSAGE, PROBE_CHALLENGE,
    PROBE_VERDICT, PROBE_SURVIVED
};

static inline bool takes_proof(uint32_t op) { return op == OP_VERIFY || op == OP_BINDING; }
static inline bool edits_message(int64_t edit) { return edit >= EDIT_ONE; }
static inline bool edits_shape(int64_t edit) { return edit >= EDIT_ROUNDS && edit <= EDIT_TRADE; }
static inline bool takes_delta(int64_t edit) { return edit && edit != EDIT_CONTEXT; }
static inline uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* elements.c: arithmetic for building cases, and the values at which it tends to break. */

typedef struct {
    uint64_t limb[SC_MAX_WIDTH];
} element;

typedef enum { GENERIC, BASIC, CARRY, MONTGOMERY, PALETTES } palette;

typedef struct {
    sc_field field;
    uint32_t width;
    uint64_t p;
    fz_rng *rng;
} source;

extern const char *const field_names[SC_FIELD_COUNT];
sc_field prime_field(sc_field field);
source source_of(sc_field field, fz_rng *rng);

static inline element element_at(const uint64_t *limbs, size_t index, uint32_t width) {
    element e = {{0}};
    for (uint32_t i = 0; i < width; i++) e.limb[i] = limbs[index * width + i];
    return e;
}

static inline void put_element(uint64_t *limbs, size_t index, uint32_t width, element e) {
    for (uint32_t i = 0; i < width; i++) limbs[index * width + i] = e.limb[i];
}

static inline element small(uint64_t value) { return (element){{value}}; }
static inline bool same(element a, element b) { return !memcmp(&a, &b, sizeof a); }

element plus(sc_field field, element a, element b);
element minus(sc_field field, element a, element b);
element times(sc_field field, element a, element b);
element over(sc_field field, element a, element b);
element halved(sc_field field, element a);
element radix(sc_field field, unsigned bits);
bool in_range(sc_field field, const uint64_t *limbs, size_t count);

void init_palettes(void);
uint32_t palette_size(sc_field field, palette colours);
bool on_a_palette(sc_field field, uint64_t limb);
element palette_value(const source *from, palette colours, uint32_t index);
element draw(const source *from, palette colours);
element draw_challenge(const source *from, uint32_t degree, uint32_t kind);
uint32_t challenge_kinds(uint32_t degree);
element draw_error(const source *from, uint32_t kind);
enum { ERROR_KINDS = 8 };

/* messages.c: transcripts, in memory and as words. */

bool is_full(sc_form form);
size_t message_offset(const fz_sc_transcript *t, uint32_t round); /* in limbs */
void clear_transcript(fz_sc_transcript *t, sc_field field);
void add_message(fz_sc_transcript *t, const uint64_t *limbs, uint32_t length);
element reduce_claim(const sc_wire *wire, element claim, const uint64_t *message, element challenge);
element message_sum(const sc_wire *wire, const uint64_t *message);
void balance(const sc_wire *wire, uint64_t *message, element claim, uint32_t keep, uint32_t wanted);
uint32_t partner(const sc_wire *wire, uint32_t length, uint32_t index, uint64_t choice);
void raise_degree(const sc_wire *wire, element claim, const uint64_t *challenges, fz_sc_transcript *t);
bool fits_limits(const fz_sc_transcript *t);
size_t transcript_room(uint32_t width);
size_t write_transcript(const fz_sc_transcript *t, uint8_t *out);
bool read_transcript(fz_in in, sc_field field, fz_sc_transcript *t);

/* statement.c: a polynomial as words, and as the oracle and the candidate take it. */

enum { MAX_MULTILINEARS = 64, MAX_PRODUCTS = 256 };
typedef enum { MONOMIALS, TABLE, EQ, RANDOM, MIXED, KINDS } kind;

typedef struct {
    kind kind;
    uint32_t width, count;
    uint64_t parameter; /* the shift of a TABLE, or the seed of RANDOM and MIXED */
    const uint64_t *masks, *values;
} multilinear;

typedef struct {
    sc_field field;
    uint32_t n, multilinear_count, product_count, degree;
    multilinear multilinears[MAX_MULTILINEARS];
    sc_product products[MAX_PRODUCTS];
} statement;

fz_in write_statement(fz_batch *batch, const statement *s);
bool read_statement(fz_in in, sc_field field, uint32_t n, statement *s);
const statement *load_statement(const fz_call *call); /* valid until the next load */
const fz_sc_polynomial *loaded_tables(void);
bool loaded_tables_intact(void);
element honest_proof(const fz_call *call, sc_order order, const uint64_t *challenges, fz_sc_transcript *t);

/* protocols.c: what the candidate offers. */

const char *adopt(const fz_candidate *table, void *library);
fz_status prove_nothing(const fz_sc_protocol *self, const fz_sc_session *session, const fz_sc_polynomial *polynomial,
                        fz_sc_transcript *result);
typedef struct {
    sc_field field;
    uint32_t variables; /* or ANY_SIZE */
    uint32_t traits;
    uint32_t shapes; /* bit i for fz_sc_shape i; 0 for all */
    bool prover, verifier, constants, full_form;
} wanted;
enum { ANY_SIZE = 255 };
const fz_sc_protocol *pick_protocol(const wanted *needs, uint32_t *key);
const fz_sc_protocol *protocol_for(fz_call *call, const statement *s);
const fz_sc_protocol *named_protocol(fz_in name);
const char *protocol_names(void);
uint32_t least_degree(const fz_sc_protocol *protocol);
uint32_t greatest_degree(const fz_sc_protocol *protocol);
bool is_gkr(const fz_sc_protocol *protocol);
fz_call *add_call(fz_batch *batch, uint32_t op, sc_field field, const fz_sc_protocol *protocol);

/* flat.c: libraries that export only rust_run_sumcheck. */

const fz_sc_protocol *adopt_flat(void *library);
bool is_flat(const fz_sc_protocol *protocol);
bool flat_can_take(const statement *s);
fz_status prove_flat(const statement *s, uint64_t seed, fz_sc_transcript *result, fz_verdict *fault);

/* prover_cases.c, shapes.c, tables.c, aim.c, verifier_cases.c and forgeries.c: sealing. */

typedef enum {
    DENSE, TERMS, MANY_TERMS, REPEATED_TERMS, CANCELLING_TERMS, GIVEN_TERMS, ZERO, EDGE_VALUES,
    NEIGHBOURS, FOLDED, PADDED, RELATED, LISTED
} content;

typedef enum {
    HONEST, FALSE_CLAIM, WRONG_FINAL, WRONG_SUM, EDITED, TOO_LONG, TOO_SHORT, EXTRA_ROUNDS,
    MISSING_ROUNDS, OUT_OF_RANGE, DECOY_SUM, DECOY_FINAL, CANCELLING, WRONG_CHALLENGE
} lie;

/* An edge, and the one way in which its cases differ from plain ones. */
typedef struct {
    fz_edge edge;
    content content;
    palette palette;
    lie lie;
    uint8_t edits[4];    /* by variant, over and over, up to the first 0 */
    uint32_t shapes;     /* as in `wanted` */
    uint32_t zeros_from; /* from this variant on, if not 0, a claim of 0 is proved by messages of zeros */
    bool edge_challenges, no_variables, constant, partial, own_transcript, many_products, aimed, in_a_row, family;
} style;

/* AFL++ goes on to n = 12 where that is cheap; lifting covers the costlier shapes too. */
enum { SEARCHED_VARIABLES = 7 };
enum { SHAPES = 10, VALUE_VARIANTS = 5, NEIGHBOUR_VARIANTS = 4, CROWD_SIZES = 25, GIVEN_TERM = 12 };
enum { AIM_SUM, AIM_VALUE, AIM_COEFFICIENT, AIM_NEXT_CLAIM, AIM_SLOPE, AIM_VARIANTS };
enum {
    OTHER_DEGREE, OTHER_DEGREE_THROUGHOUT, ONE_OFF, FAR_OFF, EVENED_OUT, ZEROS_ONE_OFF, ZEROS_FAR_OFF, LENGTH_VARIANTS
};
enum { EMPTY_EXTRA = 4, ONLY_EXTRA, EXTRA_VARIANTS };
/* What a careless check may take for the claim. Those from WHOLE_MESSAGE on are for sums alone. */
enum { NOTHING, NEGATIVE, DOUBLE, HALF, LAST_CLAIM, FIRST_CLAIM, WHOLE_MESSAGE };
enum { ALL_ZERO = WHOLE_MESSAGE, CONSTANT, RIGHT_AT_0, REPLAYED, SUM_DECOYS };

typedef struct {
    fz_batch *batch;
    const fz_case *recipe;
    const style *style;
    const fz_sc_protocol *protocol;
    source from;
    uint64_t challenges[FZ_SC_MAX_ROUNDS * SC_MAX_WIDTH];
} sealing;

typedef struct {
    sealing job;
    sc_wire wire;
    uint32_t rounds;
    uint32_t constants; /* under challenges that are not ours, so many rounds must have constant messages */
    bool zeros;
    element claim, running, earlier; /* the first claim, the latest, and the one before that */
    fz_sc_transcript *proof;
} forgery;

const style *style_of(const fz_case *recipe);
uint32_t searched_size(const fz_case *recipe);
uint32_t within_limits(const fz_sc_protocol *protocol, uint32_t n);
void choose_challenges(sealing *job, uint32_t rounds, uint32_t degree);
void lay_out(const sealing *job, uint32_t shape, statement *s);
void fill_in(const sealing *job, statement *s);
void alter_values(const source *from, multilinear *m, bool swap);
void aim(const sealing *job, const fz_call *call, statement *s);
void forge(forgery *f, bool own_challenges);
void seal_prover(fz_batch *batch, const fz_case *recipe);
void seal_verifier(fz_batch *batch, const fz_case *recipe);

/* calls.c, verdicts.c and fiat_shamir.c: running and judging. */

static inline sc_wire wire_of(const fz_call *call) {
    return (sc_wire){(sc_field)call->params[FIELD], (sc_form)call->params[FORM], (uint32_t)call->params[DEGREE]};
}

void expect(fz_batch *batch, fz_call *call);
fz_status invoke(const fz_call *call, const fz_in *inputs, fz_out *outputs);
void judge(const fz_call *call, const fz_answer *answer, fz_verdict *verdict);
fz_sc_session session_of(const fz_call *call, const uint64_t *challenges);
fz_status run_verifier(const fz_sc_protocol *protocol, const fz_sc_session *session, element claim,
                       const fz_sc_transcript *proof, fz_sc_transcript *result, fz_verdict *fault);
sc_judgement oracle_verdict(const fz_call *call, const fz_sc_protocol *protocol, fz_sc_transcript *proof);
element judge_proof(const fz_call *call, fz_sc_transcript *actual, fz_sc_transcript *expected, fz_verdict *verdict);
bool same_values(const fz_call *call, const fz_sc_transcript *actual, element expected, fz_verdict *verdict);
bool same_challenges(const fz_call *call, const fz_sc_transcript *actual, const uint64_t *expected,
                     fz_verdict *verdict);
void check_transcript(const fz_call *call, fz_sc_transcript *earlier, fz_sc_transcript *later, fz_verdict *verdict);

/* binding.c, collisions.c and spread.c: what a verifier's challenges depend on. */

/* What the verifier is given in one trial. */
typedef struct {
    fz_sc_session session;
    element claim;
    fz_sc_transcript proof;
} setting;

void read_setting(const fz_call *call, setting *given);
bool draws(const fz_call *call, const setting *given, fz_sc_transcript *seen);
bool apply_edit(const fz_call *call, uint32_t trial, setting *given);
void check_binding(const fz_call *call, fz_sc_transcript *before, fz_sc_transcript *after, fz_verdict *verdict);
void check_collisions(const fz_call *call, fz_sc_transcript *one, fz_sc_transcript *other, fz_verdict *verdict);
void check_spread(const fz_call *call, fz_sc_transcript *first, fz_sc_transcript *last, fz_verdict *verdict);

/* Two challenges match by chance once in p, which a campaign would see in a field of 31 bits. Three
 * different pairs must all match, which leaves 2^-92 a challenge. */
enum { TRIALS = 3 };

#endif
