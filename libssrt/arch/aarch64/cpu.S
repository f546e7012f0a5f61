/* The functions of cpu.h that cannot be written in C. */
#include <sys/syscall.h>

#define FUNCTION(name) .globl name; .hidden name; .type name, %function; name:
#define END(name) .size name, . - name

    .text
    .balign 4

FUNCTION(arch_call_on_stack)
    .cfi_startproc
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x2
    mov x16, x0
    mov x0, x1
    blr x16
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
    .cfi_endproc
END(arch_call_on_stack)

FUNCTION(arch_run_thread)
    .cfi_startproc
    mov x10, x0
    mov x11, x1
    mov x0, x3
    mov x1, x2
    mov x8, #SYS_clone
    svc #0
    cbz x0, 1f
    ret
1:  .cfi_undefined x30
    mov x0, x11
    blr x10
    mov x0, #0
    mov x8, #SYS_exit
    svc #0
    .cfi_endproc
END(arch_run_thread)

FUNCTION(arch_jump_to_frame)
    .cfi_startproc
    mov sp, x1
    mov x29, x5
    adr x30, arch_signal_return
    mov x16, x4
    br x16
    .cfi_endproc
END(arch_jump_to_frame)

/* Unwinders recognise a signal frame by exactly these instructions, but only if the byte before
 * them belongs to no function. The nop holds that byte. */
    nop
FUNCTION(arch_signal_return)
    mov x8, #SYS_rt_sigreturn
    svc #0
END(arch_signal_return)

    .section .note.GNU-stack, "", %progbits
