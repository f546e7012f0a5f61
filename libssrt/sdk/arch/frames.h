/* Includes what a stack walk must know of the processor. Each arch/NAME/frames.h defines:
 *
 *   ARCH_REGISTERS, ARCH_SP, ARCH_FP, ARCH_BASE   registers, numbered as libunwind does
 *   arch_registers, arch_registers_here           the registers that a walk restores in each frame
 *   arch_register_in_context, arch_pc_in_context  the address of a register in a ucontext_t
 *   arch_is_signal_return                         recognises the code that ends a signal handler
 *   arch_guess_frame_size                         analyses small stubs that have no unwind tables
 *   arch_coroutine_return                         where a makecontext function returns to
 *   arch_jump_sp                                  the stack pointer after a longjmp
 *   arch_thread_pointer                           an address just above a new thread's stack */
#ifndef LIBSSRT_SDK_ARCH_FRAMES_H
#define LIBSSRT_SDK_ARCH_FRAMES_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/frames.h"
#else
#error "this processor needs a header in libssrt/arch"
#endif

#endif
