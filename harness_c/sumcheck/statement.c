/* A polynomial as a call stores it, and as the oracle and the candidate take it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "parts.h"

enum { MULTILINEAR_HEAD = 4 };
/* All of a polynomial's tables together: 4 GiB. */
static const uint64_t MAX_LIMBS = UINT64_C(1) << 29;

static size_t stored_limbs(const multilinear *m) { return (size_t)m->count * m->width; }

fz_in write_statement(fz_batch *batch, const statement *s) {
    uint32_t width = sc_width(s->field);
    size_t words = 2 + s->product_count * (1 + SC_MAX_DEGREE + width);
    for (uint32_t i = 0; i < s->multilinear_count; i++)
        words += MULTILINEAR_HEAD + s->multilinears[i].count + stored_limbs(&s->multilinears[i]);
    uint64_t *start = (uint64_t *)fz_alloc(batch, words * sizeof *start), *at = start;

    *at++ = s->multilinear_count;
    for (const multilinear *m = s->multilinears; m < s->multilinears + s->multilinear_count; m++) {
        *at++ = m->kind, *at++ = m->width, *at++ = m->parameter, *at++ = m->count;
        for (uint32_t t = 0; m->kind == MONOMIALS && t < m->count; t++) *at++ = m->masks[t];
        for (size_t i = 0; i < stored_limbs(m); i++) *at++ = m->values[i];
    }
    *at++ = s->product_count;
    for (const sc_product *p = s->products; p < s->products + s->product_count; p++) {
        *at++ = p->degree;
        for (uint32_t i = 0; i < p->degree; i++) *at++ = p->factors[i];
        for (uint32_t i = 0; i < width; i++) *at++ = p->coefficient[i];
    }
    return (fz_in){(const uint8_t *)start, (size_t)(at - start) * sizeof *start};
}

typedef struct {
    const uint64_t *at;
    size_t left;
} reader;

static const uint64_t *take(reader *r, size_t words) {
    if (words > r->left) return NULL;
    r->left -= words;
    return (r->at += words) - words;
}

static bool take_count(reader *r, uint32_t *count, uint64_t most) {
    const uint64_t *word = take(r, 1);
    if (word) *count = (uint32_t)*word;
    return word && *word <= most;
}

static bool read_multilinear(reader *r, const statement *s, multilinear *m) {
    const uint64_t *head = take(r, MULTILINEAR_HEAD);
    uint32_t width = sc_width(s->field);
    if (!head || head[0] >= KINDS || (head[1] != 1 && head[1] != width) || head[3] > 1u << SC_MAX_VARIABLES)
        return false;
    *m = (multilinear){(kind)head[0], (uint32_t)head[1], (uint32_t)head[3], head[2], NULL, NULL};
    if (m->kind == MONOMIALS && !(m->masks = take(r, m->count))) return false;
    if (!(m->values = take(r, stored_limbs(m))) || !in_range(s->field, m->values, stored_limbs(m))) return false;
    switch (m->kind) {
    case MONOMIALS:
        for (uint32_t t = 0; t < m->count; t++)
            if (m->masks[t] >> s->n) return false;
        return m->count <= SC_MAX_TERMS;
    case TABLE:
        return __builtin_popcount(m->count) == 1 && m->parameter <= s->n && m->count <= 1u << (s->n - m->parameter);
    case EQ: return m->count == s->n && m->width == width;
    case RANDOM: return !m->count;
    default: return m->count;
    }
}

static bool read_product(reader *r, const statement *s, sc_product *p) {
    *p = (sc_product){0};
    if (!take_count(r, &p->degree, SC_MAX_DEGREE)) return false;
    for (uint32_t i = 0; i < p->degree; i++)
        if (!s->multilinear_count || !take_count(r, &p->factors[i], s->multilinear_count - 1)) return false;
    uint32_t width = sc_width(s->field);
    const uint64_t *coefficient = take(r, width);
    if (coefficient) memcpy(p->coefficient, coefficient, width * sizeof *coefficient);
    return coefficient && in_range(s->field, coefficient, width);
}

