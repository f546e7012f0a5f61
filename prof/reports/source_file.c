#include "prof/reports/source_file.h"

#include <errno.h>
#include <sys/stat.h>

enum { TAB_WIDTH = 8 };

FILE *source_file_open(const char *path, uint64_t started_ns, bool *changed) {
    struct stat status;
    errno = EINVAL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    *changed = (uint64_t)status.st_mtime > started_ns / 1000000000;
    return fopen(path, "re");
}

bool source_file_line(FILE *file, char text[SOURCE_FILE_LINE_BYTES]) {
    size_t length = 0;
    int byte;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n') {
        if (length + TAB_WIDTH >= SOURCE_FILE_LINE_BYTES || byte == '\r')
            continue;
        do
            text[length++] = (char)(byte == '\t' ? ' ' : byte);
        while (byte == '\t' && length % TAB_WIDTH);
    }
    text[length] = '\0';
    return byte != EOF || length;
}
