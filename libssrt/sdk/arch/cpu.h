/* Includes the basic processor-specific code. Each arch/NAME/cpu.h defines:
 *
 *   arch_syscall        makes a system call that returns -errno, without errno or libc
 *   arch_cycles         reads the cycle counter, which the kernel calls ARCH_CLOCK_SOURCE
 *   arch_context_pc/sp  read registers of an interrupted context
 *   arch_call_on_stack  calls a function on another stack
 *   arch_run_thread     runs a function in a thread that libc does not know
 *   arch_move_handler   moves a signal handler to another stack, if arch_is_called_by_kernel
 *   arch_action_of      describes a handler in the kernel's form, to install it without libc
 *   arch_valgrind_request  passes a request to Valgrind; without Valgrind, it returns 0 */
#ifndef LIBSSRT_SDK_ARCH_CPU_H
#define LIBSSRT_SDK_ARCH_CPU_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "libssrt/arch/aarch64/cpu.h"
#else
#error "this processor needs a header in libssrt/arch"
#endif

#endif
