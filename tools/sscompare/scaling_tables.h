/* The sentences and tables of a scaling study, which the text and the page share. See scratch.h for
 * the lifetime of the texts, which are not escaped. */
#ifndef TOOLS_SSCOMPARE_SCALING_TABLES_H
#define TOOLS_SSCOMPARE_SCALING_TABLES_H

#include "common/grid.h"
#include "tools/sscompare/scaling.h"

struct scaling_table {
    const char *title, *note; /* the note may be NULL */
    struct grid grid;         /* it has no columns if there is nothing to show */
};

const char *scaling_title(const struct scaling *scaling);

/* How well the largest size scales, and what is most to blame. */
const char *scaling_verdict(const struct scaling *scaling);

/* As in "4" for four ranks, "2x8" for two with eight threads each, or "serial". */
const char *scaling_label(const struct scaling *scaling, const struct size *size);

/* What such a label counts. */
const char *scaling_axis(const struct scaling *scaling);

/* Whether the factor is known, and says something in this study. */
bool scaling_shows_factor(const struct scaling *scaling, enum factor factor);

/* With `bars`, each run's efficiency is also drawn. */
struct scaling_table scaling_runs_table(const struct scaling *scaling, bool bars);
struct scaling_table scaling_factors_table(const struct scaling *scaling);
struct scaling_table scaling_rows_table(const struct scaling *scaling);

#endif
