/* The candidate's provers and verifiers: which of them can take a case, or a stored call. */
#include <stdio.h>

#include "parts.h"

_Static_assert((int)FZ_SC_GOLDILOCKS2 == SC_GOLDILOCKS2 && (int)FZ_SC_HIGH_FIRST == SC_HIGH_FIRST &&
                   (int)FZ_SC_INFINITY_SECOND == SC_INFINITY_SECOND && FZ_SC_MAX_DEGREE == SC_MAX_DEGREE,
               "the candidate's enumerations are the oracle's");

fz_status prove_nothing(const fz_sc_protocol *self, const fz_sc_session *session,
                        const fz_sc_polynomial *polynomial, fz_sc_transcript *result) {
    (void)self, (void)session, (void)polynomial, (void)result;
    return FZ_UNSUPPORTED;
}

static fz_status verify_nothing(const fz_sc_protocol *self, const fz_sc_session *session, const uint64_t *claim,
                                const fz_sc_transcript *proof, fz_sc_transcript *result) {
    (void)claim, (void)proof;
    return prove_nothing(self, session, NULL, result);
}

/* Until a candidate is loaded, cases are sealed for the textbook protocol. */
static const fz_sc_protocol textbook = {
    .name = "textbook", .shape = FZ_SC_PRODUCTS, .traits = FZ_SC_CHOSEN | FZ_SC_FIAT_SHAMIR | FZ_SC_PARTIAL,
    .fields = ~0u, .max_variables = SC_MAX_VARIABLES, .max_degree = SC_MAX_DEGREE,
    .prove = prove_nothing, .verify = verify_nothing,
};
static fz_sumcheck offered = {1, &textbook};

static const char *mistake_in(const fz_sc_protocol *p) {
    if (!p->name || !*p->name) return "has no name";
    if (p->shape > FZ_SC_GKR_LAYER || p->order >= SC_ORDER_COUNT || p->form >= SC_FORM_COUNT)
        return "has an unknown shape, order or form";
    if (!p->prove && !p->verify) return "has neither a prover nor a verifier";
    if (!(p->fields % (1u << SC_FIELD_COUNT))) return "has no fields";
    if (p->max_variables < 1u + is_gkr(p) || p->min_variables > p->max_variables || p->min_variables > SC_MAX_VARIABLES)
        return "has no room between min_variables and max_variables";
    if (!greatest_degree(p) || least_degree(p) > greatest_degree(p))
        return "has no room between min_degree and max_degree";
    return NULL;
}

const char *adopt(const fz_candidate *table, void *library) {
    static char problem[160];
    if (!table || !table->sumcheck) {
        const fz_sc_protocol *flat = adopt_flat(library);
        if (!flat) return "it exports neither rust_run_sumcheck nor a fuzzctl_candidate table for sumcheck";
        offered = (fz_sumcheck){1, flat};
        return NULL;
    }
    const fz_sumcheck *list = table->sumcheck;
    if (!list->count || list->count > FZ_SC_MAX_PROTOCOLS) return "its sumcheck table must have 1 to 16 protocols";
    for (uint32_t i = 0; i < list->count; i++) {
        const char *mistake = mistake_in(&list->protocols[i]);
        for (uint32_t k = 0; !mistake && k < i; k++)
            if (!strcmp(list->protocols[k].name, list->protocols[i].name)) mistake = "has the name of an earlier one";
        if (mistake) {
            snprintf(problem, sizeof problem, "protocol %u of its sumcheck table %s", i, mistake);
            return problem;
        }
    }
    offered = *list;
    return NULL;
}

bool is_gkr(const fz_sc_protocol *p) { return p->shape >= FZ_SC_GKR_PRODUCT; }

uint32_t least_degree(const fz_sc_protocol *p) {
    if (p->shape == FZ_SC_PRODUCTS) return p->min_degree;
    return p->shape == FZ_SC_MULTILINEAR || p->shape == FZ_SC_BATCH ? 1 : 2;
}

uint32_t greatest_degree(const fz_sc_protocol *p) {
    if (p->shape != FZ_SC_PRODUCTS) return least_degree(p);
    return p->max_degree < SC_MAX_DEGREE ? p->max_degree : SC_MAX_DEGREE;
}

