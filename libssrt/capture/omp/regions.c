/* Replaces libgomp's functions that start a region. The team runs run_body() in place of the
 * region's outlined function. */
#include "libssrt/capture/omp/hooks.h"

enum { FUNCTION, DATA }; /* the first arguments of them all */

static void begin_body(struct omp_thread *own, const struct omp_team *team) {
    void *const *functions = team->runtime->functions;
    omp_begin_body(own, team, (unsigned)((int (*)(void))functions[NEXT_omp_get_thread_num])(),
                   (unsigned)((int (*)(void))functions[NEXT_omp_get_num_threads])());
}

static void run_body(const struct omp_team *team) {
    uintptr_t address = team->address, outer = omp_running;
    struct omp_thread *own = omp_thread(address);
    if (own)
        begin_body(own, team);
    omp_running = address;
    ((void (*)(void *))(address - 1))(team->data);
    omp_running = outer;
    if ((own = omp_thread(address)))
        omp_end_body(own);
}

/* Opens the region, and makes the call start run_body() if the region is timed. */
SSRT_INLINE struct omp_team *open_region(struct omp_thread *own, const struct omp_runtime *runtime,
                                         struct omp_call *call) {
    void *data = (void *)call->arguments[DATA];
    bool has_reductions = call->function == NEXT_GOMP_parallel_reductions;
    struct omp_team *team =
        omp_open(own,
                 &(struct omp_team){.first_word = has_reductions ? *(uintptr_t *)data : 0,
                                    .address = (uintptr_t)call->arguments[FUNCTION] + 1,
                                    .data = data,
                                    .runtime = runtime},
                 OMP_GNU, call->caller);
    if (team) {
        call->arguments[FUNCTION] = (long)run_body;
        call->arguments[DATA] = (long)team;
    }
    return team;
}

/* `returns_early` is for the calls after which the program runs the region's code itself. */
static long start_region(struct omp_call *call, bool returns_early) {
    uintptr_t address = (uintptr_t)call->arguments[FUNCTION] + 1;
    const struct omp_runtime *runtime = omp_runtime_of(call->function, address);
    struct omp_thread *own = omp_thread(call->caller);
    if (!SSRT_LIKELY(runtime->functions[call->function])) {
        if (!returns_early)
            ((void (*)(long))(address - 1))(call->arguments[DATA]);
        return 0;
    }
    if (own && runtime->has_ompt) {
        ompt_check(runtime);
        own->next_address = address;
    }
    if (!own || runtime->has_ompt) {
        call->arguments[FUNCTION] = (long)omp_stub_of(address - 1); /* it sets omp_running */
        return omp_pass_on(runtime, call);
    }
    struct omp_team *team = open_region(own, runtime, call);
    long result = omp_pass_on(runtime, call);
    own = omp_thread(address);
    if (own && !returns_early)
        omp_close(own);
    else if (own && team)
        begin_body(own, team);
    return result;
}

static long end_region(struct omp_call *call) {
    uintptr_t site = omp_site_of(call);
    const struct omp_runtime *runtime = omp_runtime_of(call->function, site);
    struct omp_thread *own = runtime->has_ompt ? NULL : omp_thread(site);
    if (own)
        omp_end_body(own);
    omp_pass_on(runtime, call);
    if (own && (own = omp_thread(site)))
        omp_close(own);
    return 0;
}

#define REGION(name) OMP_HOOK(name, start_region, false)
#define REGION_START(name) OMP_HOOK(name, start_region, true)
OMP_REGIONS(REGION)
OMP_REGION_STARTS(REGION_START)
OMP_HOOK(GOMP_parallel_end, end_region)
