/* Gets the rule for an address out of an object's unwind tables, through libunwind. */
#ifndef LIBSSRT_STACK_CFI_H
#define LIBSSRT_STACK_CFI_H

#include "libssrt/stack/objects.h"
#include "libssrt/stack/rule.h"

/* Warns if it fails. Not for signal handlers. */
bool cfi_start(void);

/* Gives RULE_GENERAL with the rule, RULE_ROOT, or RULE_UNKNOWN. Async-signal-safe, under the
 * runtime's lock and on the work stack. */
enum rule_kind cfi_rule(const struct object *object, uintptr_t address, struct rule *rule);

#endif
