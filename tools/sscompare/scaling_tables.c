#include "tools/sscompare/scaling_tables.h"

#include "analysis/layout/show.h"
#include "common/text.h"

/* From this efficiency on, nothing is blamed. */
#define GOOD_EFFICIENCY 0.9

/* Unless -quit is given, a row is shown if it loses this share. */
#define LEAST_LOSS 0.005
enum { ROWS_SHOWN = 10, BAR_WIDTH = 20 };

static bool has_ranks(const struct scaling *scaling) {
    array_each (size, &scaling->sizes)
        if (size->ranks > 1 || !size->serial)
            return true;
    return false;
}

static bool has_threads(const struct scaling *scaling) {
    array_each (size, &scaling->sizes)
        if (size->threads > 1)
            return true;
    return false;
}

const char *scaling_axis(const struct scaling *scaling) {
    return !has_threads(scaling) ? "ranks" : has_ranks(scaling) ? "ranks x threads" : "threads";
}

const char *scaling_label(const struct scaling *scaling, const struct size *size) {
    if (!has_ranks(scaling))
        return scratch_printf("%" PRIu64, size->threads);
    if (size->serial && size_cores(size) == 1)
        return "serial";
    return has_threads(scaling) ? scratch_printf("%" PRIu64 "x%" PRIu64, size->ranks, size->threads)
                                : scratch_printf("%" PRIu64, size->ranks);
}

static const char *in_words(const struct scaling *scaling, const struct size *size) {
    const char *ranks = scratch_printf("%" PRIu64 " rank%s", size->ranks, show_plural(size->ranks));
    const char *threads =
        scratch_printf("%" PRIu64 " thread%s", size->threads, show_plural(size->threads));
    return !has_ranks(scaling)                     ? threads
           : size->serial && size_cores(size) == 1 ? "the serial run"
           : size->threads > 1                     ? scratch_printf("%s of %s", ranks, threads)
                                                   : ranks;
}

const char *scaling_title(const struct scaling *scaling) {
    const struct size *largest = scaling_largest(scaling);
    return scratch_printf("%s scaling of %s, from %s to %s",
                          scaling->plan->weak ? "Weak" : "Strong",
                          run_leader(scaling->runs.items[largest->first])->program,
                          in_words(scaling, scaling->sizes.items), in_words(scaling, largest));
}

static const char *show_factor(double factor) {
    return isfinite(factor) ? scratch_printf("%.1f%%", 100 * factor) : "-";
}

/* Of the factors that have no known parts, the one that fell most; FACTORS if none is known. */
static enum factor weakest_factor(const struct scaling *scaling) {
    const double *from = scaling->sizes.items->factors, *to = scaling_largest(scaling)->factors;
    enum factor weakest = FACTORS;
    double lowest = 1;
    for (enum factor i = 0; i < FACTORS; i++) {
        bool has_parts = i == FACTOR_GLOBAL || i == FACTOR_PARALLEL ||
                         (i == FACTOR_COMMUNICATION && isfinite(to[FACTOR_TRANSFER]));
        double kept = to[i] / (isfinite(from[i]) ? from[i] : 1);
        if (!has_parts && kept < lowest) {
            lowest = kept;
            weakest = i;
        }
    }
    return weakest;
}

static const char *worker_of(const struct scaling *scaling) {
    return has_threads(scaling) ? "thread" : "rank";
}

static bool is_uneven(const struct scaling *scaling, const struct scaling_row *row) {
    return row->peaks[scaling->sizes.count - 1] > row->seconds[scaling->sizes.count - 1];
}

