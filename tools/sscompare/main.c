/* sscompare: sets two runs, or two parts of one, side by side. */
#include "tools/sscompare/comparison.h"

enum { STATUS_UNUSABLE = 1, STATUS_USAGE = 2 };

static bool print(const struct comparison *comparison, struct error *error) {
    (comparison->plan->json ? comparison_json : comparison_text)(comparison, stdout);
    return error_check_output(error);
}

static int compare(const struct plan *plan) {
    struct comparison comparison;
    struct error error;
    bool made = comparison_make(&comparison, plan, &error);
    for (size_t i = 0; !made && i < warnings_count(&comparison.warnings); i++) {
        char *text = warnings_text(&comparison.warnings, i);
        options_complain(&plan_command, "%s", text);
        free(text);
    }
    bool ok = made && print(&comparison, &error);
    if (!ok)
        options_complain(&plan_command, "%s", error.text);
    comparison_free(&comparison);
    return ok ? 0 : STATUS_UNUSABLE;
}

int main(int argc, char **argv) {
    (void)argc;
    struct plan plan;
    struct error error;
    int status = STATUS_USAGE;
    if (!plan_parse(&plan, argv, &error))
        options_complain(&plan_command, "%s", error.text);
    else if (plan.answer)
        status = options_answer(&plan_command, plan.answer) ? 0 : STATUS_UNUSABLE;
    else
        status = compare(&plan);
    plan_free(&plan);
    return status;
}
