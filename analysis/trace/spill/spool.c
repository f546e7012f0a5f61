#include "analysis/trace/spill/spool.h"

#include <errno.h>
#include <unistd.h>

enum { HEAD_MAX = 32 << 20 };

static const char *folder(void) {
    const char *name = getenv("TMPDIR");
    return name && *name ? name : "/tmp";
}

static FILE *open_tail(void) {
    char *path = memory_printf("%s/prof-XXXXXX", folder());
    int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+");
}

void spool_write(struct spool *spool, const void *data, size_t size) {
    spool->size += size;
    if (spool->size <= HEAD_MAX)
        buffer_bytes(&spool->head, (void *)data, size);
    else if (size && !spool->error &&
             (!(spool->tail = spool->tail ?: open_tail()) ||
              fwrite(data, 1, size, spool->tail) != size))
        spool->error = errno ?: EIO;
}

void spool_read(struct spool *spool, uint64_t offset, void *data, size_t size) {
    char *to = data;
    if (offset < spool->head.size) {
        size_t part = size < spool->head.size - offset ? size : spool->head.size - offset;
        memcpy(to, spool->head.bytes + offset, part);
        to += part, offset += part, size -= part;
    }
    if (size && !spool->error && fflush(spool->tail) != 0)
        spool->error = errno ?: EIO;
    while (size && !spool->error) {
        ssize_t got = pread(fileno(spool->tail), to, size, (off_t)(offset - spool->head.size));
        if (got <= 0)
            spool->error = got ? errno : EIO;
        else
            to += got, offset += (size_t)got, size -= (size_t)got;
    }
    if (size)
        memset(to, 0, size);
}

bool spool_check(const struct spool *spool, struct error *error) {
    return !spool->error ||
           error_set(error, "cannot keep a temporary file in %s: %s; set TMPDIR to another folder",
                     folder(), strerror(spool->error));
}

void spool_free(struct spool *spool) {
    buffer_free(&spool->head);
    if (spool->tail)
        fclose(spool->tail);
    *spool = (struct spool){0};
}
