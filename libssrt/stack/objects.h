/* The load map as the rest of this folder sees it; loadmap.c implements it. All of it is
 * async-signal-safe. */
#ifndef LIBSSRT_STACK_OBJECTS_H
#define LIBSSRT_STACK_OBJECTS_H

#include "libssrt/stack/image.h"

/* A frame in one word: its object's id above its address, both as in a frame record. */
enum { FRAME_ADDRESS_BITS = 47, FRAME_OBJECT_MAX = (1 << (64 - FRAME_ADDRESS_BITS)) - 1 };
#define FRAME_ADDRESS_MASK ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1)

/* One stay of an object in memory. */
struct object {
    uint64_t load_id; /* names this stay and no other; 0 once it is over */
    uint64_t checked; /* loadmap_unloads() when it was last seen with no dlclose under way */
    uint32_t id;
    bool permanent;
    bool unwatched; /* glibc unloads it without dlclose */
    bool runtime;   /* one of ours */
    struct span mapping;
    uint64_t file_hash; /* of the name of the file behind `mapping` */
    struct image image;
};

/* Where an address lies. */
struct location {
    uint64_t frame;
    uint64_t load_id; /* 0 if the object is permanent, or there is none */
};

/* Tells what was learnt before a fork from what holds after it. Never 0. */
extern uint32_t objects_generation;

/* Whether the stay is still going on; takes no lock and makes no system call unless the object may
 * have been unloaded. `wary` spends a system call on unloads that went past our dlclose. */
bool objects_still_loaded(uint64_t load_id, bool verify);

/* Whether that holds for as long as loadmap_unloads() does not change. */
bool objects_stay_loaded(uint64_t load_id);

/* Looks among the objects that are known, without a lock. */
bool objects_locate(uintptr_t address, bool verify, struct location *location);

/* The object at `address`, discovered if need be; NULL if there is none. The caller holds the
 * runtime's lock for as long as it uses the object, and runs on the work stack. */
const struct object *objects_find(uintptr_t address, struct location *location);

/* Copies memory that the object's unwind tables lead to, under the same lock. */
bool objects_read(const struct object *object, uintptr_t address, void *out, size_t size);

#endif
