/* Puts the OpenMP threads into words. The threads of a process whose state reads the same make one
 * team_row, and the equal rows of all processes make one group of the result. */
#include "analysis/layout/show.h"
#include "analysis/stuck/phrases.h"
#include "common/order.h"

#include <math.h>

static const struct {
    const char *waiting, *after;
} wordings[] = {
    [TEAM_BARRIER] = {"waiting at the barrier", "after the barrier"},
    [TEAM_TASKWAIT] = {"waiting for tasks", "after waiting for tasks"},
    [TEAM_ORDERED] = {"waiting for the ordered section", "after entering the ordered section"},
    [TEAM_CRITICAL] = {"waiting for the critical section", "after entering the critical section"},
    [TEAM_LOCK] = {"waiting for the lock", "after taking the lock"},
};

static const char *thing_at(const char *thing, const struct place *place) {
    return place ? phrase_site(&(struct stuck_operation){.call = thing, .place = place}) : thing;
}

static const char *activity_of(const struct world_member *member) {
    const struct team_thread *at = member->at;
    const char *text = "working";
    if (at->state == TEAM_CLOSING_BARRIER)
        return thing_at("waiting at the closing barrier of the region", at->region);
    if (member->mpi)
        text = scratch_printf("%s %s",
                              member->mpi->shown.activity == STUCK_POLLING ? "polling with" : "in",
                              phrase_site(&member->mpi->shown.call));
    else if (at->state != TEAM_WORKING)
        text = thing_at(wordings[at->state].waiting, at->site);
    else if (at->site)
        text = scratch_printf("working %s", thing_at(wordings[at->wait].after, at->site));
    if (at->holder && at->state >= TEAM_CRITICAL)
        text = scratch_printf("%s (%s)", text, thing_at("taken", at->holder));
    return text;
}

static const char *state_of(const struct world_member *member) {
    const struct place *region = member->at->region;
    if (member->at->state == TEAM_CLOSING_BARRIER)
        return activity_of(member);
    return scratch_printf("%s, %s", activity_of(member),
                          region ? thing_at("in the region", region) : "outside any region");
}

/* "thread 3", or "threads 0-2,4". */
static const char *threads_of(const rank_list *numbers) {
    return scratch_printf("thread%s", phrase_ranks(numbers) + strlen("rank"));
}

/* Threads of different teams may have the same number. */
static const char *who_is_in(const struct team_row *row) {
    return row->numbers.count == row->count ? threads_of(&row->numbers)
                                            : scratch_printf("%zu threads", row->count);
}

const char *phrase_team_row(const struct team_row *row, bool brief) {
    const char *text = scratch_printf("%s %s %s", who_is_in(row), row->count > 1 ? "are" : "is",
                                      brief ? activity_of(row->first) : row->state);
    return row->absent.count && !brief
               ? scratch_printf("%s; %s %s not arrived", text, threads_of(&row->absent),
                                row->absent.count > 1 ? "have" : "has")
               : text;
}

static int compare_rows(const void *left, const void *right) {
    const struct team_row *a = left, *b = right;
    return ORDER(a->first->at->state, b->first->at->state) ?: strcmp(a->state, b->state);
}

static void make_rows(struct world *world, struct world_rank *rank) {
    struct map index = {0};
    bool concerned = false;
    array_each (member, &rank->members)
        concerned |= member->at->state < TEAM_WORKING ||
                     (member->at->state == TEAM_WORKING && member->at->region);
    array_each (member, &rank->members) {
        if (!concerned || member->at->state == TEAM_IDLE)
            continue;
        const char *state = phrase_keep(world, state_of(member));
        struct team_row *row = INDEXED_ENTRY(&index, &rank->rows, state);
        if (!row->count)
            *row = (struct team_row){state, member, .least_seconds = INFINITY};
        row->count++;
        row->least_seconds = fmin(row->least_seconds, member->seconds);
        row->most_seconds = fmax(row->most_seconds, member->seconds);
        array_push(&row->numbers, (int)(member->at->number & INT32_MAX));
        if (member == row->first || member->at->team != row->first->at->team)
            array_each (number, &member->absent)
                array_push(&row->absent, *number);
    }
    array_each (row, &rank->rows) {
        rank_list_sort(&row->numbers);
        rank_list_sort(&row->absent);
    }
    array_sort(&rank->rows, compare_rows);
    map_free(&index);
}

