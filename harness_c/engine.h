/* The one path from bytes to verdicts, as the drivers see it:
 *
 *     fz_prepare (decode, seal, ask the oracle) -> fz_invoke -> fz_judge -> fz_account
 *
 * One engine is built per target. Python reads this header too, so keep it free of macros. */
#ifndef FUZZCTL_ENGINE_H
#define FUZZCTL_ENGINE_H

#include "candidate.h"

enum {
    FZ_MAX_PARAMS = 12,
    FZ_MAX_INPUTS = 8,
    FZ_MAX_OUTPUTS = 4,
    FZ_MAX_CALLS = 16,
    FZ_MAX_OPS = 16,
    FZ_MAX_EDGES = 128,
    FZ_MAX_SETS = 8,
    FZ_MAX_SIZE = 31,
    FZ_MAX_CASE = 4096, /* later bytes of a case are ignored */
    FZ_FEATURES = 16384,
    FZ_BUCKETS = 32, /* feature slots per probe and parameter set */
    /* The AFL++ map: features, the edge and set of the case, findings, the candidate's counters. */
    FZ_MAP_EDGES = 16384,
    FZ_MAP_FINDINGS = 17408,
    FZ_MAP_COUNTERS = 18560,
    FZ_MAP = 65536
};

/* Where each decision lies in a case. Missing bytes read as 0, the simplest choice. */
enum {
    FZ_AT_EDGE = 0,
    FZ_AT_SET = 1,
    FZ_AT_VARIANT = 2,
    FZ_AT_KEY = 3,
    FZ_AT_POSITION = 4, /* 2 bytes */
    FZ_AT_SIZE = 6,
    FZ_AT_LIFT = 7, /* FZ_LIFTED here makes the size byte the size itself, however large */
    FZ_AT_SEED = 8, /* 8 bytes */
    FZ_HEADER = 16, /* what follows is the target's own */
    FZ_LIFTED = 0xA5
};

typedef struct {
    uint32_t edge, set, variant, position; /* each reduced to the edge's range */
    uint8_t key, size, lifted;
    uint64_t seed;
    fz_in extra;
} fz_case;

typedef enum { FZ_EQUAL, FZ_REFUSE, FZ_EQUAL_OR_REFUSE, FZ_SURVIVE, FZ_DO_NOT_SEND } fz_demand;

typedef enum {
    FZ_PASS,
    FZ_DECLINED, /* refused, where the definition allows that */
    FZ_NOT_APPLICABLE,
    FZ_DIFFERS, /* this and all below are findings */
    FZ_REFUSES,
    FZ_ACCEPTS,
    FZ_UNCHECKED, /* accepts, but the definition lets the caller make this check */
    FZ_OVERRUN,   /* wrote outside an output buffer, or into an input */
    FZ_CRASH,
    FZ_OUTCOMES
} fz_outcome;

/* One operation with concrete arguments, and what the definition demands of it. The demand
 * follows from the arguments alone, so a stored call replays without its case. */
typedef struct {
    uint32_t op;
    int64_t params[FZ_MAX_PARAMS];
    fz_in inputs[FZ_MAX_INPUTS];

    fz_demand demand;
    uint8_t delegable;  /* FZ_REFUSE only: accepting is FZ_UNCHECKED */
    const char *reason; /* the rule that decides, with its place in the standard */
    /* `len` sizes the candidate's buffer; `data` is NULL where no bytes are fixed in advance. */
    fz_in expected[FZ_MAX_OUTPUTS];
} fz_call;

typedef struct {
    fz_status status;
    uint8_t overrun;
    fz_in outputs[FZ_MAX_OUTPUTS];
} fz_answer;

typedef struct {
    fz_outcome outcome;
    char detail[512];           /* for a finding: what is wrong, or the first value that differs */
    fz_in expected, actual;     /* the output that differs, if any; valid until the next call */
} fz_verdict;

/* The calls of one case. It owns their memory. */
typedef struct {
    fz_case recipe;
    uint32_t count;
    int32_t size; /* what `status` counts cases by, or -1 */
    int32_t facet; /* what keeps samples of failures apart in place of the op (< FZ_MAX_OPS), or -1 */
    fz_call calls[FZ_MAX_CALLS];
    void *blocks;
} fz_batch;

typedef struct {
    const char *name;
    const char *params[FZ_MAX_PARAMS], *inputs[FZ_MAX_INPUTS], *outputs[FZ_MAX_OUTPUTS];
} fz_op;

