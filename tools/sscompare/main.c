/* sscompare: sets two runs, or two parts of one, side by side, or makes a scaling study. */
#include "analysis/layout/output_file.h"
#include "common/scratch.h"
#include "tools/sscompare/gate.h"
#include "tools/sscompare/scaling.h"

enum { STATUS_UNUSABLE = 1, STATUS_USAGE = 2, STATUS_ABOVE_LIMIT = 3 };

static void complain_of(const struct warnings *warnings) {
    for (size_t i = 0; i < warnings_count(warnings); i++)
        options_complain(&plan_command, "%s", scratch_keep(warnings_text(warnings, i)));
}

static int refuse(const struct error *error) {
    options_complain(&plan_command, "%s", error->text);
    return STATUS_UNUSABLE;
}

static int report(const struct comparison *comparison) {
    const struct plan *plan = comparison->plan;
    struct gate gate = plan->gated ? gate_judge(comparison) : (struct gate){0};
    struct error error;
    (plan->json ? comparison_json : comparison_text)(comparison, plan->gated ? &gate : NULL,
                                                     stdout);
    int status = !error_check_output(&error) ? refuse(&error)
                 : gate.failed               ? STATUS_ABOVE_LIMIT
                                             : 0;
    gate_complain(&gate);
    gate_free(&gate);
    return status;
}

static int compare(const struct plan *plan) {
    struct comparison comparison;
    struct error error;
    bool made = comparison_make(&comparison, plan, &error);
    if (!made)
        complain_of(&comparison.warnings);
    int status = made ? report(&comparison) : refuse(&error);
    comparison_free(&comparison);
    return status;
}

static bool write_study(const struct scaling *scaling, struct error *error) {
    const struct plan *plan = scaling->plan;
    if (plan->json || !plan->html)
        (plan->json ? scaling_json : scaling_text)(scaling, stdout);
    struct output_file file;
    if (!plan->html)
        return error_check_output(error);
    if (!error_check_output(error) || !output_file_open(&file, plan->html, error))
        return false;
    scaling_page(scaling, file.out);
    return output_file_commit(&file, error);
}

static int study(const struct plan *plan) {
    struct scaling scaling;
    struct error error;
    if (plan->html && !output_file_check(plan->html, &error))
        return refuse(&error);
    bool made = scaling_make(&scaling, plan, &error);
    if (!made || (plan->html && !plan->json))
        complain_of(&scaling.warnings);
    int status = made && write_study(&scaling, &error) ? 0 : refuse(&error);
    scaling_free(&scaling);
    return status;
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
        status = plan.scaling ? study(&plan) : compare(&plan);
    plan_free(&plan);
    return status;
}
