/* Implements sdk/arch/frames.h for x86-64: the registers and instructions that a stack walk must
 * know. Everything here is async-signal-safe. */
#ifndef LIBSSRT_ARCH_X86_64_FRAMES_H
#define LIBSSRT_ARCH_X86_64_FRAMES_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

/* A frame is usually found through rsp or rbp. ARCH_BASE is rbx, which the loader's lazy binding
 * and Intel's compilers use instead when they realign the stack. */
enum { ARCH_BASE = 3, ARCH_FP = 6, ARCH_SP = 7, ARCH_REGISTERS = 16 };

/* The offset of the return address from the caller's stack pointer. */
enum { ARCH_RETURN_OFFSET = -8, ARCH_LINK = 0 /* unused */ };

enum { ARCH_USUAL_ADDRESS_BITS = 47, ARCH_ADDRESS_BITS = 47 };
enum { ARCH_SIGNAL_CONTEXT_OFFSET = 0, ARCH_ENTRY_CODE_SIZE = 80 };

struct arch_registers {
    uintptr_t pc, sp, fp, base;
};

static inline __attribute__((always_inline)) struct arch_registers arch_registers_here(void) {
    struct arch_registers here;
    __asm__ volatile("mov %%rsp, %1\n\tmov %%rbp, %2\n\tmov %%rbx, %3\n\tlea 0(%%rip), %0"
                     : "=a"(here.pc), "=c"(here.sp), "=d"(here.fp), "=S"(here.base));
    return here;
}

static inline uintptr_t arch_register_in_context(uintptr_t context, unsigned number) {
    static const uint8_t index[ARCH_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    return context + offsetof(ucontext_t, uc_mcontext.gregs) + index[number] * sizeof(greg_t);
}

static inline uintptr_t arch_pc_in_context(uintptr_t context) {
    return context + offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]);
}

static inline uintptr_t arch_without_signature(uintptr_t word) {
    return word;
}

static inline uint64_t arch_constant_register(uint64_t number) {
    (void)number;
    return 0;
}

static inline uintptr_t arch_thread_pointer(void) {
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Returns the stack pointer that a longjmp to `target` restores. glibc scrambles the saved pointers
 * with a word of the thread's control block, and this undoes that. */
static inline uintptr_t arch_jump_sp(const sigjmp_buf target) {
    enum { SAVED_SP = 6, ROTATION = 17 };
    uintptr_t word = (uintptr_t)target->__jmpbuf[SAVED_SP], guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (word >> ROTATION | word << (64 - ROTATION)) ^ guard;
}

/* Returns the address that a coroutine's function returns to. `context` must come straight from
 * makecontext. */
static inline uintptr_t arch_coroutine_return(const ucontext_t *context) {
    return *(const uintptr_t *)context->uc_mcontext.gregs[REG_RSP];
}

/* The functions below take a pointer into a copy of the machine code. The copy has this many bytes
 * before and after that pointer. */
enum { ARCH_CODE_BEFORE = 16, ARCH_CODE_AFTER = 96 };

/* Whether the code is the sigreturn sequence that ends a signal handler. There, the stack pointer
 * points to the interrupted context. */
static inline bool arch_is_signal_return(const uint8_t *code) {
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05};
    return !memcmp(code, sigreturn, sizeof sigreturn) ||
           !memcmp(code - 7, sigreturn, sizeof sigreturn);
}

/* If the code is the lazy-binding part of a PLT entry, returns the bytes that it has pushed so far;
 * otherwise -1. Such an entry pushes an index and jumps to the first entry, which pushes once more
 * and jumps to the loader. */
static inline int arch_pushed_by_plt(const uint8_t *code) {
    const uint8_t *jump = code + (code[0] == 0xf2); /* past a bnd prefix */
    if (code[0] == 0x68 && (code[5] == 0xe9 || code[5] == 0xf2))
        return 0;
    if ((jump[0] == 0xe9 && code[-5] == 0x68) || !memcmp(code, "\xff\x35", 2))
        return 8;
    if (!memcmp(jump, "\xff\x25", 2) && !memcmp(code - 6, "\xff\x35", 2))
        return 16;
    return -1;
}

/* Works out the frame of code that has no unwind tables, by following it to its return or tail
 * call. It knows only the instructions of PLTs, .init, .fini and the compiler's start files.
 * Returns the distance from the stack pointer to the caller's stack pointer, or 0 if it is unknown.
 * Sets `fp_offset` to the offset of the saved rbp from the caller's stack pointer, or to 0. */
