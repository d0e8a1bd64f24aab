/* Shared between the engine's own files. */
#ifndef FUZZCTL_CORE_H
#define FUZZCTL_CORE_H

#include "target.h"

extern const fz_target *fz_the_target;

uint32_t fz_set_count(void);

static inline uint32_t fz_variants(const fz_edge *edge) { return edge->variants ? edge->variants : 1; }

static inline uint32_t fz_positions(const fz_edge *edge, uint32_t set) {
    return edge->positions ? edge->positions(set) : 1;
}

static inline int fz_has_set(const fz_edge *edge, uint32_t set) {
    return !edge->only_sets || edge->only_sets >> set & 1;
}

#endif
