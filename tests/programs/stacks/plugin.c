/* A library that calls back from a function called NAME. */
#ifndef NAME
#define NAME plugin
#endif

__attribute__((noinline)) static void NAME(void (*callback)(void)) {
    callback();
    __asm__ volatile("");
}

__attribute__((visibility("default"))) void plugin_enter(void (*callback)(void)) {
    NAME(callback);
    __asm__ volatile("");
}
