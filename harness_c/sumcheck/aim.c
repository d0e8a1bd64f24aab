/* Solves one table entry so that a value in the proof is 0, 1 or p - 1 while the tables stay generic.
 * Each such value is affine in the entry, unless its table is twice a factor of one product. */
#include "parts.h"

/* The value that the case aims at, in the polynomial of its round. */
static element aimed_value(const sealing *job, fz_call call, const statement *s, uint32_t index) {
    static fz_sc_transcript proof;
    uint32_t round = job->recipe->position % s->n, width = job->from.width;
    call.params[FORM] = SC_COEFFICIENTS;
    call.params[ROUNDS] = round + 1;
    call.inputs[POLYNOMIAL] = write_statement(job->batch, s);
    honest_proof(&call, (sc_order)call.params[ORDER], job->challenges, &proof);

    sc_wire wire = wire_of(&call);
    const uint64_t *g = proof.messages + message_offset(&proof, round);
    switch (job->recipe->variant) {
    case AIM_SUM: return message_sum(&wire, g);
    case AIM_VALUE: return reduce_claim(&wire, small(0), g, small(index));
    case AIM_COEFFICIENT: return element_at(g, index, width);
    case AIM_NEXT_CLAIM: return element_at(proof.values, 0, width);
    default: return minus(s->field, reduce_claim(&wire, small(0), g, small(1)), element_at(g, 0, width));
    }
}

void aim(const sealing *job, const fz_call *call, statement *s) {
    const source *from = &job->from;
    const multilinear *m = &s->multilinears[s->multilinears->kind == EQ];
    uint32_t index = fz_below(from->rng, (uint32_t)call->params[DEGREE] + 1), entry = fz_below(from->rng, m->count);
    element target = small(fz_below(from->rng, 4) ? 0 : fz_below(from->rng, 2) ? 1 : from->p - 1);
    uint64_t *values = (uint64_t *)m->values; /* a case's own are in its batch */

    element was = element_at(values, entry, m->width), here = aimed_value(job, *call, s, index);
    put_element(values, entry, m->width, plus(s->field, was, small(1)));
    element slope = minus(s->field, aimed_value(job, *call, s, index), here);
    put_element(values, entry, m->width, plus(s->field, was, over(s->field, minus(s->field, target, here), slope)));
}
