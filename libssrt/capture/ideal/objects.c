#include "libssrt/capture/ideal/objects.h"

#include "libssrt/sdk/stack.h"
#include "libssrt/sdk/text.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* The load map's own ids are lower than FIRST_UNLOADED_ID. Only the pages of MAPS_SIZE that the
 * list fills are ever touched. */
enum { OBJECTS_MAX = 4096, FIRST_UNLOADED_ID = 1 << 20, MAPS_SIZE = 16 << 20, LEAST_PAGE = 4096 };

static struct {
    const char *path;
    uint32_t id;
} objects[OBJECTS_MAX];

static char *maps;

/* Callgrind has no object for code outside the section .text, such as some stubs of the PLT. It
 * gives their addresses as they are in memory. */
void objects_name(uint64_t number, const char *path) {
    if (number < OBJECTS_MAX)
        objects[number].path = *path == '/' ? path : NULL;
}

static void read_maps(void *unused) {
    (void)unused;
    long file = sys(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC), got = 1;
    for (long size = 0; file >= 0 && got > 0; size += got)
        got = sys(read, file, maps + size, MAPS_SIZE - 1 - size);
    if (file >= 0)
        sys(close, file);
}

static uint64_t take_hex(const char **at) {
    uint64_t value = 0;
    for (; **at != '-' && **at != ' '; ++*at)
        value = value * 16 + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    ++*at;
    return value;
}

/* A mapping may begin before the object's code. But `address` is an instruction's, and has the same
 * offset in a page of memory as in the file. */
static uint32_t find_loaded(const char *path, uint64_t address) {
    if (!maps && (maps = ssrt_map(MAPS_SIZE)))
        ssrt_in_helper_thread(read_maps, NULL);
    size_t length = strlen(path);
    for (const char *at = maps; at && (at = strstr(at, path)); at += length) {
        if (at[-1] != ' ' || (at[length] != '\n' && !text_starts_with(at + length, " (deleted)")))
            continue;
        const char *line = at;
        while (line > maps && line[-1] != '\n')
            line--;
        uint64_t start = take_hex(&line), end = take_hex(&line);
        for (start += address % LEAST_PAGE; line[2] == 'x' && start < end; start += LEAST_PAGE) {
            uint32_t id = ssrt_stack_object_at(&(uint64_t){start});
            if (id)
                return id;
        }
    }
    return 0;
}

/* MPI unloads its plugins without a caliper point. Such an object is known by its file's size and
 * time. */
static uint32_t record_unloaded(uint64_t number, const char *path) {
    struct stat file = {0};
    sys(newfstatat, AT_FDCWD, path, &file, 0);
    struct format_object_record record = {
        .id = FIRST_UNLOADED_ID + number,
        .path = format_text_of(path),
        .file_size = (uint64_t)file.st_size,
        .modified_ns = (uint64_t)file.st_mtim.tv_sec * 1000000000u + (uint64_t)file.st_mtim.tv_nsec,
    };
    ssrt_record_for_process(FORMAT_RECORD_OBJECT, &record);
    return (uint32_t)record.id;
}

uint32_t objects_id(uint64_t number, uint64_t *address) {
    static char path[PATH_MAX];
    if (number >= OBJECTS_MAX)
        return 0;
    if (objects[number].id)
        return objects[number].id;
    if (!objects[number].path)
        return ssrt_stack_object_at(address);
    struct text text = TEXT_IN(path);
    text_add_some(&text, objects[number].path, strcspn(objects[number].path, "\n"));
    return objects[number].id = find_loaded(path, *address) ?: record_unloaded(number, path);
}

void objects_end_dump(void) {
    ssrt_unmap(maps, MAPS_SIZE);
    maps = NULL;
}

void objects_after_fork(void) {
    memset(objects, 0, sizeof objects);
    maps = NULL;
}
