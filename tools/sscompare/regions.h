/* Pairs the OpenMP regions of different builds. A region's name holds its directive's line, which
 * an edit further up in the file moves. A zeroed set is empty. */
#ifndef TOOLS_SSCOMPARE_REGIONS_H
#define TOOLS_SSCOMPARE_REGIONS_H

#include "analysis/symbols/symbols.h"

struct region {
    const struct function *function;
    const struct symbols *symbols; /* of its run */
    size_t run;
    const char *parent;
    const struct function *twin; /* the same region in an earlier run, or NULL */
    bool taken;                  /* it is the twin of a region in the run that is being paired */
    bool displaced;              /* it has no twin, and its name means another region there */
};

struct regions {
    ARRAY(struct region) list;
    struct map index; /* by function */
    struct names names;
};

/* Notes a function of a run. Only regions that have a line are kept. */
void regions_add(struct regions *regions, size_t run, const struct symbols *symbols,
                 const struct function *function);

/* Call this once, after all regions_add() and before regions_find(). */
void regions_pair(struct regions *regions);

/* Returns NULL for a function that was not kept. */
const struct region *regions_find(const struct regions *regions, const struct function *function);
void regions_free(struct regions *regions);

#endif
