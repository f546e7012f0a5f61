/* Derives the unwind rule for an address from an object's call frame information (CFI). A build
 * has one of two implementations: cfi.c asks libunwind, and cfi_reader.c reads the tables. */
#ifndef LIBSSRT_STACK_CFI_H
#define LIBSSRT_STACK_CFI_H

#include "libssrt/stack/objects.h"
#include "libssrt/stack/rule.h"

/* Loads and sets up libunwind if it is used, and warns if that fails. Not for signal handlers. */
bool cfi_start(void);

/* Returns RULE_GENERAL and fills in `rule`, or returns RULE_ROOT or RULE_UNKNOWN. The caller holds
 * the runtime's lock and runs on the work stack. Async-signal-safe. */
enum rule_kind cfi_rule(const struct object *object, uintptr_t address, struct rule *rule);

#endif
