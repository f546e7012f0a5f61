#include "libssrt/store/extent.h"

#include "libssrt/sdk/system.h"
#include "libssrt/store/disk.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* Each extent costs requests to the file system, which all ranks share. Most profiles fit in the
 * first one. */
enum { FIRST_SIZE = 256 << 10, USUAL_SIZE = 1 << 20, LARGEST_SIZE = 16 << 20, EXTENTS_MAX = 16384 };

struct extent {
    char *memory; /* NULL in a free entry; set after the other fields */
    uint64_t offset;
    size_t size, used;
    unsigned users; /* the chunks in use, plus one if this is the current extent */
};

static struct extent extents[EXTENTS_MAX], *current;
static size_t extent_count, next_size = FIRST_SIZE;
static uint64_t file_size;

static uint64_t page_above(uint64_t offset) {
    uint64_t page = getauxval(AT_PAGESZ);
    return (offset + page - 1) & ~(page - 1);
}

static int write_out(const struct extent *extent) {
    return disk_is_mapped() ? 0 : disk_write(extent->offset, extent->memory, extent->used);
}

static int leave(struct extent *extent) {
    if (--extent->users)
        return 0;
    int error = write_out(extent);
    char *memory = extent->memory;
    __atomic_store_n(&extent->memory, NULL, __ATOMIC_SEQ_CST);
    ssrt_unmap(memory, extent->size);
    return error;
}

static int leave_current(void) {
    struct extent *extent = current;
    current = NULL;
    return extent ? leave(extent) : 0;
}

/* A large file grows by a quarter, unless each extent in use has to be written out over and over.
 */
static size_t wanted_size(void) {
    size_t quarter = disk_is_mapped() ? file_size / 4 : 0;
    if (next_size < USUAL_SIZE || quarter < USUAL_SIZE)
        return next_size;
    return quarter < LARGEST_SIZE ? quarter : LARGEST_SIZE;
}

static int grow(size_t needed) {
    int error = leave_current();
    if (error)
        return error;
    struct extent *extent = extents;
    while (extent < extents + extent_count && extent->memory)
        extent++;
    if (extent == extents + EXTENTS_MAX)
        return ENOMEM;
    uint64_t offset = page_above(file_size);
    size_t size = page_above(needed > wanted_size() ? needed : wanted_size());
    char *memory;
    error = disk_map(offset, size, &memory);
    /* The disk may still have room for a smaller extent. */
    if (error && size > page_above(needed)) {
        next_size = size = page_above(needed);
        error = disk_map(offset, size, &memory);
    }
    if (error)
        return error;
    if (next_size < USUAL_SIZE)
        next_size *= 2;
    *extent = (struct extent){NULL, offset, size, 0, 1};
    if (extent == extents + extent_count)
        extent_count++;
    __atomic_store_n(&extent->memory, memory, __ATOMIC_RELEASE);
    current = extent;
    return 0;
}

int extent_take(size_t size, void **memory) {
    int error = current && current->size - current->used >= size ? 0 : grow(size);
    if (error)
        return error;
    *memory = current->memory + current->used;
    current->used += size;
    current->users++;
    file_size = current->offset + current->used;
    return 0;
}

int extent_release(void *memory, size_t size) {
    uintptr_t start = (uintptr_t)memory, page = getauxval(AT_PAGESZ);
    for (struct extent *extent = extents; extent < extents + extent_count; extent++) {
        if (!extent->memory || start - (uintptr_t)extent->memory >= extent->size)
            continue;
        /* Another chunk may keep the extent mapped for a long time, so let the kernel drop this
         * chunk's pages now. */
        uintptr_t first = page_above(start), end = (start + size) & ~(page - 1);
        if (extent->users > 1 && first < end && disk_is_mapped())
            sys(madvise, first, end - first, MADV_DONTNEED);
        return leave(extent);
    }
    return 0;
}

uint64_t extent_file_size(void) {
    return file_size;
}

int extent_sync(void) {
    int error = 0;
    /* The first extent is written last, because it holds the header that gives the file's size. */
    for (size_t i = extent_count; i-- && !error;)
        if (extents[i].memory)
            error = write_out(&extents[i]);
    return error;
}

int extent_trim(void) {
    int error = leave_current();
    return error ? error : disk_truncate(file_size);
}

void extent_after_fork(void) {
    for (size_t i = 0; i < extent_count; i++) {
        if (extents[i].memory)
            sys(mmap, extents[i].memory, extents[i].size, PROT_READ | PROT_WRITE,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        extents[i].memory = NULL;
    }
    current = NULL;
    extent_count = file_size = 0;
    next_size = FIRST_SIZE;
}
