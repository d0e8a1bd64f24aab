/* What a campaign keeps about one candidate: the shared tally, and the inbox of failing cases.
 *
 * AFL++ drops a crash whose map it has seen, and says nothing of a seed that crashes. So the
 * engine saves failing cases itself. Saving is safe in a signal handler. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core.h"
#include "tally.h"

enum { HISTORY = 32 };

static fz_tally unshared, *tally = &unshared;
static int inbox = -1;

typedef struct {
    uint16_t len;
    uint8_t bytes[FZ_MAX_CASE];
} past_case;

static past_case history[HISTORY];
static uint64_t begun, unwatched, *heartbeat = &unwatched;

/* The supervisor reads an instance's speed, and that it lives, from the 8 bytes of this file. */
static int open_heartbeat(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *memory = file < 0 ? MAP_FAILED : mmap(NULL, sizeof *heartbeat, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) return errno;
    heartbeat = memory;
    return close(file);
}

int fz_open_accounts(const char *path) {
    mkdir(path, 0777);
    int folder = open(path, O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return errno;
    mkdirat(folder, "inbox", 0777);
    inbox = openat(folder, "inbox", O_DIRECTORY | O_CLOEXEC);
    fz_tally *shared = inbox < 0 ? NULL : fz_map_tally(folder);
    int problem = shared ? 0 : errno;
    close(folder);
    if (!shared) return problem;
    tally = shared;
    const char *counter = getenv("FUZZCTL_COUNTER");
    return counter ? open_heartbeat(counter) : 0;
}

void fz_begin(const uint8_t *bytes, size_t len) {
    ++*heartbeat;
    past_case *now = &history[begun++ % HISTORY];
    size_t most = FZ_HEADER + fz_the_target->max_extra;
    now->len = (uint16_t)(len < most ? len : most);
    if (len) memcpy(now->bytes, bytes, now->len);
}

static char *append_number(char *at, uint64_t number, char after) {
    char digits[20];
    int count = 0;
    do digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count) *at++ = digits[--count];
    *at = after;
    return at + 1;
}

/* Writes cases [from, to) to `hidden`, a dot file, then renames it without its dot. */
static int save(const char *hidden, uint64_t from, uint64_t to, int with_lengths) {
    int file = openat(inbox, hidden, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), whole = file >= 0;
    for (uint64_t i = from; whole && i < to; i++) {
        const past_case *past = &history[i % HISTORY];
        size_t len = past->len + (with_lengths ? sizeof past->len : 0);
        whole = write(file, with_lengths ? (const void *)past : past->bytes, len) == (ssize_t)len;
    }
    if (file >= 0) close(file);
    if (whole && !renameat(inbox, hidden, inbox, hidden + 1)) return 1;
    unlinkat(inbox, hidden, 0);
    return 0;
}

static int save_sample(uint32_t edge, uint32_t op, fz_outcome outcome, uint64_t sighting) {
    char name[160] = ".", *end = name + 1;
    uint64_t parts[] = {edge, op, outcome, sighting, (uint64_t)time(NULL), begun};
    for (size_t i = 0; i < FZ_COUNT(parts); i++) end = append_number(end, parts[i], '-');
    end = append_number(end, (uint64_t)getpid(), '.');
    strcpy(end, "before");
    save(name, begun > HISTORY ? begun - HISTORY : 0, begun - 1, 1);
    end[-1] = '\0';
    return save(name, begun - 1, begun, 0);
}

static uint64_t count(uint64_t *counter) { return __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED); }

/* Later samples, at powers of four, let triage see a second fault behind the first. A sample counts
 * only once it is saved, so a full disk or a kill delays a finding and cannot lose it. */
static uint64_t sight(uint64_t *sightings, uint32_t edge, uint32_t op, fz_outcome outcome) {
    uint64_t sighting = __atomic_load_n(sightings, __ATOMIC_RELAXED) + 1;
    int sampled = !(sighting & (sighting - 1)) && __builtin_ctzll(sighting) % 2 == 0;
    return sampled && inbox >= 0 && begun && !save_sample(edge, op, outcome, sighting) ? 0 : count(sightings);
}

int fz_account(const fz_batch *batch, uint32_t op, fz_outcome outcome) {
    uint32_t edge = batch->recipe.edge, part = batch->facet < 0 ? op : (uint32_t)batch->facet;
    count(&tally->outcomes[edge][outcome]);
    if (outcome < FZ_DIFFERS) return 0;
    /* Large cases are few, and their failures would drown among those of small ones. */
    if (batch->size >= 0 && batch->size <= FZ_MAX_SIZE)
        sight(&tally->sightings[FZ_MAX_EDGES - 1 - batch->size][part][outcome], edge, op, outcome);
    return sight(&tally->sightings[edge][part][outcome], edge, op, outcome) == 1;
}

void fz_end(const fz_batch *batch, uint8_t *map) {
    count(&tally->cases);
    if (batch->size >= 0 && batch->size <= FZ_MAX_SIZE) count(&tally->sizes[batch->size]);

    fz_publish_features(batch);
    for (uint32_t probe = 0; probe < fz_the_target->probe_count; probe++) {
        size_t first = (probe * FZ_MAX_SETS + batch->recipe.set) * FZ_BUCKETS;
        uint8_t fresh = 0;
        for (size_t i = first; i < first + FZ_BUCKETS; i++) fresh |= fz_features[i] & ~tally->features[i];
        for (size_t i = first; fresh && i < first + FZ_BUCKETS; i++)
            if (fz_features[i]) tally->features[i] = 1;
        if (fresh) tally->last_feature_time = (uint64_t)time(NULL);
        if (map) memcpy(map + first, fz_features + first, FZ_BUCKETS);
    }
    /* An edge that this candidate cannot be asked about earns no place in the corpus. */
    int sent = 0;
    for (uint32_t i = 0; i < batch->count; i++) sent |= batch->calls[i].demand != FZ_DO_NOT_SEND;
    if (map && sent) map[FZ_MAP_EDGES + batch->recipe.edge * FZ_MAX_SETS + batch->recipe.set] = 1;
}
