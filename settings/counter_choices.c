#include "settings/counter_choices.h"

#include <string.h>

#define ARITHMETIC                                                                                 \
    "floating-point instructions, SSE and AVX arithmetic only; a fused multiply-add counts twice"

/* A processor's own event has a name that only the processors with that event know, so no entry
 * needs to say whom it is for. A preset comes first where it means the same on all processors.
 * Where it does not, it serves only those that have none of the events before it. The kernel's
 * generic events come last, and work even if PAPI does not know the processor. */
// clang-format off
const struct counter_choice counter_choices[] = {
    {"PAPI_TOT_INS", "PAPI_TOT_INS", "instructions"},
    {"PAPI_TOT_INS", "perf::INSTRUCTIONS", "instructions"},

    {"PAPI_TOT_CYC", "PAPI_TOT_CYC", "cycles"},
    {"PAPI_TOT_CYC", "perf::CYCLES", "cycles"},

    /* On Zen, PAPI's older tables and older kernels use an event that AMD says is wrong. */
    {"PAPI_L1_ICM", "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ", "L1 instruction misses"},
    {"PAPI_L1_ICM", "PAPI_L1_ICM", "L1 instruction misses"},
    {"PAPI_L1_ICM", "L2_RQSTS:ALL_CODE_RD", "L1 instruction misses"},
    {"PAPI_L1_ICM", "perf::L1-ICACHE-LOAD-MISSES", "L1 instruction misses"},

    {"PAPI_L1_DCM", "PAPI_L1_DCM", "L1 data misses"},
    {"PAPI_L1_DCM", "L1D:REPLACEMENT", "L1 data misses"},
    {"PAPI_L1_DCM", "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S", "L1 data misses"},
    {"PAPI_L1_DCM", "L1D_CACHE_REFILL", "L1 data misses"},
    {"PAPI_L1_DCM", "perf::L1-DCACHE-LOAD-MISSES", "L1 data misses, perhaps only those of loads"},

    {"PAPI_L2_ICM", "PAPI_L2_ICM", "L2 instruction misses"},
    {"PAPI_L2_ICM", "L2_RQSTS:CODE_RD_MISS", "L2 instruction misses"},
    {"PAPI_L2_ICM", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:IC_FILL_MISS",
     "L2 instruction misses"},

    {"PAPI_L2_DCM", "L2_RQSTS:DEMAND_DATA_RD_MISS+L2_RQSTS:RFO_MISS",
     "L2 data misses, without those of the L2 prefetcher"},
    {"PAPI_L2_DCM", "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C",
     "L2 data misses, without those of the L2 prefetcher"},
    {"PAPI_L2_DCM", "L2D_CACHE_REFILL", "L2 misses, of both data and instructions"},
    {"PAPI_L2_DCM", "PAPI_L2_DCM", "L2 data misses"},
    {"PAPI_L2_DCM", "PAPI_L2_TCM", "L2 misses, of both data and instructions"},
    {"PAPI_L2_DCM", "perf::LLC-LOADS", "loads from the last-level cache"},
    {"PAPI_L2_DCM", "perf::CACHE-MISSES", "cache misses, at a level that the kernel chooses"},

    {"PAPI_TLB_DM", "DTLB_LOAD_MISSES:WALK_COMPLETED+DTLB_STORE_MISSES:WALK_COMPLETED",
     "data TLB misses, in all levels of the TLB"},
    {"PAPI_TLB_DM", "L1_DTLB_MISS:TLB_RELOAD_4K_L2_MISS:TLB_RELOAD_COALESCED_PAGE_MISS:"
                    "TLB_RELOAD_2M_L2_MISS:TLB_RELOAD_1G_L2_MISS",
     "data TLB misses, in all levels of the TLB"},
    {"PAPI_TLB_DM", "DTLB_WALK", "data TLB misses, in all levels of the TLB"},
    {"PAPI_TLB_DM", "PAPI_TLB_DM", "data TLB misses, at a level that PAPI chooses"},
    {"PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES", "data TLB misses, perhaps only those of loads"},

    /* The first three are one event of Intel's with all its widths and precisions, as it is spelled
     * from Ice Lake on, for Skylake and for Broadwell. Haswell has no event for arithmetic. */
    {"PAPI_FP_INS", "FP_ARITH_INST_RETIRED:SCALAR+FP_ARITH_INST_RETIRED:VECTOR", ARITHMETIC},
    {"PAPI_FP_INS", "FP_ARITH:SCALAR_DOUBLE:SCALAR_SINGLE:128B_PACKED_DOUBLE:128B_PACKED_SINGLE:"
                    "256B_PACKED_DOUBLE:256B_PACKED_SINGLE:512B_PACKED_DOUBLE:512B_PACKED_SINGLE",
     ARITHMETIC},
    {"PAPI_FP_INS", "FP_ARITH:SCALAR:PACKED", ARITHMETIC},
    {"PAPI_FP_INS", "AVX:ALL", "256-bit AVX instructions, roughly, loads and stores included"},
    {"PAPI_FP_INS", "RETIRED_MMX_FP_INSTRUCTIONS:SSE_INSTR:MMX_INSTR:X87_INSTR",
     "floating-point and vector instructions, moves and integer vectors included"},
    {"PAPI_FP_INS", "FP_SPEC", "floating-point instructions, speculative ones included"},
    {"PAPI_FP_INS", "FP_HP_SPEC+FP_SP_SPEC+FP_DP_SPEC",
     "floating-point instructions, speculative ones included"},
    {"PAPI_FP_INS", "VFP_SPEC+ASE_SPEC",
     "floating-point and Neon instructions, speculative ones and integer vectors included; no SVE"},
    {"PAPI_FP_INS", "PAPI_FP_INS",
     "floating-point instructions, or on some processors operations, as PAPI defines them"},

    {"PAPI_CSR_FAL", "PAPI_CSR_FAL", "failed store-conditionals"},
    {"PAPI_CSR_FAL", "STREX_FAIL_SPEC", "failed store-conditionals, speculative ones included"},

    /* Every machine that allows perf_event at all has these. */
    {"", "perf::TASK-CLOCK", "nanoseconds of CPU time, in user mode"},
    {"", "perf::PAGE-FAULTS", "page faults"},
    {"", NULL, NULL},
};
// clang-format on

const struct counter_choice *counter_choice_of(const char *event) {
    const struct counter_choice *choice = counter_choices;
    while (choice->event && strcmp(choice->event, event) != 0)
        choice++;
    return choice;
}