void world_describe_teams(struct world *world) {
    array_each (rank, &world->with_teams)
        make_rows(world, *rank);
}

/* The rows of several processes that have one state. */
struct gathering {
    const struct team_row *first;
    const struct process *process; /* of that row */
    subject_array subjects;
    size_t threads;
    bool other_counts, other_numbers, other_absent;
    double least_seconds, most_seconds;
};

static bool differ(const rank_list *a, const rank_list *b) {
    return a->count != b->count ||
           (a->count && memcmp(a->items, b->items, a->count * sizeof *a->items) != 0);
}

static void gather(struct gathering *all, const struct process *process,
                   const struct team_row *row) {
    if (!all->first)
        *all = (struct gathering){row, process, .least_seconds = INFINITY};
    array_push(&all->subjects, phrase_subject(process));
    all->threads += row->count;
    all->other_counts |= row->count != all->first->count;
    all->other_numbers |= differ(&row->numbers, &all->first->numbers);
    all->other_absent |= differ(&row->absent, &all->first->absent);
    all->least_seconds = fmin(all->least_seconds, row->least_seconds);
    all->most_seconds = fmax(all->most_seconds, row->most_seconds);
}

static struct stuck_group group_of(struct world *world, struct gathering *all) {
    const struct team_row *first = all->first;
    const char *who = who_is_in(first);
    if (all->other_counts)
        who = scratch_printf("%zu threads in all", all->threads);
    else if (all->other_numbers)
        who = scratch_printf("%zu thread%s each", first->count, show_plural(first->count));
    if (all->process->rank >= 0 || world->with_teams.count > 1)
        who = scratch_printf("%s, %s", scratch_keep(subjects_text(&all->subjects)), who);
    struct stuck_group group = {phrase_keep(world, who), first->state,
                                .least_seconds = all->least_seconds,
                                .most_seconds = all->most_seconds};
    const char *example =
        all->other_absent ? scratch_printf(", for example in %s", show_process(all->process)) : "";
    if (first->absent.count)
        array_push(&group.details, phrase_keep(world, scratch_printf("not arrived%s: %s", example,
                                                                     threads_of(&first->absent))));
    return group;
}

static void list_threads(struct world_rank *rank, struct stuck *stuck) {
    array_each (member, &rank->members) {
        const struct team_thread *at = member->at;
        if (!rank->rows.count || at->state == TEAM_IDLE)
            continue;
        struct stuck_team_thread shown = {
            rank->process, *at, .seconds = member->seconds, .absent = member->absent,
            .deadlocked = member->held && rank->verdict == TEAMS_DEADLOCK};
        if (member->mpi) {
            shown.call = member->mpi->shown.call.call;
            shown.at.site = member->mpi->shown.call.place;
        } else if (at->state == TEAM_WORKING) {
            shown.at.site = NULL;
        }
        member->absent = (rank_list){0};
        array_push(&stuck->team_threads, shown);
    }
}

void world_group_teams(struct world *world, struct stuck *stuck) {
    struct map index = {0};
    ARRAY(struct gathering) gatherings = {0};
    array_each (item, &world->with_teams) {
        struct world_rank *rank = *item;
        if (rank->rank >= 0 && !world_shows_rank(world, rank->rank))
            continue;
        array_each (row, &rank->rows)
            gather(INDEXED_ENTRY(&index, &gatherings, row->state), rank->process, row);
        list_threads(rank, stuck);
    }
    array_each (all, &gatherings) {
        array_push(&stuck->team_groups, group_of(world, all));
        array_free(&all->subjects);
    }
    array_free(&gatherings);
    map_free(&index);
}
