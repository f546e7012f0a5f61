/* prof: reports on experiment files. */
#include "analysis/load.h"
#include "prof/export/profile_exports.h"
#include "prof/exports.h"
#include "prof/parallel/workers.h"
#include "prof/render/render.h"

enum { STATUS_UNUSABLE = 1, STATUS_USAGE = 2 };

static bool print(const struct report *report, struct error *error) {
    const struct request *request = report->request;
    if (request->csv ? !render_csv(report, stdout, error)
                     : request->folded && !folded_write(&report->view, stdout, error))
        return false;
    if (!request->csv && !request->folded)
        (request->json ? render_json : render_text)(report, stdout);
    return error_check_output(error);
}

static bool report_on_files(const struct request *request, struct error *error) {
    struct profile profile;
    struct report report = {0};
    bool loaded = profile_load(&profile, request->operands.items, request->operands.count,
                               &request->profile, error);
    if (loaded)
        report_make(&report, request, &profile);
    if (!loaded || !request->listing || request->csv || request->folded)
        for (size_t i = 0; i < warnings_count(&profile.warnings); i++)
            options_complain(&request_command, "%s",
                             scratch_keep(warnings_text(&profile.warnings, i)));
    bool ok = loaded && (!request->listing || print(&report, error)) &&
              exports_write(request, &report.view, error);
    report_free(&report);
    profile_free(&profile);
    return ok;
}

static int run(const struct request *request) {
    struct error error;
    enum workers_role role = request->parallel ? workers_join(&error) : WORKERS_LEADER;
    if (role == WORKERS_FAILED)
        error_wrap(&error, "-parallel");
    bool ok = role == WORKERS_DONE || (role == WORKERS_LEADER && exports_check(request, &error) &&
                                       report_on_files(request, &error));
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
