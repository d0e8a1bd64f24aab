/* What a sumcheck candidate puts in fz_candidate.sumcheck: a list of protocols, each a prover, a
 * verifier or both. docs/sumcheck.md explains them.
 *
 * An element is `width` limbs, each below the field's characteristic and in plain (not Montgomery)
 * form. Limb i is the coefficient of x^i. Variable i is bit i of a table index. */
#ifndef FUZZCTL_CANDIDATE_SUMCHECK_H
#define FUZZCTL_CANDIDATE_SUMCHECK_H

#include "candidate.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    FZ_SC_MAX_PROTOCOLS = 16,
    FZ_SC_MAX_WIDTH = 4,
    FZ_SC_MAX_DEGREE = 16,
    FZ_SC_MAX_ROUNDS = 32,
    FZ_SC_MAX_LENGTH = 20, /* elements in one message */
    FZ_SC_MAX_VALUES = 4
};

typedef enum {
    FZ_SC_F19,
    FZ_SC_M31,
    FZ_SC_BABYBEAR,
    FZ_SC_KOALABEAR,
    FZ_SC_GOLDILOCKS,
    FZ_SC_BABYBEAR4,  /* x^4 = 11 */
    FZ_SC_KOALABEAR4, /* x^4 = 3 */
    FZ_SC_GOLDILOCKS2 /* x^2 = 7 */
} fz_sc_field;

typedef enum {
    FZ_SC_LOW_FIRST, /* round j binds variable j: entries 2k and 2k + 1 fold together */
    FZ_SC_HIGH_FIRST /* round j binds variable n - 1 - j: the two halves fold together */
} fz_sc_order;

/* How a round polynomial g = c0 + c1 X + ... + cd X^d is sent; g(inf) is cd. */
typedef enum {
    FZ_SC_VALUES,                /* g(0), g(1), ..., g(d) */
    FZ_SC_VALUES_SKIP_0,         /* g(1), ..., g(d) */
    FZ_SC_VALUES_SKIP_1,         /* g(0), g(2), ..., g(d) */
    FZ_SC_COEFFICIENTS,          /* c0, c1, ..., cd */
    FZ_SC_COEFFICIENTS_SKIP_0,   /* c1, ..., cd */
    FZ_SC_COEFFICIENTS_SKIP_1,   /* c0, c2, ..., cd */
    FZ_SC_COEFFICIENTS_SKIP_TOP, /* c0, ..., c(d-1) */
    FZ_SC_INFINITY,              /* g(0), ..., g(d-1), g(inf) */
    FZ_SC_INFINITY_SKIP_0,       /* g(1), ..., g(d-1), g(inf) */
    FZ_SC_INFINITY_SKIP_1,       /* g(0), g(2), ..., g(d-1), g(inf); at d = 1, g(0) */
    FZ_SC_INFINITY_SECOND        /* g(0), g(inf), g(2), ..., g(d-1); at d = 1, g(0) */
} fz_sc_form;

/* The polynomials that a prover takes, in terms of its multilinears m0, m1, ... In the GKR shapes
 * n is even, x is the half of the variables that is bound first, and the degree is 2. */
typedef enum {
    FZ_SC_MULTILINEAR,   /* m0 */
    FZ_SC_INNER_PRODUCT, /* m0 m1 */
    FZ_SC_EQ_PRODUCT,    /* m0 m1, where m0 has a `point` */
    FZ_SC_BATCH,         /* m0 a^(k-1) + m1 a^(k-2) + ... + m(k-1), one product each */
    FZ_SC_PRODUCTS,      /* any sum of products */
    FZ_SC_GKR_PRODUCT,   /* m0(x, y) m1(x) m2(y) */
    FZ_SC_GKR_LAYER      /* m0(x, y) (m2(x) + m3(y)) + m1(x, y) m2(x) m3(y), m2 and m3 the same */
} fz_sc_shape;

