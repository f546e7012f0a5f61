/* The sheets' keys and values. The names are those that the HTML report's script uses. */
#include "analysis/slices/slices.h"

#define KEY(name, TYPE)                                                                            \
    { #name, SHEET_##TYPE }
#define SECONDS(name)                                                                              \
    { #name, true, FORMAT_SUM }
#define AMOUNT(name)                                                                               \
    { #name, false, FORMAT_SUM }
#define MPI_VALUES                                                                                 \
    SECONDS(seconds), AMOUNT(calls), AMOUNT(sent), AMOUNT(received), {                             \
        "longest", true, FORMAT_MAX                                                                \
    }
#define WAIT_VALUES SECONDS(seconds), AMOUNT(count), SECONDS(indirect)
#define IO_VALUES                                                                                  \
    SECONDS(seconds), AMOUNT(calls), AMOUNT(read), AMOUNT(written), AMOUNT(transfers), AMOUNT(small)

const struct sheet_shape slices_shapes[SLICES_SHEET_COUNT] = {
    [SLICES_TIMES] = {{KEY(process, PROCESS)},
                      {SECONDS(seconds), SECONDS(recorded), SECONDS(mpi), SECONDS(startup),
                       AMOUNT(intervals)}},
    [SLICES_CALLS] = {{KEY(call, TEXT), KEY(startup, NUMBER)}, {MPI_VALUES}},
    [SLICES_SITES] = {{KEY(call, TEXT), KEY(place, PLACE), KEY(startup, NUMBER)}, {MPI_VALUES}},
    [SLICES_SITE_RANKS] = {{KEY(call, TEXT), KEY(place, PLACE), KEY(process, PROCESS)},
                           {SECONDS(seconds)}},
    [SLICES_PEERS] = {{KEY(rank, NUMBER), KEY(peer, NUMBER)},
                      {AMOUNT(sent), AMOUNT(sends), AMOUNT(received), AMOUNT(receives)}},
    [SLICES_SIZES] = {{KEY(kind, TEXT), KEY(least, NUMBER)}, {AMOUNT(messages), AMOUNT(bytes)}},
    [SLICES_HEAP_SITES] = {{KEY(place, PLACE)},
                           {AMOUNT(allocated), AMOUNT(allocations), AMOUNT(freed), AMOUNT(leaked)}},
    [SLICES_HEAP_PEAKS] = {{KEY(process, PROCESS), KEY(moment, NUMBER)},
                           {{"bytes", false, FORMAT_MAX}}},
    [SLICES_IO_FILES] = {{KEY(path, TEXT)}, {IO_VALUES}},
    [SLICES_IO_SITES] = {{KEY(place, PLACE)}, {IO_VALUES}},
    [SLICES_FPE_SITES] = {{KEY(kind, TEXT), KEY(place, PLACE)},
                          {AMOUNT(count), AMOUNT(pauses), {"first", true, FORMAT_MIN}}},
    [SLICES_WAITS] = {{KEY(kind, TEXT), KEY(call, TEXT), KEY(place, PLACE)}, {WAIT_VALUES}},
    [SLICES_CAUSES] = {{KEY(kind, TEXT), KEY(call, TEXT), KEY(place, PLACE), KEY(cause, PROCESS),
                        KEY(cause_call, TEXT), KEY(cause_place, PLACE)},
                       {WAIT_VALUES}},
    [SLICES_WAIT_KINDS] = {{KEY(kind, TEXT)}, {SECONDS(seconds)}},
    [SLICES_WAIT_RANKS] = {{KEY(process, PROCESS)},
                           {SECONDS(waited), SECONDS(caused), SECONDS(on_path)}},
};