/* A kind of case: one edge of the definition, one battery test per parameter set. */
typedef struct fz_edge {
    const char *name;
    const char *parent; /* the simpler edge that this builds on; NULL for an operation's plain one */
    uint32_t op;
    const char *title, *category, *bug_class, *location, *severity, *provenance;
    void (*seal)(fz_batch *batch, const fz_case *recipe);
    uint32_t variants;                   /* 0 counts as 1 */
    uint32_t (*positions)(uint32_t set); /* NULL counts as 1; at most 65536 */
    uint32_t budget;                     /* battery cases per set; 0: variants x positions */
    uint32_t only_sets;                  /* bit i for set i; 0 for all */
    uint32_t everywhere;                 /* so many variants get every position, beside the budget */
} fz_edge;

typedef struct {
    const char *name, *standard;
    const char *sets[FZ_MAX_SETS];
    const fz_op *ops;
    uint32_t op_count;
    const fz_edge *const *edges;
    uint32_t edge_count;
    const char *const *probes; /* what the features measure */
    uint32_t probe_count;
    uint32_t max_extra;               /* bytes after the header that cases use */
    uint32_t search_size, max_size;   /* sizes above the first are reached by lifting; or 0, 0 */

    void (*init)(void);
    /* Takes the table (NULL if the library exports none) and sets fz_traits; NULL or an error. */
    const char *(*adopt)(const fz_candidate *table, void *library);
    /* Sets demand, reason and expected; may restate the call for the candidate's interfaces. */
    void (*expect)(fz_batch *batch, fz_call *call);
    fz_status (*invoke)(const fz_call *call, const fz_in *inputs, fz_out *outputs);
    /* Called after the byte-for-byte verdict, which it may replace. */
    void (*judge)(const fz_call *call, const fz_answer *answer, fz_verdict *verdict);
} fz_target;

/* What all instances that run one candidate share, as a mapped file named `tally`. */
typedef struct {
    uint64_t swept; /* how much of the battery the mutator has handed out */
    uint64_t cases;
    uint64_t last_feature_time;
    uint64_t sizes[32];
    uint64_t outcomes[FZ_MAX_EDGES][FZ_OUTCOMES];
    /* By edge, and from the last row back by size: a target with sizes has at most 96 edges. */
    uint64_t sightings[FZ_MAX_EDGES][FZ_MAX_OPS][FZ_OUTCOMES];
    uint8_t features[FZ_FEATURES];
} fz_tally;

extern uint32_t fz_traits;
/* 1: only crashes and overruns count, so `expect` and `judge` may skip the oracle.
 * FZ_SIZES_ONLY: the call was judged fit to send elsewhere, and only its output sizes are needed. */
extern int fz_no_oracle;
enum { FZ_SIZES_ONLY = 2 };
extern uint8_t fz_features[FZ_FEATURES]; /* of the last batch: [probe][set][bucket] */

const fz_target *fz_init(void);
const char *fz_load(const char *library); /* NULL, or why it cannot be loaded */

fz_batch *fz_batch_new(void);
void fz_batch_free(fz_batch *batch);
void fz_decode(fz_case *recipe, const uint8_t *bytes, size_t len);
void fz_prepare(fz_batch *batch, const uint8_t *bytes, size_t len);
/* Appends a stored call: copies its op, params and inputs, then asks the oracle. */
void fz_restore(fz_batch *batch, const fz_call *call);
void fz_invoke(const fz_call *call, fz_answer *answer);
void fz_judge(const fz_call *call, const fz_answer *answer, fz_verdict *verdict);
void fz_publish_features(const fz_batch *batch); /* adds those that judging saw to fz_features */

/* Adds the candidate's coverage counters to `map`, if not NULL, and clears them. */
void fz_drain_counters(uint8_t *map);

/* The battery's cases for one edge and set, FZ_HEADER bytes each. Writes up to `room` of them and
 * returns how many there are. */
uint32_t fz_battery(uint32_t edge, uint32_t set, int quick, uint8_t *cases, uint32_t room);

/* Campaign accounts. `folder` holds `tally` and `inbox/`; returns 0, or an errno. */
int fz_open_accounts(const char *folder);
void fz_begin(const uint8_t *bytes, size_t len); /* before each case, so that a crash can be saved */
/* Counts an outcome and saves samples of findings in the inbox. True at a first sighting. */
int fz_account(const fz_batch *batch, uint32_t op, fz_outcome outcome);
void fz_end(const fz_batch *batch, uint8_t *map); /* counts the case; copies features to `map` */

#endif
