/* Has a static function of the same name as one in shapes.c. */
#include "../prof/burn.h"

KEPT static void heavy(void) {
    BURN(0.05);
}

__attribute__((constructor)) static void start(void) {
    heavy();
}
