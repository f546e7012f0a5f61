/* Short-lived strings for the sentences and cells of a report. Callers do not free them: all stay
 * valid until scratch_free(). Only the main thread may use them. */
#ifndef COMMON_SCRATCH_H
#define COMMON_SCRATCH_H

const char *scratch_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Takes over a string from malloc(), such as the result of text_take(). */
const char *scratch_keep(char *text);

void scratch_free(void);

#endif
