// Allocates through each form of operator new. As a library, it is run by
// tests/programs/prof/loader.c.
#include <cstdint>
#include <cstdlib>
#include <new>
#include <vector>

struct Plain {
    char bytes[40];
};

struct alignas(128) Wide {
    char bytes[256];
};

static Plain *volatile plain;
static Wide *volatile wide;
static volatile std::size_t too_much = SIZE_MAX / 4;
static int handled;

static void give_up() {
    handled++;
    std::set_new_handler(nullptr);
}

static bool throws_when_out_of_memory() {
    std::set_new_handler(give_up);
    try {
        plain = static_cast<Plain *>(::operator new(too_much));
    } catch (const std::bad_alloc &) {
        return handled == 1 && !::operator new(too_much, std::nothrow);
    }
    return false;
}

extern "C" void run() {
    if (!throws_when_out_of_memory())
        std::abort();
    plain = new Plain; // single
    delete plain;
    plain = new Plain[10]; // several
    delete[] plain;
    plain = new (std::nothrow) Plain[3]; // without exceptions
    delete[] plain;
    wide = new Wide; // one aligned
    delete wide;
    wide = new (std::nothrow) Wide[2]; // two aligned
    if (reinterpret_cast<std::uintptr_t>(wide) % alignof(Wide))
        std::abort();
    delete[] wide;
    std::vector<Plain> vector(25); // container
    plain = vector.data();
    plain = new Plain[7]; // kept
}

int main() {
    run();
}
