/* Writes a trace as an OTF2 archive, for Vampir and ViTE. This file handles the archive's folder
 * and sets up the OTF2 library. */
#include "prof/export/otf2/archive.h"

#include "common/scratch.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARCHIVE_NAME "traces"

/* A writer is flushed to its file when it has this many chunks. */
enum { CHUNKS_MAX = 8 };

static const char *const endings[] = {".otf2", ".def", ""};

static bool cannot_write(const char *folder, int cause, struct error *error) {
    return error_set(error, "cannot write to the folder %s: %s", folder, strerror(cause));
}

bool otf2_check(const char *folder, struct error *error) {
    struct stat status;
    if (!*folder)
        return error_set(error, "the name of the folder to write is empty");
    if (stat(folder, &status) != 0)
        return errno == ENOENT || cannot_write(folder, errno, error);
    if (!S_ISDIR(status.st_mode))
        return cannot_write(folder, ENOTDIR, error);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const char *path = scratch_printf("%s/" ARCHIVE_NAME "%s", folder, endings[i]);
        if (lstat(path, &status) == 0)
            return error_set(error,
                             "%s exists, and is never overwritten; remove the old archive, or "
                             "name another folder",
                             path);
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where) {
    (void)status, (void)type, (void)where;
    remove(path);
    return 0;
}

/* otf2_check() has made sure that none of these files existed before. */
static void remove_archive(const char *folder) {
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        nftw(scratch_printf("%s/" ARCHIVE_NAME "%s", folder, endings[i]), remove_entry, 2,
             FTW_DEPTH | FTW_PHYS);
}

static OTF2_ErrorCode on_error(void *context, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments) {
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    struct archive *archive = context;
    if (code > OTF2_SUCCESS && !archive->failed) {
        archive->failed = true;
        error_set(archive->error, "%s", OTF2_Error_GetDescription(code));
    }
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

typedef ARRAY(void *) chunk_list;

static void *allocate(void *context, OTF2_FileType type, OTF2_LocationRef location, void **list,
                      uint64_t size) {
    (void)context, (void)type, (void)location;
    chunk_list *chunks = *list = *list ?: memory_zeroed(1, sizeof(chunk_list));
    if (chunks->count == CHUNKS_MAX)
        return NULL;
    return *array_extend(chunks, 1) = memory_resize(NULL, size, 1);
}

static void release(void *context, OTF2_FileType type, OTF2_LocationRef location, void **list,
                    bool final) {
    (void)context, (void)type, (void)location, (void) final;
    chunk_list *chunks = *list;
    if (!chunks)
        return;
    array_each (chunk, chunks)
        free(*chunk);
    array_free(chunks);
    free(chunks);
    *list = NULL;
}

static void write_archive(struct archive *archive, const char *folder) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {allocate, release};
    /* A chunk of definitions must be large enough for the list of all ranks. It should be no
     * larger, because OTF2 allocates one for each location. */
    uint64_t definitions = OTF2_CHUNK_SIZE_MIN * (1 + archive->trace->ranks.rows.count / 16384);
    archive->handle =
        OTF2_Archive_Open(folder, ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definitions < OTF2_CHUNK_SIZE_MAX ? definitions : OTF2_CHUNK_SIZE_MAX,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive->handle)
        return;
    OTF2_Archive_SetFlushCallbacks(archive->handle, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->handle, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->handle);
    OTF2_Archive_SetCreator(archive->handle, "ssrt " SSRT_VERSION);
    archive_number(archive);
    if (!archive->failed)
        archive_write_events(archive);
    if (!archive->failed)
        archive_write_definitions(archive);
    OTF2_Archive_Close(archive->handle);
}

bool otf2_write(const struct view *view, const char *folder, struct error *error) {
    if (!otf2_check(folder, error))
        return false;
    bool made = mkdir(folder, ACCESSPERMS) == 0;
    if (!made && errno != EEXIST)
        return cannot_write(folder, errno, error);
    const struct trace *trace = view->profile->trace;
    struct archive archive = {trace, .error = error, .first = trace->start > 0 ? trace->start : 0,
                              .last = trace->end,
                              .event_counts = memory_zeroed(trace->tracks.count, sizeof(uint64_t))};
    signal(SIGXFSZ, SIG_IGN); /* a size limit becomes an error like any other */
    OTF2_Error_RegisterCallback(on_error, &archive);
    write_archive(&archive, folder);
    OTF2_Error_RegisterCallback(NULL, NULL);
    free(archive.event_counts);
    array_free(&archive.locations);
    array_free(&archive.regions);
    array_free(&archive.members);
    array_free(&archive.comm_groups);
    map_free(&archive.strings);
    map_free(&archive.calls);
    map_free(&archive.comms);
    map_free(&archive.groups);
    if (!archive.failed)
        return true;
    remove_archive(folder);
    if (made)
        rmdir(folder);
    return error_wrap(error, "cannot write the archive in %s", folder);
}
