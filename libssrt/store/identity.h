/* Describes this process: it builds the file's name and the process record. Everything but
 * identity_start() is async-signal-safe. The results point to static buffers. */
#ifndef LIBSSRT_STORE_IDENTITY_H
#define LIBSSRT_STORE_IDENTITY_H

#include "format/records.h"
#include "settings/settings.h"

/* Saves the program's name and arguments, before the program can overwrite them. */
void identity_start(void);

/* Returns the program's name, without its folder. */
const char *identity_program(void);

/* Returns the program's arguments, each ended by a zero byte. */
const char *identity_command(void);

/* These two rewrite their buffers, so the caller holds the lock. `rank` is -1 if the process has
 * none. */
const char *identity_file_name(const struct settings *settings, int rank);
const struct format_process_record *identity_record(const struct settings *settings);

#endif
