#include "libssrt/stack/loadmap.h"

#include "libssrt/stack/discover.h"
#include "libssrt/stack/loader.h"
#include "libssrt/stack/peek.h"

#include <string.h>

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

enum { OBJECTS_MAX = 4096 };
#define NEVER UINT64_MAX

/* The slots change under the runtime's lock. A reader without the lock checks a slot's load id
 * before and after reading it. A load id is a serial number times OBJECTS_MAX, plus the slot's
 * index. */
static struct object objects[OBJECTS_MAX];
static size_t slots_used;
static uint64_t last_serial;

static uint64_t unloads;
static void (*on_unload)(void);
static unsigned closing; /* dlclose calls under way */
static SSRT_THREAD_LOCAL unsigned closing_here;

uint32_t objects_generation = 1;

void loadmap_start(void (*unload_hook)(void)) {
    on_unload = unload_hook;
    discover_start();
}

void loadmap_after_fork(void) {
    for (size_t i = 0; i < slots_used; i++)
        objects[i].load_id = 0;
    slots_used = 0;
    closing = closing_here;
    objects_generation++;
    discover_after_fork();
}

uint64_t loadmap_unloads(void) {
    return LOAD(unloads);
}

static void forget(struct object *object) {
    STORE(object->load_id, 0);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (!peek_equals(object->image.signature_address, object->image.signature))
        discover_unloaded(object);
}

/* Checks that the object is still loaded, and forgets it if not. The caller holds the lock, so no
 * dlclose can start meanwhile. */
static bool confirm(struct object *object) {
    if (discover_confirm(object)) {
        STORE(object->checked, closing || object->unwatched ? NEVER : unloads);
        return true;
    }
    bool trusted = object->checked == unloads;
    forget(object);
    if (trusted) {
        STORE(unloads, unloads + 1);
        on_unload();
    }
    return false;
}

/* From here on, no object is trusted until it has been confirmed again: another thread may load a
 * new object at the same address before this dlclose returns. */
void loadmap_unload_begin(void) {
    ssrt_lock();
    closing++;
    closing_here++;
    STORE(unloads, unloads + 1);
    on_unload();
    ssrt_unlock();
}

void loadmap_unload_end(void) {
    ssrt_lock();
    closing--;
    closing_here--;
    for (struct object *object = objects; object < objects + slots_used; object++)
        if (object->load_id && !object->permanent && !loader_still_has(&object->image) &&
            !peek_equals(object->image.signature_address, object->image.signature))
            forget(object);
    ssrt_unlock();
}

bool objects_stay_loaded(uint64_t load_id) {
    const struct object *object = &objects[load_id % OBJECTS_MAX];
    return !load_id || (LOAD(object->checked) == LOAD(unloads) && LOAD(object->load_id) == load_id);
}

static bool signature_matches(const struct object *object) {
    return object->image.build_id_size &&
           peek_equals(object->image.signature_address, object->image.signature);
}

bool objects_still_loaded(uint64_t load_id, bool verify) {
    struct object *object = &objects[load_id % OBJECTS_MAX];
    if (!load_id || ((!verify || signature_matches(object)) && objects_stay_loaded(load_id)))
        return true;
    if (LOAD(object->load_id) != load_id)
        return false;
    ssrt_lock();
    bool loaded = object->load_id == load_id && confirm(object);
    ssrt_unlock();
    return loaded;
}

static struct location location_in(const struct object *object, uint64_t load_id,
                                   uintptr_t address) {
    return (struct location){(uint64_t)object->id << FRAME_ADDRESS_BITS |
                                 ((address - object->image.bias) & FRAME_ADDRESS_MASK),
                             object->permanent ? 0 : load_id};
}

static const struct object *find_known(uintptr_t address, bool verify, struct location *location) {
    const struct object *end = objects + LOAD(slots_used);
    for (const struct object *object = objects; object < end; object++) {
        uint64_t load_id = LOAD(object->load_id);
        if (!load_id || !span_holds(object->image.code, address))
            continue;
        *location = location_in(object, load_id, address);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        if (LOAD(object->load_id) == load_id && objects_still_loaded(location->load_id, verify))
            return object;
    }
    return NULL;
}

bool objects_locate(uintptr_t address, bool verify, struct location *location) {
    return find_known(address, verify, location);
}

/* When every slot is taken, the objects are evicted in turn. An evicted object is simply discovered
 * again. */
static size_t free_slot(void) {
    for (size_t i = 0; i < slots_used; i++)
        if (!objects[i].load_id)
            return i;
    if (slots_used < OBJECTS_MAX) {
        STORE(slots_used, slots_used + 1);
        return slots_used - 1;
    }
    forget(&objects[last_serial % OBJECTS_MAX]);
    return last_serial % OBJECTS_MAX;
}

const struct object *objects_find(uintptr_t address, struct location *location) {
    const struct object *known = find_known(address, true, location);
    if (known)
        return known;
    struct object found = {0};
    if (!discover_object(address, unloads, &found)) {
        *location = (struct location){address & FRAME_ADDRESS_MASK, 0};
        return NULL;
    }
    found.checked = closing || found.unwatched ? NEVER : unloads;
    size_t slot = free_slot();
    objects[slot] = found;
    STORE(objects[slot].load_id, ++last_serial * OBJECTS_MAX + slot);
    *location = location_in(&found, objects[slot].load_id, address);
    return &objects[slot];
}

/* Reads a word that the tables refer to, outside their own segment. In C++ that is the address of
 * the personality routine, which libunwind fetches several times for each rule. */
static bool read_outside(const struct object *object, uintptr_t address, void *out) {
    struct outside_word *known = &objects[object - objects].outside;
    if (known->address != address && !peek(address, &known->value, sizeof known->value))
        return false;
    known->address = address;
    memcpy(out, &known->value, sizeof known->value);
    return true;
}

bool objects_read(const struct object *object, uintptr_t address, void *out, size_t size) {
    struct span segment = object->image.unwind_segment;
    bool inside = span_holds(segment, address) && span_holds(segment, address + size - 1);
    if (!inside && address && size == sizeof(uintptr_t))
        return read_outside(object, address, out);
    if (!inside || !(object->permanent || object->checked == unloads))
        return peek(address, out, size);
    memcpy(out, (const void *)address, size);
    return true;
}
