/* prof: reports on experiment files. */
#include "prof/export/exports.h"
#include "prof/export/profile_exports.h"
#include "prof/parallel/workers.h"
#include "prof/render/reports.h"

enum { STATUS_UNUSABLE = 1, STATUS_USAGE = 2 };

static void tell_warnings(const struct profile *profile) {
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++) {
        char *text = warnings_text(&profile->warnings, i);
        options_complain(&request_command, "%s", text);
        free(text);
    }
}

static bool print(const struct view *view, struct error *error) {
    const struct request *request = view->request;
    if (!request->csv && !request->folded)
        (request->json ? reports_json : reports_text)(view, stdout);
    else if (!(request->csv ? csv_write : folded_write)(view, stdout, error))
        return false;
    return error_check_output(error);
}

static bool report(const struct request *request, struct error *error) {
    struct profile profile;
    struct view view;
    bool loaded = profile_load(&profile, request->operands.items, request->operands.count,
                               &request->profile, error);
    if (loaded)
        view_make(&view, request, &profile);
    if (!loaded || !request->listing || request->csv || request->folded)
        tell_warnings(&profile);
    bool ok = loaded && (!request->listing || print(&view, error)) && exports_write(&view, error);
    if (loaded)
        view_free(&view);
    profile_free(&profile);
    return ok;
}

static int run(const struct request *request) {
    struct error error;
    enum workers_role role = request->parallel ? workers_join(&error) : WORKERS_LEADER;
    if (role == WORKERS_FAILED)
        error_wrap(&error, "-parallel");
    bool ok = role == WORKERS_DONE ||
              (role == WORKERS_LEADER && exports_check(request, &error) && report(request, &error));
    if (!ok)
        options_complain(&request_command, "%s", error.text);
    workers_release();
    return ok ? 0 : STATUS_UNUSABLE;
}

int main(int argc, char **argv) {
    (void)argc;
    struct request request;
    struct error error;
    int status = STATUS_USAGE;
    if (!request_parse(&request, argv, &error))
        options_complain(&request_command, "%s", error.text);
    else if (request.answer)
        status = options_answer(&request_command, request.answer) ? 0 : STATUS_UNUSABLE;
    else
        status = run(&request);
    request_free(&request);
    return status;
}
