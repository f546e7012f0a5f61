/* Implements sdk/arch/frames.h for aarch64: the registers and instructions that a stack walk must
 * know. Everything here is async-signal-safe. */
#ifndef LIBSSRT_ARCH_AARCH64_FRAMES_H
#define LIBSSRT_ARCH_AARCH64_FRAMES_H

#include "libssrt/arch/aarch64/cpu.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A frame is usually found through sp or x29. ARCH_BASE is x19, which hand-written code that
 * changes stacks tends to use. A call leaves its return address in x30, the link register. */
enum { ARCH_BASE = 19, ARCH_FP = 29, ARCH_LINK = 30, ARCH_SP = 31, ARCH_REGISTERS = 32 };

/* A call pushes nothing. Each function saves its return address where it likes. */
enum { ARCH_RETURN_OFFSET = 0 };

/* The kernel gives out addresses beyond the usual bits only to a program that asks for them. */
enum { ARCH_USUAL_ADDRESS_BITS = 48, ARCH_ADDRESS_BITS = 52 };

enum { ARCH_SIGNAL_CONTEXT_OFFSET = sizeof(siginfo_t), ARCH_ENTRY_CODE_SIZE = 192 };

struct arch_registers {
    uintptr_t pc, sp, fp, base;
};

/* Naming x30 as changed makes the compiler save the return address before this point. */
static inline __attribute__((always_inline)) struct arch_registers arch_registers_here(void) {
    register uintptr_t pc __asm__("x9"), sp __asm__("x10"), fp __asm__("x11"), base __asm__("x12");
    __asm__ volatile("mov %1, sp\n\tmov %2, x29\n\tmov %3, x19\n\tadr %0, ."
                     : "=r"(pc), "=r"(sp), "=r"(fp), "=r"(base)
                     :
                     : "x30");
    return (struct arch_registers){pc, sp, fp, base};
}

/* The context's sp follows x30. */
static inline uintptr_t arch_register_in_context(uintptr_t context, unsigned number) {
    return context + offsetof(ucontext_t, uc_mcontext.regs) + number * sizeof(uintptr_t);
}

static inline uintptr_t arch_pc_in_context(uintptr_t context) {
    return context + offsetof(ucontext_t, uc_mcontext.pc);
}

/* Pointer authentication keeps a signature in the high bits of a saved return address. The
 * instruction is xpaclri, which does nothing on a processor without that feature. */
static inline uintptr_t arch_without_signature(uintptr_t word) {
    register uintptr_t x30 __asm__("x30") = word;
    __asm__("hint #7" : "+r"(x30));
    return x30;
}

/* Unwind tables give the size of a frame that holds SVE vectors in terms of a register that no
 * context has: the length of a vector in words. */
static inline uint64_t arch_constant_register(uint64_t number) {
    enum { VECTOR_WORDS = 46, GET_VECTOR_LENGTH = 51, LENGTH_MASK = 0xffff };
    if (number != VECTOR_WORDS)
        return 0;
    long length = arch_syscall(SYS_prctl, GET_VECTOR_LENGTH, 0, 0, 0, 0, 0);
    return length < 0 ? 0 : (uint64_t)(length & LENGTH_MASK) / sizeof(uint64_t);
}

static inline uintptr_t arch_thread_pointer(void) {
    return (uintptr_t)__builtin_thread_pointer();
}

/* Returns the stack pointer that a longjmp to `target` restores. glibc scrambles the saved pointers
 * with a private word, which saving a known stack pointer reveals. */
static __attribute__((noinline, unused)) uintptr_t arch_jump_sp(const sigjmp_buf target) {
    enum { SAVED_SP = 13 };
    sigjmp_buf known;
    (void)sigsetjmp(known, 0);
    return target->__jmpbuf[SAVED_SP] ^ known->__jmpbuf[SAVED_SP] ^ arch_registers_here().sp;
}

/* Returns the address that a coroutine's function returns to. `context` must come straight from
 * makecontext. */
static inline uintptr_t arch_coroutine_return(const ucontext_t *context) {
    return context->uc_mcontext.regs[ARCH_LINK];
}

/* The functions below take a pointer into a copy of the machine code. The copy has this many bytes
 * before and after that pointer. */
enum { ARCH_CODE_BEFORE = 16, ARCH_CODE_AFTER = 96 };

