#include "prof/parallel/library.h"

#include "common/array.h"
#include "common/scratch.h"
#include "settings/launcher.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

static const struct family {
    const char *name, *title;
    const char *symbol;     /* one that only this family's libraries define */
    const char *sonames[3]; /* to ask the loader for, if no folder has the library */
} families[] = {
    {"openmpi", "Open MPI", "ompi_mpiext_init", {"libmpi.so.40"}},
    {"mpich", "MPICH", "MPIR_Dup_fn", {"libmpi.so.12", "libmpich.so.12", "libmpi.so.0"}},
};

enum { OPENMPI, MPICH, SONAME_COUNT = 3 };

typedef ARRAY(char *) folder_array;
typedef ARRAY(const struct family *) family_array;

/* A step inherits the PMI and PMIx variables of an interactive shell. Slurm's own namespaces end in
 * the number of the step. */
static bool offers_pmix(void) {
    const char *name = getenv("PMIX_NAMESPACE"), *step = getenv("SLURM_STEP_ID");
    return name && (fnmatch("slurm.*", name, 0) != 0 ||
                    (step && strcmp(strrchr(name, '.') + 1, step) == 0));
}

/* An mpirun launches its own family. A batch system can launch either; the likelier comes first. */
static family_array launched_families(void) {
    bool open_mpi = getenv("OMPI_COMM_WORLD_SIZE"), hydra = getenv("MPI_LOCALRANKID");
    bool pmi = (getenv("PMI_RANK") || getenv("PMI_ID")) && !offers_pmix();
    size_t first = !open_mpi && (hydra || pmi) ? MPICH : OPENMPI;
    family_array found = {0};
    array_push(&found, &families[first]);
    if (!open_mpi && !hydra)
        array_push(&found, &families[!first]);
    return found;
}

static void add_prefix(folder_array *folders, const char *prefix) {
    static const char *const inside[] = {"lib", "lib64", "lib/release"};
    for (size_t i = 0; prefix && i < sizeof inside / sizeof *inside; i++)
        array_push(folders, memory_printf("%s/%s", prefix, inside[i]));
}

static void add_list(folder_array *folders, const char *variable) {
    char *list = memory_printf("%s", getenv(variable) ?: ""), *rest = list;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder)
            array_push(folders, memory_printf("%s", folder));
    free(list);
}

/* Returns the installation that holds the launcher's daemon on this host, or NULL. */
static const char *daemon_prefix(void) {
    for (pid_t pid = getppid(); pid > 0; pid = launcher_parent(pid)) {
        char *path = realpath(scratch_printf("/proc/%d/exe", pid), NULL);
        if (!path)
            continue;
        const char *name = strrchr(scratch_keep(path), '/');
        if (fnmatch("/@(orted|orterun|prte*|*pmi_proxy|mpispawn)", name, FNM_EXTMATCH) == 0)
            return scratch_printf("%.*s/..", (int)(name - path), path);
    }
    return NULL;
}

/* Returns the installation that holds the first mpirun on the PATH, or NULL. */
static const char *mpirun_prefix(void) {
    char *rest = (char *)scratch_printf("%s", getenv("PATH") ?: "");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (*folder == '/' && access(scratch_printf("%s/mpirun", folder), X_OK) == 0)
            return scratch_printf("%s/..", folder);
    return NULL;
}

/* The surest come first. The variables are those that Cray's and Intel's modules set. */
static folder_array likely_folders(void) {
    folder_array folders = {0};
    add_prefix(&folders, daemon_prefix());
    add_list(&folders, "LD_LIBRARY_PATH");
    add_list(&folders, "CRAY_LD_LIBRARY_PATH");
    add_prefix(&folders, getenv("MPICH_DIR"));
    add_prefix(&folders, getenv("I_MPI_ROOT"));
    add_prefix(&folders, mpirun_prefix());
    return folders;
}

static bool section_defines(Elf *elf, Elf_Scn *section, const char *name) {
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
        return false;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
        if (symbol.st_shndx != SHN_UNDEF &&
            strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name) == 0)
            return true;
    return false;
}

/* The file is read and not loaded, because loading would run the constructors of the bindings and
 * the tools that have similar names. */
static bool defines(const char *path, const char *name) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool found = false;
    for (Elf_Scn *section = NULL; elf && !found && (section = elf_nextscn(elf, section));)
        found = section_defines(elf, section, name);
    elf_end(elf);
    close(descriptor);
    return found;
}

/* `failure` keeps the loader's message about the first library that it refused. */
static bool load_from(const char *folder, const struct family *family, const char **failure) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool loaded = false;
    for (int i = 0; i < count; i++) {
        if (!loaded && fnmatch("lib*@(mpi|mvapich)*.so*", entries[i]->d_name, FNM_EXTMATCH) == 0) {
            char *path = memory_printf("%s/%s", folder, entries[i]->d_name);
            if (defines(path, family->symbol) && !(loaded = dlopen(path, RTLD_NOW | RTLD_GLOBAL)))
                *failure = *failure ?: scratch_keep(memory_printf("%s", dlerror()));
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    return loaded;
}

static bool load_by_name(const struct family *family) {
    for (size_t i = 0; i < SONAME_COUNT && family->sonames[i]; i++) {
        void *library = dlopen(family->sonames[i], RTLD_NOW | RTLD_LOCAL);
        if (library && dlsym(library, family->symbol))
            return dlopen(family->sonames[i], RTLD_NOW | RTLD_GLOBAL);
    }
    return false;
}

/* Returns the family of the library that it loaded, or NULL. */
static const struct family *load_library(const family_array *wanted, struct error *error) {
    folder_array folders = likely_folders();
    const struct family *found = NULL;
    const char *failure = NULL;
    array_each (folder, &folders)
        array_each (family, wanted)
            if (!found && load_from(*folder, *family, &failure))
                found = *family;
    array_free_pointers(&folders);
    array_each (family, wanted)
        if (!found && !failure && load_by_name(*family))
            found = *family;
    if (!found && failure)
        error_set(error, "cannot load the MPI library: %s", failure);
    else if (!found)
        error_set(error, "cannot find %s's library; add its folder to LD_LIBRARY_PATH",
                  wanted->items[0]->title);
    return found;
}

static const char *module_of(const struct family *family) {
    const char *self = scratch_keep(realpath("/proc/self/exe", NULL) ?: memory_printf("./prof"));
    return scratch_printf("%.*s/../" SSRT_MODULEDIR "/prof_%s.so", (int)(strrchr(self, '/') - self),
                          self, family->name);
}

const struct mpi_link *library_link(struct error *error) {
    family_array wanted = launched_families();
    const struct family *family = wanted.items[0];
    array_keep(&wanted, each, access(module_of(*each), R_OK) == 0);
    void *module = NULL;
    if (!wanted.count)
        error_set(error, "this build has no part for %s; install lib%s-dev and build ssrt again",
                  family->title, family->name);
    else if ((family = load_library(&wanted, error)) &&
             !(module = dlopen(module_of(family), RTLD_NOW)))
        error_set(error, "%s", dlerror());
    array_free(&wanted);
    return module ? dlsym(module, LINK_SYMBOL) : NULL;
}
