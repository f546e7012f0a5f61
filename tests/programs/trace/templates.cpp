// Works in functions whose names hold commas and an equals sign.
#include <ctime>
#include <mpi.h>

static void work() {
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;)
        for (volatile int i = 0; i < 10000; i = i + 1) {
        }
}

namespace solver {
template <typename Value, int Dimensions> struct Grid {
    __attribute__((noinline)) void relax() {
        work();
    }
    __attribute__((noinline)) Grid &operator=(int) {
        work();
        return *this;
    }
};
} // namespace solver

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    solver::Grid<float, 3> fine;
    solver::Grid<double, 2> coarse;
    fine.relax();
    coarse.relax();
    fine = 0;
    MPI_Finalize();
}
