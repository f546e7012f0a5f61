/* Runs Python code twice, each time in a new interpreter from the library that it is given. */
#include <dlfcn.h>
#include <stdio.h>

static const char script[] = "import time\n"
                             "def %s():\n"
                             "    end = time.process_time() + 0.2\n"
                             "    while time.process_time() < end: sum(range(30000))\n"
                             "%s()\n";

__attribute__((noinline)) static int interpret(void *library, const char *name) {
    void (*initialize)(void) = dlsym(library, "Py_Initialize");
    int (*run)(const char *) = dlsym(library, "PyRun_SimpleString");
    int (*finalize)(void) = dlsym(library, "Py_FinalizeEx");
    char text[2 * sizeof script];
    snprintf(text, sizeof text, script, name, name);
    initialize();
    return run(text) | finalize();
}

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    return !library || interpret(library, "first") || interpret(library, "second");
}
