/* Records the end of a process that exits. */
#ifndef LIBSSRT_LIFECYCLE_EXIT_H
#define LIBSSRT_LIFECYCLE_EXIT_H

/* Registers handlers for exit and quick_exit. Called before main, so that they run after every
 * destructor and exit handler of the program. */
void exit_register_handlers(void);

#endif