static inline uint32_t arch_instruction(const uint8_t *code, ptrdiff_t index) {
    uint32_t instruction;
    memcpy(&instruction, code + index * 4, sizeof instruction);
    return instruction;
}

/* Whether the code is the sigreturn sequence that ends a signal handler. */
static inline bool arch_is_signal_return(const uint8_t *code) {
    static const uint32_t sigreturn[] = {0xd2801168, 0xd4000001}; /* mov x8, #139; svc #0 */
    return !memcmp(code, sigreturn, sizeof sigreturn) ||
           !memcmp(code - 4, sigreturn, sizeof sigreturn);
}

/* Works out the frame of code that has no unwind tables, by following it to its return or tail
 * call. It knows only the instructions of PLTs, the linker's veneers, .init and .fini, and those
 * after the call with which LLVM's OpenMP runtime runs a region. */
static inline bool arch_guess_frame(const uint8_t *code, struct arch_frame *frame) {
    enum effect { NONE, LEAVES, CALLS, PUSH, POP, POP_BASE, SP_FROM_FP };
    static const struct {
        uint32_t mask, bits;
        enum effect effect;
    } known[] = {
        {0xffffffff, 0xd65f03c0, LEAVES},     /* ret */
        {0xffffffdf, 0xd61f0200, LEAVES},     /* br x16 or x17 */
        {0xfc000000, 0x14000000, LEAVES},     /* b */
        {0xfc000000, 0x94000000, CALLS},      /* bl */
        {0xffffffff, 0xa9bf7bfd, PUSH},       /* stp x29, x30, [sp, #-16]! */
        {0xffffffff, 0xa8c17bfd, POP},        /* ldp x29, x30, [sp], #16 */
        {0xffffffff, 0xa8c153f3, POP_BASE},   /* ldp x19, x20, [sp], #16 */
        {0xffffffff, 0x910003bf, SP_FROM_FP}, /* mov sp, x29 */
        {0xffffffff, 0x320003e0, NONE},       /* orr w0, wzr, #1 */
        {0xffffffff, 0xf900027f, NONE},       /* str xzr, [x19] */
        {0xffffffff, 0x910003fd, NONE},       /* mov x29, sp */
        {0xfffff01f, 0xd503201f, NONE},       /* nop, bti, and signing or authenticating */
        {0x9f00000e, 0x90000000, NONE},       /* adrp into x0, x1, x16 or x17 */
        {0xffc0000e, 0xf9400000, NONE},       /* ldr into those */
        {0xffc0000e, 0x91000000, NONE},       /* add into those */
        {0xff000000, 0xb4000000, NONE},       /* cbz */
    };
    /* The first entry of a PLT pushes x16 and x30, and four instructions later jumps to the loader
     * without popping them. */
    const uint32_t plt_push = 0xa9bf7bf0;
    *frame = (struct arch_frame){0};
    for (ptrdiff_t back = 0; back <= 4; back++)
        if (arch_instruction(code, -back) == plt_push) {
            frame->size = back ? 16 : 0;
            return true;
        }
    const size_t count = sizeof known / sizeof *known;
    bool has_pushed = false, has_link = true;
    for (ptrdiff_t at = 0; at < ARCH_CODE_AFTER / 4; at++) {
        uint32_t instruction = arch_instruction(code, at);
        size_t i = 0;
        while (i < count && (instruction & known[i].mask) != known[i].bits)
            i++;
        if (i == count)
            return instruction == plt_push && at == 1; /* it follows a bti */
        switch (known[i].effect) {
        case LEAVES:
            return has_link && !has_pushed;
        case CALLS:
            has_link = false;
            break;
        case PUSH:
            has_pushed = true;
            break;
        case POP:
            if (!has_pushed) {
                frame->size += 16;
                frame->pc_offset = -8;
                frame->fp_offset = -16;
                frame->base_offset -= frame->base_offset ? 16 : 0;
            }
            has_pushed = false;
            has_link = true;
            break;
        case POP_BASE:
        case SP_FROM_FP:
            if (has_pushed || frame->size)
                return false;
            frame->through_fp |= known[i].effect == SP_FROM_FP;
            frame->size = known[i].effect == POP_BASE ? 16 : 0;
            frame->base_offset = -frame->size;
            break;
        case NONE:
            break;
        }
    }
    return false;
}

#endif
