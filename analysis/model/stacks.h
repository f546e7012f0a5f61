/* Every call stack of a profile, as one prefix tree of source places. An inlined call is a node
 * like any other. A stack is named by its innermost node. */
#ifndef ANALYSIS_MODEL_STACKS_H
#define ANALYSIS_MODEL_STACKS_H

#include "analysis/model/file_data.h"
#include "analysis/symbols/symbols.h"

/* A caller has a lower index than its callees. Node 0 is the root, and has no place. */
struct stack_node {
    const struct place *place;
    uint32_t caller;
};

struct stacks_object {
    struct object *object;
    bool is_runtime;
    bool is_interpreter;       /* it has only Python's own C frames, and they are hidden */
    bool embeds_python;        /* it has such frames among others */
    bool is_openmp, is_system; /* set only if the process measured OpenMP */
};

struct pending_frame {
    struct file_frame *frame;
    uint32_t stream;
};

struct stacks {
    struct symbols *symbols; /* borrowed */
    ARRAY(struct stack_node) nodes;
    struct map index;
    struct map named_index; /* by caller and name, to find a named frame in one step */
    ARRAY(uint32_t) named;
    ARRAY(uint32_t) folded; /* by node; see mpi_frames.h */
    ARRAY(struct pending_frame) pending;
    ARRAY(struct stacks_object) objects; /* of the file that is being merged */
    bool has_generated_code;             /* some frame lies outside every object */
    bool has_python;                     /* some file has Python frames */
    bool native;                         /* set this to keep the interpreter's own frames */
};

void stacks_init(struct stacks *stacks, struct symbols *symbols);

/* Call this before importing a file's first stack. */
void stacks_begin(struct stacks *stacks, const struct file_data *data);

/* Returns the node for a frame id of one of the file's streams. It is never the root. */
uint32_t stacks_import_id(struct stacks *stacks, struct file_data *data, uint32_t stream,
                          uint64_t id);

/* Returns the node below `caller` for a frame that has a name in place of an address. */
uint32_t stacks_add_named(struct stacks *stacks, uint32_t caller, const char *name,
                          const char *object);

/* Whether the place is "[ssrt]", the one function that stands for all of the runtime's frames. It
 * is not the program's, so no finding may blame it. */
bool stacks_is_runtime(const struct place *place);
bool stacks_is_runtime_object(const char *path);

/* Returns the node for a place below `caller`. */
uint32_t stacks_add(struct stacks *stacks, uint32_t caller, const struct place *place);

/* Returns the object that holds a frame of the file that is being merged. Returns NULL if
 * there is none, or if it is the folded runtime or interpreter. */
struct object *stacks_object(const struct stacks *stacks, const struct file_data *data,
                             const struct file_frame *frame);

void stacks_free(struct stacks *stacks);

#endif
