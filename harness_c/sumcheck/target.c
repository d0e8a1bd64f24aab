/* The sumcheck target: its operations, and the edges that its cases reach. */
#include "parts.h"

#define SHARED_PARAMS "field", "variables", "rounds", "degree", "order", "form", "own_transcript", "seed", "named_only"
#define PROVER(name) {name, {SHARED_PARAMS}, {"protocol", "polynomial", "challenges"}, {"transcript", "fault"}}

static const fz_op ops[] = {
    [FZ_SC_MULTILINEAR] = PROVER("Sumcheck_Prove_Multilinear"),
    [FZ_SC_INNER_PRODUCT] = PROVER("Sumcheck_Prove_InnerProduct"),
    [FZ_SC_EQ_PRODUCT] = PROVER("Sumcheck_Prove_EqProduct"),
    [FZ_SC_BATCH] = PROVER("Sumcheck_Prove_Batch"),
    [FZ_SC_PRODUCTS] = PROVER("Sumcheck_Prove_Products"),
    [FZ_SC_GKR_PRODUCT] = PROVER("Sumcheck_Prove_GkrProduct"),
    [FZ_SC_GKR_LAYER] = PROVER("Sumcheck_Prove_GkrLayer"),
    [OP_VERIFY] = {"Sumcheck_Verify", {SHARED_PARAMS}, {"protocol", "proof", "claim"}, {"transcript", "fault"}},
    [OP_TRANSCRIPT] = {"Sumcheck_FiatShamir", {SHARED_PARAMS, "forged_round"}, {"protocol", "polynomial"},
                       {"transcript", "fault", "earlier"}},
    [OP_BINDING] = {"Sumcheck_Challenges", {SHARED_PARAMS, "edit_round", "edit", "edit_element"},
                    {"protocol", "proof", "claim", "delta"}, {"transcript", "fault", "earlier"}},
};

static const char *const probes[] = {
    [PROBE_SHAPE] = "operation",
    [PROBE_ROUNDS] = "rounds",
    [PROBE_DEGREE] = "degree",
    [PROBE_TERMS] = "monomials",
    [PROBE_MESSAGE] = "0, 1 or p - 1 in a message",
    [PROBE_CHALLENGE] = "challenge on an interpolation point",
    [PROBE_VERDICT] = "the check that decides a proof",
    [PROBE_SURVIVED] = "rounds before a wrong sum",
};

static uint32_t basic_values(uint32_t set) { return palette_size((sc_field)set, BASIC); }
static uint32_t carry_values(uint32_t set) { return palette_size((sc_field)set, CARRY); }
static uint32_t montgomery_values(uint32_t set) { return palette_size((sc_field)set, MONTGOMERY); }
static uint32_t rounds(uint32_t set) { return (void)set, SC_MAX_VARIABLES; }
static uint32_t many(uint32_t set) { return (void)set, 248; }
static uint32_t two(uint32_t set) { return (void)set, 2; }
static uint32_t five(uint32_t set) { return (void)set, 5; }
static uint32_t crowds(uint32_t set) { return (void)set, CROWD_SIZES; }

enum { NOT_19 = (1u << SC_FIELD_COUNT) - 2 };
enum { SUMS = 1 << FZ_SC_PRODUCTS | 1 << FZ_SC_BATCH };
enum { SEVERAL = SUMS | 1 << FZ_SC_INNER_PRODUCT | 1 << FZ_SC_GKR_LAYER };

/* A prover's edge runs on whichever of the candidate's provers the case's key picks. */
#define PROVING(name_, parent_, title_, class_, ...)                                                              \
    .edge = {.name = name_, .parent = parent_, .op = FZ_SC_PRODUCTS, .title = title_, .category = "prover",       \
             .bug_class = class_, .location = "the prover's messages and final value", .severity = "high",        \
             .seal = seal_prover, __VA_ARGS__}
#define VERIFYING(name_, parent_, title_, class_, location_, severity_, ...)                                      \
    .edge = {.name = name_, .parent = parent_, .op = OP_VERIFY, .title = title_, .category = "verifier",          \
             .bug_class = class_, .location = location_, .severity = severity_, .seal = seal_verifier, __VA_ARGS__}
