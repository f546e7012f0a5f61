/* Includes the macros that make entry stubs. A stub is an exported function that jumps through its
 * slot of a table, so it works for any signature of integers and pointers. The stubs of one object
 * are numbered from 0 in the order in which they are written. Each arch/NAME/stubs.h defines these,
 * as text for one top-level asm statement:
 *
 *   ARCH_STUBS_BEGIN(first)      starts the stubs, at the label `first`, ARCH_STUB_SIZE bytes apart
 *   ARCH_STUB(slots, label)      makes the next stub; `label` is ARCH_STUB_EXPORT(name) or ""
 *   ARCH_STUBS_END               ends the stubs
 *   ARCH_RESOLVER(name, choose)  makes a target for a slot, which calls `choose(slot)` and jumps to
 *                                the result with the arguments and return address untouched;
 *                                `choose` also gets the call's second and third argument
 *   ARCH_DISPATCHER(name, handle)
 *                                makes a target for a slot, which saves the arguments in a struct
 *                                arch_arguments and returns `handle(slot, arguments)`
 *
 * It also defines arch_argument and arch_invoke, which use saved arguments, and arch_is_import,
 * which recognises the relocation of an imported function. */
#ifndef LIBSSRT_SDK_ARCH_STUBS_H
#define LIBSSRT_SDK_ARCH_STUBS_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/stubs.h"
#elif defined(__aarch64__)
#include "libssrt/arch/aarch64/stubs.h"
#else
#error "this processor needs entry stubs in libssrt/arch"
#endif

#endif
