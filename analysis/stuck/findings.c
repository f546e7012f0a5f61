/* Writes the findings: a sentence for each cause of the hang, with its evidence. */
#include "analysis/layout/show.h"
#include "analysis/stuck/phrases.h"
#include "common/order.h"
#include "common/text.h"
#include "settings/ranks.h"

#include <ctype.h>
#include <inttypes.h>

enum { FINDINGS_OF_A_KIND = 5, PATH_SHOWN = 8, RANKS_DESCRIBED = 2, TEAM_ROWS_SHOWN = 8 };

struct finder {
    struct world *world;
    struct stuck *stuck;
    size_t counts[STUCK_FINDING_KINDS]; /* these include the omitted findings */
    struct stuck_finding kept[STUCK_FINDING_KINDS][FINDINGS_OF_A_KIND];
    struct stuck_finding *last; /* the one that details go to; NULL if it was omitted */
    struct map described;       /* the processes whose OpenMP threads a finding has listed */
};

static void add(struct finder *finder, enum stuck_finding_kind kind, const rank_list *ranks,
                const char *text) {
    size_t at = finder->counts[kind]++;
    finder->last = at < FINDINGS_OF_A_KIND ? &finder->kept[kind][at] : NULL;
    finder->stuck->findings_omitted += !finder->last;
    if (!finder->last)
        return;
    *finder->last = (struct stuck_finding){.kind = kind, .text = phrase_keep(finder->world, text)};
    array_each (rank, ranks)
        array_push(&finder->last->ranks, *rank);
    rank_list_sort(&finder->last->ranks);
}

__attribute__((format(printf, 2, 3))) static void add_detail(struct finder *finder,
                                                             const char *format, ...) {
    if (finder->last)
        array_push(&finder->last->details,
                   names_take(&finder->world->profile->names, TEXT_OF_ARGUMENTS(format)));
}

/* "rank 3 has", or "ranks 0-2 have". */
static const char *ranks_and_verb(const rank_list *ranks, const char *singular,
                                  const char *plural) {
    return scratch_printf("%s %s", phrase_ranks(ranks), ranks->count == 1 ? singular : plural);
}

static const char *ranks_wait(const rank_list *ranks) {
    return ranks_and_verb(ranks, "waits", "wait");
}

static const char *why_absent(const struct world *world, int rank) {
    return ranks_contain(world->ranks.items[0].process->selected_ranks, rank)
               ? "has no file here"
               : "was not measured, because ssrun -ranks left it out";
}

/* Adds details that say where the process's OpenMP threads are, if any of them waits. The last
 * wait in their order is the nearest to the cause. */
static void describe_teams(struct finder *finder, const struct world_rank *rank) {
    const struct team_row *telling = NULL;
    array_each (row, &rank->rows)
        if (row->first->at->state < TEAM_WORKING)
            telling = row;
    if (!telling || !finder->last)
        return;
    const char *who =
        rank->rank >= 0 || finder->world->with_teams.count > 1 ? show_process(rank->process) : NULL;
    for (size_t i = 0; i < rank->rows.count && i < TEAM_ROWS_SHOWN; i++)
        add_detail(finder, "%s%s%s", who ?: "", who ? ": " : "",
                   phrase_team_row(&rank->rows.items[i], false));
    if (rank->rows.count > TEAM_ROWS_SHOWN)
        add_detail(finder, "and threads in %zu more places", rank->rows.count - TEAM_ROWS_SHOWN);
    map_add(&finder->described, &rank, sizeof(void *), NULL);
    if (finder->last->team_text || rank->verdict == TEAMS_FINE)
        return;
    const char *text = phrase_team_row(telling, true);
    finder->last->team_text =
        phrase_keep(finder->world, who ? scratch_printf("In %s, %s.", who, text)
                                       : scratch_printf("%c%s.", toupper(*text), text + 1));
    finder->last->team_place = telling->first->at->site;
    finder->last->team_share = telling->most_seconds / rank->process->times.seconds;
}

/* Adds details that say where the first few of the ranks are. */
static void describe(struct finder *finder, const rank_list *ranks) {
    for (size_t i = 0; i < ranks->count && i < RANKS_DESCRIBED; i++) {
        const struct world_rank *rank = world_rank(finder->world, ranks->items[i]);
        add_detail(finder, "rank %d %s", ranks->items[i],
                   rank ? phrase_whereabouts(rank) : why_absent(finder->world, ranks->items[i]));
        if (rank && map_find(&finder->described, &rank, sizeof(void *)) == MAP_MISSING)
            describe_teams(finder, rank);
    }
}

