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

struct stacks {
    struct symbols *symbols; /* borrowed */
    ARRAY(struct stack_node) nodes;
    struct map index;
    ARRAY(struct file_frame *) pending;
    ARRAY(struct object *) objects; /* of the tally that is being merged */
};

void stacks_init(struct stacks *stacks, struct symbols *symbols);

/* Before a tally's first stacks_import(). */
void stacks_begin(struct stacks *stacks, const struct file_data *data);

/* The node of a row whose first key is a stack; never the root. */
uint32_t stacks_import(struct stacks *stacks, struct file_data *data, const struct file_row *row);

/* The same for a frame id of a stream. */
uint32_t stacks_import_id(struct stacks *stacks, struct file_data *data, uint32_t stream,
                          uint64_t id);

void stacks_free(struct stacks *stacks);

#endif
