/* A profile's figures slice by slice, for a viewer that picks caliper ranges without the files.
 * Merging a range's cells gives what the profile of that range has. */
#ifndef ANALYSIS_SLICES_SLICES_H
#define ANALYSIS_SLICES_SLICES_H

#include "analysis/slices/sheet.h"
#include "analysis/slices/slicing.h"

/* X(NAME, name, whether light rows may be dropped). shapes.c has their keys and values. */
#define SLICES_SHEETS(X)                                                                           \
    X(TIMES, times, false)                                                                         \
    X(CALLS, calls, false)                                                                         \
    X(SITES, sites, true)                                                                          \
    X(SITE_RANKS, site_ranks, false)                                                               \
    X(PEERS, peers, false)                                                                         \
    X(SIZES, sizes, false)                                                                         \
    X(HEAP_SITES, heap_sites, true)                                                                \
    X(HEAP_PEAKS, heap_peaks, false)                                                               \
    X(IO_FILES, io_files, true)                                                                    \
    X(IO_SITES, io_sites, true)                                                                    \
    X(FPE_SITES, fpe_sites, true)                                                                  \
    X(WAITS, waits, true)                                                                          \
    X(CAUSES, causes, true)                                                                        \
    X(WAIT_KINDS, wait_kinds, false)                                                               \
    X(WAIT_RANKS, wait_ranks, false)

enum slices_sheet {
#define X(NAME, name, trimmed) SLICES_##NAME,
    SLICES_SHEETS(X)
#undef X
        SLICES_SHEET_COUNT
};

/* `frames` is the tree of call stacks by function, with inclusive weights.
 *
 * Peaks do not add up, so the peak metric's cells are by moment instead of by slice: `heap_peaks`
 * gives each process's highest moment in each slice. If there are too many, all are moment 0, which
 * holds each process's peak of the whole profile. */
struct sliced_metric {
    struct sheet total, functions, lines, frames;
    struct sheet_shape shapes[4];
};

struct slices {
    struct slicing slicing;
    struct sheet sheets[SLICES_SHEET_COUNT];
    struct sliced_metric metrics[METRIC_COUNT]; /* zeroed for one that was not measured */
    unsigned peer_shift; /* `peers` is by groups of 2^N ranks; a peer is its group + 1, or 0 */
    bool peaks_by_moment;
    struct lanes *lanes; /* NULL without a trace; see lanes.h */

    struct map site_index;
    ARRAY(const struct place *) site_places;
};

/* For profile_load(): sets profile->slices if the options ask for them, by reading the files again.
 */
bool slices_attach(struct profile *profile, const struct profile_options *options,
                   struct error *error);
void slices_detach(struct profile *profile);

/* The one place that stands for all with this function name, file and line. */
const struct place *slices_site(struct slices *slices, const struct place *place);

/* Finishes the sheets, and leaves at most about `cells` in each whose rows may be dropped. */
void slices_trim(struct slices *slices, size_t cells);

extern const struct sheet_shape slices_shapes[SLICES_SHEET_COUNT];

#endif