/* `s` points into `in`, which must be aligned, as the engine's memory is. */
bool read_statement(fz_in in, sc_field field, uint32_t n, statement *s) {
    reader r = {(const uint64_t *)in.data, in.len / sizeof(uint64_t)};
    uint64_t limbs = 0;
    s->field = field, s->n = n, s->degree = 0;
    if (in.len % sizeof(uint64_t) || !take_count(&r, &s->multilinear_count, MAX_MULTILINEARS)) return false;
    for (uint32_t i = 0; i < s->multilinear_count; i++) {
        if (!read_multilinear(&r, s, &s->multilinears[i])) return false;
        limbs += (uint64_t)s->multilinears[i].width << n;
    }
    if (limbs > MAX_LIMBS || !take_count(&r, &s->product_count, MAX_PRODUCTS)) return false;
    for (uint32_t i = 0; i < s->product_count; i++) {
        if (!read_product(&r, s, &s->products[i])) return false;
        if (s->products[i].degree > s->degree) s->degree = s->products[i].degree;
    }
    return !r.left;
}

/* The polynomial of the latest call. The oracle and the candidate share each table, which is made
 * when one of them first needs it. */
static struct {
    fz_in words;
    statement statement;
    uint64_t *tables[MAX_MULTILINEARS];
    uint32_t *masks[MAX_MULTILINEARS];
    uint64_t checksum;
} loaded;

enum { HUGE_PAGE = 1 << 21, BLOCK_VARIABLES = 14 };

static void *allocate(size_t bytes) {
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory) {
        fputs("fuzzctl: there is no memory for a sumcheck table\n", stderr);
        _Exit(2);
    }
    /* Page faults would be half the cost of a large table. */
    if (bytes >= 2 * HUGE_PAGE)
        madvise((void *)(((uintptr_t)memory | (HUGE_PAGE - 1)) + 1), bytes - HUGE_PAGE, MADV_HUGEPAGE);
    return memory;
}

static void unload(void) {
    for (uint32_t i = 0; i < loaded.statement.multilinear_count; i++) {
        free(loaded.tables[i]), free(loaded.masks[i]);
        loaded.tables[i] = NULL, loaded.masks[i] = NULL;
    }
    free((void *)loaded.words.data);
    loaded.words = (fz_in){0};
}

const statement *load_statement(const fz_call *call) {
    fz_in words = call->inputs[POLYNOMIAL];
    statement *s = &loaded.statement;
    if (words.len == loaded.words.len && s->field == call->params[FIELD] && s->n == call->params[VARIABLES] &&
        !memcmp(words.data, loaded.words.data, words.len))
        return s;
    unload();
    loaded.words = (fz_in){memcpy(allocate(words.len), words.data, words.len), words.len};
    read_statement(loaded.words, (sc_field)call->params[FIELD], (uint32_t)call->params[VARIABLES], s);
    return s;
}

static const uint64_t *table_of(uint32_t index);

static sc_multilinear for_oracle(uint32_t index) {
    const multilinear *m = &loaded.statement.multilinears[index];
    sc_multilinear view = {.base = m->width < sc_width(loaded.statement.field), .values = m->values};
    if (m->kind == MONOMIALS) {
        if (!loaded.masks[index]) loaded.masks[index] = allocate(m->count * sizeof(uint32_t));
        for (uint32_t t = 0; t < m->count; t++) loaded.masks[index][t] = (uint32_t)m->masks[t];
        view.kind = SC_MONOMIALS, view.terms = m->count, view.masks = loaded.masks[index];
    } else if (m->kind == EQ) {
        view.kind = SC_EQ;
    } else {
        view.kind = SC_TABLE, view.values = table_of(index);
    }
    return view;
}

static uint64_t scaled(fz_rng *rng, uint64_t bound) {
    return (uint64_t)((unsigned __int128)fz_next(rng) * bound >> 64);
}

/* Block by block, each from the terms that do not vanish on it. Lean's copy then stays in the cache. */
static void tabulate_monomials(sc_field field, uint32_t n, const multilinear *m, uint64_t *table) {
    uint32_t low = least(n, BLOCK_VARIABLES), *masks = allocate(m->count * sizeof *masks);
    uint64_t *values = allocate(stored_limbs(m) * sizeof *values);
    for (uint64_t block = 0; block < 1u << (n - low); block++) {
        sc_multilinear part = {.kind = SC_MONOMIALS, .masks = masks, .values = values};
        for (uint32_t t = 0; t < m->count; t++) {
            if (m->masks[t] >> low & ~block) continue;
            masks[part.terms] = m->masks[t] % (1u << low);
            put_element(values, part.terms++, m->width, element_at(m->values, t, m->width));
        }
        if (sc_tabulate(field, low, &part, table + (block << low) * m->width) != SC_OK) abort();
    }
    free(masks), free(values);
}

