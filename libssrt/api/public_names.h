/* Defines the API's public C names. libss and libssrt each include this once, so that a program can
 * link either: one that names only -lss needs them in libss, and SpeedShop's libssrt had them
 * too. */
#ifndef LIBSSRT_API_PUBLIC_NAMES_H
#define LIBSSRT_API_PUBLIC_NAMES_H

#pragma GCC visibility push(default)
#include <SpeedShop/api.h>
#pragma GCC visibility pop

#include "libssrt/api/api.h"

int ssrt_caliper_point(int flags, const char *label) {
    (void)flags;
    return ssrt_api_caliper_point(label, SIZE_MAX);
}

long ssrt_interface_routine(int op, void *context) {
    return ssrt_api_interface_routine(op, context);
}

#define SSRT_DEFINE_ROUTINE(name)                                                                  \
    void ssrt_##name(void) {                                                                       \
        ssrt_api_##name();                                                                         \
    }
SSRT_PLAIN_ROUTINES(SSRT_DEFINE_ROUTINE)

#endif
