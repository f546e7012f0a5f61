/* Turns addresses into functions and source lines. An object (a program or a shared library) is
 * opened when an address first needs it, and is used only if it is the one that ran.
 *
 * One thread at a time may use a struct symbols. All results live until symbols_free(), and equal
 * results are the same pointer. An unknown text is NULL, and an unknown line is 0. */
#ifndef ANALYSIS_SYMBOLS_SYMBOLS_H
#define ANALYSIS_SYMBOLS_SYMBOLS_H

#include "analysis/run/warnings.h"
#include "common/names.h"
#include "format/python/paths.h"
#include "format/records.h"

struct function_caller {
    const struct function *function; /* NULL stands for the stacks that have no named caller */
    uint64_t weight;
};

typedef ARRAY(struct function_caller) caller_array;

struct function {
    const char *name; /* never NULL */
    const char *dso;  /* the object's path */
    const char *file; /* where it is declared */
    uint32_t line;
    uint32_t id; /* counts from 0 */
    /* `name` starts as `short_name`, and becomes `signature` once the object turns out to have
     * another function of that short name, such as an overload. So only these two can serve as keys
     * while addresses are still being resolved. Neither is NULL. */
    const char *short_name, *signature;
    /* For the code of an OpenMP region or task, such as `solve [omp:42]`, the name of the function
     * that holds the directive; otherwise NULL. `file` and `line` are then the directive's. */
    const char *parent;
    const char *problem;     /* the warning about its debug information, or NULL */
    bool unnamed;            /* it has no symbol, so its name is its object and address */
    bool is_python;          /* `dso` is then its file too */
    enum python_owner owner; /* what its `dso` would be to a Python program */
    caller_array callers;    /* the nearest named ones, if it is unnamed and holds a call site */
};

/* A source line within a function. */
struct place {
    const struct function *function;
    const char *file;
    uint32_t line;
    uint32_t id; /* counts from 0 */
    /* The rest is 0 unless this is a call whose own line is unknown. Such a call lies between
     * `line` and `last_line`. If several lie between the same lines, `address` tells them apart,
     * and `number` counts them from 1. */
    uint32_t last_line, number;
    uint64_t address;
};

/* A chain of tail calls that may have followed a call. `places` has the places of the call itself,
 * and then those of each tail call. The last one jumps to `callee`, which is "" for a jump through
 * a pointer. A path whose `callee` is NULL has no tail calls: it gives the lines around a call that
 * gfortran left without a line of its own. */
struct call_path {
    const struct place **places;
    size_t count;
    const char *callee;
    bool followed; /* the callee's own tail calls have paths too */
};

struct symbols;
struct object;

/* Objects that cannot be used are reported to `warnings`. */
struct symbols *symbols_new(struct names *names, struct warnings *warnings);

/* Offers a file to use for any object that it matches, such as a program that was moved. */
void symbols_offer(struct symbols *symbols, const char *path);

/* Uses the names that an aggregate stores, in place of the objects that it covers. Call this and
 * symbols_offer() before the first symbols_object(). */
void symbols_use_aggregate(struct symbols *symbols, const char *path);

/* Whether an offered file matches one of the objects, and the warning for one that does not. */
bool symbols_use_offer(const struct symbols *symbols, const char *path);
void symbols_refuse_offer(struct warnings *warnings, const char *path);

/* Whether an object with that file name was needed but is gone or rebuilt, and so has no names. */
bool symbols_lack_object(const struct symbols *symbols, const char *name);

/* Whether two runs' objects, given by their functions' `dso`, are known to be the same build. */
bool symbols_same_build(const struct symbols *a, const char *a_dso, const struct symbols *b,
                        const char *b_dso);

/* Returns the object that a record describes. The record is copied. */
struct object *symbols_object(struct symbols *symbols, const struct format_object_record *record);

/* These two only save time. The first notes an object whose addresses will soon be resolved, and
 * the second opens all the noted objects in parallel. */
void symbols_expect(struct symbols *symbols, struct object *object);
void symbols_load_expected(struct symbols *symbols);

/* Returns the places at an address: first in the function that holds it, then in each function that
 * is inlined there. There is at least one. `object` is NULL for an address outside every object.
 * The array is valid until the next call. */
const struct place *const *symbols_resolve(struct symbols *symbols, struct object *object,
                                           uint64_t address, size_t *count);

/* Whether the object does not tell which function holds the address, which then is a function by
 * itself. If its function is unnamed, this also resolves the next address. */
bool symbols_is_stray(struct symbols *symbols, struct object *object, uint64_t address);

/* Returns the paths of the call at an address; most calls have none. The array is valid until the
 * next call. */
const struct call_path *symbols_paths(struct symbols *symbols, struct object *object,
                                      uint64_t address, size_t *count);

/* The place for a call that lies between two lines of the function and file of `place`. */
const struct place *symbols_between(struct symbols *symbols, const struct place *place,
                                    uint32_t line, uint32_t last_line);

/* The place of the directive that an OpenMP region's function was made from: its parent, file and
 * line. For a region's entry address, pass the function of the first place that symbols_resolve()
 * gives. Without a parent or a line, the place is in `function` itself, so regions stay apart. */
const struct place *symbols_directive(struct symbols *symbols, const struct function *function);

/* Returns false if the object is missing, so that the address's places are only placeholders. */
bool symbols_found(struct symbols *symbols, struct object *object, uint64_t address);

/* The place for a frame that has a name in place of an address. The texts must live as long as the
 * symbols, and equal texts must be the same pointer. */
const struct place *symbols_named(struct symbols *symbols, const char *name, const char *dso,
                                  const char *file, uint32_t line);

/* The place for a line of a Python function that starts at `first_line`. The texts are copied. */
const struct place *symbols_python(struct symbols *symbols, const char *name, const char *file,
                                   uint32_t first_line, uint32_t line);

/* Adds to the weight of one of a function's callers. */
void symbols_add_caller(struct symbols *symbols, const struct function *function,
                        const struct function *caller, uint64_t weight);

/* Returns a function's callers, heaviest first and any NULL last, or none if none of them is named.
 * The caller frees the array. */
caller_array function_callers(const struct function *function);

size_t symbols_function_count(const struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* Equal for places that are the same call site. A site may be compiled into several objects. */
struct site_key {
    uint64_t function, file, line;
};

static inline struct site_key place_site_key(const struct place *place) {
    return (struct site_key){(uintptr_t)place->function->signature, (uintptr_t)place->file,
                             place->last_line ? (uint64_t)(place->id + 1) << 32 : place->line};
}

/* Both order by name, object, file and line, so that no output depends on the input's order. */
int function_compare(const struct function *a, const struct function *b);
int place_compare(const struct place *a, const struct place *b);

#endif
