/* Implements sdk/arch/stubs.h for aarch64: the entry stubs. A stub passes its number in w9. */
#ifndef LIBSSRT_ARCH_AARCH64_STUBS_H
#define LIBSSRT_ARCH_AARCH64_STUBS_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

enum { ARCH_STUB_SIZE = 24, ARCH_ARGUMENT_REGISTERS = 8, ARCH_ARGUMENTS_MAX = 16 };

/* The arguments of a call, as ARCH_DISPATCHER saves them on the stack. */
struct arch_arguments {
    uintptr_t frame_pointer;
    uintptr_t return_address;
    uintptr_t registers[ARCH_ARGUMENT_REGISTERS];
    uintptr_t stack[];
};

// clang-format off

/* This is `bti c`, in the form that older assemblers know. Where branch targets are enforced, an
 * indirect call must land on it, as must a jump through x16 or x17. */
#define ARCH_LANDING "hint #34\n"

#define ARCH_LOCAL(name) ".globl " name "; .hidden " name "; " name ":\n"
#define ARCH_STUBS_BEGIN(first)                                                                    \
    ".pushsection .text; .balign 16; .set .Lslot, 0; .cfi_startproc\n" ARCH_LOCAL(first)
#define ARCH_STUB_EXPORT(name)                                                                     \
    ".globl " name "; .type " name ", %function; .size " name ", 24; " name ":\n"

/* The slot is read with acquire order, so that its target sees all that was set up for it. */
#define ARCH_STUB(slots, label)                                                                    \
    label ARCH_LANDING "mov w9, #.Lslot; adrp x16, " slots "+8*.Lslot\n"                           \
    "add x16, x16, #:lo12:" slots "+8*.Lslot; ldar x16, [x16]; br x16\n"                           \
    ".set .Lslot, .Lslot+1\n"
#define ARCH_STUBS_END ".cfi_endproc; .popsection\n"

#define ARCH_THUNK(name, frame, body, ending)                                                      \
    ".pushsection .text; .balign 16; .type " name ", %function\n" ARCH_LOCAL(name)                 \
    ".cfi_startproc\n" ARCH_LANDING                                                                \
    "stp x29, x30, [sp, #-" frame "]!; .cfi_def_cfa_offset " frame "\n"                            \
    ".cfi_offset x29, -" frame "; .cfi_offset x30, 8-" frame "; mov x29, sp\n"                     \
    "stp x0, x1, [sp, #16]; stp x2, x3, [sp, #32]; stp x4, x5, [sp, #48]; stp x6, x7, [sp, #64]\n" \
    "mov w0, w9\n" body                                                                            \
    "ldp x29, x30, [sp], #" frame "; .cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30\n"  \
    ending "; .cfi_endproc; .size " name ", .-" name "; .popsection\n"

/* The resolver also preserves x8, which points to a large result, and the vector registers. */
#define ARCH_RESOLVER(name, choose)                                                                \
    ARCH_THUNK(name, "224",                                                                        \
        "stp x8, x9, [sp, #80]; stp q0, q1, [sp, #96]; stp q2, q3, [sp, #128]\n"                   \
        "stp q4, q5, [sp, #160]; stp q6, q7, [sp, #192]\n"                                         \
        "bl " choose "; mov x16, x0\n"                                                             \
        "ldp x0, x1, [sp, #16]; ldp x2, x3, [sp, #32]; ldp x4, x5, [sp, #48]\n"                    \
        "ldp x6, x7, [sp, #64]; ldp x8, x9, [sp, #80]; ldp q0, q1, [sp, #96]\n"                    \
        "ldp q2, q3, [sp, #128]; ldp q4, q5, [sp, #160]; ldp q6, q7, [sp, #192]\n",                \
        "br x16")
#define ARCH_DISPATCHER(name, handle)                                                              \
    ARCH_THUNK(name, "80",                                                                         \
        "mov x1, sp; adrp x16, " handle "; ldr x16, [x16, #:lo12:" handle "]; blr x16\n", "ret")
// clang-format on

static inline uintptr_t arch_argument(const struct arch_arguments *arguments, unsigned index) {
    return index < ARCH_ARGUMENT_REGISTERS ? arguments->registers[index]
                                           : arguments->stack[index - ARCH_ARGUMENT_REGISTERS];
}

/* Calls `function` with the first `count` of the saved arguments. */
static inline uintptr_t arch_invoke(void (*function)(void), const struct arch_arguments *arguments,
                                    unsigned count) {
    uintptr_t (*call)(uintptr_t, ...) = (uintptr_t(*)(uintptr_t, ...))function;
    const uintptr_t *r = arguments->registers;
    if (count <= ARCH_ARGUMENT_REGISTERS)
        return call(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]);
    uintptr_t s[ARCH_ARGUMENTS_MAX - ARCH_ARGUMENT_REGISTERS];
#pragma GCC unroll 8
    for (unsigned i = 0; i < ARCH_ARGUMENTS_MAX - ARCH_ARGUMENT_REGISTERS; i++)
        s[i] = i < count - ARCH_ARGUMENT_REGISTERS ? arguments->stack[i] : 0;
    return call(r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], s[0], s[1], s[2], s[3], s[4], s[5],
                s[6], s[7]);
}

/* Whether the relocation sets a word to the address of its symbol, as that of an imported function
 * does. */
static inline bool arch_is_import(const Elf64_Rela *relocation) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT ||
           (type == R_AARCH64_ABS64 && !relocation->r_addend);
}

#endif
