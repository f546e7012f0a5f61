/* Picks the header that holds the runtime's processor-specific code. Each one defines:
 *
 *   arch_syscall        a system call that returns -errno and touches neither errno nor libc
 *   arch_cycles         the cycle counter, and ARCH_CLOCK_SOURCE, the kernel's name for it
 *   arch_context_pc/sp  registers of an interrupted context
 *   arch_call_on_stack  calls a function on another stack
 *   arch_run_thread     runs a function in a bare thread
 *   arch_move_handler   moves a signal handler to another stack, if arch_is_called_by_kernel
 *   arch_action_of      a handler in the kernel's form, for installing it without libc */
#ifndef LIBSSRT_SDK_ARCH_CPU_H
#define LIBSSRT_SDK_ARCH_CPU_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/cpu.h"
#else
#error "this processor needs a header in libssrt/arch"
#endif

#endif
