#include "analysis/stuck/phrases.h"

#include "analysis/layout/show.h"

#include <inttypes.h>

enum { CALLERS_SHOWN = 4 };

const char *phrase_ranks(const rank_list *ranks) {
    subject_array subjects = {0};
    array_each (rank, ranks)
        array_push(&subjects, {*rank, ""});
    const char *text = scratch_keep(subjects_text(&subjects));
    array_free(&subjects);
    return text;
}

static bool has_line(const struct place *place) {
    return place->file && place->line;
}

static const char *place_of(const struct place *place) {
    return has_line(place) ? show_position(place) : place->function->name;
}

const char *phrase_site(const struct stuck_operation *operation) {
    return scratch_printf("%s %s %s", operation->call, has_line(operation->place) ? "at" : "in",
                          has_line(operation->place) ? show_position(operation->place)
                                                     : show_name(operation->place->function));
}

const char *phrase_callers(const struct world *world, const struct stuck_operation *operation) {
    const struct stack_node *nodes = world->profile->stacks.nodes.items;
    const struct stack_node *node = &nodes[operation->node];
    const char *text = NULL;
    for (int i = 0; i < CALLERS_SHOWN && node->caller; i++) {
        if (strcmp(node->place->function->name, "main") == 0)
            break;
        node = &nodes[node->caller];
        text = scratch_printf("%s%s from %s", text ?: "called", text ? "," : "",
                              place_of(node->place));
    }
    return text;
}

const char *phrase_comm(const struct world_comm *comm) {
    static const char *const objects[] = {"communicator", "window", "file", "request"};
    const struct format_mpi_comm *state = comm->state;
    if (state->name[0])
        return scratch_printf("%.*s", FORMAT_MPI_NAME_SIZE, state->name);
    return scratch_printf("the %s of %s", objects[state->object % 4], phrase_site(&comm->origin));
}

static const char *peer_of(int peer) {
    return peer >= 0                 ? scratch_printf("rank %d", peer)
           : peer == FORMAT_MPI_ANY  ? "any rank"
           : peer == FORMAT_MPI_NULL ? "MPI_PROC_NULL"
                                     : "an unknown rank";
}

const char *phrase_operation(const struct stuck_operation *operation, const char *peer) {
    const char *site = phrase_site(operation), *comm = operation->comm_name;
    bool collective = operation->kind == FORMAT_MPI_COLLECTIVE;
    if (!comm || operation->kind == FORMAT_MPI_EXCHANGE || (collective && !operation->comm))
        return site;
    if (collective)
        return scratch_printf("%s (%scollective %" PRIu64 " on %s)", site,
                              operation->peer >= 0 ? scratch_printf("root %d, ", operation->peer)
                                                   : "",
                              operation->ordinal + 1, comm);
    return scratch_printf(
        "%s (%s %s, %s, on %s)", site, operation->kind == FORMAT_MPI_SEND ? "to" : "from",
        peer ? peer : peer_of(operation->peer),
        operation->tag == FORMAT_MPI_ANY ? "any tag" : scratch_printf("tag %d", operation->tag),
        comm);
}

const char *phrase_activity(const struct stuck_thread *thread, const char *peer) {
    static const char *const forms[] = {[STUCK_OUTSIDE] = "outside MPI, after",
                                        [STUCK_INSIDE] = "in",
                                        [STUCK_POLLING] = "polling with",
                                        [STUCK_WORKING] = "computing between calls of"};
    if (!thread->call.call)
        return "outside MPI";
    return scratch_printf("%s %s", forms[thread->activity], phrase_operation(&thread->call, peer));
}

const char *phrase_ending(const struct world_rank *rank) {
    const struct process *process = rank->process;
    int detail = (int)process->ending_detail;
    if (rank->state == STUCK_UNKNOWN)
        return "has no MPI state in its file";
    if (rank->state == STUCK_FINISHED && !process_started_mpi(process))
        return scratch_printf("exited with status %d without starting MPI", detail);
    if (rank->state == STUCK_FINISHED && world_left_mpi_open(rank))
        return scratch_printf("exited with status %d without finalizing MPI", detail);
    if (rank->state == STUCK_FINISHED)
        return "has finished";
    if (rank->state != STUCK_DIED)
        return "";
    if (rank->aborted)
        return "aborted the job";
    if (process->ending == ENDING_SIGNAL)
        return scratch_printf("died of signal %d (%s)", detail, strsignal(detail));
    if (process->ending == ENDING_EXIT)
        return scratch_printf("died with status %d", detail);
    return rank->presumed_dead
               ? "died without notice (as by SIGKILL), or slept until it was killed,"
               : "died without notice (as by SIGKILL)";
}

const char *phrase_whereabouts(const struct world_rank *rank) {
    const char *ending = phrase_ending(rank);
    if (!rank->threads.count)
        return *ending ? ending : "has made no MPI call";
    const struct world_thread *latest = rank->threads.items;
    array_each (thread, &rank->threads)
        if (thread->shown.seconds < latest->shown.seconds)
            latest = thread;
    const char *activity = phrase_activity(&latest->shown, NULL);
    if (rank->state == STUCK_DIED)
        return scratch_printf("%s %s", ending, activity);
    if (!*ending && rank->silent_seconds > 0)
        return scratch_printf("was last seen %s; it has been silent for %s, so it is asleep, its "
                              "file is out of date, or the host %s is down",
                              activity, show_duration(rank->silent_seconds),
                              show_briefly(rank->process->host));
    return *ending ? ending
                   : scratch_printf("%s %s", rank->state == STUCK_KILLED ? "was" : "is", activity);
}
