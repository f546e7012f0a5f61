#include "ssrun/preload.h"

#include "common/array.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODULE_FILE "ssrt/ssrt_%s.so"
#define PYTHON_FOLDER "ssrt/python"
#define SEPARATORS " :"
/* LD_PRELOAD has no quoting, and the loader replaces words that start with a dollar. */
#define UNSAFE_IN_PRELOAD SEPARATORS "$"

/* libss is listed first, because its hooks must come before any library that libssrt links. */
static const char *const runtime[] = {"libss.so.0", "libssrt.so.0"};
enum { RUNTIME_FILES = sizeof runtime / sizeof *runtime };

static bool is_readable(const char *folder, const char *name) {
    char *path = memory_printf("%s/%s", folder, name);
    bool readable = access(path, R_OK) == 0;
    free(path);
    return readable;
}

bool preload_find(char libraries[PATH_MAX], struct error *error) {
    char prefix[PATH_MAX];
    if (!realpath("/proc/self/exe", prefix))
        return error_set(error, "cannot find its own installation: /proc/self/exe: %s",
                         strerror(errno));
    for (int up = 0; up < 2 && strrchr(prefix, '/'); up++)
        *strrchr(prefix, '/') = '\0';
    if (snprintf(libraries, PATH_MAX, "%s/%s", prefix, SSRT_LIBDIR) >= PATH_MAX)
        return error_set(error, "the installation's path is too long; move it");
    for (size_t i = 0; i < RUNTIME_FILES; i++)
        if (!is_readable(libraries, runtime[i]))
            return error_set(error,
                             "cannot read %s/%s; ssrun must stay in its installation's bin "
                             "folder (a symbolic link to it works)",
                             libraries, runtime[i]);
    return true;
}

bool preload_has_module(const char *libraries, enum module_id module, struct error *error) {
#ifdef __aarch64__
    if (module == MODULE_FPE)
        return error_set(error, "it needs x86-64, since most Arm processors cannot trap on a "
                                "floating-point exception; fetestexcept() shows if one occurred");
#endif
    char name[NAME_MAX];
    snprintf(name, sizeof name, MODULE_FILE, module_infos[module].name);
    return is_readable(libraries, name) ||
           error_set(error, "it was left out of this build; install %s and build ssrt again",
                     module_infos[module].package);
}

/* Anyone who can change this folder decides what the program loads, so it must belong to the user
 * and be writable by nobody else. */
static bool make_own_folder(const char *path) {
    struct stat folder;
    return (mkdir(path, 0755) == 0 || errno == EEXIST) && lstat(path, &folder) == 0 &&
           S_ISDIR(folder.st_mode) && folder.st_uid == geteuid() &&
           !(folder.st_mode & (S_IWGRP | S_IWOTH));
}

/* Makes PLACE/ssrt-UID/HASH a symbolic link to the libraries. The link is never removed, because
 * the program may exec at any time. Later runs reuse it. */
static bool link_in(const char *place, const char *libraries, char link[PATH_MAX]) {
    if (!place || place[0] != '/' || strpbrk(place, UNSAFE_IN_PRELOAD) ||
        strlen(place) > PATH_MAX / 2)
        return false;
    size_t length = (size_t)snprintf(link, PATH_MAX, "%s/ssrt-%u", place, geteuid());
    if (!make_own_folder(link))
        return false;
    uint64_t hash = 0;
    for (const char *at = libraries; *at; at++)
        hash = hash * 1000003 + (uint8_t)*at;
    snprintf(link + length, PATH_MAX - length, "/%016" PRIx64, hash);
    char target[PATH_MAX] = "";
    return (symlink(libraries, link) == 0 || errno == EEXIST) &&
           readlink(link, target, sizeof target - 1) > 0 && strcmp(target, libraries) == 0;
}

static bool make_link(const char *libraries, char link[PATH_MAX], struct error *error) {
    const char *const places[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (link_in(places[i], libraries, link))
            return true;
    return error_set(error,
                     "LD_PRELOAD cannot hold the path %s, and no link to it could be made; "
                     "set TMPDIR to a writable folder with no space, colon or dollar in its path",
                     libraries);
}

/* Whether an outer ssrun added this entry of LD_PRELOAD, perhaps from another installation. */
static bool is_ours(const char *entry) {
    const char *slash = strrchr(entry, '/');
    for (size_t i = 0; i < RUNTIME_FILES; i++)
        if (strcmp(slash ? slash + 1 : entry, runtime[i]) == 0)
            return true;
    return fnmatch("*/ssrt/ssrt_*.so", entry, 0) == 0;
}

/* Appends `entry` to a colon-separated list, and frees it. */
static void append(char **list, char *entry) {
    char *longer = memory_printf("%s%s%s", *list ? *list : "", *list ? ":" : "", entry);
    free(*list);
    free(entry);
    *list = longer;
}

/* AddressSanitizer refuses to start unless it is the first library, so this turns its check off. It
 * does so for every program, because the sanitized one may be a descendant. The user's own options
 * come later, and take precedence. */
static void allow_sanitizer(void) {
    const char *options = getenv("ASAN_OPTIONS");
    if (options && strstr(options, "verify_asan_link_order"))
        return;
    char *all =
        memory_printf("verify_asan_link_order=0%s%s", options ? ":" : "", options ? options : "");
    setenv("ASAN_OPTIONS", all, true);
    free(all);
}

/* It goes last, so that it hides none of the user's modules. */
void preload_offer_python_module(const char *libraries) {
    char link[PATH_MAX];
    if (strchr(libraries, ':')) {
        if (!make_link(libraries, link, &(struct error){""}))
            return;
        libraries = link;
    }
    const char *inherited = getenv("PYTHONPATH");
    char *list = inherited && *inherited ? memory_printf("%s", inherited) : NULL;
    append(&list, memory_printf("%s/" PYTHON_FOLDER, libraries));
    setenv("PYTHONPATH", list, true);
    free(list);
}

bool preload_apply(const char *libraries, const struct settings *settings, struct error *error) {
    char link[PATH_MAX];
    if (strpbrk(libraries, UNSAFE_IN_PRELOAD)) {
        if (!make_link(libraries, link, error))
            return false;
        libraries = link;
    }
    char *list = NULL;
    for (size_t module = 0; module < MODULE_COUNT; module++)
        if (settings->experiments[module] && module_infos[module].preloaded)
            append(&list, memory_printf("%s/" MODULE_FILE, libraries, module_infos[module].name));
    for (size_t i = 0; i < RUNTIME_FILES; i++)
        append(&list, memory_printf("%s/%s", libraries, runtime[i]));

    const char *inherited = getenv("LD_PRELOAD");
    char *entries = memory_printf("%s", inherited ? inherited : ""), *rest = entries;
    for (const char *entry; (entry = strsep(&rest, SEPARATORS));)
        if (*entry && !is_ours(entry))
            append(&list, memory_printf("%s", entry));
    free(entries);
    setenv("LD_PRELOAD", list, true);
    free(list);
    allow_sanitizer();
    return true;
}