static const uint64_t *table_of(uint32_t index) {
    if (loaded.tables[index]) return loaded.tables[index];
    const statement *s = &loaded.statement;
    const multilinear m = s->multilinears[index];
    size_t entries = (size_t)1 << s->n;
    uint64_t *table = allocate(entries * m.width * sizeof *table), p = sc_modulus(s->field);
    fz_rng rng = {m.parameter};
    if (m.kind == RANDOM) {
        for (size_t i = 0; i < entries * m.width; i++) table[i] = 2 + scaled(&rng, p - 3);
    } else if (m.kind == TABLE || m.kind == MIXED) {
        for (size_t i = 0; i < entries; i++) {
            size_t pick = m.kind == TABLE ? i >> m.parameter & (m.count - 1) : scaled(&rng, m.count);
            for (uint32_t k = 0; k < m.width; k++) table[i * m.width + k] = m.values[pick * m.width + k];
        }
    } else if (m.kind == MONOMIALS) {
        tabulate_monomials(m.width == 1 ? prime_field(s->field) : s->field, s->n, &m, table);
    } else {
        sc_multilinear view = for_oracle(index);
        if (sc_tabulate(s->field, s->n, &view, table) != SC_OK) abort();
    }
    return loaded.tables[index] = table;
}

static uint64_t checksum(void) {
    uint64_t sum = 0;
    for (uint32_t index = 0; index < loaded.statement.multilinear_count; index++) {
        const uint64_t *table = table_of(index);
        size_t limbs = (size_t)loaded.statement.multilinears[index].width << loaded.statement.n;
        sum *= 0x9E3779B97F4A7C15u; /* or the same change to two tables could cancel */
        for (size_t i = 0; i < limbs; i++) sum += table[i] * (2 * i + 1);
    }
    return sum;
}

const fz_sc_polynomial *loaded_tables(void) {
    static fz_sc_multilinear multilinears[MAX_MULTILINEARS];
    static fz_sc_product products[MAX_PRODUCTS];
    static fz_sc_polynomial polynomial;
    _Static_assert(sizeof(fz_sc_product) == sizeof(sc_product), "products have one layout");
    const statement *s = &loaded.statement;
    for (uint32_t i = 0; i < s->multilinear_count; i++) {
        const multilinear *m = &s->multilinears[i];
        multilinears[i] = (fz_sc_multilinear){m->width, table_of(i), m->kind == EQ ? m->values : NULL};
    }
    memcpy(products, s->products, s->product_count * sizeof *products);
    polynomial = (fz_sc_polynomial){s->multilinear_count, s->product_count, multilinears, products};
    loaded.checksum = checksum();
    return &polynomial;
}

/* Whether the candidate left the tables alone. If not, they are made afresh. */
bool loaded_tables_intact(void) {
    if (checksum() == loaded.checksum) return true;
    unload();
    return false;
}

/* Fills `t` with the oracle's proof for a prover's call, and returns the true claim. */
element honest_proof(const fz_call *call, sc_order order, const uint64_t *challenges, fz_sc_transcript *t) {
    const statement *s = load_statement(call);
    sc_multilinear multilinears[MAX_MULTILINEARS];
    for (uint32_t i = 0; i < s->multilinear_count; i++) multilinears[i] = for_oracle(i);
    sc_polynomial polynomial = {s->field,         s->n,       order, s->multilinear_count, multilinears,
                                s->product_count, s->products};

    /* A GKR product has three factors but degree 2: prove it at 3, and drop a coefficient of 0. */
    sc_wire wire = wire_of(call), wide = {wire.field, SC_COEFFICIENTS, s->degree};
    bool narrowed = s->degree > wire.degree;
    uint32_t rounds = (uint32_t)call->params[ROUNDS], length = sc_message_length(&wire);
    uint64_t claims[(SC_MAX_VARIABLES + 1) * SC_MAX_WIDTH];
    uint64_t coefficients[SC_MAX_VARIABLES * SC_MAX_MESSAGE * SC_MAX_WIDTH];
    clear_transcript(t, s->field);
    if (sc_prove(&polynomial, narrowed ? &wide : &wire, rounds, challenges, narrowed ? coefficients : t->messages,
                 claims))
        abort();
    for (uint32_t j = 0; j < rounds; j++) {
        if (narrowed)
            sc_encode(&wire, coefficients + j * (s->degree + 1) * t->width, t->messages + j * length * t->width);
        t->lengths[j] = length;
    }
    t->message_count = t->challenge_count = rounds;
    memcpy(t->challenges, challenges, rounds * t->width * sizeof *challenges);
    t->value_count = 1;
    put_element(t->values, 0, t->width, element_at(claims, rounds, t->width));
    return element_at(claims, 0, t->width);
}
