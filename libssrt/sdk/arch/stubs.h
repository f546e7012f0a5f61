/* Picks the header that holds entry stubs: exported functions that work for any signature of
 * integers and pointers. The stubs of one object are numbered from 0 as they are written, and each
 * jumps through its slot of a table. Each header defines, as text for one top-level asm statement:
 *
 *   ARCH_STUBS_BEGIN(first)      starts the stubs, at the label `first`, ARCH_STUB_SIZE bytes apart
 *   ARCH_STUB(slots, label)      the next stub; `label` is ARCH_STUB_EXPORT(name) or ""
 *   ARCH_STUBS_END
 *   ARCH_RESOLVER(name, choose)  a slot's value that jumps to the function `choose(slot)` gives,
 *                                with the caller's arguments and return address untouched
 *   ARCH_GATHERER(name, handle)  a slot's value that returns `handle(slot, arguments)`
 *
 * and struct arch_arguments, arch_argument, arch_invoke, and arch_is_import for relocations. */
#ifndef LIBSSRT_SDK_ARCH_STUBS_H
#define LIBSSRT_SDK_ARCH_STUBS_H

#if defined(__x86_64__)
#include "libssrt/arch/x86_64/stubs.h"
#else
#error "this processor needs entry stubs in libssrt/arch"
#endif

#endif