typedef enum {
    FZ_SC_CHOSEN = 1,       /* runs under given challenges; otherwise it always draws its own */
    FZ_SC_FIAT_SHAMIR = 2,  /* can draw them from a transcript of its messages */
    FZ_SC_BINDS_CLAIM = 4,  /* the library says that its transcript absorbs the claim */
    FZ_SC_BINDS_SHAPE = 8,  /* likewise the number of rounds and the degree */
    FZ_SC_PARTIAL = 16,     /* the prover can stop after fewer rounds than it has variables */
    FZ_SC_CHECKS_FINAL = 32, /* the verifier is given the final value, and compares it itself */
    FZ_SC_LOWER_DEGREE = 64, /* a message may be that of a lower degree than the bound */
    FZ_SC_SHARED_VERIFIER = 128 /* another protocol lists its verifier too, and has it tested */
} fz_sc_trait;

typedef struct {
    uint32_t field, variables, rounds, degree;
    uint32_t own_transcript; /* draw challenges, after absorbing `seed` or seeding from it */
    uint64_t seed;
    /* FZ_SC_MAX_ROUNDS elements. With own_transcript, a verifier finds here what the prover drew,
     * for a library whose proofs carry that. */
    const uint64_t *challenges;
} fz_sc_session;

typedef struct {
    uint32_t width;        /* limbs per entry: 1 where the table lies in the prime field */
    const uint64_t *table; /* the 2^n values on {0,1}^n */
    const uint64_t *point; /* the n elements of w if this is eq(w, x), or NULL */
} fz_sc_multilinear;

typedef struct {
    uint64_t coefficient[FZ_SC_MAX_WIDTH];
    uint32_t degree;
    uint32_t factors[FZ_SC_MAX_DEGREE]; /* indices into `multilinears`; they may repeat */
} fz_sc_product;

typedef struct {
    uint32_t multilinear_count, product_count;
    const fz_sc_multilinear *multilinears;
    const fz_sc_product *products;
} fz_sc_polynomial;

/* A proof, or a party's view of one. As a result it arrives empty, with `width` set. */
typedef struct {
    uint32_t width;
    uint32_t message_count, challenge_count, value_count;
    uint32_t lengths[FZ_SC_MAX_ROUNDS];
    uint64_t messages[FZ_SC_MAX_ROUNDS * FZ_SC_MAX_LENGTH * FZ_SC_MAX_WIDTH]; /* end to end */
    /* Every challenge that was drawn, even if the proof was then refused. */
    uint64_t challenges[FZ_SC_MAX_ROUNDS * FZ_SC_MAX_WIDTH];
    /* The claim that is left after the last round, once for each way the library reports it. */
    uint64_t values[FZ_SC_MAX_VALUES * FZ_SC_MAX_WIDTH];
    char panic[256]; /* the message of a panic or exception that the adapter caught */
} fz_sc_transcript;

typedef struct fz_sc_protocol {
    const char *name;
    uint32_t shape, order, form, traits;
    uint32_t fields; /* bit f for each fz_sc_field f */
    /* The library's own limits. The degree's apply to FZ_SC_PRODUCTS alone. */
    uint32_t min_variables, max_variables, min_degree, max_degree;
    const void *context; /* the adapter's own */

    fz_status (*prove)(const struct fz_sc_protocol *self, const fz_sc_session *session,
                       const fz_sc_polynomial *polynomial, fz_sc_transcript *result);
    /* `proof` has any number of messages of any lengths, and the final value. Pass a limb that is
     * out of range through the library's own decoder. */
    fz_status (*verify)(const struct fz_sc_protocol *self, const fz_sc_session *session,
                        const uint64_t *claim, const fz_sc_transcript *proof,
                        fz_sc_transcript *result);
} fz_sc_protocol;

typedef struct fz_sumcheck {
    uint32_t count;
    const fz_sc_protocol *protocols;
} fz_sumcheck;

#ifdef __cplusplus
}
#endif
#endif