static inline int arch_guess_frame_size(const uint8_t *code, int *fp_offset) {
    enum effect { NONE, LEAVES, PUSH_FP, POP_FP, GROW, SHRINK };
    static const struct {
        char start[5];
        uint8_t length, effect;
    } known[] = {
        {"\xc3", 1, LEAVES},           /* ret */
        {"\xf3\xc3", 2, LEAVES},       /* rep ret */
        {"\xff\x25", 6, LEAVES},       /* jmp *slot(%rip) */
        {"\xf2\xff\x25", 7, LEAVES},   /* bnd jmp *slot(%rip) */
        {"\xff\xe0", 2, LEAVES},       /* jmp *%rax */
        {"\xe9", 5, LEAVES},           /* jmp */
        {"\x55", 1, PUSH_FP},          /* push %rbp */
        {"\x5d", 1, POP_FP},           /* pop %rbp */
        {"\x48\x83\xec", 4, GROW},     /* sub $n, %rsp */
        {"\x48\x83\xc4", 4, SHRINK},   /* add $n, %rsp */
        {"\xf3\x0f\x1e\xfa", 4, NONE}, /* endbr64 */
        {"\x48\x89\xe5", 3, NONE},     /* mov %rsp, %rbp */
        {"\x48\x8b\x05", 7, NONE},     /* mov x(%rip), %rax */
        {"\x48\x8b\x3d", 7, NONE},     /* mov x(%rip), %rdi */
        {"\x48\x8d\x05", 7, NONE},     /* lea x(%rip), %rax */
        {"\x48\x8d\x35", 7, NONE},     /* lea x(%rip), %rsi */
        {"\x48\x8d\x3d", 7, NONE},     /* lea x(%rip), %rdi */
        {"\x48\x39\xf8", 3, NONE},     /* cmp %rdi, %rax */
        {"\x48\x29\xfe", 3, NONE},     /* sub %rdi, %rsi */
        {"\x48\x01\xc6", 3, NONE},     /* add %rax, %rsi */
        {"\x48\x89\xf0", 3, NONE},     /* mov %rsi, %rax */
        {"\x48\xc1\xee", 4, NONE},     /* shr $n, %rsi */
        {"\x48\xc1\xf8", 4, NONE},     /* sar $n, %rax */
        {"\x48\xd1\xfe", 3, NONE},     /* sar %rsi */
        {"\x48\x85\xc0", 3, NONE},     /* test %rax, %rax */
        {"\x48\x83\x3d", 8, NONE},     /* cmpq $n, x(%rip) */
        {"\x80\x3d", 7, NONE},         /* cmpb $n, x(%rip) */
        {"\xc6\x05", 7, NONE},         /* movb $n, x(%rip) */
        {"\x74", 2, NONE},             /* je */
        {"\x75", 2, NONE},             /* jne */
        {"\x7c", 2, NONE},             /* jl */
        {"\xe8", 5, NONE},             /* call */
        {"\xff\xd0", 2, NONE},         /* call *%rax */
    };
    const size_t count = sizeof known / sizeof *known;
    int popped = 0, fp_at = -1;
    bool fp_pushed = false;
    *fp_offset = 0;
    for (const uint8_t *end = code + ARCH_CODE_AFTER - 8; code < end;) {
        int pushed = arch_pushed_by_plt(code);
        if (pushed >= 0)
            return popped ? 0 : pushed + 8;
        size_t i = 0;
        while (i < count && memcmp(code, known[i].start, strlen(known[i].start)) != 0)
            i++;
        if (i == count)
            return 0;
        switch ((enum effect)known[i].effect) {
        case LEAVES:
            *fp_offset = fp_at < 0 ? 0 : fp_at - popped - 8;
            return popped < 0 ? 0 : popped + 8;
        case PUSH_FP:
            fp_pushed = true;
            popped -= 8;
            break;
        case POP_FP:
            fp_at = fp_pushed ? -1 : popped;
            popped += 8;
            break;
        case GROW:
            popped -= (int8_t)code[3];
            break;
        case SHRINK:
            popped += (int8_t)code[3];
            break;
        case NONE:
            break;
        }
        code += known[i].length;
    }
    return 0;
}

static inline bool arch_guess_frame(const uint8_t *code, struct arch_frame *frame) {
    *frame = (struct arch_frame){.pc_offset = ARCH_RETURN_OFFSET};
    frame->size = arch_guess_frame_size(code, &frame->fp_offset);
    return frame->size;
}

#endif