static void add_deadlock(struct finder *finder, const struct deadlock *deadlock) {
    const struct world *world = finder->world;
    const char *who = ranks_and_verb(&deadlock->ranks, "waits for itself", "wait for each other");
    if (deadlock->certain) {
        add(finder, STUCK_DEADLOCK, &deadlock->ranks, scratch_printf("Deadlock: %s.", who));
        array_each (rank, &deadlock->ranks)
            array_push(&finder->stuck->deadlock, *rank);
    } else {
        add(finder, STUCK_POSSIBLE_DEADLOCK, &deadlock->ranks,
            scratch_printf("Possible deadlock: %s. Only a thread that is outside MPI can end this.",
                           who));
    }
    const struct world_thread **path = deadlock->path.items;
    size_t length = deadlock->path.count;
    for (size_t i = 0; i < length && i < PATH_SHOWN; i++)
        add_detail(finder, "rank %d waits for rank %d in %s", path[i]->shown.rank,
                   path[(i + 1) % length]->shown.rank, phrase_site(&path[i]->shown.call));
    if (length > PATH_SHOWN)
        add_detail(finder, "and so on through %zu more, back to rank %d", length - PATH_SHOWN,
                   path[0]->shown.rank);
    if (deadlock == world->deadlocks.items && world->waiting_in_vain.count)
        add_detail(finder, "%s in vain too, outside the cycle",
                   ranks_wait(&world->waiting_in_vain));
    for (size_t i = 0; i < deadlock->ranks.count && i < RANKS_DESCRIBED; i++)
        describe_teams(finder, world_rank(world, deadlock->ranks.items[i]));
}

static const struct {
    enum stuck_finding_kind kind;
    const char *before, *after; /* the processes' names */
} team_verdicts[] = {
    [TEAMS_DEADLOCK] = {STUCK_DEADLOCK, "Deadlock in", ": every thread of an OpenMP team waits."},
    [TEAMS_DEADLOCK_BUT_FOR_STRANGERS] =
        {STUCK_POSSIBLE_DEADLOCK, "Possible deadlock in",
         ": every OpenMP thread waits. Only a thread that is outside OpenMP can end this."},
    [TEAMS_DEADLOCK_UNTIMED] =
        {STUCK_POSSIBLE_DEADLOCK, "Possible deadlock in",
         ": every thread of an OpenMP team was last seen waiting, for an unknown time."},
    [TEAMS_SLOW] =
        {STUCK_SLOW_THREAD, "A thread of",
         " is slow, or stuck in its own code: other OpenMP threads wait while it works."},
    [TEAMS_UNEXPLAINED] = {STUCK_UNDECIDED, "The files do not show what the OpenMP threads of",
                           " wait for: perhaps a detached task, a device or a stopped process."},
};

/* The processes that have the same verdict, and threads in the same states. */
struct alike {
    const struct world_rank *first;
    subject_array subjects;
    rank_list ranks;
};

/* Adds a detail on the ranks that are blocked in MPI by any of these. */
static void add_dependents(struct finder *finder, const rank_list *ranks) {
    const struct world_thread *first = NULL;
    rank_list waiting = {0}, awaited = {0};
    bool same_site = true;
    array_each (rank, &finder->world->ranks)
        array_each (thread, &rank->threads)
            array_each (peer, &thread->shown.waits_for) {
                size_t at = order_first_after(ranks->count, i, ranks->items[i] < *peer);
                if (!thread->blocked || at == ranks->count || ranks->items[at] != *peer)
                    continue;
                first = first ?: thread;
                same_site &= thread->shown.call.place == first->shown.call.place;
                array_push(&waiting, rank->rank);
                array_push(&awaited, *peer);
            }
    rank_list_sort(&waiting);
    rank_list_sort(&awaited);
    if (first)
        add_detail(finder, "%s for %s in %s%s", ranks_wait(&waiting), phrase_ranks(&awaited),
                   same_site ? "" : "calls such as ", phrase_site(&first->shown.call));
    array_free(&waiting);
    array_free(&awaited);
}

static void add_alike(struct finder *finder, struct alike *alike) {
    enum teams_verdict verdict = alike->first->verdict;
    add(finder, team_verdicts[verdict].kind, &alike->ranks,
        scratch_printf("%s %s%s", team_verdicts[verdict].before,
                       scratch_keep(subjects_text(&alike->subjects)),
                       team_verdicts[verdict].after));
    if (verdict == TEAMS_DEADLOCK)
        array_each (rank, &alike->ranks)
            array_push(&finder->stuck->deadlock, *rank);
    if (!finder->last)
        return;
    finder->last->untimed = verdict == TEAMS_DEADLOCK_UNTIMED;
    add_dependents(finder, &alike->ranks);
    describe_teams(finder, alike->first);
}

