/* Linkers' names, and what the programmer wrote. */
#include "analysis/symbols/demangle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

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
        {"", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = demangle(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_the_programmers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