/* The largest loss is often waiting, so an uneven function that may cause it is named too. */
static void add_blame(const struct scaling *scaling, struct text *text) {
    enum factor weakest = weakest_factor(scaling);
    const struct scaling_row *top = scaling->rows.items;
    if (weakest != FACTORS)
        text_add(text, " The factor that falls most is %s, to %s.", scaling_factors[weakest].title,
                 show_factor(scaling_largest(scaling)->factors[weakest]));
    if (!scaling->rows.count || top->loss < LEAST_LOSS)
        return;
    text_add(text, " The row that loses most, %s of that run, is %s.", show_factor(top->loss),
             top->call ? show_call(&(struct call_site){.call = top->call, .place = top->place})
                       : top->place->function->name);
    array_each (row, &scaling->rows) {
        if (row->loss >= top->loss / 2 && is_uneven(scaling, row)) {
            text_add(text, " One %s spends more time in %s than the others.", worker_of(scaling),
                     row->place->function->name);
            return;
        }
    }
}

const char *scaling_verdict(const struct scaling *scaling) {
    const struct size *largest = scaling_largest(scaling);
    struct text text = {0};
    text_add(&text, "With %s, the %sspeed-up is %.2f of an ideal %g: an efficiency of %s.",
             in_words(scaling, largest), scaling->plan->weak ? "scaled " : "", largest->speedup,
             round(100 * largest->ideal_speedup) / 100, show_factor(largest->efficiency));
    if (largest->efficiency >= GOOD_EFFICIENCY)
        text_add(&text, " The program scales well.");
    else
        add_blame(scaling, &text);
    return scratch_keep(text_take(&text));
}

/* A bar that would pass its end, in a run that is more than ideal, ends in a plus. */
static const char *bar(double efficiency) {
    char cells[BAR_WIDTH + 1] = {0};
    memset(cells, '.', BAR_WIDTH);
    memset(cells, '#', (size_t)(fmin(efficiency, 1) * BAR_WIDTH + 0.5));
    return scratch_printf("|%s%c", cells, efficiency * BAR_WIDTH > BAR_WIDTH + 0.5 ? '+' : '|');
}

struct scaling_table scaling_runs_table(const struct scaling *scaling, bool bars) {
    struct scaling_table table = {.title = "Speed-up and efficiency"};
    struct grid *grid = &table.grid;
    bool repeats = scaling->runs.count > scaling->sizes.count;
    grid_columns(grid, "ranks|threads|secs|%sspeed-up|ideal|efficiency|%s<run",
                 repeats ? "runs|min|max|" : "", bars ? "<0%                100%|" : "");
    array_each (size, &scaling->sizes) {
        if (size->serial && size->ranks == 1)
            grid_cell(grid, "-");
        else
            grid_cell(grid, "%" PRIu64, size->ranks);
        grid_cell(grid, "%" PRIu64, size->threads);
        grid_cell(grid, "%.3f", size->seconds);
        if (repeats) {
            grid_cell(grid, "%zu", size->runs);
            grid_cell(grid, "%.3f", size->shortest);
            grid_cell(grid, "%.3f", size->longest);
        }
        grid_cell(grid, "%.2f", size->speedup);
        grid_cell(grid, "%.2f", size->ideal_speedup);
        grid_text(grid, show_factor(size->efficiency));
        if (bars)
            grid_text(grid, bar(size->efficiency));
        grid_text(grid, scaling->runs.items[size->first]->operand);
    }
    const struct size *largest = scaling_largest(scaling);
    if (largest->startup_seconds > 0)
        table.note =
            scratch_printf("The times leave out starting and ending MPI: %s with %s.",
                           show_duration(largest->startup_seconds), in_words(scaling, largest));
    return table;
}

static void add_size_columns(const struct scaling *scaling, struct grid *grid) {
    array_each (size, &scaling->sizes)
        grid_columns(grid, "%s", scaling_label(scaling, size));
}

bool scaling_shows_factor(const struct scaling *scaling, enum factor factor) {
    bool known = false, of_ranks = factor >= FACTOR_LOAD_BALANCE && factor <= FACTOR_TRANSFER;
    for (size_t i = 1; i < scaling->sizes.count; i++)
        known |= isfinite(scaling->sizes.items[i].factors[factor]);
    return known && (!of_ranks || has_ranks(scaling));
}

