/* Looks addresses up in the load map. This is the interface for the rest of this folder, and
 * loadmap.c implements it. Async-signal-safe. */
#ifndef LIBSSRT_STACK_OBJECTS_H
#define LIBSSRT_STACK_OBJECTS_H

#include "libssrt/sdk/arch/frames.h"
#include "libssrt/stack/image.h"

/* A frame fits in one word: the object's id in the high bits and the address in the low bits, both
 * as a frame record has them. */
enum {
    FRAME_ADDRESS_BITS = ARCH_USUAL_ADDRESS_BITS,
    FRAME_OBJECT_MAX = (1 << (64 - FRAME_ADDRESS_BITS)) - 2
};
#define FRAME_ADDRESS_MASK ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1)

/* A Python frame has an object id of its own, and a function's id and a line for an address. */
enum {
    FRAME_PYTHON = FRAME_OBJECT_MAX + 1,
    FRAME_LINE_BITS = 23,
    FRAME_LINE_MAX = (1 << FRAME_LINE_BITS) - 1,
    FRAME_FUNCTION_MAX = (1 << (FRAME_ADDRESS_BITS - FRAME_LINE_BITS)) - 1,
};

static inline uint64_t frame_of_python(uint32_t function, uint32_t line) {
    return (uint64_t)FRAME_PYTHON << FRAME_ADDRESS_BITS | (uint64_t)function << FRAME_LINE_BITS |
           (line <= FRAME_LINE_MAX ? line : 0);
}

/* One load of an object, from when it is mapped until it is unloaded. */
struct object {
    uint64_t load_id; /* unique to this load; 0 once the object is gone */
    /* Loadmap_unloads() when the object was last confirmed with no dlclose in progress. */
    uint64_t checked;
    uint32_t id;
    bool permanent;
    bool unwatched; /* glibc unloads it without dlclose */
    bool runtime;   /* the object is part of ssrt */
    struct span mapping;
    uint64_t file_hash; /* a hash of the name of the file behind `mapping` */
    struct image image;
    struct outside_word {
        uintptr_t address, value;
    } outside; /* the last word that objects_read() read outside the unwind tables */
};

/* The result of looking up an address. */
struct location {
    uint64_t frame;
    uint64_t load_id; /* 0 if the object is permanent, or if there is no object */
};

/* Increases in a forked child, which makes the entries cached before the fork stale. It is never
 * 0. */
extern uint32_t objects_generation;

/* Whether that load of the object is still in memory. It takes no lock and makes no system call
 * unless the object may have been unloaded. With `verify` it always spends a system call, to catch
 * unloads that bypassed the dlclose hook. */
bool objects_still_loaded(uint64_t load_id, bool verify);

/* Whether that load can be trusted for as long as loadmap_unloads() does not change. */
bool objects_stay_loaded(uint64_t load_id);

/* Looks the address up among the objects that are already known. It normally takes no lock. */
bool objects_locate(uintptr_t address, bool verify, struct location *location);

/* Returns the object at `address`, discovering it if necessary, or NULL if there is none. The
 * caller runs on the work stack, and holds the runtime's lock for as long as it uses the object. */
const struct object *objects_find(uintptr_t address, struct location *location);

/* Copies memory that the object's unwind tables point to. The caller holds the runtime's lock. */
bool objects_read(const struct object *object, uintptr_t address, void *out, size_t size);

#endif
