/* Addresses to functions and source lines. An object is opened when an address first needs it, and
 * only if it is the one that ran. For one thread at a time. All results live until symbols_free(),
 * and equal ones are the same pointer. */
#ifndef ANALYSIS_SYMBOLS_SYMBOLS_H
#define ANALYSIS_SYMBOLS_SYMBOLS_H

#include "analysis/run/warnings.h"
#include "common/names.h"
#include "format/records.h"

/* Throughout, an unknown text is NULL and an unknown line 0. */
struct function {
    const char *name; /* never NULL */
    const char *dso;  /* the object's path */
    const char *file; /* where it is declared */
    uint32_t line;
    uint32_t id; /* from 0 */
};

/* A source line within a function. */
struct place {
    const struct function *function;
    const char *file;
    uint32_t line;
    uint32_t id; /* from 0 */
};

struct symbols;
struct object;

/* Objects that cannot be used are reported to `warnings`. */
struct symbols *symbols_new(struct names *names, struct warnings *warnings);

/* Offers a file to use for any object that it matches, such as a program that was moved. */
void symbols_offer(struct symbols *symbols, const char *path);

/* Takes names from an aggregate in place of the objects that it knows. This and the offers come
 * before the first object. */
void symbols_use_aggregate(struct symbols *symbols, const char *path);

/* Warns of each offered file that matches none of the objects. */
void symbols_check_offers(struct symbols *symbols);

/* The object that a record names; the record is copied. */
struct object *symbols_object(struct symbols *symbols, const struct format_object_record *record);

/* Optional: names objects whose addresses are about to be resolved, and opens them on all cores. */
void symbols_expect(struct symbols *symbols, struct object *object);
void symbols_load_expected(struct symbols *symbols);

/* The places at an address: the function that holds it, then the calls inlined there. There is at
 * least one. `object` is NULL if there is none. The array is valid until the next call. */
const struct place *const *symbols_resolve(struct symbols *symbols, struct object *object,
                                           uint64_t address, size_t *count);

/* False if the places at an address only stand in for an object that is missing. */
bool symbols_found(struct symbols *symbols, struct object *object, uint64_t address);

size_t symbols_function_count(const struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* Orders by name, object, file and line, for output that does not depend on the input's order. */
int function_compare(const struct function *a, const struct function *b);
int place_compare(const struct place *a, const struct place *b);

#endif