struct scaling_table scaling_factors_table(const struct scaling *scaling) {
    struct scaling_table table = {
        .title = scratch_printf("Factors of efficiency, by %s", scaling_axis(scaling)),
        .note = "Each factor is the product of those that are indented below it."};
    if (!scaling_shows_factor(scaling, FACTOR_PARALLEL))
        return table;
    grid_columns(&table.grid, "<factor");
    add_size_columns(scaling, &table.grid);
    for (enum factor i = 0; i < FACTORS; i++) {
        if (!scaling_shows_factor(scaling, i))
            continue;
        grid_cell(&table.grid, "%*s%s", 2 * scaling_factors[i].depth, "", scaling_factors[i].title);
        array_each (size, &scaling->sizes)
            grid_text(&table.grid, show_factor(size->factors[i]));
    }
    return table;
}

static const char *show_scaling_row(const struct scaling *scaling, const struct scaling_row *row) {
    const struct function *function = row->place->function;
    if (row->call)
        return scratch_printf("%s in %s", row->call,
                              scaling->plan->by == BY_FUNCTION ? function->name
                                                               : show_site(row->place));
    if (function->name[0] == '[')
        return function->name;
    return scaling->plan->by == BY_LINE ? show_line(row->place) : show_function(function);
}

/* What no row has. That is unknown if rows overlap, or if some were not asked for. */
static bool add_rest(const struct scaling *scaling, struct grid *grid) {
    const struct size *base = scaling->sizes.items, *largest = scaling_largest(scaling);
    double ideal = fmax(base->seconds - base->listed_seconds, 0) * scaling_ideal(scaling, largest);
    double loss = (largest->seconds - largest->listed_seconds - ideal) / largest->seconds;
    if (scaling->plan->inclusive || scaling->plan->by == BY_SITE || !(loss >= LEAST_LOSS))
        return false;
    grid_text(grid, show_factor(loss));
    array_each (size, &scaling->sizes)
        grid_cell(grid, "%.3f", fmax(size->seconds - size->listed_seconds, 0));
    grid_text(grid, "[the rest: asleep, idle, or waiting for a core]");
    return true;
}

struct scaling_table scaling_rows_table(const struct scaling *scaling) {
    const struct plan *plan = scaling->plan;
    const char *worker = worker_of(scaling);
    struct scaling_table table = {.title =
                                      scratch_printf("What stops scaling: %sseconds per %s, by %s",
                                                     plan->inclusive ? "inclusive " : "", worker,
                                                     scaling_axis(scaling))};
    struct grid *grid = &table.grid;
    grid_columns(grid, "loss");
    add_size_columns(scaling, grid);
    grid_columns(grid, "<function or MPI call");
    size_t shown = 0;
    bool uneven = false;
    array_each (row, &scaling->rows) {
        if (plan->rows ? shown == plan->rows : shown == ROWS_SHOWN || row->loss < LEAST_LOSS)
            break;
        shown++;
        grid_text(grid, show_factor(row->loss));
        for (size_t i = 0; i < scaling->sizes.count; i++)
            grid_cell(grid, "%.3f", row->seconds[i]);
        grid_text(grid, show_scaling_row(scaling, row));
        if (!is_uneven(scaling, row))
            continue;
        uneven = true;
        grid_skip(grid, 1);
        for (size_t i = 0; i < scaling->sizes.count; i++)
            grid_cell(grid, "%.3f", row->peaks[i]);
        grid_cell(grid, "  on the slowest %s", worker);
    }
    if (!add_rest(scaling, grid) && !shown) {
        array_free(&grid->columns);
        array_free(&grid->cells);
    }
    table.note = scratch_printf(
        "The loss is the share of the largest run that ideal scaling of the row would save.%s "
        "%zu of %zu rows are shown.",
        uneven ? " An uneven function is judged by its slowest, and the waiting for it is in other "
                 "rows too."
               : "",
        shown, scaling->rows.count);
    return table;
}
