/* A known call graph: 0.3 s in `heavy`, 0.1 s in the inlined `inner`, 0.1 s under a recursion. */
#include "burn.h"

static volatile int returns;

KEPT static void heavy(void) { // heavy starts
    BURN(0.2);                 // heavy first
    BURN(0.1);                 // heavy second
}

INLINED void inner(void) { // inner starts
    BURN(0.1);             // inner burns
}

KEPT static void outer(void) {
    inner();
    returns++;
}

KEPT static void recurse(int depth) {
    if (depth)
        recurse(depth - 1);
    else
        BURN(0.1);
    returns++;
}

int main(void) {
    heavy();
    outer();
    recurse(5);
    return 0;
}
