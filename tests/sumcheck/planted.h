/* Field arithmetic for the test candidates, and the faults that are switched on in them.
 * Faults are named in the variable PLANTED, or by calling plant(). */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char planted[256];

void plant(const char *names) { snprintf(planted, sizeof planted, ",%s,", names); }

__attribute__((constructor)) static void plant_from_environment(void) {
    plant(getenv("PLANTED") ? getenv("PLANTED") : "");
}

#define FAULT(name) (planted[2] && strstr(planted, "," name ","))
#define HABIT FAULT /* allowed, and switched on in the same way */

static const uint64_t MODULI[] = {19, 2147483647, 2013265921, 2130706433, 18446744069414584321u};
static uint64_t p;

static uint64_t add1(uint64_t a, uint64_t b) { return a >= p - b ? a - (p - b) : a + b; }
static uint64_t sub1(uint64_t a, uint64_t b) { return a >= b ? a - b : a + (p - b); }
static uint64_t mul1(uint64_t a, uint64_t b) { return p >> 32 ? (uint64_t)((unsigned __int128)a * b % p) : a * b % p; }

static uint64_t stir(uint64_t *state, uint64_t word) {
    uint64_t x = *state = (*state ^ word) * 0xD6E8FEB86659FD93u + 1;
    *state = x = (x ^ x >> 32) * 0xD6E8FEB86659FD93u;
    return *state = x ^ x >> 29;
}
