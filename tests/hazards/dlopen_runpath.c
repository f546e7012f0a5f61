// flags: -ldl -Wl,--enable-new-dtags,-rpath,$ORIGIN
// plugin: yes
// Loads a plugin by bare name through the executable's RUNPATH, and by a path with $ORIGIN in it.
// Both depend on who calls dlopen, as RTLD_NEXT does for dlsym: the caller must stay the program.
#include "tests/hazards/hazard.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef PLUGIN
int plugin_answer(void) {
    return 42;
}
#else
static void use_plugin(const char *name) {
    void *object = dlopen(name, RTLD_NOW | RTLD_GLOBAL);
    if (!object)
        require(0, dlerror());
    int (*answer)(void) = (int (*)(void))dlsym(RTLD_NEXT, "plugin_answer");
    require(answer && answer() == 42, "RTLD_NEXT did not find the plugin's function");
    burn(0.005);
    require(dlclose(object) == 0, "dlclose failed");
}

int main(void) {
    for (int round = 0; round < 40; round++) {
        use_plugin("dlopen_runpath.so");
        use_plugin("$ORIGIN/dlopen_runpath.so");
    }
    pass();
    return 0;
}
#endif
