#include "common/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_MS = 500, EVERY_MS = 100 };

static struct {
    const char *what; /* NULL while nothing is to be shown */
    uint64_t total, due_ms;
    int width;
} line;

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void progress_step(const char *what, uint64_t total) {
    progress_end();
    line.what = total && isatty(STDERR_FILENO) ? what : NULL;
    line.total = total;
    line.due_ms = now_ms() + FIRST_MS;
}

void progress_at(uint64_t done) {
    if (!line.what || now_ms() < line.due_ms)
        return;
    line.due_ms = now_ms() + EVERY_MS;
    double share = done < line.total ? (double)done / (double)line.total : 1;
    line.width = fprintf(stderr, "\r%s: %3.0f%%", line.what, 100 * share);
}

void progress_end(void) {
    if (line.width > 0)
        fprintf(stderr, "\r%*s\r", line.width, "");
    line.width = 0;
    line.what = NULL;
}
