/* prof: reports on experiment files. */
#include "prof/reports.h"

#include <errno.h>

enum { STATUS_UNUSABLE = 1, STATUS_USAGE = 2 };

static int refuse(const struct profile *profile, const struct error *error) {
    for (size_t i = 0; i < warnings_count(&profile->warnings); i++) {
        char *text = warnings_text(&profile->warnings, i);
        options_complain(&request_command, "%s", text);
        free(text);
    }
    options_complain(&request_command, "%s", error->text);
    return STATUS_UNUSABLE;
}

static int print(const struct request *request, struct profile *profile) {
    struct view view;
    view_make(&view, request, profile);
    (request->json ? reports_json : reports_text)(&view, stdout);
    view_free(&view);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    options_complain(&request_command, "cannot write the report: %s", strerror(errno));
    return STATUS_UNUSABLE;
}

static int report(const struct request *request) {
    struct profile profile;
    struct error error;
    bool loaded = profile_load(&profile, request->operands.items, request->operands.count,
                               &request->profile, &error);
    int status = loaded ? print(request, &profile) : refuse(&profile, &error);
    profile_free(&profile);
    return status;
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
        status = report(&request);
    request_free(&request);
    return status;
}
