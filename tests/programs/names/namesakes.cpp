// Different functions whose short names are the same. Each uses about the same CPU time.
#include "../prof/burn.h"

#define OVERLOAD(kind, name, type)                                                                 \
    kind void name(type) {                                                                         \
        BURN(0.04);                                                                                \
    }
#define OVERLOADS(kind, name) OVERLOAD(kind, name, int) OVERLOAD(kind, name, const char *)

OVERLOADS(KEPT, shared)
OVERLOADS(INLINED, local)

template <typename Step> KEPT static void apply(Step step) {
    BURN(0.04);
    step();
}

int main(int count, char **words) {
    shared(count);
    shared(*words);
    local(count);
    local(*words);
    apply([] { BURN(0.04); });
    apply([] { BURN(0.041); });
}
