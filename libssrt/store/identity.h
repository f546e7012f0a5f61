/* Who this process is: its file's name and its process record. */
#ifndef LIBSSRT_STORE_IDENTITY_H
#define LIBSSRT_STORE_IDENTITY_H

#include "format/records.h"
#include "settings/settings.h"

/* Notes the program and its arguments before it can overwrite them. */
void identity_start(void);

/* The rest is async-signal-safe. Results point into static buffers, so the last two need the lock.
 */
const char *identity_program(void);

/* The arguments, each ended by a zero byte. */
const char *identity_command(void);

/* `rank` is -1 if there is none. */
const char *identity_file_name(const struct settings *settings, int rank);
const struct format_process_record *identity_record(const struct settings *settings);

#endif
