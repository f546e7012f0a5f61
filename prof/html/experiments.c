/* Writes each experiment's tables, the lists that lay them out on the page, and the findings. */
#include "analysis/load.h"
#include "analysis/summary.h"
#include "prof/html/data.h"

static void write_list(struct json *json, const struct list *list) {
    json_object(json, NULL);
    json_text(json, "name", list->name);
    json_text(json, "title", list->title);
    json_text(json, "table", list->table);
    json_text(json, "weight", list->weight);
    json_text(json, "needs", list->needs);
    json_array(json, "fields");
    for (size_t i = 0; i < FIELDS_MAX && list->fields[i].heading; i++) {
        const struct field *field = &list->fields[i];
        const char *heading = field->heading + (*field->heading == '<');
        json_object(json, NULL);
        json_text(json, "heading", scratch_printf("%.*s", (int)strcspn(heading, "|"), heading));
        json_text(json, "column", field->column);
        json_text(json, "per", field->per);
        json_bool(json, "share", field->share);
        json_text(json, "hint", field->hint);
        json_text(json, "metric", field->metric);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static bool is_peak_stacks(const struct results *results, const char *name) {
    for (const struct metric *metric = results->metrics; metric->name; metric++)
        if (names_compare(metric->peak_stacks, name) == 0)
            return true;
    return false;
}

static void write_experiment(struct html_data *data, const struct results *results) {
    const struct descriptor *descriptor = results->descriptor;
    struct json *json = &data->json;
    json_object(json, NULL);
    json_text(json, "name", descriptor->name);
    json_text(json, "title", descriptor->title);
    json_text(json, "detail", results->whole->detail);
    json_array(json, "members");
    array_each (process, &results->members)
        html_data_name(data, NULL, HTML_PROCESS, *process);
    json_end(json);
    json_object(json, "tables");
    for (size_t i = 0; i < TABLES_MAX && descriptor->tables[i].name; i++) {
        const struct table_spec *spec = &descriptor->tables[i];
        if (spec->use != USE_REPORTS && !is_peak_stacks(results, spec->name))
            html_table_write(
                data, spec->name,
                (struct html_table){results_table(results, spec->name), spec->page_columns,
                                    spec->complete ? 0 : data->most_cells / 2,
                                    .whole = results_table(results->whole, spec->name)});
    }
    json_end(json);
    json_array(json, "lists");
    for (const struct list *list = descriptor->page_lists ?: descriptor->lists; list && list->table;
         list++)
        if (list->name && list->title && results_table(results, list->table))
            write_list(json, list);
    json_end(json);
    json_end(json);
}

void html_experiments_write(struct html_data *data) {
    json_array(&data->json, "experiments");
    array_each (results, &data->view->profile->by_segment.results)
        if (results->whole->measured)
            write_experiment(data, results);
    json_end(&data->json);
}

/* Adds the members that every finding has to the open object. */
static void write_finding(struct html_data *data, const struct finding *finding) {
    json_text(&data->json, "source", finding->source ?: "");
    json_text(&data->json, "kind", finding->kind);
    json_text(&data->json, "text", finding->text);
    html_data_name(data, "place", HTML_PLACE, finding->place);
    html_data_quote(data, finding->place);
}

static void write_part(struct html_data *data, const char *key, const struct part *part) {
    struct findings findings = profile_findings(data->view->profile, part);
    json_array(&data->json, key);
    array_each (finding, &findings.list) {
        json_object(&data->json, NULL);
        write_finding(data, finding);
        json_end(&data->json);
    }
    json_end(&data->json);
    array_free(&findings.list);
}

static void write_hot_spots(struct html_data *data, const struct advice *advice) {
    json_array(&data->json, "costliest");
    array_each (spot, &advice->hot_spots) {
        const char *error = spot->error > 0 ? scratch_printf(" (+/- %.1f)", 100 * spot->error) : "";
        const char *text =
            scratch_printf("%.1f%%%s: %s", 100 * spot->share, error, hot_spot_text(spot));
        json_object(&data->json, NULL);
        write_finding(data,
                      &(struct finding){"costliest", text, spot->place, .source = spot->source});
        json_end(&data->json);
    }
    json_end(&data->json);
}

static void write_summary(struct html_data *data, const struct part *part) {
    struct run_summary summary = summary_make(data->view->profile, part);
    const struct time_account *account = &summary.advice.account;
    struct json *json = &data->json;
    json_object(json, NULL);
    json_real(json, "seconds", account->elapsed);
    json_text(json, "verdict", summary.verdict);
    json_array(json, "account");
    for (enum time_kind kind = 0; kind < TIME_KIND_COUNT; kind++) {
        json_object(json, NULL);
        json_text(json, "kind", time_kind_names[kind]);
        json_text(json, "title", time_kind_titles[kind]);
        json_real(json, "share", account_share(account, account->seconds[kind]));
        json_end(json);
    }
    json_end(json);
    json_array(json, "findings");
    array_each (finding, &summary.advice.findings.list) {
        json_object(json, NULL);
        write_finding(data, finding);
        json_text(json, "gain", summary_gain_text(finding));
        json_text(json, "advice", finding->advice);
        json_end(json);
    }
    json_end(json);
    write_hot_spots(data, &summary.advice);
    json_array(json, "notes");
    array_each (note, &summary.advice.notes)
        json_text(json, NULL, *note);
    json_end(json);
    json_end(json);
    summary_free(&summary);
}

void html_findings_write(struct html_data *data) {
    json_array(&data->json, "summaries");
    write_summary(data, &data->view->profile->whole);
    array_each (part, &data->view->profile->by_label)
        write_summary(data, part);
    json_end(&data->json);
    write_part(data, "findings", &data->view->profile->whole);
    json_array(&data->json, "phase_findings");
    array_each (part, &data->view->profile->by_label)
        write_part(data, NULL, part);
    json_end(&data->json);
}
