/* A library whose one busy function is named by -DNAME. */
#include "burn.h"

#ifndef NAME
#define NAME work
#endif

static volatile int returns;

KEPT static void NAME(void) {
    BURN(0.1); // plugin burns
}

void run(void) {
    NAME();
    returns++;
}
