/* From bytes to calls: decoding, sealing, and asking the oracle. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

const fz_target *fz_the_target;
uint32_t fz_traits;
int fz_no_oracle;
uint8_t fz_features[FZ_FEATURES];

const fz_target *fz_init(void) {
    if (!fz_the_target) {
        fz_the_target = fz_describe();
        if (fz_the_target->init) fz_the_target->init();
    }
    return fz_the_target;
}

uint32_t fz_set_count(void) {
    uint32_t count = 0;
    while (count < FZ_MAX_SETS && fz_the_target->sets[count]) count++;
    return count;
}

typedef struct block {
    struct block *next;
    _Alignas(16) uint8_t data[];
} block;

static void *must(void *memory) {
    if (!memory) {
        fputs("fuzzctl: the engine ran out of memory\n", stderr);
        _Exit(2);
    }
    return memory;
}

uint8_t *fz_alloc(fz_batch *batch, size_t len) {
    block *fresh = must(malloc(sizeof(block) + len));
    fresh->next = batch->blocks;
    batch->blocks = fresh;
    return fresh->data;
}

fz_in fz_keep(fz_batch *batch, const void *data, size_t len) {
    uint8_t *copy = fz_alloc(batch, len);
    if (len) memcpy(copy, data, len);
    return (fz_in){copy, len};
}

static void reset(fz_batch *batch) {
    for (block *at = batch->blocks, *next; at; at = next) {
        next = at->next;
        free(at);
    }
    batch->blocks = NULL;
    batch->count = 0;
    batch->size = batch->facet = -1;
    batch->recipe = (fz_case){0};
}

fz_batch *fz_batch_new(void) {
    fz_batch *batch = must(malloc(sizeof *batch));
    batch->blocks = NULL;
    reset(batch);
    return batch;
}

void fz_batch_free(fz_batch *batch) {
    reset(batch);
    free(batch);
}

fz_call *fz_add(fz_batch *batch, uint32_t op) {
    if (batch->count == FZ_MAX_CALLS) abort();
    fz_call *call = &batch->calls[batch->count++];
    *call = (fz_call){.op = op, .reason = ""};
    return call;
}

void fz_decode(fz_case *recipe, const uint8_t *bytes, size_t len) {
    uint8_t head[FZ_HEADER] = {0};
    if (len) memcpy(head, bytes, len < FZ_HEADER ? len : FZ_HEADER);
    recipe->edge = head[FZ_AT_EDGE] % fz_the_target->edge_count;
    const fz_edge *edge = fz_the_target->edges[recipe->edge];

    recipe->set = head[FZ_AT_SET] % fz_set_count();
    while (!fz_has_set(edge, recipe->set)) recipe->set = (recipe->set + 1) % fz_set_count();
    recipe->variant = head[FZ_AT_VARIANT] % fz_variants(edge);
    recipe->key = head[FZ_AT_KEY];
    uint32_t position = head[FZ_AT_POSITION] | (uint32_t)head[FZ_AT_POSITION + 1] << 8;
    recipe->position = position % fz_positions(edge, recipe->set);
    recipe->size = head[FZ_AT_SIZE];
    recipe->lifted = fz_the_target->max_size && head[FZ_AT_LIFT] == FZ_LIFTED;
    memcpy(&recipe->seed, head + FZ_AT_SEED, sizeof recipe->seed);

    size_t extra = len > FZ_HEADER ? len - FZ_HEADER : 0;
    if (extra > fz_the_target->max_extra) extra = fz_the_target->max_extra;
    recipe->extra = (fz_in){extra ? bytes + FZ_HEADER : bytes, extra};
}

/* Static, as a target's judge may go on recording after `expect`. */
static fz_observed observed;

static void publish(uint32_t set) {
    for (uint32_t probe = 0; probe < fz_the_target->probe_count; probe++) {
        uint8_t *buckets = fz_features + (probe * FZ_MAX_SETS + set) * FZ_BUCKETS;
        for (uint32_t bits = observed.seen[probe]; bits; bits &= bits - 1) buckets[__builtin_ctz(bits)] = 1;
    }
}

static void forget_features(void) {
    observed = (fz_observed){0};
    memset(fz_features, 0, fz_the_target->probe_count * FZ_MAX_SETS * FZ_BUCKETS);
}

void fz_prepare(fz_batch *batch, const uint8_t *bytes, size_t len) {
    reset(batch);
    forget_features();
    fz_case *recipe = &batch->recipe;
    fz_decode(recipe, bytes, len);
    recipe->extra = fz_keep(batch, recipe->extra.data, recipe->extra.len);

    fz_trace = NULL;
    fz_the_target->edges[recipe->edge]->seal(batch, recipe);
    fz_trace = &observed;
    for (uint32_t i = 0; i < batch->count; i++) fz_the_target->expect(batch, &batch->calls[i]);
    publish(recipe->set);
}

void fz_restore(fz_batch *batch, const fz_call *stored) {
    int observing = fz_no_oracle != FZ_SIZES_ONLY;
    if (observing && !batch->count) forget_features();
    fz_call *call = fz_add(batch, stored->op);
    memcpy(call->params, stored->params, sizeof call->params);
    for (int i = 0; i < FZ_MAX_INPUTS; i++)
        call->inputs[i] = fz_keep(batch, stored->inputs[i].data, stored->inputs[i].len);
    fz_observed *outer = fz_trace;
    fz_trace = observing ? &observed : NULL;
    fz_the_target->expect(batch, call);
    if (observing) publish(0);
    else fz_trace = outer; /* the call is still to be judged in its own batch */
}

void fz_list_edges(fz_target *target, const fz_edge *const *groups) {
    static const fz_edge *edges[FZ_MAX_EDGES];
    target->edges = edges;
    for (target->edge_count = 0; *groups; groups++)
        for (const fz_edge *edge = *groups; edge->name; edge++) {
            if (target->edge_count == FZ_MAX_EDGES) abort();
            edges[target->edge_count++] = edge;
        }
}

void fz_publish_features(const fz_batch *batch) { publish(batch->recipe.set); }
