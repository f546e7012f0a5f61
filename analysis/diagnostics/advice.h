/* What the experiments contribute to a run's summary; see analysis/summary.h. Its texts are not
 * escaped, and scratch.h gives their lifetime. */
#ifndef ANALYSIS_DIAGNOSTICS_ADVICE_H
#define ANALYSIS_DIAGNOSTICS_ADVICE_H

#include "analysis/diagnostics/account.h"
#include "analysis/diagnostics/findings.h"
#include "analysis/layout/show.h"

/* A trouble is reported if fixing it could save this share of the elapsed time. Healthy programs on
 * a shared machine lose nearly as much by chance. */
#define ADVICE_LEAST_GAIN 0.1

/* How many of the costliest places the summary shows. */
enum { ADVICE_HOT_SPOTS = 3 };

/* A costly function, or the costly calls at a site. */
struct hot_spot {
    const struct place *place;
    const char *call;    /* such as "MPI_Wait" or "I/O"; NULL for a function's own time */
    double share, error; /* of the account's total; the error is 0 unless it was sampled */
    const char *source;  /* the experiment's name */
    const char *advice;
    const struct function *caller; /* for a function without a name, its usual named caller */
};

/* As in "MPI_Wait at solve (halo.c:88)". */
static inline const char *hot_spot_text(const struct hot_spot *spot) {
    const char *site = spot->caller ? scratch_printf("%s (from %s)", spot->place->function->name,
                                                     spot->caller->name)
                                    : show_site(spot->place);
    return scratch_printf("%s%s%s", spot->call ?: "", spot->call ? " at " : "", show_briefly(site));
}

struct advice {
    struct time_account account;
    double transfer; /* the transfer efficiency; NAN without a trace */

    struct findings findings; /* each has advice */
    ARRAY(struct hot_spot) hot_spots;
    double unnamed_share; /* of the costliest function that has too few samples to be named */
    bool has_gap;         /* a usual trouble could not be looked for, and a note says so */
    text_list notes;      /* sentences that are worth a line, though there is nothing to gain */
};

#endif
