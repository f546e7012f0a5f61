/* The summary, as one screen of text and as JSON. */
#include "analysis/summary.h"
#include "common/escape.h"
#include "common/text.h"
#include "prof/reports/reports.h"

enum { SCREEN_LINES = 40, SCREEN_COLUMNS = 100, BAR_COLUMNS = 40, PARAGRAPH_LINES = 3 };

struct screen {
    FILE *out;
    size_t left; /* lines */
};

/* Returns how many bytes of an escaped text fit in `columns`, up to a space if there is one. */
static size_t line_length(const char *text, size_t columns) {
    size_t length = 0, at_space = 0;
    for (size_t next = 1; text[length]; length = next++) {
        while ((text[next] & 0xc0) == 0x80)
            next++;
        at_space = text[length] == ' ' ? length : at_space;
        if (grid_width(scratch_printf("%.*s", (int)next, text)) > columns)
            return at_space ?: length;
    }
    return length;
}

/* Prints a text after a lead, wrapped and indented as far as the lead is long. */
static void print_wrapped(struct screen *screen, const char *lead, const char *raw, size_t most) {
    const char *text = scratch_keep(escape_text(raw, strlen(raw)));
    size_t indent = strlen(lead);
    most = most < screen->left ? most : screen->left;
    for (; most; most--, screen->left--, lead = "") {
        size_t length = line_length(text, SCREEN_COLUMNS - indent);
        bool cut = most == 1 && text[length];
        length = cut ? line_length(text, SCREEN_COLUMNS - indent - strlen(" ...")) : length;
        fprintf(screen->out, "%-*s%.*s%s\n", (int)indent, lead, (int)length, text,
                cut ? " ..." : "");
        text += length + (text[length] == ' ');
        most = *text ? most : 1;
    }
}

static void print_line(struct screen *screen, const char *text) {
    print_wrapped(screen, "", text, 1);
}

static void print_account(struct screen *screen, const struct time_account *account) {
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++) {
        double share = account_share(account, account->seconds[kind]);
        char bar[BAR_COLUMNS + 1] = "";
        memset(bar, '#', (size_t)lround(share * BAR_COLUMNS));
        if (share >= 0.0005)
            print_line(screen, scratch_printf("  %5.1f%%  %8s  %-*s%s", 100 * share,
                                              show_duration(share * account->elapsed),
                                              *bar ? 32 : 0, time_kind_titles[kind], bar));
    }
}

static void print_findings(struct screen *screen, const struct run_summary *summary) {
    const struct findings *findings = &summary->advice.findings;
    size_t number = 0,
           lines = findings->list.count < SUMMARY_FINDINGS_MAX - 1 ? PARAGRAPH_LINES : 2;
    print_line(screen, "");
    if (!summary->verdict)
        print_line(screen, "What to fix, most important first:");
    else
        print_wrapped(screen, "", summary->verdict, PARAGRAPH_LINES);
    array_each (finding, &findings->list) {
        const char *gain = summary_gain_text(finding);
        const char *lead = summary->verdict ? "" : scratch_printf("  %zu. ", ++number);
        print_wrapped(screen, lead, finding->text, lines);
        print_wrapped(screen, summary->verdict ? "" : "     ",
                      scratch_printf("%s%s%s", gain ?: "", gain ? " " : "", finding->advice), 2);
    }
}

static void print_hot_spots(struct screen *screen, const struct advice *advice) {
    if (!advice->hot_spots.count || screen->left < advice->hot_spots.count + 3)
        return;
    print_line(screen, "");
    print_line(screen, "The costliest code:");
    array_each (spot, &advice->hot_spots)
        print_line(
            screen,
            scratch_printf("  %5.1f%% %-10s %s", 100 * spot->share,
                           spot->error > 0 ? scratch_printf("(+/- %.1f)", 100 * spot->error) : "",
                           hot_spot_text(spot)));
}

/* The last line is kept for saying that there are more warnings. */
static void print_warnings(struct screen *screen, const struct warnings *warnings) {
    size_t unshown = 0;
    for (size_t i = 0; i < warnings_count(warnings); i++) {
        if (screen->left > PARAGRAPH_LINES && !warnings_is_minor(warnings, i))
            print_wrapped(screen, "Warning: ", scratch_keep(warnings_text(warnings, i)),
                          PARAGRAPH_LINES);
        else
            unshown++;
    }
    if (unshown)
        print_line(screen, scratch_printf("prof without -summary has %zu more note%s.", unshown,
                                          show_plural(unshown)));
}

