#include "runtime.h"

#include "libssrt/base/thread.h"
#include "libssrt/sdk/module.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FRAMES_MAX = 1 << 20, OBJECTS_MAX = 64 };

struct recorded recorded;
struct ssrt_recorder recorder;
bool ssrt_ticks_are_cycles;

static struct format_frame_record frames[FRAMES_MAX];
static struct {
    char path[PATH_MAX];
    uintptr_t bias;
} objects[OBJECTS_MAX];

static void forget_sites(void) {
    memset(recorder.sites, 0, sizeof recorder.sites);
}

struct thread *thread_self(void) {
    return NULL;
}

int runtime_start(void **state) {
    (void)state;
    loadmap_start(forget_sites);
    ssrt_stacks_prepare();
    return 0;
}

uint32_t caller_of(uint32_t stack) {
    return (uint32_t)frames[stack].caller;
}

unsigned depth_of(uint32_t stack) {
    unsigned depth = 0;
    for (; stack; stack = caller_of(stack))
        depth++;
    return depth;
}

const char *path_of(uint32_t stack) {
    return objects[frames[stack].object].path;
}

uintptr_t address_of(uint32_t stack) {
    return objects[frames[stack].object].bias + frames[stack].address;
}

FRAME struct ssrt_stack stack_here(void) {
    struct ssrt_stack stack = ssrt_stack_of_caller(&recorder, CALLER(), UINT_MAX);
    STAY();
    return stack;
}

bool ssrt_record(struct ssrt_recorder *unused, enum format_record_type type, const void *fields) {
    (void)unused;
    const struct format_frame_record *frame = fields;
    assert_int_equal(type, FORMAT_RECORD_FRAME);
    assert_int_equal(frame->id, ++recorded.frames);
    assert_in_range(frame->id, frame->caller + 1, FRAMES_MAX - 1);
    assert_in_range(frame->object, 0, recorded.objects);
    frames[frame->id] = *frame;
    return true;
}

void ssrt_record_for_process(enum format_record_type type, const void *fields) {
    if (type == FORMAT_RECORD_UNLOAD) {
        recorded.unloads++;
        return;
    }
    const struct format_object_record *object = fields;
    assert_int_equal(object->id, ++recorded.objects);
    assert_in_range(object->id, 1, OBJECTS_MAX - 1);
    memcpy(objects[object->id].path, object->path.data, object->path.size);
    objects[object->id].bias = object->bias;
}

void ssrt_warn_parts(const char *const *parts) {
    fail_msg("%s%s", parts[0], parts[1]);
}

void *ssrt_map(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void ssrt_unmap(void *memory, size_t size) {
    munmap(memory, size);
}

bool ssrt_readable(uintptr_t address) {
    recorded.probes++;
    return sys(faccessat, AT_FDCWD, address, R_OK) != -EFAULT;
}

void ssrt_lock(void) {
    recorded.locks++;
}

void ssrt_unlock(void) {
}

void ssrt_in_helper_thread(void (*function)(void *), void *argument) {
    recorded.helper_threads++;
    function(argument);
}

void thread_switch_to_work_stack(void (*function)(void *), void *argument) {
    function(argument);
}

void thread_run_on_work_stack(void (*function)(void *), void *argument) {
    function(argument);
}

/* The clock advances by one at each reading, so that how often the load map searches does not
 * depend on the machine's speed. */
uint64_t ssrt_monotonic_ns(void) {
    static uint64_t now;
    return ++now;
}

uint64_t ssrt_ticks_since_start(uint64_t ticks) {
    return ticks;
}

#if !__GLIBC_PREREQ(2, 35)
int _dl_find_object(void) {
    return -1;
}
#endif
