#include "analysis/model/python/frames.h"

#include "analysis/model/sites.h"

#include <fnmatch.h>

static const char interpreter_name[] = "[python]", import_name[] = "[import]";
static const char import_file[] = "<frozen importlib>";

/* libffi is the part of ctypes that makes its calls. */
bool python_is_interpreter(const char *path) {
    return strstr(path, "/lib-dynload/") ||
           fnmatch("@(?(platform-)python*([0-9.])?(d)|libpython3*|libffi[.-]*)", names_base(path),
                   FNM_EXTMATCH) == 0;
}

bool python_is_own_function(const struct function *function) {
    static const char *const prefixes[] = {"Py", "_Py", NULL};
    return names_start_with_any(function->short_name, prefixes);
}

static bool is_import_file(const char *file) {
    static const char *const files[] = {import_file, "<frozen importlib._bootstrap",
                                        "<frozen zipimport>", NULL};
    return names_start_with_any(file, files);
}

static bool is_import(const struct function *function) {
    return function->is_python && is_import_file(function->dso);
}

static const struct function *function_at(const struct stacks *stacks, uint32_t node) {
    return stacks->nodes.items[node].place->function;
}

static uint32_t caller_of(const struct stacks *stacks, uint32_t node) {
    return stacks->nodes.items[node].caller;
}

uint32_t python_add(struct stacks *stacks, uint32_t caller, const struct file_function *function,
                    uint32_t line) {
    if (caller && function_at(stacks, caller)->name == interpreter_name)
        caller = caller_of(stacks, caller);
    if (stacks->native || !is_import_file(function->file))
        return stacks_add(
            stacks, caller,
            symbols_python(stacks->symbols, function->name, function->file, function->line, line));
    if (caller && is_import(function_at(stacks, caller)))
        return caller;
    return stacks_add(stacks, caller,
                      symbols_python(stacks->symbols, import_name, import_file, 0, 0));
}

/* The C library's frames that only start the interpreter or one of its threads are dropped, so a
 * stack begins as a traceback does. */
uint32_t python_hide(struct stacks *stacks, uint32_t caller) {
    if (caller && function_at(stacks, caller)->name == interpreter_name)
        return caller;
    uint32_t outer = 0;
    for (uint32_t at = caller; at; at = caller_of(stacks, at)) {
        const struct function *function = function_at(stacks, at);
        if (function->is_python)
            return caller;
        if (!outer && function->name != interpreter_name && !sites_is_library(function))
            outer = caller;
    }
    return stacks_add_named(stacks, outer, interpreter_name, "python");
}

/* The C libraries behind the standard library's modules. */
static bool is_behind_module(const struct function *function) {
    static const char *const objects[] = {"libz.",      "libbz2.",   "liblzma.",
                                          "libzstd.",   "libssl.",   "libcrypto.",
                                          "libsqlite3", "libexpat.", NULL};
    return function->dso && (python_is_interpreter(function->dso) ||
                             names_start_with_any(names_base(function->dso), objects));
}

/* The interpreter's C modules do not count as libraries here, since ctypes calls the user's own
 * code. Nor does a library that has called the user's Python code back. */
static bool owns_callees(const struct function *function, bool above_python) {
    return function->is_python ? is_import(function)
                               : !above_python && function->owner == PYTHON_LIBRARY &&
                                     !python_is_interpreter(function->dso);
}

uint32_t python_site(const struct stacks *stacks, uint32_t node) {
    uint32_t site = 0, innermost = 0;
    for (uint32_t at = stacks->has_python ? node : 0; at; at = caller_of(stacks, at)) {
        const struct function *function = function_at(stacks, at);
        if (owns_callees(function, innermost))
            site = 0;
        else if (!site && function->owner != PYTHON_LIBRARY && !sites_is_library(function) &&
                 (function->is_python || (!innermost && !is_behind_module(function))))
            site = at;
        innermost = innermost ?: function->is_python ? at : 0;
        if (function->is_python && function->owner == PYTHON_USER)
            break;
    }
    return innermost ? site ?: innermost : 0;
}

bool python_is_starting(const struct stacks *stacks, uint32_t node) {
    static const char *const starters[] = {"Py_BytesMain", "Py_Main", NULL};
    bool has_python = false, has_interpreter = false;
    for (uint32_t at = stacks->has_python ? node : 0; at; at = caller_of(stacks, at)) {
        const struct function *function = function_at(stacks, at);
        if (is_import(function))
            return true;
        if (function->is_python && function->owner == PYTHON_USER)
            return false;
        has_python |= function->is_python;
        has_interpreter |=
            function->name == interpreter_name || names_start_with_any(function->name, starters);
    }
    return has_interpreter && !has_python;
}
