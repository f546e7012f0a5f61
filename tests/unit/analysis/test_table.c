/* The table: its keys, its rules for merging, its spreads and its order. */
#include "analysis/model/table.h"
#include "tests/unit/unit.h"

struct row {
    struct row_keys keys;
    const char *name;
    uint64_t count;
    double seconds, longest;
    const char *longest_name, *only_name;
    struct spread per_rank;
};

// clang-format off
static const struct shape shape = SHAPE(row,
    COLUMN(row, name, TEXT, KEY),
    COLUMN(row, count, COUNT, SUM),
    COLUMN(row, seconds, SECONDS, SUM),
    COLUMN(row, longest, SECONDS, MAX),
    COLUMN(row, longest_name, TEXT, WITH),
    COLUMN(row, only_name, TEXT, SAME),
    COLUMN(row, per_rank, SPREAD, SUM, .of = offsetof(struct row, seconds)));
// clang-format on

static const char *const names[] = {"a", "b", "c"};

static struct row *add(struct table *table, const struct place *site, int name, double seconds) {
    const char *text = names[name];
    return table_add(
        table, &(struct row){{.site = site}, text, 1, seconds, seconds, text, .only_name = text});
}

static void each_column_merges_by_its_rule(void **state) {
    (void)state;
    struct table total = table_make(&shape, "");
    assert_string_equal(add(&total, NULL, 0, 2)->only_name, "a");
    add(&total, NULL, 1, 5);
    const struct row *row = add(&total, NULL, 2, 5);
    assert_int_equal(total.rows.count, 1);
    assert_int_equal(row->count, 3);
    assert_true(row->seconds == 12 && row->longest == 5);
    assert_string_equal(row->name, "a");
    assert_string_equal(row->longest_name, "b");
    assert_null(row->only_name);
    table_free(&total);
}

static void a_site_is_its_name_file_and_line_in_any_object(void **state) {
    (void)state;
    const char *file = "solve.c";
    const struct function one = {names[0], .dso = "one.so"}, other = {names[0], .dso = "other.so"};
    const struct place places[] = {
        {&one, file, 7, .id = 0}, {&other, file, 7, .id = 1}, {&one, file, 8, .id = 2}};
    const char *const keys[] = {"site", "place", "function"};
    const size_t rows[] = {2, 3, 2}, first_counts[] = {2, 1, 2};
    for (size_t i = 0; i < 3; i++) {
        struct table table = table_make(&shape, keys[i]);
        for (size_t at = 0; at < 3; at++)
            add(&table, &places[at], 0, 1);
        assert_int_equal(table.rows.count, rows[i]);
        const struct row *found = table_find(&table, &(struct row){.keys.site = places});
        assert_int_equal(found->count, first_counts[i]);
        table_free(&table);
    }
}

static void a_spread_counts_a_process_without_the_row_as_zero(void **state) {
    (void)state;
    struct process ranks[3] = {{.rank = 0}, {.rank = 1}, {.rank = 2}};
    struct process *members[] = {&ranks[0], &ranks[1], &ranks[2]};
    struct table table = table_make(&shape, "name");
    add(&table, NULL, 0, 4);
    table.member = 2;
    add(&table, NULL, 0, 3);
    const struct spread *spread = &add(&table, NULL, 0, 2)->per_rank;
    table_finish(&table, &(process_array){members, 3, 3});
    assert_true(spread->min == 0 && spread->mean == 3 && spread->max == 5);
    assert_int_equal(spread->least->rank, 1);
    assert_int_equal(spread->most->rank, 2);
    table_free(&table);
}

static void keys_break_ties_and_sorting_keeps_rows_findable(void **state) {
    (void)state;
    struct table table = table_make(&shape, "name");
    struct row *c = add(&table, NULL, 2, 1), *b = add(&table, NULL, 1, 9);
    struct row *a = add(&table, NULL, 0, 1);
    table_sort(&table, &table.rows, "-seconds");
    assert_memory_equal(table.rows.items, ((void *[]){b, a, c}), 3 * sizeof(void *));
    assert_ptr_equal(add(&table, NULL, 2, 1), c);
    table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_column_merges_by_its_rule),
        cmocka_unit_test(a_site_is_its_name_file_and_line_in_any_object),
        cmocka_unit_test(a_spread_counts_a_process_without_the_row_as_zero),
        cmocka_unit_test(keys_break_ties_and_sorting_keeps_rows_findable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
