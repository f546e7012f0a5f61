/* Implements sdk/arch/stubs.h for x86-64: the entry stubs. A stub passes its number in r11. */
#ifndef LIBSSRT_ARCH_X86_64_STUBS_H
#define LIBSSRT_ARCH_X86_64_STUBS_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

enum { ARCH_STUB_SIZE = 16, ARCH_ARGUMENT_REGISTERS = 6, ARCH_ARGUMENTS_MAX = 16 };

/* The arguments of a call, as ARCH_DISPATCHER saves them on the stack. */
struct arch_arguments {
    uintptr_t registers[ARCH_ARGUMENT_REGISTERS];
    uintptr_t padding;
    uintptr_t return_address;
    uintptr_t stack[];
};

// clang-format off
#define ARCH_LOCAL(name) ".globl " name "; .hidden " name "; " name ":\n"
#define ARCH_STUBS_BEGIN(first)                                                                    \
    ".pushsection .text; .balign 16; .set .Lslot, 0; .cfi_startproc\n" ARCH_LOCAL(first)
#define ARCH_STUB_EXPORT(name)                                                                     \
    ".globl " name "; .type " name ", @function; .size " name ", 16; " name ":\n"
#define ARCH_STUB(slots, label)                                                                    \
    label "mov $.Lslot, %r11d; jmp *" slots "+8*.Lslot(%rip); .long 0xcccccccc\n"                  \
    ".set .Lslot, .Lslot+1\n"
#define ARCH_STUBS_END ".cfi_endproc; .popsection\n"

#define ARCH_THUNK(name, frame, body, ending)                                                      \
    ".pushsection .text; .balign 16; .type " name ", @function\n" ARCH_LOCAL(name)                 \
    ".cfi_startproc; sub $" frame ", %rsp; .cfi_adjust_cfa_offset " frame "\n"                     \
    "mov %rdi, (%rsp); mov %rsi, 8(%rsp); mov %rdx, 16(%rsp); mov %rcx, 24(%rsp)\n"                \
    "mov %r8, 32(%rsp); mov %r9, 40(%rsp); mov %r11d, %edi\n" body                                 \
    "add $" frame ", %rsp; .cfi_adjust_cfa_offset -" frame "\n" ending                             \
    "; .cfi_endproc; .size " name ", .-" name "; .popsection\n"

/* The resolver also preserves rax and the vector registers, which a variadic call uses. */
#define ARCH_RESOLVER(name, choose)                                                                \
    ARCH_THUNK(name, "200",                                                                        \
        "mov %rax, 48(%rsp); mov %r11, 56(%rsp)\n"                                                 \
        ".irp n,0,1,2,3,4,5,6,7; movups %xmm\\n, 64+16*\\n(%rsp); .endr\n"                         \
        "call " choose "; mov %rax, %r10\n"                                                        \
        ".irp n,0,1,2,3,4,5,6,7; movups 64+16*\\n(%rsp), %xmm\\n; .endr\n"                         \
        "mov (%rsp), %rdi; mov 8(%rsp), %rsi; mov 16(%rsp), %rdx; mov 24(%rsp), %rcx\n"            \
        "mov 32(%rsp), %r8; mov 40(%rsp), %r9; mov 48(%rsp), %rax; mov 56(%rsp), %r11\n",          \
        "jmp *%r10")
#define ARCH_DISPATCHER(name, handle)                                                              \
    ARCH_THUNK(name, "56", "mov %rsp, %rsi; call *" handle "(%rip)\n", "ret")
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
        return call(r[0], r[1], r[2], r[3], r[4], r[5]);
    uintptr_t s[ARCH_ARGUMENTS_MAX - ARCH_ARGUMENT_REGISTERS];
#pragma GCC unroll 10
    for (unsigned i = 0; i < ARCH_ARGUMENTS_MAX - ARCH_ARGUMENT_REGISTERS; i++)
        s[i] = i < count - ARCH_ARGUMENT_REGISTERS ? arguments->stack[i] : 0;
    return call(r[0], r[1], r[2], r[3], r[4], r[5], s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7],
                s[8], s[9]);
}

/* Whether the relocation sets a word to the address of its symbol, as that of an imported function
 * does. */
static inline bool arch_is_import(const Elf64_Rela *relocation) {
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
           (type == R_X86_64_64 && !relocation->r_addend);
}

#endif