static bool meets(const fz_sc_protocol *p, const wanted *needs) {
    bool sized = needs->variables == ANY_SIZE || (needs->variables >= p->min_variables &&
                 needs->variables <= p->max_variables && !(is_gkr(p) && needs->variables % 2));
    return sized && p->fields >> needs->field & 1 && (p->traits & needs->traits) == needs->traits &&
           (p->prove || !needs->prover) && (p->verify || !needs->verifier) && (!needs->constants || !least_degree(p)) &&
           (!needs->shapes || needs->shapes >> p->shape & 1) && (!needs->full_form || is_full((sc_form)p->form));
}

/* The protocol that `key` picks if it meets the needs, or NULL. What is left of `key` chooses the shape. */
const fz_sc_protocol *pick_protocol(const wanted *needs, uint32_t *key) {
    const fz_sc_protocol *able[FZ_SC_MAX_PROTOCOLS];
    uint32_t count = 0;
    /* A key picks the same protocol under an edge as under its parent, or triage could not compare them. */
    wanted role = {.field = needs->field, .variables = ANY_SIZE, .prover = needs->prover, .verifier = needs->verifier};
    for (uint32_t i = 0; i < offered.count; i++)
        if (meets(&offered.protocols[i], &role) &&
            (role.prover || !(offered.protocols[i].traits & FZ_SC_SHARED_VERIFIER)))
            able[count++] = &offered.protocols[i];
    if (!count) return NULL;
    uint32_t index = *key % count;
    *key /= count;
    return meets(able[index], needs) ? able[index] : NULL;
}

const fz_sc_protocol *named_protocol(fz_in name) {
    for (const fz_sc_protocol *p = offered.protocols; p < offered.protocols + offered.count; p++)
        if (strlen(p->name) == name.len && !memcmp(p->name, name.data, name.len)) return p;
    return NULL;
}

const char *protocol_names(void) {
    static char text[1024];
    size_t used = (size_t)sprintf(text, "the candidate has no protocol of that name, only");
    for (uint32_t i = 0; i < offered.count && used < sizeof text; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, "%s \"%s\"", i ? "," : "", offered.protocols[i].name);
    return text;
}

/* Without a protocol, the call stays empty and counts as not applicable. */
fz_call *add_call(fz_batch *batch, uint32_t op, sc_field field, const fz_sc_protocol *protocol) {
    fz_call *call = fz_add(batch, op);
    call->params[FIELD] = field;
    if (protocol) {
        batch->facet = (int32_t)(protocol - offered.protocols);
        call->params[ORDER] = protocol->order;
        call->params[FORM] = protocol->form;
        call->inputs[PROTOCOL] = (fz_in){(const uint8_t *)protocol->name, strlen(protocol->name)};
    }
    return call;
}

/* Whether product `index` is these factors, as digits, with a coefficient of 1. */
static bool is_product(const statement *s, uint32_t index, const char *factors) {
    const sc_product *p = &s->products[index];
    if (p->degree != strlen(factors) || !same(element_at(p->coefficient, 0, SC_MAX_WIDTH), small(1))) return false;
    for (uint32_t i = 0; i < p->degree; i++)
        if (p->factors[i] != (uint32_t)(factors[i] - '0')) return false;
    return true;
}

static bool is_batch(const statement *s) {
    uint32_t k = s->product_count;
    element power = small(1), ratio = element_at(s->products[k > 1 ? k - 2 : 0].coefficient, 0, SC_MAX_WIDTH);
    for (uint32_t i = k; i--; power = times(s->field, power, ratio)) {
        const sc_product *p = &s->products[i];
        if (p->degree != 1 || p->factors[0] != i || !same(element_at(p->coefficient, 0, SC_MAX_WIDTH), power))
            return false;
    }
    return k && s->multilinear_count == k;
}

