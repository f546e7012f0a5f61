/* Looks up functions, inlined calls and source lines in DWARF. A compilation unit is indexed when
 * an address first needs it. */
#ifndef ANALYSIS_SYMBOLS_DEBUG_INFO_H
#define ANALYSIS_SYMBOLS_DEBUG_INFO_H

#include "common/names.h"

#include <elfutils/libdw.h>

enum { DEBUG_INFO_DEPTH_MAX = 128 };

/* The members are those of struct function and struct place. Texts are interned, or NULL if
 * unknown; an unknown line is 0. */
struct debug_frame {
    const char *function, *signature, *declared_file, *file, *problem;
    uint32_t declared_line, line, last_line;
    bool stands_in; /* it names a function that other frames describe, and so is no overload */
    uint64_t address;
};

/* Receives each chain of tail calls that may have followed a call; see struct call_path. */
struct path_visitor {
    void *context;
    void (*visit)(void *context, const struct debug_frame *frames, size_t count, const char *callee,
                  bool followed);
};

struct debug_info;

/* `path` is the object's. All three arguments must outlive the result. */
struct debug_info *debug_info_open(Dwarf *dwarf, const char *path, struct names *names);

/* Fills `frames` with the function that holds the address, then the calls inlined there, outermost
 * first. Returns their count, which is at least 1. `start` is where the symbol that holds the
 * address begins, or 0. `info` may be NULL. */
size_t debug_info_frames(struct debug_info *info, uint64_t address, uint64_t start,
                         struct debug_frame frames[DEBUG_INFO_DEPTH_MAX]);

/* Returns the warning that an object's debug information cannot be read. */
const char *debug_info_problem(struct names *names, const char *path, const char *cause);
void debug_info_close(struct debug_info *info);

#endif
