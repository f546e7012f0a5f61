#include "ssrun/program.h"

#include "common/array.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <paths.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's limits on scripts that interpret scripts, and on a #! line. */
enum { INTERPRETERS_MAX = 5, FIRST_LINE_MAX = 256 };

/* ssrun's own ELF header, which the linker provides. The runtime is built for the same
 * architecture. */
extern const ElfW(Ehdr) __ehdr_start;

/* The kind of a program file, as its first bytes show it. */
struct image {
    enum {
        IMAGE_UNKNOWN,
        IMAGE_TEXT,
        IMAGE_SCRIPT,
        IMAGE_FOREIGN,
        IMAGE_STATIC,
        IMAGE_DYNAMIC
    } kind;
    char interpreter[PATH_MAX]; /* a script's interpreter, or a dynamic program's loader */
};

/* Returns 0, or the errno value with which exec would refuse the file. */
static int check_executable(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0)
        return errno;
    if (!S_ISREG(file.st_mode))
        return S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0 ? 0 : errno;
}

static int status_for(int cause) {
    return cause == ENOENT || cause == ENOTDIR ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static char *search_path(const char *name, int *cause) {
    const char *folder = getenv("PATH");
    folder = folder ? folder : _PATH_DEFPATH;
    *cause = ENOENT;
    do {
        int length = (int)strcspn(folder, ":");
        char *path = memory_printf("%.*s/%s", length ? length : 1, length ? folder : ".", name);
        int problem = check_executable(path);
        if (!problem)
            return path;
        if (problem == EACCES && access(path, F_OK) == 0)
            *cause = EACCES;
        free(path);
        folder += length;
    } while (*folder++);
    return NULL;
}

char *program_find(const char *name, int *status, struct error *error) {
    bool searched = !strchr(name, '/');
    int cause = searched ? 0 : check_executable(name);
    char *path = searched ? search_path(name, &cause)
                 : cause  ? NULL
                          : memory_text(name, strlen(name));
    if (path)
        return path;
    *status = status_for(cause);
    if (!searched || cause != ENOENT)
        error_set(error, "%s: %s", name, strerror(cause));
    else if (check_executable(name) == 0)
        error_set(error, "%s: command not found; for the one in this folder, write ./%s", name,
                  name);
    else
        error_set(error, "%s: command not found", name);
    return NULL;
}

static bool read_at(int file, void *out, size_t size, uint64_t offset) {
    return pread(file, out, size, (off_t)offset) == (ssize_t)size;
}

static bool has_soname(int file, const ElfW(Phdr) * dynamic) {
    ElfW(Dyn) entry;
    for (uint64_t at = 0; at < dynamic->p_filesz; at += sizeof entry) {
        if (!read_at(file, &entry, sizeof entry, dynamic->p_offset + at) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

static void inspect_elf(int file, struct image *image) {
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0))
        return;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_ident[EI_DATA] != __ehdr_start.e_ident[EI_DATA] ||
        header.e_machine != __ehdr_start.e_machine) {
        image->kind = IMAGE_FOREIGN;
        return;
    }
    bool dynamic = false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            return;
        if (segment.p_type == PT_INTERP && segment.p_filesz < sizeof image->interpreter)
            read_at(file, image->interpreter, segment.p_filesz, segment.p_offset);
        /* When the loader itself is the program, it has no interpreter. Its soname tells it from a
         * static PIE. */
        dynamic |= segment.p_type == PT_INTERP ||
                   (segment.p_type == PT_DYNAMIC && has_soname(file, &segment));
    }
    if (header.e_phnum)
        image->kind = dynamic ? IMAGE_DYNAMIC : IMAGE_STATIC;
}

