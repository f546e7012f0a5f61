/* Speeds CRC-32 up with aarch64's instruction for it. Async-signal-safe. */
#ifndef FORMAT_CHECKSUM_AARCH64_H
#define FORMAT_CHECKSUM_AARCH64_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

static inline bool checksum_can_fold(void) {
    return getauxval(AT_HWCAP) & HWCAP_CRC32;
}

/* Folds `blocks` blocks of 16 bytes into one, `rest`. The CRC of that block, starting from a zero
 * register, equals the CRC of all the blocks starting from `crc`. */
static inline void checksum_fold(uint32_t crc, const uint8_t *at, size_t blocks, uint8_t *rest) {
    uint64_t words[2];
    for (; memcpy(words, at, sizeof words), --blocks; at += sizeof words)
        __asm__(".arch_extension crc\n\tcrc32x %w0, %w0, %1\n\tcrc32x %w0, %w0, %2"
                : "+&r"(crc)
                : "r"(words[0]), "r"(words[1]));
    words[0] ^= crc;
    memcpy(rest, words, sizeof words);
}

#endif
