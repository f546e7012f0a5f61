/* Records the exit of the process. */
#ifndef LIBSSRT_LIFECYCLE_EXIT_H
#define LIBSSRT_LIFECYCLE_EXIT_H

/* Registered before main, these run after every destructor and handler of the program. */
void exit_register_handlers(void);

#endif
