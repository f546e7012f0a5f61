/* Includes the code that controls floating-point traps. Only x86-64 has it. It defines:
 *
 *   ARCH_FP_INVALID ... ARCH_FP_KINDS  the kinds of exception, as bits of a set
 *   arch_fp_set_traps                  makes a set trap, in addition to the program's own traps
 *   arch_fp_set_context_traps          does the same in an interrupted context
 *   arch_fp_disable_saved_traps        removes our traps from a context that getcontext() filled
 *   arch_fp_flags                      reads the sticky exception flags
 *   arch_fp_context_flags/clear        read and clear them in an interrupted context
 *   arch_fp_is_trap                    tells whether a SIGFPE may come from one of our traps
 *   arch_fp_step_begin/end             run the trapping instruction again as a single step
 *   arch_fp_is_stepping                tells whether such a step is under way */
#ifndef LIBSSRT_SDK_ARCH_FLOATING_H
#define LIBSSRT_SDK_ARCH_FLOATING_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/floating.h"
#else
#error "the fpe module is not for this processor"
#endif

#endif
