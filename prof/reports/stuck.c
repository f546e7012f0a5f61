#include "prof/reports/stuck.h"

#include "common/escape.h"

/* Two durations within this ratio are shown as one. */
#define ALIKE 0.95

const char *stuck_group_duration(const struct stuck_group *group) {
    if (group->least_seconds < 0)
        return "";
    const char *least = show_duration(group->least_seconds),
               *most = show_duration(group->most_seconds);
    bool alike = group->least_seconds >= ALIKE * group->most_seconds || strcmp(least, most) == 0;
    return alike ? least : scratch_printf("%s to %s", least, most);
}

static void print_groups(const char *title, const struct stuck_group *groups, size_t count,
                         FILE *out) {
    if (!count)
        return;
    show_title(out, "%s", title);
    struct grid grid = {0};
    grid_columns(&grid, "<who|for|<state");
    for (const struct stuck_group *group = groups; group < groups + count; group++) {
        grid_cell(&grid, "%s", group->ranks);
        grid_text(&grid, stuck_group_duration(group));
        grid_cell(&grid, "%s", group->state);
        array_each (detail, &group->details) {
            grid_skip(&grid, 2);
            grid_cell(&grid, "  %s", *detail);
        }
    }
    grid_print(&grid, out);
}

void stuck_text(const struct view *view, FILE *out) {
    const struct stuck *stuck = view->profile->stuck;
    show_title(out, "Why the %s wait",
               stuck->team_groups.count && !stuck->groups.count ? "threads" : "ranks");
    array_each (finding, &stuck->findings) {
        if (finding != stuck->findings.items)
            fputc('\n', out);
        show_prose(out, "%s", finding->text);
        array_each (detail, &finding->details) {
            fputs("    ", out);
            escape_print(out, *detail, strlen(*detail));
            fputc('\n', out);
        }
    }
    if (stuck->findings_omitted)
        fprintf(out, "\n  (and %zu more like these)\n", stuck->findings_omitted);
    print_groups("Where each rank is, or was last", stuck->groups.items, stuck->groups.count, out);
    print_groups("Where each OpenMP thread is, or was last", stuck->team_groups.items,
                 stuck->team_groups.count, out);
}

static void json_ranks(struct json *json, const char *key, const rank_list *ranks) {
    json_array(json, key);
    array_each (rank, ranks)
        json_rank(json, NULL, *rank);
    json_end(json);
}

static void json_site(struct json *json, const struct stuck_operation *operation) {
    json_text(json, "call", operation->call);
    if (operation->place) {
        json_place(json, operation->place);
        return;
    }
    json_null(json, "function");
    json_null(json, "file");
    json_null(json, "line");
}

/* Writes a peer or a tag, which may be a wildcard. */
static void json_or_any(struct json *json, const char *key, bool known, int value) {
    if (known && value == FORMAT_MPI_ANY)
        json_text(json, key, "any");
    else
        json_count_if(json, key, known && value >= 0, (uint64_t)value);
}

static void json_operation(struct json *json, const struct stuck_operation *operation) {
    bool collective = operation->kind == FORMAT_MPI_COLLECTIVE;
    json_site(json, operation);
    json_text(json, "communicator", operation->comm_name);
    json_or_any(json, "peer", operation->comm_name, operation->peer);
    json_or_any(json, "tag", operation->comm_name && !collective, operation->tag);
    json_count_if(json, "collective", collective && operation->comm, operation->ordinal + 1);
}

static void json_thread(struct json *json, const struct view *view,
                        const struct stuck_thread *thread) {
    json_object(json, NULL);
    json_rank(json, "rank", thread->rank);
    json_count(json, "thread", thread->number);
    json_text(json, "fate", stuck_rank_state_name(thread->rank_state));
    json_text(json, "state", stuck_activity_name(thread->activity));
    json_operation(json, &thread->call);
    json_stack(json, "stack", &view->profile->stacks, thread->call.node);
    json_real(json, "seconds", thread->call.call ? thread->seconds : NAN);
    json_count(json, "polls", thread->polls);
    json_ranks(json, "waits_for", &thread->waits_for);
    json_array(json, "pending");
    array_each (operation, &thread->pending) {
        json_object(json, NULL);
        json_operation(json, operation);
        json_text(json, "state", operation->matched ? "matched" : "unmatched");
        json_end(json);
    }
    json_end(json);
    json_array(json, "attached");
    array_each (comm, &thread->attached) {
        json_object(json, NULL);
        json_site(json, &comm->origin);
        json_text(json, "communicator", comm->origin.comm_name);
        json_text(json, "state", comm->freed ? "freed" : "live");
        json_end(json);
    }
    json_end(json);
    json_end(json);
}

static void json_place_or_null(struct json *json, const char *key, const struct place *place) {
    if (!place)
        return json_null(json, key);
    json_object(json, key);
    json_place(json, place);
    json_end(json);
}

static void json_team_thread(struct json *json, const struct stuck_team_thread *thread) {
    json_object(json, NULL);
    json_rank(json, "rank", thread->process->rank);
    json_count(json, "pid", thread->process->pid);
    json_count(json, "thread", thread->at.thread);
    json_count_if(json, "number", thread->at.region, thread->at.number);
    json_text(json, "state", stuck_team_state_name(thread));
    json_text(json, "call", thread->call);
    json_place_or_null(json, "site", thread->at.site);
    json_place_or_null(json, "region", thread->at.region);
    json_place_or_null(json, "holder", thread->at.holder);
    json_real(json, "seconds", thread->seconds);
    json_ranks(json, "not_arrived", &thread->absent);
    json_bool(json, "deadlocked", thread->deadlocked);
    json_end(json);
}

void stuck_json_verdicts(const struct stuck *stuck, struct json *json) {
    json_ranks(json, "deadlock", &stuck->deadlock);
    json_array(json, "findings");
    array_each (finding, &stuck->findings) {
        json_object(json, NULL);
        json_text(json, "kind", stuck_finding_name(finding->kind));
        json_ranks(json, "ranks", &finding->ranks);
        json_text(json, "text", finding->text);
        json_array(json, "details");
        array_each (detail, &finding->details)
            json_text(json, NULL, *detail);
        json_end(json);
        json_end(json);
    }
    json_end(json);
}

void stuck_json(const struct view *view, struct json *json) {
    const struct stuck *stuck = view->profile->stuck;
    json_object(json, "stuck");
    json_array(json, "ranks");
    array_each (thread, &stuck->threads)
        json_thread(json, view, thread);
    json_end(json);
    json_array(json, "omp_threads");
    array_each (thread, &stuck->team_threads)
        json_team_thread(json, thread);
    json_end(json);
    stuck_json_verdicts(stuck, json);
    json_end(json);
}
