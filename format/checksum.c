#include "format/checksum.h"

#include <stdbool.h>
#include <string.h>

#if defined(__x86_64__)
#include "format/checksum_x86_64.h"
#define CHECKSUM_FOLDS
#elif defined(__aarch64__)
#include "format/checksum_aarch64.h"
#define CHECKSUM_FOLDS
#endif

static uint32_t slices[8][256];
static bool slices_filled;

/* Fills the look-up tables. Threads that race here store the same values, so no lock is needed. */
static void fill_slices(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int slice = 0; slice < 8; slice++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
            __atomic_store_n(&slices[slice][byte], crc, __ATOMIC_RELAXED);
        }
    }
    __atomic_store_n(&slices_filled, true, __ATOMIC_RELEASE);
}

/* Another thread may still be storing the value again. */
static inline uint32_t look_up(int slice, uint64_t byte) {
    return __atomic_load_n(&slices[slice][byte & 0xff], __ATOMIC_RELAXED);
}

static uint32_t add_bytes(uint32_t crc, const uint8_t *at, size_t size) {
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            crc ^= look_up(7 - i, word >> 8 * i);
    }
    for (; size; size--)
        crc = crc >> 8 ^ look_up(0, crc ^ *at++);
    return crc;
}

#ifdef CHECKSUM_FOLDS
/* Whether to use special instructions. cpuid is slow in a virtual machine, so the processor is
 * asked only once enough bytes have made that worthwhile. */
static bool should_fold(size_t size) {
    enum { UNKNOWN, YES, NO, SHORTEST = 256, WORTH_ASKING = 32 << 10 };
    static int known;
    static size_t seen;
    int answer = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (answer == UNKNOWN && size >= SHORTEST &&
        __atomic_add_fetch(&seen, size, __ATOMIC_RELAXED) >= WORTH_ASKING) {
        answer = checksum_can_fold() ? YES : NO;
        __atomic_store_n(&known, answer, __ATOMIC_RELAXED);
    }
    return answer == YES && size >= SHORTEST;
}
#endif

uint32_t format_crc32(uint32_t crc, const void *data, size_t size) {
    if (!__atomic_load_n(&slices_filled, __ATOMIC_ACQUIRE))
        fill_slices();
    const uint8_t *at = data;
    crc = ~crc;
#ifdef CHECKSUM_FOLDS
    if (should_fold(size)) {
        uint8_t rest[16];
        checksum_fold(crc, at, size / sizeof rest, rest);
        crc = add_bytes(0, rest, sizeof rest);
        at += size - size % sizeof rest;
        size %= sizeof rest;
    }
#endif
    return ~add_bytes(crc, at, size);
}

uint32_t format_header_checksum(const struct format_header *header) {
    uint32_t crc = format_crc32(0, header, offsetof(struct format_header, checksum));
    return format_crc32(crc, header + 1, header->process_size);
}

uint32_t format_status_checksum(const struct format_status *status) {
    return format_crc32(0, status, offsetof(struct format_status, checksum));
}

uint32_t format_heartbeat_checksum(const struct format_heartbeat *heartbeat) {
    return format_crc32(0, heartbeat, offsetof(struct format_heartbeat, checksum));
}

uint32_t format_live_usage_checksum(const struct format_live_usage *live) {
    return format_crc32(0, live, offsetof(struct format_live_usage, checksum));
}

uint32_t format_chunk_checksum(const struct format_chunk *chunk) {
    size_t from = offsetof(struct format_chunk, size);
    return format_crc32(0, (const char *)chunk + from,
                        offsetof(struct format_chunk, checksum) - from);
}
