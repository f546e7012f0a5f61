/* Implements sdk/arch/floating.h for x86-64: control of floating-point traps. Only SSE and AVX
 * instructions are made to trap, through the MXCSR register. The x87 control word is never changed,
 * so it shows which traps the program itself wants: the C and Fortran libraries set both registers
 * alike. Everything here is async-signal-safe. */
#ifndef LIBSSRT_ARCH_X86_64_FLOATING_H
#define LIBSSRT_ARCH_X86_64_FLOATING_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    ARCH_FP_INVALID = 1,
    ARCH_FP_DIVIDE_BY_ZERO = 4,
    ARCH_FP_OVERFLOW = 8,
    ARCH_FP_UNDERFLOW = 16,
    ARCH_FP_KINDS = ARCH_FP_INVALID | ARCH_FP_DIVIDE_BY_ZERO | ARCH_FP_OVERFLOW | ARCH_FP_UNDERFLOW,
};

enum { MXCSR_FLAGS = 0x3f, MXCSR_MASK_SHIFT = 7, EFLAGS_TRAP = 0x100, TRAP_SIMD = 19 };

struct arch_fp_step {
    uint32_t flags;
};

/* Returns `mxcsr` with the traps in `kinds` enabled. A trap that is enabled in the x87 control word
 * belongs to the program, and keeps its current MXCSR setting, because libm sometimes masks it for
 * a while in MXCSR alone. */
static inline uint32_t arch_fp_with_traps(uint32_t mxcsr, uint16_t x87_control, unsigned kinds) {
    uint32_t own = ~(uint32_t)x87_control & mxcsr >> MXCSR_MASK_SHIFT;
    uint32_t masked = ((x87_control & ~kinds) | own) & ARCH_FP_KINDS;
    return (mxcsr & ~((uint32_t)ARCH_FP_KINDS << MXCSR_MASK_SHIFT)) | masked << MXCSR_MASK_SHIFT;
}

static inline void arch_fp_set_traps(unsigned kinds) {
    uint16_t x87_control;
    __asm__ volatile("fnstcw %0" : "=m"(x87_control));
    __builtin_ia32_ldmxcsr(arch_fp_with_traps(__builtin_ia32_stmxcsr(), x87_control, kinds));
}

static inline unsigned arch_fp_flags(void) {
    return __builtin_ia32_stmxcsr() & ARCH_FP_KINDS;
}

static inline void arch_fp_set_context_traps(ucontext_t *context, unsigned kinds) {
    fpregset_t unit = context->uc_mcontext.fpregs;
    unit->mxcsr = arch_fp_with_traps(unit->mxcsr, unit->cwd, kinds);
}

static inline void arch_fp_disable_saved_traps(ucontext_t *context) {
    fpregset_t unit = context->uc_mcontext.fpregs;
    context->__fpregs_mem.mxcsr = arch_fp_with_traps(context->__fpregs_mem.mxcsr, unit->cwd, 0);
}

static inline unsigned arch_fp_context_flags(const ucontext_t *context) {
    return context->uc_mcontext.fpregs->mxcsr & ARCH_FP_KINDS;
}

static inline void arch_fp_context_clear(ucontext_t *context, unsigned kinds) {
    context->uc_mcontext.fpregs->mxcsr &= ~kinds;
}

static inline bool arch_fp_is_trap(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_TRAPNO] == TRAP_SIMD;
}

/* Prepares the interrupted instruction to run again with the program's own trap settings and with
 * clear flags, and to raise SIGTRAP afterwards. */
static inline struct arch_fp_step arch_fp_step_begin(ucontext_t *context) {
    fpregset_t unit = context->uc_mcontext.fpregs;
    struct arch_fp_step step = {unit->mxcsr & MXCSR_FLAGS};
    unit->mxcsr = arch_fp_with_traps(unit->mxcsr & ~(uint32_t)MXCSR_FLAGS, unit->cwd, 0);
    context->uc_mcontext.gregs[REG_EFL] |= EFLAGS_TRAP;
    return step;
}

static inline bool arch_fp_is_stepping(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_EFL] & EFLAGS_TRAP;
}

/* Returns the kinds of exception that the stepped instruction raised, and adds the earlier flags
 * back to them in the context. */
static inline unsigned arch_fp_step_end(ucontext_t *context, struct arch_fp_step step) {
    unsigned raised = arch_fp_context_flags(context);
    context->uc_mcontext.fpregs->mxcsr |= step.flags;
    context->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)EFLAGS_TRAP;
    return raised;
}

#endif