/* Whether multilinear `first` depends only on x, and the next one only on y. */
static bool are_halves(const statement *s, uint32_t first, sc_order order) {
    const multilinear *x = &s->multilinears[first], *y = x + 1;
    uint32_t half = s->n / 2;
    return x->kind == TABLE && y->kind == TABLE && x->count == 1u << half && y->count == x->count &&
           x->parameter == (order == SC_LOW_FIRST ? 0 : half) && y->parameter == half - x->parameter;
}

static bool has_shape(const statement *s, const fz_sc_protocol *p) {
    const multilinear *m = s->multilinears;
    bool single = s->product_count == 1;
    switch (p->shape) {
    case FZ_SC_MULTILINEAR:
        return single && s->multilinear_count == 1 && is_product(s, 0, "0") && (!is_flat(p) || flat_can_take(s));
    case FZ_SC_INNER_PRODUCT:
    case FZ_SC_EQ_PRODUCT:
        return single && s->multilinear_count == 2 && is_product(s, 0, "01") &&
               (p->shape != FZ_SC_EQ_PRODUCT || m->kind == EQ);
    case FZ_SC_BATCH: return is_batch(s);
    case FZ_SC_GKR_PRODUCT:
        return single && s->multilinear_count == 3 && is_product(s, 0, "012") && are_halves(s, 1, p->order);
    case FZ_SC_GKR_LAYER:
        return s->product_count == 3 && s->multilinear_count == 4 && is_product(s, 0, "02") && is_product(s, 1, "03") &&
               is_product(s, 2, "123") && are_halves(s, 2, p->order) && m[2].width == m[3].width &&
               !memcmp(m[2].values, m[3].values, m[2].count * m[2].width * sizeof(uint64_t));
    default:
        for (uint32_t i = 0; i < s->product_count; i++)
            if (!s->products[i].degree && p->min_degree) return false;
        return s->degree >= p->min_degree && s->degree <= greatest_degree(p) && (s->degree || is_full(p->form));
    }
}

static bool can_take(const fz_sc_protocol *p, const fz_call *call, const statement *s) {
    const int64_t *params = call->params;
    wanted needs = {
        .field = (sc_field)params[FIELD],
        .variables = (uint32_t)params[VARIABLES],
        .traits = (params[ROUNDS] < params[VARIABLES] ? FZ_SC_PARTIAL : 0) |
                  (call->op >= OP_TRANSCRIPT ? FZ_SC_FIAT_SHAMIR : 0),
        .prover = !takes_proof(call->op),
        .verifier = call->op >= OP_VERIFY,
    };
    bool chosen = p->traits & FZ_SC_CHOSEN, draws = !chosen || p->traits & FZ_SC_FIAT_SHAMIR;
    if (!meets(p, &needs)) return false;
    if (s) return has_shape(s, p) && (draws || !params[OWN_TRANSCRIPT]);
    /* Messages mean something only in their own form, and under their own challenges. */
    return (params[FORM] < 0 || params[FORM] == p->form) && (params[OWN_TRANSCRIPT] ? draws : chosen) &&
           params[DEGREE] >= least_degree(p) && params[DEGREE] <= greatest_degree(p) &&
           (params[DEGREE] || is_full(p->form));
}

/* The call's own protocol, or else the first that can take it, for which it is then restated.
 * `s` is NULL for a verifier's call. */
const fz_sc_protocol *protocol_for(fz_call *call, const statement *s) {
    const fz_sc_protocol *p = named_protocol(call->inputs[PROTOCOL]);
    for (uint32_t next = 0; !p || !can_take(p, call, s); p = &offered.protocols[next++])
        if (next == offered.count || call->params[NAMED_ONLY]) return NULL;
    call->inputs[PROTOCOL] = (fz_in){(const uint8_t *)p->name, strlen(p->name)};
    call->params[ORDER] = p->order;
    call->params[FORM] = p->form;
    if (s) call->params[DEGREE] = p->shape == FZ_SC_PRODUCTS ? s->degree : least_degree(p);
    if (call->op < OP_VERIFY) call->op = p->shape;
    if (call->op >= OP_TRANSCRIPT || !(p->traits & FZ_SC_CHOSEN)) call->params[OWN_TRANSCRIPT] = 1;
    return p;
}