#define HASHING(name_, parent_, title_, class_, severity_, ...)                                                   \
    .edge = {.name = name_, .parent = parent_, .op = OP_TRANSCRIPT, .title = title_, .category = "transcript",    \
             .bug_class = class_, .location = "the Fiat-Shamir transform", .severity = severity_,                 \
             .seal = seal_prover, __VA_ARGS__}
#define BINDING(name_, parent_, title_, class_, severity_, ...)                                                   \
    .edge = {.name = name_, .parent = parent_, .op = OP_BINDING, .title = title_, .category = "transcript",       \
             .bug_class = class_, .location = "the Fiat-Shamir transform", .severity = severity_,                 \
             .seal = seal_verifier, .only_sets = NOT_19, __VA_ARGS__}

/* An edge's parent is the one that a fault found through it would most likely show under too. */
static const style styles[] = {
    {PROVING("plain", NULL, "Proofs for generic polynomials", "round-polynomial", .budget = 256)},
    {PROVING("monomials", "plain", "Sparse polynomials of up to 8 monomials", "sparse", .budget = 64),
     .content = TERMS},
    {PROVING("many-terms", "monomials", "Up to 256 monomials", "sparse", .positions = many), .content = MANY_TERMS},
    {PROVING("repeated-terms", "monomials", "A monomial that appears twice", "sparse", .budget = 32),
     .content = REPEATED_TERMS},
    {PROVING("cancelling-terms", "repeated-terms", "Monomials that cancel", "sparse", .budget = 32),
     .content = CANCELLING_TERMS},
    {PROVING("given-terms", "monomials", "Monomials copied from the fuzzer's bytes", "sparse", .budget = 4),
     .content = GIVEN_TERMS},
    {PROVING("edge-values", "monomials", "Values at 0, 1 and p - 1", "field-arithmetic", .variants = VALUE_VARIANTS,
             .positions = basic_values, .budget = 120),
     .content = EDGE_VALUES, .palette = BASIC},
    {PROVING("zero-polynomial", "edge-values", "A polynomial or factor with no terms", "degenerate", .budget = 16),
     .content = ZERO},
    {PROVING("carry-values", "edge-values", "Values at the carry boundaries of a reduction", "field-arithmetic",
             .variants = VALUE_VARIANTS, .positions = carry_values, .only_sets = NOT_19),
     .content = EDGE_VALUES, .palette = CARRY},
    {PROVING("montgomery-values", "carry-values", "Values whose Montgomery form is on a boundary", "field-arithmetic",
             .variants = VALUE_VARIANTS, .positions = montgomery_values, .only_sets = NOT_19),
     .content = EDGE_VALUES, .palette = MONTGOMERY},
    {PROVING("paired-values", "montgomery-values", "Entries whose sum, difference or product is on a boundary",
             "field-arithmetic", .variants = NEIGHBOUR_VARIANTS, .budget = 96),
     .content = NEIGHBOURS},
    {PROVING("folded-values", "paired-values", "Tables that fold to boundary values", "field-arithmetic", .variants = 3,
             .positions = rounds),
     .content = FOLDED},
    {PROVING("padded-tables", "paired-values", "Tables that are padded, or 0 but for one entry", "sparse",
             .variants = 4, .budget = 96),
     .content = PADDED},
    {PROVING("related-tables", "paired-values", "Tables that are equal, nearly equal, or satisfy a zero check",
             "aliasing", .variants = 5, .budget = 120),
     .content = RELATED, .shapes = SEVERAL},
    {PROVING("message-values", "paired-values", "A claim, message or final value of 0, 1 or p - 1, from generic tables",
             "degenerate", .variants = AIM_VARIANTS, .positions = rounds, .only_sets = NOT_19),
     .content = LISTED, .aimed = true},
    {PROVING("many-products", "plain", "Up to 256 products, of up to 64 tables", "round-polynomial", .variants = 3,
             .positions = crowds),
     .many_products = true, .shapes = SUMS},
    {PROVING("edge-challenges", "edge-values", "Challenges on interpolation points and boundaries", "challenge",
             .variants = 4, .positions = rounds),
     .edge_challenges = true},
    {PROVING("no-variables", "plain", "A polynomial in no variables", "degenerate", .budget = 16),
     .no_variables = true},
    {PROVING("degree-zero", "plain", "A constant, or a sum of no products", "degenerate", .variants = 2, .budget = 8),
     .constant = true},
    {PROVING("partial-run", "edge-challenges", "Fewer rounds than variables", "partial", .variants = 2,
             .positions = rounds, .budget = 96),
     .partial = true},
    {PROVING("own-challenges", "plain", "Proofs under the candidate's own transcript", "round-polynomial",
             .budget = 96),
     .own_transcript = true},
    {PROVING("prove-state", "paired-values", "The prover tells near-identical calls apart", "state/stale-table",
             .variants = 4, .budget = 48),
     .content = LISTED, .in_a_row = true},

    {VERIFYING("honest-proof", NULL, "Proofs that pass every check", "completeness", "the verifier's reduction", "high",
               .budget = 128)},
    {VERIFYING("proof-values", "honest-proof", "Messages at boundaries, constant or zero", "field-arithmetic",
               "the verifier's reduction", "high", .variants = 6, .budget = 144),
     .content = EDGE_VALUES},
    {VERIFYING("proof-challenges", "honest-proof", "Challenges on interpolation points and boundaries", "interpolation",
               "the verifier's reduction", "high", .variants = 4, .positions = rounds, .budget = 192),
     .edge_challenges = true},
    {VERIFYING("wrong-sum", "honest-proof", "One round whose g(0) + g(1) misses the claim", "soundness",
               "the sum check", "critical", .variants = ERROR_KINDS, .positions = rounds),
     .lie = WRONG_SUM},
    {VERIFYING("edited-message", "wrong-sum", "One edited element", "soundness", "the sum check", "critical",
               .variants = ERROR_KINDS, .positions = rounds, .budget = 64),
     .lie = EDITED},
    {VERIFYING("decoy-sum", "wrong-sum", "A sum that only looks like the claim, or misses a claim of 0", "soundness",
               "the sum check", "critical", .variants = SUM_DECOYS + 1, .positions = rounds, .budget = 132),
     .lie = DECOY_SUM, .zeros_from = SUM_DECOYS},
    {VERIFYING("cancelling-errors", "wrong-sum", "Two checks that miss by equal or opposite amounts", "soundness",
               "the sum check", "critical", .variants = 2 * ERROR_KINDS, .positions = rounds, .budget = 96),
     .lie = CANCELLING},
    {VERIFYING("wrong-final", "honest-proof", "A final value that misses the last claim", "soundness",
               "the final check", "critical", .variants = ERROR_KINDS, .budget = 48),
     .lie = WRONG_FINAL},
    {VERIFYING("decoy-final", "wrong-final",
               "A final value that only looks like the last claim, or misses a claim of 0",
               "soundness", "the final check", "critical", .variants = WHOLE_MESSAGE + 1, .budget = 56),
     .lie = DECOY_FINAL, .zeros_from = WHOLE_MESSAGE},
    {VERIFYING("false-claim", "wrong-final", "A false claim kept consistent in every round", "soundness",
               "the final check", "critical", .variants = ERROR_KINDS, .budget = 48),
     .lie = FALSE_CLAIM},
    {VERIFYING("degree-too-high", "honest-proof", "A message that is too long", "proof-shape", "the degree check",
               "critical", .variants = LENGTH_VARIANTS, .positions = rounds, .budget = 84),
     .lie = TOO_LONG, .zeros_from = ZEROS_ONE_OFF},
    {VERIFYING("degree-too-low", "degree-too-high", "A message that is too short", "proof-shape", "the degree check",
               "medium", .variants = LENGTH_VARIANTS, .positions = rounds, .budget = 84),
     .lie = TOO_SHORT, .zeros_from = ZEROS_ONE_OFF},
    {VERIFYING("too-few-rounds", "honest-proof", "A proof that ends early", "proof-shape", "the number of rounds",
               "high", .variants = 4, .budget = 32),
     .lie = MISSING_ROUNDS, .zeros_from = 2},
    {VERIFYING("too-many-rounds", "too-few-rounds", "A proof that goes on", "proof-shape", "the number of rounds",
               "medium", .variants = EXTRA_VARIANTS, .budget = 72),
     .lie = EXTRA_ROUNDS},
    {VERIFYING("out-of-range", "honest-proof", "A value at or above the modulus", "encoding",
               "the encoding of elements", "low", .variants = 4, .positions = rounds, .budget = 48),
     .lie = OUT_OF_RANGE},
    {VERIFYING("no-rounds", "wrong-final", "A claim about no variables, true and false", "degenerate",
               "the final check", "high", .variants = 2, .budget = 16),
     .no_variables = true},
    {VERIFYING("constant-messages", "honest-proof", "A degree bound of 0", "degenerate", "the verifier's reduction",
               "medium", .budget = 8),
     .constant = true},
    {VERIFYING("verify-state", "wrong-sum", "The verifier tells near-identical proofs apart", "state/stale-check",
               "the verifier's reduction", "critical", .variants = 4, .budget = 48),
     .in_a_row = true},

    {HASHING("same-challenges", NULL, "Prover and verifier draw the same challenges", "completeness", "high",
             .budget = 64)},
    {HASHING("transcript-values", "same-challenges",
             "The same challenges for messages with zeros, or of a lower degree",
             "completeness", "high", .variants = VALUE_VARIANTS, .positions = basic_values, .budget = 60),
     .content = EDGE_VALUES, .palette = BASIC},
    {HASHING("carried-challenges", "same-challenges", "A challenge that a proof carries is not taken on trust",
             "weak-fiat-shamir", "critical", .positions = rounds, .budget = 48),
     .lie = WRONG_CHALLENGE},

    {BINDING("steady-challenges", NULL, "The same proof gives the same challenges", "completeness", "high",
             .budget = 16)},
    {BINDING("binds-messages", "steady-challenges", "Changing a message changes the later challenges",
             "weak-fiat-shamir", "critical", .variants = 2 * ERROR_KINDS, .positions = rounds),
     .edits = {EDIT_ONE, EDIT_BALANCED}},
    {BINDING("binds-order", "binds-messages", "Swapping two elements or messages changes the later challenges",
             "weak-fiat-shamir", "high", .variants = 2, .positions = rounds, .budget = 96),
     .edits = {EDIT_SWAP_ELEMENTS, EDIT_SWAP_MESSAGES}},
    {BINDING("message-collisions", "binds-order", "No two messages give one challenge", "weak-fiat-shamir", "high",
             .variants = 3, .positions = two, .budget = 96),
     .edits = {EDIT_EACH_BIT, EDIT_EACH_PLACE, EDIT_MANY}, .family = true},
    {BINDING("challenge-range", "steady-challenges", "Challenges come from the whole field", "challenge-space", "high",
             .positions = two, .budget = 32),
     .edits = {EDIT_SPREAD}, .family = true},
    {BINDING("binds-context", "steady-challenges", "Changing what was absorbed before changes the challenges",
             "weak-fiat-shamir", "high", .budget = 16),
     .edits = {EDIT_CONTEXT}},
    {BINDING("binds-claim", "steady-challenges", "Changing the claim changes the challenges", "weak-fiat-shamir",
             "high", .variants = ERROR_KINDS, .budget = 48),
     .edits = {EDIT_CLAIM}},
    {BINDING("binds-shape", "steady-challenges", "Changing the rounds or the degree changes the challenges",
             "weak-fiat-shamir", "medium", .variants = 3, .positions = five, .budget = 120),
     .edits = {EDIT_ROUNDS, EDIT_DEGREE, EDIT_TRADE}},
};

_Static_assert(FZ_COUNT(styles) + FZ_MAX_SIZE < FZ_MAX_EDGES, "the tally has a row for each edge and each size");

const style *style_of(const fz_case *recipe) { return &styles[recipe->edge]; }

static void init(void) {
    sc_init();
    init_palettes();
}

const fz_target *fz_describe(void) {
    static const fz_edge *edges[FZ_COUNT(styles)];
    static fz_target target = {
        .name = "sumcheck", .standard = "Sumcheck",
        .ops = ops, .op_count = FZ_COUNT(ops),
        .edges = edges, .edge_count = FZ_COUNT(edges),
        .probes = probes, .probe_count = FZ_COUNT(probes),
        .max_extra = 8 * GIVEN_TERM,
        .search_size = SEARCHED_VARIABLES, .max_size = SC_MAX_VARIABLES,
        .init = init, .adopt = adopt, .expect = expect, .invoke = invoke, .judge = judge,
    };
    for (size_t i = 0; i < FZ_COUNT(edges); i++) edges[i] = &styles[i].edge;
    memcpy(target.sets, field_names, sizeof field_names);
    return &target;
}
