// Leaks 12 bytes and nothing else. The exception links in the C++ library's emergency pool.
#include <stdexcept>

int *volatile kept;

extern "C" void run() {
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &) {
        kept = new int[3];
    }
}

int main() {
    run();
}
