/* Exports the API for C and Fortran, and forwards it to libssrt. Fortran compilers add an
 * underscore to a name, and pass a string's length after the other arguments. */
#include "libss/next.h"
#include "libssrt/api/public_names.h"

/* Older compilers pass the length as an int, so only its low 32 bits can be trusted. */
HOOK int ssrt_caliper_point_(const int *flags, const char *label, unsigned length) {
    (void)flags;
    while (label && length && label[length - 1] == ' ')
        length--;
    return ssrt_api_caliper_point(label, length);
}

#define FORTRAN_ROUTINE(name)                                                                      \
    HOOK void ssrt_##name##_(void) {                                                               \
        ssrt_api_##name();                                                                         \
    }
SSRT_PLAIN_ROUTINES(FORTRAN_ROUTINE)