/* An unreadable file may still be executable, so it is classed as unknown and not as an error. */
static void inspect(const char *path, struct image *image) {
    *image = (struct image){0};
    int file = check_executable(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char line[FIRST_LINE_MAX + 1] = "";
    ssize_t size = pread(file, line, FIRST_LINE_MAX, 0);
    if (strncmp(line, ELFMAG, SELFMAG) == 0) {
        inspect_elf(file, image);
    } else if (strncmp(line, "#!", 2) == 0) {
        const char *name = line + 2 + strspn(line + 2, " \t");
        memcpy(image->interpreter, name, strcspn(name, " \t\n"));
        image->kind = IMAGE_SCRIPT;
    } else if (strchr(line, '\n') || (ssize_t)strlen(line) == size) {
        image->kind = IMAGE_TEXT;
    }
    close(file);
}

static const char *privilege_of(const char *path) {
    struct stat file;
    struct statvfs system;
    if (stat(path, &file) != 0 || (statvfs(path, &system) == 0 && system.f_flag & ST_NOSUID))
        return NULL;
    if (file.st_mode & S_ISUID)
        return "is setuid";
    if (file.st_mode & S_ISGID && file.st_mode & S_IXGRP)
        return "is setgid";
    return getxattr(path, "security.capability", NULL, 0) > 0 ? "has file capabilities" : NULL;
}

static bool image_measurable(const char *path, const struct image *image, struct error *error) {
    const char *privilege = image->kind == IMAGE_TEXT ? NULL : privilege_of(path);
    if (image->kind == IMAGE_FOREIGN)
        return error_set(error, "is built for another architecture or word size than ssrt; "
                                "rebuild it for this machine");
    if (image->kind == IMAGE_STATIC)
        return error_set(error, "is statically linked, so the runtime cannot be loaded into it; "
                                "link it without -static");
    if (strstr(image->interpreter, "/ld-musl"))
        return error_set(error, "uses the musl C library, and the runtime needs glibc; rebuild it "
                                "with this system's compiler");
    return !privilege || error_set(error,
                                   "%s, so the loader will not load the runtime into it; "
                                   "measure a plain copy of it (cp makes one)",
                                   privilege);
}

bool program_measurable(const char *path, struct error *error) {
    char current[PATH_MAX];
    struct image image;
    snprintf(current, sizeof current, "%s", path);
    inspect(current, &image);
    int depth = 0;
    for (; image.kind == IMAGE_SCRIPT; depth++) {
        if (depth == INTERPRETERS_MAX)
            return true; /* exec will refuse it */
        memcpy(current, image.interpreter, sizeof current);
        inspect(current, &image);
    }
    if (image_measurable(current, &image, error))
        return true;
    struct error reason = *error;
    return error_set(error, "cannot measure %s: %s%s %s", path, depth ? "its interpreter " : "it",
                     depth ? current : "", reason.text);
}

char *program_loader(const char *path) {
    struct image image;
    inspect(path, &image);
    return image.kind == IMAGE_DYNAMIC && *image.interpreter
               ? memory_printf("%s", image.interpreter)
               : NULL;
}

bool program_has_section(const char *path, const char *name) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ElfW(Ehdr) header;
    ElfW(Shdr) table;
    char names[PATH_MAX];
    ssize_t size =
        read_at(file, &header, sizeof header, 0) &&
                read_at(file, &table, sizeof table,
                        header.e_shoff + header.e_shstrndx * sizeof table)
            ? pread(file, names, MIN(table.sh_size, sizeof names), (off_t)table.sh_offset)
            : 0;
    close(file);
    return size > 0 && memmem(names, (size_t)size, name, strlen(name) + 1);
}

bool program_runs_python(const char *path, char *const *words) {
    for (; *words; words++) {
        const char *name = basename(*words), *suffix = strrchr(name, '.');
        if (strstr(name, "python") || (suffix && strcmp(suffix, ".py") == 0))
            return true;
    }
    char line[PATH_MAX] = "";
    FILE *file = fopen(path, "re");
    bool has_line = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return has_line && strncmp(line, "#!", 2) == 0 && strstr(line, "python");
}

int program_exec(const char *path, const char *name, char *const *words, struct error *error) {
    ARRAY(const char *) argv = {0};
    array_push(&argv, _PATH_BSHELL);
    for (char *const *word = words; *word; word++)
        array_push(&argv, word == words && name ? name : *word);
    array_push(&argv, NULL);
    execv(path, (char *const *)argv.items + 1);

    int cause = errno;
    struct image image;
    inspect(path, &image);
    if (cause == ENOEXEC && image.kind == IMAGE_TEXT) {
        /* As in a shell, text without a #! line is a shell script. */
        argv.items[1] = path;
        execv(_PATH_BSHELL, (char *const *)argv.items);
        cause = errno;
    }
    array_free(&argv);
    if (image.interpreter[0] && check_executable(image.interpreter))
        error_set(error, "%s: its interpreter %s: %s", path, image.interpreter, strerror(cause));
    else
        error_set(error, "%s: %s", path, strerror(cause));
    return status_for(cause);
}
