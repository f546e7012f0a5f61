/* Writes for the page why a job hangs, and where each rank and OpenMP thread is. */
#include "prof/reports/stuck.h"
#include "prof/html/data.h"

enum { THREADS_MAX = 20000, GROUPS_MAX = 1000, PEERS_MAX = 8 };

static void write_group(struct json *json, const struct stuck_group *group) {
    json_object(json, NULL);
    json_text(json, "ranks", group->ranks);
    json_text(json, "duration", stuck_group_duration(group));
    json_text(json, "state", group->state);
    json_array(json, "details");
    array_each (detail, &group->details)
        json_text(json, NULL, *detail);
    json_end(json);
    json_end(json);
}

static void write_thread(struct html_data *data, const struct stuck_thread *thread) {
    struct json *json = &data->json;
    json_object(json, NULL);
    json_real(json, "rank", thread->rank);
    json_count(json, "thread", thread->number);
    json_text(json, "fate", stuck_rank_state_name(thread->rank_state));
    json_text(json, "state", stuck_activity_name(thread->activity));
    html_data_name(data, "call", HTML_TEXT, thread->call.call);
    html_data_name(data, "place", HTML_PLACE, thread->call.place);
    html_data_quote(data, thread->call.place);
    json_real(json, "seconds", thread->call.call ? thread->seconds : NAN);
    json_count(json, "blocked", thread->blocked);
    json_count(json, "peers", thread->waits_for.count);
    json_array(json, "waits_for");
    for (size_t i = 0; i < thread->waits_for.count && i < PEERS_MAX; i++)
        json_real(json, NULL, thread->waits_for.items[i]);
    json_end(json);
    json_end(json);
}

void html_stuck_write(struct html_data *data) {
    const struct stuck *stuck = data->view->profile->stuck;
    struct json *json = &data->json;
    json_object(json, "stuck");
    stuck_json_verdicts(stuck, json);
    json_count(json, "cut",
               stuck->findings_omitted || stuck->groups.count > GROUPS_MAX ||
                   stuck->team_groups.count > GROUPS_MAX || stuck->threads.count > THREADS_MAX);
    json_array(json, "groups");
    for (size_t i = 0; i < stuck->groups.count && i < GROUPS_MAX; i++)
        write_group(json, &stuck->groups.items[i]);
    json_end(json);
    json_array(json, "team_groups");
    for (size_t i = 0; i < stuck->team_groups.count && i < GROUPS_MAX; i++)
        write_group(json, &stuck->team_groups.items[i]);
    json_end(json);
    json_array(json, "threads");
    for (size_t i = 0; i < stuck->threads.count && i < THREADS_MAX; i++)
        write_thread(data, &stuck->threads.items[i]);
    json_end(json);
    json_end(json);
}
