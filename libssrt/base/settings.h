/* Holds this process's settings, which every layer reads. */
#ifndef LIBSSRT_BASE_SETTINGS_H
#define LIBSSRT_BASE_SETTINGS_H

#include "settings/settings.h"

/* The settings do not change once the experiment has started. */
extern struct settings experiment_settings;

#endif