static const char *title_of(const struct profile *profile, const struct time_account *account) {
    const struct process *target = heading_target(profile);
    const char *selection = heading_selection(&profile->options.read), *over = "";
    const char *ranks = profile->options.runs.ranks;
    if (ranks)
        over = scratch_printf(", on rank%s %s", show_plural(account->processes), ranks);
    else if (account->processes > 1)
        over = scratch_printf(", over %zu %s", account->processes,
                              target->rank >= 0 ? "ranks" : "processes");
    return scratch_printf(
        "Summary: where the %s of %s went%s%s%s",
        part_is_emulated(account->part) ? "instructions" : show_duration(account->elapsed),
        show_briefly(target->program), over, selection ? ", in " : "", selection ?: "");
}

void summary_text(const struct report *report, bool alone, FILE *out) {
    const struct profile *profile = report->profile;
    struct run_summary summary = summary_make(profile, &profile->whole);
    struct screen screen = {out, SCREEN_LINES - 1};
    if (!alone)
        show_rule(out);
    print_line(&screen, title_of(profile, &summary.advice.account));
    show_rule(out);
    if (!part_is_emulated(&profile->whole))
        print_account(&screen, &summary.advice.account);
    print_findings(&screen, &summary);
    print_hot_spots(&screen, &summary.advice);
    bool has_more = summary.advice.notes.count || (alone && warnings_count(&profile->warnings));
    if (has_more && screen.left > 1)
        print_line(&screen, "");
    array_each (note, &summary.advice.notes)
        if (screen.left > PARAGRAPH_LINES)
            print_wrapped(&screen, "", *note, 2);
    if (alone)
        print_warnings(&screen, &profile->warnings);
    else
        show_rule(out);
    summary_free(&summary);
}

static void json_finding(struct json *json, const struct finding *finding) {
    json_object(json, NULL);
    json_text(json, "kind", finding->kind);
    json_text(json, "text", finding->text);
    json_text(json, "advice", finding->advice);
    json_real(json, "gain", finding->gain > 0 ? finding->gain : NAN);
    json_real(json, "gain_error", finding->gain_error > 0 ? finding->gain_error : NAN);
    json_array(json, "ranks");
    for (const int *rank = finding->ranks; rank && *rank >= 0; rank++)
        json_rank(json, NULL, *rank);
    if (!finding->ranks && finding->process && finding->process->rank >= 0)
        json_rank(json, NULL, finding->process->rank);
    json_end(json);
    json_place(json, finding->place);
    json_end(json);
}

void summary_json(const struct report *report, struct json *json) {
    struct run_summary summary = summary_make(report->profile, &report->profile->whole);
    const struct time_account *account = &summary.advice.account;
    json_object(json, "summary");
    json_real(json, "seconds", account->elapsed);
    json_bool(json, "healthy", summary.healthy);
    json_text(json, "verdict", summary.verdict);
    json_array(json, "account");
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++) {
        double share = account_share(account, account->seconds[kind]);
        if (!account->measured[kind])
            continue;
        json_object(json, NULL);
        json_text(json, "kind", time_kind_names[kind]);
        json_real(json, "seconds", share * account->elapsed);
        json_real(json, "share", share);
        json_end(json);
    }
    json_end(json);
    json_array(json, "findings");
    array_each (finding, &summary.advice.findings.list)
        json_finding(json, finding);
    json_end(json);
    json_array(json, "costliest");
    array_each (spot, &summary.advice.hot_spots) {
        json_object(json, NULL);
        json_text(json, "call", spot->call);
        json_place(json, spot->place);
        json_real(json, "share", spot->share);
        json_real(json, "share_error", spot->error > 0 ? spot->error : NAN);
        json_end(json);
    }
    json_end(json);
    json_array(json, "notes");
    array_each (note, &summary.advice.notes)
        json_text(json, NULL, *note);
    json_end(json);
    json_end(json);
    summary_free(&summary);
}
