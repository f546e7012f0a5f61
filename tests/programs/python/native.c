/* A library that a script calls through ctypes, and that calls the script back. */
#include "tests/programs/prof/burn.h"

void between(void (*callback)(void)) {
    callback();
    BURN(0.2);
}
