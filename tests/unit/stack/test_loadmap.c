/* Tests the load map with objects that replace each other at the worst moments. */
#include "runtime.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <iconv.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const plugins[] = {PLUGIN_first, PLUGIN_second};
static uint32_t site;
static struct ssrt_stack stack;

FRAME static void take_stacks(void) {
    site = ssrt_site(&recorder, CALLER());
    stack = ssrt_stack_of_caller(&recorder, CALLER(), 100);
}

/* Loads a plugin and checks that a call from it is attributed to it. Returns the address of its
 * function. */
static void *visit(int which, void **handle) {
    *handle = dlopen(plugins[which], RTLD_NOW);
    assert_non_null(*handle);
    void (*enter)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(*handle, "plugin_enter");
    enter(take_stacks);
    const char *name = strrchr(plugins[which], '/');
    assert_non_null(strstr(path_of(site), name));
    assert_non_null(strstr(path_of(stack.id), name));
    assert_int_equal(stack.end, FORMAT_STACK_WHOLE);
    return (void *)enter;
}

static void unload(void *handle) {
    loadmap_unload_begin();
    dlclose(handle);
    loadmap_unload_end();
}

static void test_reloading_adds_no_records(void **state) {
    (void)state;
    struct recorded early = {0};
    for (volatile int round = 0; round < 200; round++) {
        void *handle;
        visit(round % 2, &handle);
        unload(handle);
        if (round == 3)
            early = recorded;
    }
    assert_int_equal(recorded.unloads, 2);
    assert_int_equal(recorded.objects, early.objects);
    assert_int_equal(recorded.frames, early.frames);
}

static void test_successor_arrives_during_dlclose(void **state) {
    (void)state;
    void *handle;
    void *address = visit(0, &handle);
    loadmap_unload_begin();
    for (int round = 1; round <= 3; round++) {
        dlclose(handle);
        assert_ptr_equal(visit(round % 2, &handle), address);
    }
    dlclose(handle);
    handle = dlopen(plugins[0], RTLD_NOW);
    loadmap_unload_end();
    assert_ptr_equal(visit(0, &handle), address);
    unload(handle);
    unload(handle);
}

static void test_object_follows_generated_code(void **state) {
    (void)state;
    void *handle;
    uintptr_t address = (uintptr_t)visit(0, &handle);
    unload(handle);
    void *page = (void *)(address & ~(uintptr_t)4095);
    assert_ptr_equal(mmap(page, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                     page);
    unsigned helper_threads = recorded.helper_threads;
    for (uintptr_t i = 0; i < 50; i++) {
        uint32_t id = ssrt_stack_of_pc(&recorder, address + i);
        assert_string_equal(path_of(id), "");
        assert_int_equal(address_of(id), address + i);
    }
    assert_int_equal(recorded.helper_threads, helper_threads + 1);
    munmap(page, 4096);
    assert_ptr_equal(visit(1, &handle), address);
    unload(handle);
}

struct module {
    const char *name;
    uintptr_t code;
};

static int find_code(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    struct module *module = argument;
    for (int i = 0; i < object->dlpi_phnum && strstr(object->dlpi_name, module->name); i++)
        if (object->dlpi_phdr[i].p_flags & PF_X)
            module->code = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
    return module->code != 0;
}

static void expect_first_plugin_at(uintptr_t code, unsigned kernel_searches) {
    for (int i = 0; i < 1000; i++) /* lets the pause between searches pass */
        ssrt_monotonic_ns();
    unsigned helper_threads = recorded.helper_threads;
    const char *path = path_of(ssrt_stack_of_pc(&recorder, code));
    assert_non_null(strstr(path, strrchr(PLUGIN_first, '/')));
    assert_int_equal(recorded.helper_threads, helper_threads + kernel_searches);
}

/* The loader's list omits an object in another namespace, but the index of glibc 2.35 has it. A
 * copy that the program mapped by itself is only in the kernel's list. */
static void test_objects_outside_the_list(void **state) {
    (void)state;
    enum { COPY_SIZE = 8192 };
    void *handle = dlmopen(LM_ID_NEWLM, PLUGIN_first, RTLD_NOW);
    void *code = dlsym(handle, "plugin_enter");
    expect_first_plugin_at((uintptr_t)code, !__GLIBC_PREREQ(2, 35));

    Dl_info object;
    assert_true(dladdr(code, &object));
    int file = open(PLUGIN_first, O_RDONLY);
    char *copy = mmap(NULL, COPY_SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    close(file);
    expect_first_plugin_at((uintptr_t)copy + (uintptr_t)code - (uintptr_t)object.dli_fbase, 1);
    munmap(copy, COPY_SIZE);
    unload(handle);
}

/* glibc unloads a converter without calling dlclose, once a few others have been closed. */
static void test_iconv_modules(void **state) {
    (void)state;
    static const char *const sets[] = {"ISO8859-2", "ISO8859-3", "ISO8859-4",
                                       "ISO8859-5", "ISO8859-6", "ISO8859-7"};
    for (int round = 0; round < 30; round++) {
        iconv_t converter = iconv_open(sets[round % 6], "UTF-8");
        assert_int_not_equal((intptr_t)converter, -1);
        struct module module = {sets[round % 6], 0};
        assert_true(dl_iterate_phdr(find_code, &module));
        assert_non_null(strstr(path_of(ssrt_site(&recorder, module.code + 1)), module.name));
        iconv_close(converter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reloading_adds_no_records),
        cmocka_unit_test(test_successor_arrives_during_dlclose),
        cmocka_unit_test(test_object_follows_generated_code),
        cmocka_unit_test(test_iconv_modules),
        cmocka_unit_test(test_objects_outside_the_list),
    };
    return cmocka_run_group_tests(tests, runtime_start, NULL);
}
