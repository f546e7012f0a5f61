/* Implements ssrt_warn() and ssrt_note(), which write each warning once, to stderr and to the
 * file. */
#include "format/checksum.h"
#include "libssrt/base/message.h"
#include "libssrt/sdk/module.h"
#include "libssrt/sdk/text.h"

enum { WARNINGS_MAX = 64 };

static void say_once(enum message_level level, const char *const *parts) {
    static char buffer[2048];
    static uint32_t said[WARNINGS_MAX];
    static unsigned count;
    ssrt_lock();
    struct text text = TEXT_IN(buffer);
    for (; *parts; parts++)
        text_add(&text, *parts);
    uint32_t checksum = format_crc32(0, buffer, text.size);
    unsigned at = 0;
    while (at < count && said[at] != checksum)
        at++;
    if (at == count && count < WARNINGS_MAX) {
        said[count++] = checksum;
        ssrt_record_for_process(FORMAT_RECORD_WARNING,
                                &(struct format_warning_record){{buffer, text.size}});
        message(level, buffer);
    }
    ssrt_unlock();
}

void ssrt_warn_parts(const char *const *parts) {
    say_once(MESSAGE_WARNING, parts);
}

void ssrt_note_parts(const char *const *parts) {
    say_once(MESSAGE_DETAIL, parts);
}
