#include "analysis/symbols/elf_file.h"

#include "common/names.h"
#include "format/checksum.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"

enum { BUILD_ID_MAX = 64 };

/* libelf must be initialized before any thread opens a file. */
__attribute__((constructor)) static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

/* The path comes from an untrusted file: a pipe or a device must not even be opened. */
static int open_regular(const char *path, struct stat *status) {
    if (stat(path, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = ENOEXEC;
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool has_build_id(Elf *elf, struct format_text wanted) {
    const void *id;
    return dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)wanted.size &&
           memcmp(id, wanted.data, wanted.size) == 0;
}

/* Without a build id, a debug file is checked by the checksum in the debug link, because the
 * recorded size and date are those of the stripped file. */
static bool matches(Elf *elf, const struct stat *status, const struct format_object_record *object,
                    const GElf_Word *checksum) {
    if (!object)
        return true;
    if (object->build_id.size)
        return has_build_id(elf, object->build_id);
    if (checksum) {
        size_t size;
        const char *bytes = elf_rawfile(elf, &size);
        return bytes && format_crc32(0, bytes, size) == *checksum;
    }
    uint64_t modified_ns =
        (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
    return (uint64_t)status->st_size == object->file_size && modified_ns == object->modified_ns;
}

static enum elf_match open_matching(struct elf_file *file, const char *path,
                                    const struct format_object_record *object,
                                    const GElf_Word *checksum) {
    struct stat status;
    int descriptor = open_regular(path, &status);
    if (descriptor < 0)
        return ELF_UNREADABLE;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool same = elf && elf_kind(elf) == ELF_K_ELF && matches(elf, &status, object, checksum);
    if (same) {
        *file = (struct elf_file){.elf = elf};
        file->problem = sections_prepare(elf, &file->buffers);
        file->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
        if (!file->problem && !file->dwarf && sections_find(elf, ".debug_info"))
            file->problem = dwarf_errmsg(-1);
        if (file->dwarf && sections_find(elf, ".gnu_debugaltlink") && !dwarf_getalt(file->dwarf))
            file->problem = "the file that dwz moved a part of it to is missing";
        elf_cntl(elf, ELF_C_FDREAD);
    } else {
        elf_end(elf);
    }
    close(descriptor);
    return same ? ELF_MATCHES : ELF_DIFFERS;
}

enum elf_match elf_file_open(struct elf_file *file, const char *path,
                             const struct format_object_record *object) {
    return open_matching(file, path, object, NULL);
}

void elf_file_open_image(struct elf_file *file, char *image, size_t size) {
    *file = (struct elf_file){.elf = elf_memory(image, size)};
    if (file->elf && elf_kind(file->elf) != ELF_K_ELF)
        elf_file_close(file);
}

static bool open_by_build_id(struct elf_file *file, const struct format_object_record *object) {
    if (object->build_id.size < 2 || object->build_id.size > BUILD_ID_MAX)
        return false;
    char hex[2 * BUILD_ID_MAX + 1];
    for (size_t i = 0; i < object->build_id.size; i++)
        snprintf(hex + 2 * i, 3, "%02x", (unsigned char)object->build_id.data[i]);
    char *path = memory_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
    bool found = elf_file_open(file, path, object) == ELF_MATCHES;
    free(path);
    return found;
}

void elf_file_open_debug(struct elf_file *file, const struct elf_file *stripped, const char *path,
                         const struct format_object_record *object) {
    static const struct {
        const char *root, *subfolder;
    } places[] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    if (open_by_build_id(file, object))
        return;
    GElf_Word checksum;
    const char *link = stripped->elf ? dwelf_elf_gnu_debuglink(stripped->elf, &checksum) : NULL;
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash + 1 - path) : 0;
    bool stale = false;
    for (size_t i = 0; link && !file->dwarf && !file->problem && i < sizeof places / sizeof *places;
         i++) {
        char *candidate =
            memory_printf("%s%.*s%s%s", places[i].root, folder, path, places[i].subfolder, link);
        elf_file_close(file);
        stale |= open_matching(file, candidate, object, &checksum) == ELF_DIFFERS;
        free(candidate);
    }
    /* A distribution's objects all link to debug files, which few machines have installed. */
    static const char *const system[] = {"/usr/", "/lib", "/bin/", "/sbin/", NULL};
    if (link && !file->elf && (stale || !names_start_with_any(path, system)))
        file->problem = stale ? "its separate debug file belongs to another build"
                              : "its separate debug file is missing";
}

void elf_file_close(struct elf_file *file) {
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    array_free_pointers(&file->buffers);
    *file = (struct elf_file){0};
}
