#include "libssrt/stack/maps.h"

#include "libssrt/stack/peek.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* A search remembers several places where an ELF header may be. lld packs segments tightly, so
 * every segment of a small object may map the file's first page. */
enum { HEADERS_MAX = 8, CODE_SPANS_MAX = 4096 };

struct mapping {
    struct span span;
    bool executable;
    uint64_t offset, inode;
    const char *path;
};

struct search {
    uintptr_t address;
    struct object_info *info;
    bool found;
    uint64_t inode;                 /* the latest file in the list */
    uintptr_t headers[HEADERS_MAX]; /* the latest mappings of that file's start */
    unsigned header_count;
};

static struct span code_spans[CODE_SPANS_MAX];
static size_t code_span_count;

/* Reads a number and the separator after it. */
static uint64_t take_number(const char **at, unsigned base) {
    uint64_t value = 0;
    for (; (**at >= '0' && **at <= '9') || (**at >= 'a' && **at <= 'f'); ++*at)
        value = value * base + (uint64_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    *at += **at != '\0';
    return value;
}

/* Parses a line of the form START-END rwxp OFFSET MAJOR:MINOR INODE PATH. */
static bool parse(const char *at, struct mapping *mapping) {
    mapping->span.start = take_number(&at, 16);
    mapping->span.end = take_number(&at, 16);
    if (strnlen(at, sizeof "rwxp") < sizeof "rwxp")
        return false;
    mapping->executable = at[2] == 'x';
    at += sizeof "rwxp";
    mapping->offset = take_number(&at, 16);
    take_number(&at, 16);
    take_number(&at, 16);
    mapping->inode = take_number(&at, 10);
    while (*at == ' ')
        at++;
    mapping->path = at;
    return *at == '/';
}

static bool exists(const char *path) {
    struct stat status;
    return sys(newfstatat, AT_FDCWD, path, &status, 0) == 0;
}

/* Copies a path from the list. The kernel writes a newline as \012, and appends " (deleted)" to a
 * removed file. A real name may contain the same text, so the file system decides which is
 * meant. */
static void take_path(const char *listed, struct object_info *info) {
    static const char newline[] = "\\012", mark[] = " (deleted)";
    char *path = info->path;
    bool literal = exists(listed);
    size_t length = 0;
    while (*listed && length < PATH_MAX - 1) {
        bool escaped = !literal && !strncmp(listed, newline, sizeof newline - 1);
        path[length++] = (char)(escaped ? '\n' : *listed);
        listed += escaped ? sizeof newline - 1 : 1;
    }
    path[length] = '\0';
    info->deleted = !literal && length >= sizeof mark &&
                    !strcmp(path + length - (sizeof mark - 1), mark) && !exists(path);
    if (info->deleted)
        path[length - (sizeof mark - 1)] = '\0';
}

static bool identify(const struct search *search, const struct mapping *mapping) {
    struct object_info *info = search->info;
    for (unsigned back = 1; back <= search->header_count && back <= HEADERS_MAX; back++) {
        uintptr_t header = search->headers[(search->header_count - back) % HEADERS_MAX];
        if (image_read(header, &info->image) && span_holds(info->image.code, search->address)) {
            info->mapping = mapping->span;
            take_path(mapping->path, info);
            return true;
        }
    }
    return false;
}

static void consider(struct search *search, const char *line) {
    struct mapping mapping;
    if (!parse(line, &mapping))
        return;
    if (mapping.inode != search->inode)
        search->header_count = 0;
    search->inode = mapping.inode;
    if (mapping.offset == 0)
        search->headers[search->header_count++ % HEADERS_MAX] = mapping.span.start;
    if (!mapping.executable)
        return;
    if (span_holds(mapping.span, search->address)) {
        search->found = identify(search, &mapping);
        if (!search->found)
            return;
    }
    if (code_span_count < CODE_SPANS_MAX)
        code_spans[code_span_count++] = mapping.span;
    else
        code_spans[CODE_SPANS_MAX - 1].end = mapping.span.end;
}

static void read_list(void *search) {
    static char text[5 * PATH_MAX]; /* enough for a path of nothing but newlines */
    long file = sys(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    size_t held = 0;
    for (long got; (got = sys(read, file, text + held, sizeof text - held)) > 0;) {
        char *line = text, *end = text + held + got;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1) {
            *stop = '\0';
            consider(search, line);
        }
        held = (size_t)(end - line) % sizeof text;
        memmove(text, line, held);
    }
    sys(close, file);
}

bool maps_find(uintptr_t address, struct object_info *info) {
    struct search search = {.address = address, .info = info};
    code_span_count = 0;
    ssrt_in_helper_thread(read_list, &search);
    return search.found;
}

bool maps_had_code_at(uintptr_t address) {
    for (size_t i = 0; i < code_span_count; i++)
        if (span_holds(code_spans[i], address))
            return true;
    return false;
}

static char *put_hex(char *out, uint64_t value) {
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[value >> shift & 15];
    return out;
}

size_t maps_file_of(struct span mapping, char name[PATH_MAX]) {
    char link[64] = "/proc/self/map_files/";
    char *end = put_hex(link + strlen(link), mapping.start);
    *end++ = '-';
    put_hex(end, mapping.end);
    long length = sys(readlinkat, AT_FDCWD, link, name, PATH_MAX);
    return length > 0 ? (size_t)length : 0;
}

bool maps_name(struct object_info *info) {
    static char name[PATH_MAX + 1];
    struct span code = info->image.code;
    uintptr_t page = getauxval(AT_PAGESZ);
    info->mapping = (struct span){code.start & -page, (code.end + page - 1) & -page};
    name[maps_file_of(info->mapping, name)] = '\0';
    if (name[0] != '/')
        return false;
    take_path(name, info);
    return true;
}
