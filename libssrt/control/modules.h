/* Loads the capture modules of this run. */
#ifndef LIBSSRT_CONTROL_MODULES_H
#define LIBSSRT_CONTROL_MODULES_H

#include "libssrt/sdk/module.h"

/* NULL for one that is not running. Fixed once the experiment has started. */
extern const struct ssrt_module *modules[MODULE_COUNT];

/* False if none could start. */
bool modules_start(const struct settings *settings);

/* Calls a function of each running module that has it. */
#define modules_call(function, ...)                                                                \
    for (int module_ = 0; module_ < MODULE_COUNT; module_++)                                       \
        if (modules[module_] && modules[module_]->function)                                        \
    modules[module_]->function(__VA_ARGS__)

#endif
