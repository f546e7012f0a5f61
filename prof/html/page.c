#include "prof/html/page.h"

#include "prof/html/data.h"

#include <zlib.h>

/* The limit on the compressed data. With a third more for base64, and with the page itself, the
 * file stays under 10 MB. */
enum { DATA_BYTES_MAX = 7200000 };
enum { CELLS_MAX = 400000, CELLS_MIN = 2000, CELLS_PER_EVENT = 3 };

/* Made by prof/html/embed.cmake: the page before the data, and after it. */
extern const unsigned char html_page_head[], html_page_tail[];

typedef ARRAY(unsigned char) byte_array;

static bool pack(byte_array *packed, const struct view *view, const struct html_figures *figures,
                 size_t cells, struct error *error) {
    size_t size;
    char *text = html_data_make(view, figures, cells, &size);
    if (!text)
        return error_set(error, "out of memory");
    uLongf length = compressBound(size);
    packed->count = 0;
    int status = compress2(array_extend(packed, length), &length, (const Bytef *)text, size, 4);
    packed->count = length;
    free(text);
    return status == Z_OK || error_set(error, "cannot compress the figures: %s", zError(status));
}

/* Base64 has no character that means anything in HTML, whatever the labels and names hold. */
static void put_base64(const byte_array *bytes, FILE *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { LINE_BYTES = 720 };
    for (size_t at = 0; at < bytes->count; at += 3) {
        size_t left = bytes->count - at;
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (i < left ? bytes->items[at + i] : 0);
        if (at % LINE_BYTES == 0)
            fputc_unlocked('\n', out);
        for (size_t i = 0; i < 4; i++)
            fputc_unlocked(i <= left ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

/* Leaves out ever more of the lightest rows and the shortest events. */
static bool pack_to_fit(byte_array *packed, const struct view *view,
                        const struct html_figures *figures, struct error *error) {
    for (size_t cells = CELLS_MAX;; cells /= 2) {
        if (figures->lanes)
            lanes_trim(figures->lanes, cells / CELLS_PER_EVENT);
        if (!pack(packed, view, figures, cells, error))
            return false;
        if (packed->count <= DATA_BYTES_MAX || cells < CELLS_MIN)
            return true;
    }
}

bool html_write(const struct view *view, FILE *out, struct error *error) {
    byte_array packed = {0};
    struct lanes lanes = {0};
    struct html_figures figures = {.lanes = view->profile->trace ? &lanes : NULL};
    html_metrics_make(&figures, view->profile);
    bool ok = (!figures.lanes || lanes_load(&lanes, view->profile, error)) &&
              pack_to_fit(&packed, view, &figures, error);
    html_metrics_free(&figures);
    lanes_free(&lanes);
    if (ok) {
        fputs((const char *)html_page_head, out);
        put_base64(&packed, out);
        fputs((const char *)html_page_tail, out);
    }
    array_free(&packed);
    return ok;
}