/* Adds the verdicts from `least` to `most`, but for the processes that already have a finding. */
static void add_teams(struct finder *finder, enum teams_verdict least, enum teams_verdict most) {
    struct map index = {0};
    ARRAY(struct alike) alikes = {0};
    array_each (item, &finder->world->with_teams) {
        const struct world_rank *rank = *item;
        if (rank->verdict < least || rank->verdict > most ||
            map_find(&finder->described, &rank, sizeof(void *)) != MAP_MISSING)
            continue;
        const char *key[TEAM_ROWS_SHOWN + 1] = {team_verdicts[rank->verdict].after};
        for (size_t i = 0; i < rank->rows.count && i < TEAM_ROWS_SHOWN; i++)
            key[i + 1] = rank->rows.items[i].state;
        struct alike *alike = INDEXED_ENTRY(&index, &alikes, key);
        alike->first = alike->first ?: rank;
        array_push(&alike->subjects, phrase_subject(rank->process));
        if (rank->rank >= 0)
            array_push(&alike->ranks, rank->rank);
    }
    array_each (alike, &alikes) {
        add_alike(finder, alike);
        array_free(&alike->subjects);
        array_free(&alike->ranks);
    }
    array_free(&alikes);
    map_free(&index);
}

static void add_near_miss(struct finder *finder, const struct near_miss *miss) {
    const struct operation *receive = miss->receive, *send = miss->send;
    bool tags = receive->shown.comm == send->shown.comm;
    const char *what = tags ? "tag" : "communicator";
    const char *text =
        miss->guessed
            ? scratch_printf(
                  "Probably the wrong %s: rank %d has not received all that rank %d sent "
                  "it, and the last send differs from the receive only in its %s.",
                  what, receive->rank, send->rank, what)
            : scratch_printf("Wrong %s: a send and a receive differ only in their %s.", what, what);
    rank_list ranks = {.items = (int[]){receive->rank, send->rank}, .count = 2};
    add(finder, tags ? STUCK_TAG_MISMATCH : STUCK_COMM_MISMATCH, &ranks, text);
    add_detail(finder, "rank %d: %s", send->rank, phrase_operation(&send->shown, NULL));
    add_detail(finder, "rank %d: %s", receive->rank, phrase_operation(&receive->shown, NULL));
}

static void add_waiting(struct finder *finder, const struct comm_wait *wait) {
    add_detail(finder, "%s in %s", ranks_wait(&wait->waiting),
               phrase_operation(&wait->call->shown, NULL));
}

static void add_entry(struct finder *finder, const struct comm_wait *wait, int rank,
                      const struct stuck_operation *call, int64_t bytes) {
    const struct mismatch *mismatch = &wait->mismatch;
    add_detail(
        finder, "rank %d entered %s%s%s%s", rank, phrase_site(call),
        call->peer >= 0 ? scratch_printf(" (root %d)", call->peer) : "",
        mismatch->ordinal == wait->call->shown.ordinal
            ? ""
            : scratch_printf(" as collective %" PRIu64, mismatch->ordinal + 1),
        mismatch->kind == MISMATCH_SIZE
            ? scratch_printf(" with blocks of %" PRId64 " byte%s", bytes, bytes == 1 ? "" : "s")
            : "");
}

static void add_mismatch(struct finder *finder, const struct comm_wait *wait) {
    const struct mismatch *mismatch = &wait->mismatch;
    const struct stuck_operation *own = mismatch->own, *other = mismatch->other;
    const char *who = phrase_ranks(&wait->unlike), *text;
    bool earlier = mismatch->ordinal != wait->call->shown.ordinal;
    if (mismatch->kind == MISMATCH_SIZE)
        text = scratch_printf("Sizes differ: in one %s, rank %d has blocks of %" PRId64
                              " byte%s and rank %d of %" PRId64 ".",
                              other->call, wait->call->rank, mismatch->own_bytes,
                              mismatch->own_bytes == 1 ? "" : "s", mismatch->other_rank,
                              mismatch->other_bytes);
    else if (earlier && mismatch->kind == MISMATCH_CALL)
        text = scratch_printf("Collectives differ: rank %d's %s met rank %d's %s.",
                              mismatch->other_rank, other->call, wait->call->rank,
                              own ? own->call : "call of another collective");
    else
        text = scratch_printf("Collectives differ: %s %s %s.", who,
                              mismatch->kind == MISMATCH_ROOT ? "gave another root to"
                                                              : "entered another in place of",
                              own->call);
    add(finder, STUCK_COLLECTIVE_MISMATCH, &wait->unlike, text);
    add_waiting(finder, wait);
    if (own && (earlier || mismatch->kind == MISMATCH_SIZE))
        add_entry(finder, wait, wait->call->rank, own, mismatch->own_bytes);
    add_entry(finder, wait, mismatch->other_rank, other, mismatch->other_bytes);
}

