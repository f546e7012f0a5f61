/* Two functions with the same code, which a linker can fold into one. */
#include "../prof/burn.h"

KEPT void never_called(void) {
    BURN(0.05);
}

KEPT void really_called(void) {
    BURN(0.05);
}

int main(int count, char **words) {
    if (!words[count - 1])
        never_called();
    really_called();
    return 0;
}
