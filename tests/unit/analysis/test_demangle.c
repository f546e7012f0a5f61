/* Linkers' names, and what the programmer wrote. */
#include "analysis/symbols/demangle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static void names_are_the_programmers(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"main", "main"},
        {"solve.constprop.0.isra.0", "solve"},
        {"main._omp_fn.0", "main._omp_fn.0"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
        {"_ZNK1A3getEv.cold", "A::get"},
        {"_ZN1AclEPFviE", "A::operator()"},
        {"_ZN1AgtERKS_", "A::operator>"},
        {"_ZN1AcviEv", "A::operator int"},
        {"_Znwm", "operator new"},
        {"_Z3maxIjET_S0_S0_", "max<unsigned int>"},
        {"_ZN1AlsIiEERS_T_", "A::operator<< <int>"},
        {"_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work"},
        {"_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()"},
        {"_Zbroken", "_Zbroken"},
        {"__grid_MOD_relax", "grid::relax"},
        {"_QMgridPrelax", "grid::relax"},
        {"__grid.impl_MOD_relax", "grid.impl::relax"},
        {"__grid_MOD_relax._omp_fn.0", "grid::relax._omp_fn.0"},
        {"_QMgridSimplFrelaxPsweep", "grid.impl::relax::sweep"},
        {"_QPrelax", "relax"},
        {"_QQmain", "_QQmain"},
        {"_ZN3app4work17h0123456789abcdefE.llvm.42", "app::work"},
        {"_ZN37_$LT$app..Grid$u20$as$u20$app..Op$GT$3run17h0123456789abcdefE",
         "<app::Grid as app::Op>::run"},
        {"_RINvCs1234_3app4workdEB2_", "app::work::<f64>"},
        {"", ""},
    };
    struct names names = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(demangle(&names, cases[i][0]).name, cases[i][1]);
    names_free(&names);
}

static void signatures_tell_overloads_apart(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"_ZNK1A3getEv.cold", "A::get() const"},
        {"_Z3maxIjET_S0_S0_", "max<unsigned int>(unsigned int, unsigned int)"},
        {"_Z4stepi._omp_fn.1", "step(int)._omp_fn.1"},
        {"_ZN3app4work17h0123456789abcdefE", "app::work::h0123456789abcdef"},
    };
    struct names names = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(demangle(&names, cases[i][0]).signature, cases[i][1]);
    names_free(&names);
}

static void long_symbols_are_demangled(void **state) {
    (void)state;
    char symbol[2000] = "_Z4step1500"; /* with a long name for its parameter */
    memset(symbol + strlen(symbol), 'i', 1500);
    struct names names = {0};
    assert_string_equal(demangle(&names, symbol).name, "step");
    names_free(&names);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_the_programmers),
                                       cmocka_unit_test(signatures_tell_overloads_apart),
                                       cmocka_unit_test(long_symbols_are_demangled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