/* When collectives differ, each side has its own comm_wait. `reported` holds the communicators and
 * ordinals that have a finding, so that the second side adds none. */
static void add_comm_wait(struct finder *finder, const struct comm_wait *wait,
                          struct map *reported) {
    const struct stuck_operation *call = &wait->call->shown;
    bool finalizes = call->kind == FORMAT_MPI_FINALIZE, first = false;
    if (!wait->waiting.count || (call->kind != FORMAT_MPI_COLLECTIVE && !finalizes))
        return;
    if (wait->unlike.count)
        map_add(reported, (uint64_t[]){call->comm, wait->mismatch.ordinal}, 2 * sizeof(uint64_t),
                &first);
    if (first)
        add_mismatch(finder, wait);
    /* If some ranks wait for those that are finalizing, that finding already gives the cause. */
    if (!wait->missing.count || (finalizes && finder->counts[STUCK_FINISHED_PEER]))
        return;
    add(finder, STUCK_COLLECTIVE_MISSING, &wait->missing,
        scratch_printf("A collective is incomplete: %s not entered %s.",
                       ranks_and_verb(&wait->missing, "has", "have"), call->call));
    add_waiting(finder, wait);
    describe(finder, &wait->missing);
}

/* Whether the thread depends on each of the ranks that it waits for. A receive from any source, or
 * a wait for any request, does so only when none of them can satisfy it. */
static bool needs_each_peer(const struct world_thread *thread) {
    array_each (operation, &thread->pending)
        if ((*operation)->shown.peer == FORMAT_MPI_ANY && !(*operation)->hopeless)
            return false;
    return thread->waits_for_all || thread->pending.count == 1 ||
           (thread->pending.count && thread->pending.items[0]->hopeless);
}

/* The reasons why a peer keeps a thread waiting. Each gets at most one finding. */
enum cause { PEER_DIED, PEER_FINISHED, PEER_SLOW, PEER_UNKNOWN, NO_CAUSE };

static const struct {
    enum stuck_finding_kind kind;
    const char *one, *several;
} causes[] = {{STUCK_DEAD_PEER, "A rank has died", "Ranks have died"},
              {STUCK_FINISHED_PEER, "A rank is done with MPI", "Ranks are done with MPI"},
              {STUCK_SLOW, "A rank is slow, or stuck in its own code",
               "Ranks are slow, or stuck in their own code"},
              {STUCK_UNDECIDED, "A rank's state is not known", "Some ranks' states are not known"}};

struct waits {
    rank_list waiting[NO_CAUSE], awaited[NO_CAUSE];
    rank_list unexplained;
};

static bool has_blocked_thread(const struct world_rank *rank) {
    if (rank && rank->verdict == TEAMS_DEADLOCK)
        return true;
    for (size_t i = 0; rank && i < rank->threads.count; i++)
        if (rank->threads.items[i].blocked)
            return true;
    return false;
}

static enum cause cause_of(const struct world_thread *thread, const struct world_rank *peer) {
    if (!peer || peer->state == STUCK_UNKNOWN)
        return thread->blocked ? PEER_UNKNOWN : NO_CAUSE;
    if (peer->state == STUCK_DIED)
        return needs_each_peer(thread) ? PEER_DIED : NO_CAUSE;
    if (peer->state == STUCK_FINISHED && world_left_mpi_open(peer))
        return needs_each_peer(thread) ? PEER_FINISHED : NO_CAUSE;
    if (peer->state == STUCK_FINISHED || peer->snapshot.process.phase == FORMAT_MPI_CLOSING)
        return thread->blocked && needs_each_peer(thread) ? PEER_FINISHED : NO_CAUSE;
    return thread->blocked && !has_blocked_thread(peer) ? PEER_SLOW : NO_CAUSE;
}

