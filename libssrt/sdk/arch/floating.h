/* Picks the header that controls the processor's floating-point traps. Each one defines:
 *
 *   ARCH_FP_INVALID ... ARCH_FP_KINDS   the kinds of exception, as bits of a set
 *   arch_fp_set_traps, arch_fp_set_context_traps    make a set trap, beside those that the program
 * wants to arch_fp_flags, arch_fp_context_flags, arch_fp_context_clear   the sticky flags
 *   arch_fp_disable_saved_traps                for a context that getcontext() filled
 *   arch_fp_is_trap                     whether a SIGFPE may be one of ours
 *   arch_fp_step, arch_fp_step_begin, arch_fp_is_stepping, arch_fp_step_end   run the instruction
 */
#ifndef LIBSSRT_SDK_ARCH_FLOATING_H
#define LIBSSRT_SDK_ARCH_FLOATING_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/floating.h"
#else
#error "this processor needs a header in libssrt/arch"
#endif

#endif
