/* Speeds CRC-32 up with x86-64's carry-less multiplication. Async-signal-safe. */
#ifndef FORMAT_CHECKSUM_X86_64_H
#define FORMAT_CHECKSUM_X86_64_H

#include <cpuid.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wmmintrin.h>

static inline bool checksum_can_fold(void) {
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && (c & bit_PCLMUL);
}

/* Folds `blocks` blocks of 16 bytes into one, `rest`. The CRC of that block, starting from a zero
 * register, equals the CRC of all the blocks starting from `crc`. The factors are x^160 and x^96
 * modulo the polynomial, with their bits reversed. */
__attribute__((target("pclmul"))) static inline void checksum_fold(uint32_t crc, const uint8_t *at,
                                                                   size_t blocks, uint8_t *rest) {
    const __m128i factors = _mm_set_epi64x(0xccaa009e, 0x1751997d0);
    __m128i sum = _mm_loadu_si128((const void *)at) ^ _mm_cvtsi32_si128((int)crc);
    for (size_t i = 1; i < blocks; i++)
        sum = _mm_clmulepi64_si128(sum, factors, 0x00) ^ _mm_clmulepi64_si128(sum, factors, 0x11) ^
              _mm_loadu_si128((const void *)(at + 16 * i));
    _mm_storeu_si128((void *)rest, sum);
}

#endif
