// C++ functions of each kind that is named in its own way.
#include "burn.h"

namespace physics {
struct Grid {
    KEPT void relax(int, double) {
        BURN(0.05);
    }
    __attribute__((always_inline)) void smooth() const {
        BURN(0.05); // smooth burns
    }
};

template <typename T> KEPT T scale(T value) {
    BURN(0.05);
    return value;
}

namespace {
INLINED void hidden() {
    BURN(0.05);
}
} // namespace
} // namespace physics

int main(int count, char **) {
    physics::Grid grid;
    grid.relax(count, 2);
    grid.smooth();
    physics::hidden();
    return physics::scale(count) - 1;
}
