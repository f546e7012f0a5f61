#include "prof/efficiency_words.h"

void efficiency_text(const struct efficiency *efficiency, FILE *out) {
    if (isnan(efficiency->load_balance) || isnan(efficiency->parallel))
        return;
    show_prose(out,
               "Parallel efficiency is %.1f%%: load balance %.1f%% times communication efficiency "
               "%.1f%%.",
               100 * efficiency->parallel, 100 * efficiency->load_balance,
               100 * efficiency->communication);
}

void efficiency_cells(struct grid *grid, const struct efficiency *efficiency) {
    const double values[] = {efficiency->parallel, efficiency->load_balance,
                             efficiency->communication};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        grid_take(grid,
                  isnan(values[i]) ? memory_printf("-") : memory_printf("%.1f%%", 100 * values[i]));
}

void efficiency_json(struct json *json, const struct efficiency *efficiency) {
    json_object(json, "efficiency");
    json_real(json, "load_balance", efficiency->load_balance);
    json_real(json, "communication", efficiency->communication);
    json_real(json, "parallel", efficiency->parallel);
    json_end(json);
}
