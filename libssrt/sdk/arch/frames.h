/* Includes what a stack walk must know of the processor. Each arch/NAME/frames.h defines:
 *
 *   ARCH_REGISTERS, ARCH_SP, ARCH_FP, ARCH_BASE   registers, numbered as unwind tables do
 *   ARCH_RETURN_OFFSET, ARCH_LINK                 where a call leaves its return address: below the
 *                                                 stack pointer, or if that offset is 0, a register
 *   ARCH_USUAL_ADDRESS_BITS, ARCH_ADDRESS_BITS    the size of a program's addresses, and its limit
 *   ARCH_SIGNAL_CONTEXT_OFFSET                    from the start of a signal frame to its context
 *   ARCH_ENTRY_CODE_SIZE                          covers the loader's calls from its entry code
 *   arch_registers, arch_registers_here           the registers that a walk restores in each frame
 *   arch_register_in_context, arch_pc_in_context  the address of a register in a ucontext_t
 *   arch_without_signature                        makes a saved return address a plain address
 *   arch_constant_register                        the value of a register that never changes, or 0
 *   arch_is_signal_return                         recognises the code that ends a signal handler
 *   arch_guess_frame                              analyses small stubs that have no unwind tables
 *   arch_coroutine_return                         where a makecontext function returns to
 *   arch_jump_sp                                  the stack pointer after a longjmp
 *   arch_thread_pointer                           an address just above a new thread's stack */
#ifndef LIBSSRT_SDK_ARCH_FRAMES_H
#define LIBSSRT_SDK_ARCH_FRAMES_H

#include <stdbool.h>

/* The caller's stack pointer is `size` bytes above the frame's stack pointer or frame pointer. The
 * offsets of the saved registers are from there. An offset is 0 if the register is not saved. */
struct arch_frame {
    bool through_fp;
    int size, pc_offset, fp_offset, base_offset;
};

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/frames.h"
#elif defined(__aarch64__)
#include "libssrt/arch/aarch64/frames.h"
#else
#error "this processor needs a header in libssrt/arch"
#endif

#endif
