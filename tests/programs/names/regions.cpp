// OpenMP regions in a member function, and in two instances of a template.
#include "../prof/burn.h"

namespace grid {
struct Mesh {
    void relax() {
#pragma omp parallel num_threads(1) // member
        BURN(0.05);
    }
};

template <int weight> static void sweep() {
#pragma omp parallel num_threads(1) // template
    BURN(0.03 * weight);
}
} // namespace grid

int main() {
    grid::Mesh().relax();
    grid::sweep<1>();
    grid::sweep<2>();
}
