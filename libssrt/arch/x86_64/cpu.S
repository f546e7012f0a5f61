/* The functions of cpu.h that cannot be written in C. */
#include <sys/syscall.h>

#define FUNCTION(name) .globl name; .hidden name; .type name, @function; name:
#define END(name) .size name, . - name

    .text

FUNCTION(arch_call_on_stack)
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdx, %rsp
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    leave
    .cfi_def_cfa %rsp, 8
    ret
    .cfi_endproc
END(arch_call_on_stack)

FUNCTION(arch_run_thread)
    .cfi_startproc
    mov %rdi, -16(%rdx)
    mov %rsi, -8(%rdx)
    mov %rcx, %rdi
    mov %r8, %r10
    lea -16(%rdx), %rsi
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 1f
    ret
1:  .cfi_undefined %rip
    pop %rax
    pop %rdi
    call *%rax
    xor %edi, %edi
    mov $SYS_exit, %eax
    syscall
    .cfi_endproc
END(arch_run_thread)

FUNCTION(arch_jump_to_frame)
    .cfi_startproc
    lea -8(%rdx), %rsp
    jmp *%r8
    .cfi_endproc
END(arch_jump_to_frame)

/* Unwinders recognise a signal frame by exactly these instructions, but only if the byte before
 * them belongs to no function. The nop is that byte. */
    nop
FUNCTION(arch_signal_return)
    movq $SYS_rt_sigreturn, %rax
    syscall
END(arch_signal_return)

    .section .note.GNU-stack, "", @progbits
