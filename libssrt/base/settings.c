#include "libssrt/base/settings.h"

struct settings experiment_settings;
