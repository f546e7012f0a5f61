/* What prof's command line asks for. */
#ifndef PROF_REQUEST_H
#define PROF_REQUEST_H

#include "analysis/layout/filter.h"
#include "analysis/model/profile.h"
#include "common/options.h"

enum export_kind {
    EXPORT_HTML,
    EXPORT_PPROF,
    EXPORT_PAJE,
    EXPORT_PERFETTO,
    EXPORT_OTF2,
    EXPORT_KINDS
};

/* Its texts point into argv. */
struct request {
    int answer; /* OPTIONS_HELP, OPTIONS_VERSION, or 0 for a report */
    struct profile_options profile;
    word_array operands;
    struct filter filter;
    const char *table; /* for -csv, or NULL */
    bool csv, folded;
    bool json, butterfly, heavy, lines, source, usage, inclusive, dsolist;
    bool series, waits, parallel;
    bool summary, summary_alone;       /* the text listing starts with it, and has nothing else */
    bool all, abridged;                /* without -all, a terminal gets only the top of each list */
    const char *exports[EXPORT_KINDS]; /* where each goes, or NULL */
    bool listing;                      /* on stdout; with an export, only if a report is named */
};

extern const struct options_command request_command;

/* Free the request whether this fails or not. */
bool request_parse(struct request *request, char *const *argv, struct error *error);
void request_free(struct request *request);

#endif