static void note_causes(const struct world *world, const struct world_thread *thread,
                        struct waits *waits) {
    int own = thread->shown.rank;
    bool explained = thread->meets_mismatch;
    if (thread->shown.rank_state == STUCK_DIED || thread->shown.activity == STUCK_WORKING)
        return;
    array_each (number, &thread->shown.waits_for) {
        const struct world_rank *peer = world_rank(world, *number);
        enum cause cause = cause_of(thread, peer);
        explained |= cause != NO_CAUSE || has_blocked_thread(peer);
        if (cause == NO_CAUSE)
            continue;
        rank_list *waiting = &waits->waiting[cause];
        if (!waiting->count || waiting->items[waiting->count - 1] != own)
            array_push(waiting, own);
        array_push(&waits->awaited[cause], *number);
    }
    if (thread->blocked && !explained)
        array_push(&waits->unexplained, own);
}

static void add_waits(struct finder *finder) {
    const struct world *world = finder->world;
    struct waits waits = {0};
    array_each (rank, &world->ranks)
        array_each (thread, &rank->threads)
            note_causes(world, thread, &waits);
    for (enum cause cause = 0; cause < NO_CAUSE; cause++) {
        rank_list *waiting = &waits.waiting[cause], *awaited = &waits.awaited[cause];
        rank_list_sort(awaited);
        if (waiting->count && (cause != PEER_SLOW || !world->deadlocks.count)) {
            add(finder, causes[cause].kind, awaited,
                scratch_printf("%s: %s for %s.",
                               awaited->count > 1 ? causes[cause].several : causes[cause].one,
                               ranks_wait(waiting), phrase_ranks(awaited)));
            describe(finder, awaited);
        }
        array_free(waiting);
        array_free(awaited);
    }
    rank_list_sort(&waits.unexplained);
    if (waits.unexplained.count) {
        add(finder, STUCK_UNDECIDED, &waits.unexplained,
            scratch_printf("The files do not show what %s for: perhaps a long transfer, a lock, a "
                           "stopped process or a rank without a file.",
                           ranks_wait(&waits.unexplained)));
        describe(finder, &waits.unexplained);
    }
    array_free(&waits.unexplained);
}

/* Adds the one finding of a report that has no other. */
static void add_no_cause(struct finder *finder) {
    rank_list dead = {0};
    size_t known = 0, finished = 0, blocked = 0;
    array_each (rank, &finder->world->ranks) {
        known += rank->state != STUCK_UNKNOWN;
        finished += rank->state == STUCK_FINISHED;
        blocked += has_blocked_thread(rank);
        if (rank->state == STUCK_DIED)
            array_push(&dead, rank->rank);
    }
    bool only_teams = false, has_mpi = false;
    array_each (process, &finder->world->profile->processes) {
        only_teams |= !known && world_measures_teams(*process);
        has_mpi |= (*process)->rank >= 0;
    }
    if (only_teams && !has_mpi) {
        add(finder, STUCK_NO_HANG, &(rank_list){0},
            scratch_printf("No hang: no thread is known to have waited in OpenMP for %g s.",
                           BLOCKED_SECONDS));
    } else if (blocked) {
        add(finder, STUCK_UNDECIDED, &(rank_list){0},
            "No cause is certain: some of what the ranks wait for may still come.");
    } else if (!known) {
        add(finder, STUCK_UNDECIDED, &(rank_list){0},
            "These files hold no MPI state. Run the job under ssrun -mpi or -mpi_trace.");
    } else if (finished == known) {
        add(finder, STUCK_NO_HANG, &(rank_list){0}, "No hang: every rank has finished.");
    } else {
        add(finder, STUCK_NO_HANG, &dead,
            scratch_printf("No hang: no rank is known to have waited in MPI for %g s.",
                           BLOCKED_SECONDS));
        describe(finder, &dead);
    }
    array_free(&dead);
}

void world_write_findings(struct world *world, struct stuck *stuck) {
    struct finder finder = {.world = world, .stuck = stuck};
    struct map reported = {0};
    add_teams(&finder, TEAMS_DEADLOCK, TEAMS_DEADLOCK_UNTIMED);
    array_each (deadlock, &world->deadlocks)
        add_deadlock(&finder, deadlock);
    rank_list_sort(&stuck->deadlock);
    array_each (miss, &world->near_misses)
        add_near_miss(&finder, miss);
    add_waits(&finder);
    array_each (wait, &world->comm_waits)
        add_comm_wait(&finder, wait, &reported);
    add_teams(&finder, TEAMS_SLOW, TEAMS_UNEXPLAINED);
    map_free(&reported);
    if (!finder.last && !stuck->findings_omitted)
        add_no_cause(&finder);
    map_free(&finder.described);
    for (size_t kind = 0; kind < STUCK_FINDING_KINDS; kind++)
        for (size_t i = 0; i < finder.counts[kind] && i < FINDINGS_OF_A_KIND; i++)
            array_push(&stuck->findings, finder.kept[kind][i]);
}
