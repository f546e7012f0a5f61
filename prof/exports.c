#include "prof/exports.h"

#include "analysis/layout/output_file.h"
#include "prof/export/profile_exports.h"
#include "prof/export/trace_exports.h"
#include "prof/html/page.h"

/* An export has either write_file(), or check() and write() for a path that is not one file. */
static const struct export {
    const char *option;
    enum trace_need trace;
    bool (*write_file)(const struct view *view, FILE *out, struct error *error);
    bool (*check)(const char *path, struct error *error);
    bool (*write)(const struct view *view, const char *path, struct error *error);
}
exports[EXPORT_KINDS] = {
    [EXPORT_HTML] = {"-html", TRACE_IF_RECORDED, .write_file = html_write},
    [EXPORT_PPROF] = {"-pprof", TRACE_UNWANTED, .write_file = pprof_write},
    [EXPORT_PAJE] = {"-paje", TRACE_REQUIRED, .write_file = paje_write},
    [EXPORT_PERFETTO] = {"-perfetto", TRACE_REQUIRED, .write_file = perfetto_write},
    [EXPORT_OTF2] = {"-otf2", TRACE_REQUIRED, .check = otf2_check, otf2_write},
};

bool exports_prepare(struct request *request) {
    bool any = false;
    request->profile.segments = request->profile.stuck_if_unended = request->exports[EXPORT_HTML];
    for (int kind = 0; kind < EXPORT_KINDS; kind++) {
        if (!request->exports[kind])
            continue;
        any = true;
        request->profile.points |= exports[kind].trace != TRACE_UNWANTED;
        if (exports[kind].trace > request->profile.trace)
            request->profile.trace = exports[kind].trace;
    }
    return any;
}

bool exports_check(const struct request *request, struct error *error) {
    for (int kind = 0; kind < EXPORT_KINDS; kind++) {
        const char *path = request->exports[kind];
        if (path && request->listing && strcmp(path, "-") == 0)
            return error_set(error, "%s: the report goes to stdout too; name a file",
                             exports[kind].option);
        if (path && !(exports[kind].check ?: output_file_check)(path, error))
            return error_wrap(error, "%s", exports[kind].option);
    }
    return true;
}

static bool write_one(const struct export *export, const struct view *view, const char *path,
                      struct error *error) {
    if (export->write)
        return export->write(view, path, error);
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    if (export->write_file(view, file.out, error))
        return output_file_commit(&file, error);
    output_file_discard(&file);
    return false;
}

bool exports_write(const struct request *request, const struct view *view, struct error *error) {
    for (int kind = 0; kind < EXPORT_KINDS; kind++) {
        const char *path = request->exports[kind];
        if (path && !write_one(&exports[kind], view, path, error))
            return error_wrap(error, "%s", exports[kind].option);
    }
    return true;
}
