/* The omp experiment records OpenMP's regions, barriers and locks. */
#include "libssrt/capture/omp/thread.h"
#include "libssrt/sdk/objects.h"

#include <string.h>

static bool imports(const struct object *object, const char *wanted) {
    const char *name;
    for (size_t at = 0; object_next_import(object, &at, &name);)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

/* libgomp reads a variable of this name. The search stops after the first object, the program. */
static int find_libgomp_text(struct dl_phdr_info *object, size_t size, void *found) {
    static const char text[] = "GOMP_SPINCOUNT";
    (void)size;
    for (const ElfW(Phdr) *at = object->dlpi_phdr; at < object->dlpi_phdr + object->dlpi_phnum;
         at++)
        if (at->p_type == PT_LOAD && (at->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((void *)(object->dlpi_addr + at->p_vaddr), at->p_filesz, text, sizeof text))
            *(bool *)found = true;
    return 1;
}

/* Few programs but those that hold libgomp import this function, so few need to be searched. */
static bool holds_libgomp(const struct object *program, void *found) {
    if (imports(program, "pthread_attr_setaffinity_np") && !imports(program, "GOMP_parallel"))
        dl_iterate_phdr(find_libgomp_text, found);
    return true;
}

static bool start(const struct settings *settings) {
    (void)settings;
    ssrt_stacks_prepare();
    bool is_static = false;
    objects_each(holds_libgomp, &is_static);
    if (is_static)
        ssrt_warn("OpenMP's regions are not measured: libgomp is linked statically; link the "
                  "program with the shared libgomp to measure them");
    return true;
}

SSRT_PRIVATE const struct ssrt_module ssrt_module_omp = {
    .thread_size = sizeof(struct omp_thread),
    .start = start,
    .thread_start = omp_thread_start,
    .thread_end = omp_thread_end,
};
