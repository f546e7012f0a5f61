/* Alternate signal stacks. A thread that has none of its own gets the runtime's, unseen, so that a
 * sample takes nothing from a small stack and an overflow can be recorded. Async-signal-safe. */
#ifndef LIBSSRT_ALTSTACK_H
#define LIBSSRT_ALTSTACK_H

#include "libssrt/thread.h"

void altstack_begin(struct thread *thread);
void altstack_end(struct thread *thread);

/* The bytes that delivering one signal takes. */
size_t altstack_frame_size(void);

#endif
