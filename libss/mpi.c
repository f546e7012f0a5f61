/* Hooks for the calls that start, control and end MPI, for the experiments that do not load the MPI
 * module. They work with any MPI, because they never look inside a handle.
 *
 * Each is exported under a hidden symbol version. The loader binds calls to such a symbol, but the
 * linker and dlsym ignore it, so a program cannot link with -lss in place of -lmpi. */
#include "libss/next.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/valgrind.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>

typedef int mpi_function(long, long, long, long);
enum role { STARTS, ENDS, CONTROLS, ABORTS };

/* An error code that is a valid error class in every MPI. */
enum { MPI_FAILURE = 15 };

struct nth_object {
    int left;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct nth_object *nth = data;
    if (nth->left-- > 0)
        return 0;
    size_t length = strnlen(object->dlpi_name, sizeof nth->path - 1);
    memcpy(nth->path, object->dlpi_name, length);
    nth->path[length] = '\0';
    return 1;
}

/* Looks the name up in every loaded object. An MPI that was loaded with RTLD_LOCAL, as Python's is,
 * can be reached only through its handle. */
static void *find_in_any_object(const char *name) {
    void *function = NULL;
    struct nth_object nth;
    for (int i = 0; !function && (nth.left = i, dl_iterate_phdr(copy_path, &nth)); i++) {
        void *object = dlopen(nth.path, RTLD_LAZY | RTLD_NOLOAD);
        if (object) {
            function = dlsym(object, name);
            NEXT(dlclose)(object);
        }
    }
    return function;
}

static mpi_function *find(const char *name) {
    valgrind_toggle_counting();
    int error = errno;
    void *function = dlsym(RTLD_NEXT, name);
    if (!function) {
        function = find_in_any_object(name);
        dlerror();
    }
    errno = error;
    valgrind_toggle_counting();
    return function;
}

/* True during MPI_Pcontrol. Another tool's wrapper of it calls PMPI_Pcontrol, which comes here
 * again and must not act twice. */
static SSRT_THREAD_LOCAL bool controlling;

static int pass_on(const char *name, enum role role, long a, long b, long c, long d) {
    mpi_function *real = find(name);
    if (!real)
        return MPI_FAILURE;
    bool was_controlling = controlling;
    if (role == CONTROLS && !was_controlling)
        ssrt_mpi_pcontrol((int)a);
    if (role == ABORTS)
        ssrt_mpi_abort((int)b);
    if (role != CONTROLS)
        ssrt_mpi_enter(role == STARTS);
    controlling = role == CONTROLS;
    int result = real(a, b, c, d);
    controlling = was_controlling;
    if (role != CONTROLS)
        ssrt_mpi_leave();
    return result;
}

#define MPI_HOOK(name, role)                                                                       \
    __asm__(".symver hook_" #name ", " #name "@SSRT_MPI");                                         \
    HOOK int hook_##name(long a, long b, long c, long d) {                                         \
        return pass_on(#name, role, a, b, c, d);                                                   \
    }
#define MPI_HOOKS(name, role) MPI_HOOK(MPI_##name, role) MPI_HOOK(PMPI_##name, role)

MPI_HOOKS(Init, STARTS)
MPI_HOOKS(Init_thread, STARTS)
MPI_HOOKS(Session_init, STARTS)
MPI_HOOKS(Finalize, ENDS)
MPI_HOOKS(Session_finalize, ENDS)
MPI_HOOKS(Pcontrol, CONTROLS)
MPI_HOOKS(Abort, ABORTS)
