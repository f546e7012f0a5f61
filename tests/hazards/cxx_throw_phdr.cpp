// flags: -pthread
// Threads throw C++ exceptions, take backtraces and walk the loaded objects, all at once.
// Every exception must be caught with its destructors run, and nothing may deadlock.
#include "tests/hazards/hazard.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>
#include <link.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static void require(bool holds, const char *why) {
    if (!holds) {
        std::puts(why);
        std::exit(1);
    }
}

struct Guard {
    int &destroyed;
    ~Guard() {
        destroyed++;
    }
};

[[gnu::noinline]] static void descend(int depth, int &destroyed) {
    Guard guard{destroyed};
    if (depth == 1)
        throw std::runtime_error("bottom");
    if (depth > 1)
        descend(depth - 1, destroyed);
}

static void throw_and_catch() {
    int destroyed = 0;
    try {
        descend(12, destroyed);
        require(false, "nothing was thrown");
    } catch (const std::runtime_error &) {
        require(destroyed == 12, "a destructor was skipped");
    }
}

static void list_objects() {
    std::vector<std::string> names;
    dl_iterate_phdr(
        [](dl_phdr_info *info, size_t, void *list) {
            static_cast<std::vector<std::string> *>(list)->push_back(info->dlpi_name);
            return 0;
        },
        &names);
    require(names.size() >= 2 && names[0].empty(), "the program is not the first loaded object");
}

static void take_backtrace() {
    void *frames[32];
    require(backtrace(frames, 32) >= 2, "backtrace came back too short");
}

int main() {
    auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(700);
    std::vector<std::thread> threads;
    for (auto job : {throw_and_catch, throw_and_catch, list_objects, list_objects, take_backtrace})
        threads.emplace_back([=] {
            while (std::chrono::steady_clock::now() < end)
                job();
        });
    for (auto &thread : threads)
        thread.join();
    pass();
}
