/* Which rows of a list the options -quit, -only, -exclude, -dso and -metric let through. */
#ifndef ANALYSIS_LAYOUT_FILTER_H
#define ANALYSIS_LAYOUT_FILTER_H

#include "analysis/symbols/symbols.h"

typedef ARRAY(const char *) word_array;

/* Zeroed, it lets everything through. */
struct filter {
    struct quit {
        enum { QUIT_NEVER, QUIT_ROWS, QUIT_PERCENT, QUIT_CUMULATIVE } kind;
        double amount;
        bool implied; /* by a terminal, and not given by the user */
    } quit;
    word_array only, exclude, dsos;
    word_array metrics; /* from -metric */
};

bool words_hold(const word_array *words, const char *word);

/* Whether -metric chooses the metric. Without -metric, the answer is `otherwise`. */
bool filter_keeps_metric(const struct filter *filter, const char *name, bool otherwise);

bool filter_keeps_dso(const struct filter *filter, const char *path);

/* `call` names the call that the function makes, such as MPI_Send, or is NULL. */
bool filter_keeps_function(const struct filter *filter, const struct function *function,
                           const char *call);

/* How many of a long list's rows the text shows: a screenful, unless -quit was given. */
size_t filter_screenful(const struct filter *filter, size_t rows);

/* Whether the text sums up the rows whose figures are all zero. It does unless the user chose the
 * rows with -quit or -only. */
bool filter_folds_zeros(const struct filter *filter);

/* The progress of -quit through one list. Set the first two fields and leave the others zeroed. */
struct cut {
    const struct quit *quit;
    double total, sum;
    size_t rows;
};

/* Whether to keep the next row, which has that weight. */
bool cut_keeps(struct cut *cut, double weight);

#endif
