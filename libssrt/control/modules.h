/* Loads the capture modules of this run, and calls their callbacks. */
#ifndef LIBSSRT_CONTROL_MODULES_H
#define LIBSSRT_CONTROL_MODULES_H

#include "libssrt/sdk/module.h"

/* The modules by id, with NULL for those that are not running. The list does not change once the
 * experiment has started. */
extern const struct ssrt_module *modules[MODULE_COUNT];

/* Loads and starts the modules that the settings ask for. Returns false if none could start. */
bool modules_start(const struct settings *settings);

/* Calls one callback in each running module that defines it. */
#define modules_call(function, ...)                                                                \
    for (int module_ = 0; module_ < MODULE_COUNT; module_++)                                       \
        if (modules[module_] && modules[module_]->function)                                        \
    modules[module_]->function(__VA_ARGS__)

#endif
