/* The names of OpenMP regions, from each compiler's symbols. */
#include "analysis/symbols/demangle.h"
#include "analysis/symbols/outlined.h"
#include "analysis/symbols/symbols.h"
#include "tests/unit/unit.h"

static void symbols_name_the_parent(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"solve._omp_fn.12", "solve [omp 12]", "solve"},
        {"solve._omp_fn.1.cold", "solve [omp 1]", "solve"},
        {"solve._omp_fn.1.constprop.0", "solve [omp 1]", "solve"},
        {"solve._omp_fn.1.lto_priv.3", "solve [omp 1]", "solve"},
        {"_ZN2ns1M5relaxEi._omp_cpyfn.4", "ns::M::relax [omp 4]", "ns::M::relax"},
        {"__grid.impl_MOD_relax._omp_fn.0", "grid.impl::relax [omp 0]", "grid.impl::relax"},
        {"_Z4stepi.omp_outlined", "step [omp 0]", "step"},
        {"main.omp_outlined.2.omp_outlined", "main [omp 2.0]", "main"},
        {"_QMgridPrelax..omp_par.1", "grid::relax [omp 1]", "grid::relax"},
        {"MAIN__.DIR.OMP.PARALLEL.LOOP.2.split78", "MAIN__ [omp 2]", "MAIN__"},
        {".omp_outlined..3", ".omp_outlined..3"},
        {".omp_task_entry.", ".omp_task_entry."},
        {"omp_get_num_threads", "omp_get_num_threads"},
    };
    struct names names = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *name = outlined_name(&names, demangle(&names, cases[i][0]).name, 0);
        assert_string_equal(name, cases[i][1]);
        assert_ptr_equal(outlined_parent(&names, name), names_intern(&names, cases[i][2]));
    }
    assert_string_equal(outlined_name(&names, "step(int)._omp_fn.1", 42), "step(int) [omp:42]");
    assert_string_equal(outlined_name(&names, "f._omp_fn.1 [a.c]", 0), "f [a.c] [omp 1]");
    assert_null(outlined_parent(&names, "f [omp 0] or g [omp 0]"));
    names_free(&names);
}

static void a_directive_lies_in_the_parent(void **state) {
    (void)state;
    struct names names = {0};
    struct symbols *symbols = symbols_new(&names, NULL);
    const char *step = names_intern(&names, "step"), *dso = "app", *file = "step.cpp";
    const struct function *parent = symbols_named(symbols, step, dso, NULL, 0)->function;
    struct function region = {"step [omp:42]", dso, file, 42, .signature = "step(int) [omp:42]",
                              .parent = step};
    const struct place *place = symbols_directive(symbols, &region);
    assert_string_equal(place->function->name, "step");
    assert_string_equal(parent->name, "step");
    assert_ptr_equal(place->file, file);
    assert_int_equal(place->line, 42);

    const struct function *lineless =
        symbols_named(symbols, "step [omp 1]", dso, NULL, 0)->function;
    assert_ptr_equal(lineless->parent, step);
    assert_ptr_equal(symbols_directive(symbols, lineless)->function, lineless);
    symbols_free(symbols);
    names_free(&names);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_name_the_parent),
                                       cmocka_unit_test(a_directive_lies_in_the_parent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
