#include "libssrt/stack/python/code.h"

#include "format/python/paths.h"
#include "libssrt/stack/python/interpreter.h"
#include "libssrt/stack/python/lines.h"

#include <fcntl.h>

enum {
    CODE_TAG_BITS = 7,     /* 3.14 keeps flags in the low bits of a frame's pointer to its code */
    CODE_MAX = 1 << 28,    /* more bytes of instructions or of line table show a stale pointer */
    TABLE_END_HASHED = 96, /* of a long line table, only the two ends are compared */
};

/* The characters of a string, or the bytes of a line table. */
struct data {
    const uint8_t *bytes;
    size_t size;
    unsigned width; /* of a character */
};

struct code {
    struct data name, file, table;
    uint32_t first_line;
};

/* A string that is not compact belongs to a subclass of str, and counts as empty. */
SSRT_INLINE bool read_string(struct reader *reader, uintptr_t string, struct data *data) {
    enum { WIDTH_SHIFT = 2, COMPACT = 1 << 5, ASCII = 1 << 6 };
    const struct python_layout *layout = interpreter.layout;
    if (!reader_has(reader, string, layout->ascii_data))
        return false;
    unsigned state = member_byte(string, STRING_STATE), width = state >> WIDTH_SHIFT & 7;
    size_t length = state & COMPACT ? member_word(string, STRING_LENGTH) : 0;
    size_t start = state & ASCII ? layout->ascii_data : layout->unicode_data;
    *data = (struct data){(const uint8_t *)string + start,
                          (length < PATH_MAX ? length : PATH_MAX) * width, width};
    return (width == 1 || width == 2 || width == 4) &&
           reader_has(reader, string, start + data->size);
}

/* Early releases of 3.11 still have a frame in the chain while they destroy its code object. */
SSRT_INLINE bool read_code(struct reader *reader, uintptr_t object, struct code *code) {
    const struct python_layout *layout = interpreter.layout;
    if (!reader_has(reader, object, layout->code_size) ||
        member_word(object, OBJECT_TYPE) != interpreter.code_type ||
        !member_word(object, OBJECT_REFERENCES))
        return false;
    uintptr_t table = member_word(object, layout->line_table);
    code->table = (struct data){(const uint8_t *)table + BYTES_DATA,
                                reader_word(reader, table, BYTES_SIZE), 1};
    code->first_line = (uint32_t)member_int(object, layout->first_line);
    return code->table.size < CODE_MAX &&
           reader_has(reader, table, BYTES_DATA + code->table.size) &&
           read_string(reader, member_word(object, layout->name), &code->name) &&
           read_string(reader, member_word(object, layout->file), &code->file);
}

/* In bytes. It is negative before the frame's first instruction. */
SSRT_INLINE intptr_t instruction_of(uintptr_t frame, uintptr_t code) {
    const struct python_layout *layout = interpreter.layout;
    if (layout->minor >= 11)
        return (intptr_t)(member_word(frame, layout->instruction) - (code + layout->code_size));
    return (intptr_t)member_int(frame, layout->instruction) * (layout->minor == 9 ? 1 : CODE_UNIT);
}

SSRT_INLINE uint64_t mix(uint64_t hash, uint64_t word) {
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9e3779b97f4a7c15u;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The last word is read so that it ends with the data. An object's header comes before its data, so
 * that is readable even for short data. */
SSRT_INLINE uint64_t hash_bytes(const uint8_t *bytes, size_t size) {
    uint64_t hash = mix(1, size << 8), word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, bytes + size - sizeof word, sizeof word);
    return size ? mix(hash, word >> 8 * (sizeof word - size)) : hash;
}

SSRT_INLINE uint64_t hash_function(const struct code *code) {
    return mix(mix(hash_bytes(code->name.bytes, code->name.size), code->first_line),
               hash_bytes(code->file.bytes, code->file.size));
}

/* Hashes all that decides a line, given how many bytes of the table do. It is never 0. */
SSRT_INLINE uint64_t hash_line(uint64_t function, struct data table, size_t used, size_t offset) {
    size_t head = used < TABLE_END_HASHED ? used : TABLE_END_HASHED;
    size_t tail = used - head < TABLE_END_HASHED ? used - head : TABLE_END_HASHED;
    uint64_t hash = mix(function, table.size << 32 | offset);
    hash = mix(hash, hash_bytes(table.bytes, head));
    return mix(hash, hash_bytes(table.bytes + used - tail, tail)) | 1;
}

/* Copies as much as fits, in UTF-8. Python stands for a byte of a path that is not UTF-8 by a code
 * from 0xdc80, which is turned back. */
static void copy_string(struct data string, char *out, size_t room) {
    char *end = out + room - sizeof(uint32_t);
    for (size_t at = 0; at < string.size && out < end; at += string.width) {
        const void *character = string.bytes + at;
        uint32_t code = string.width == 1   ? *(const uint8_t *)character
                        : string.width == 2 ? *(const uint16_t *)character
                                            : *(const uint32_t *)character;
        if (code < 0x80 || code - 0xdc80 < 0x80) {
            *out++ = (char)code;
            continue;
        }
        unsigned more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        *out++ = (char)(0xff80u >> more | code >> 6 * more);
        while (more--)
            *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *out = '\0';
}

/* The working directory goes before a relative name if that is a file's, unlike "<string>". */
static void copy_path(struct data string, char path[PATH_MAX]) {
    copy_string(string, path, PATH_MAX);
    if (*path == '/' || *path == '<' || sys(faccessat, AT_FDCWD, path, F_OK) != 0)
        return;
    long size = sys(getcwd, path, PATH_MAX / 2);
    if (size > 0)
        path[size - 1] = '/';
    size_t start = size > 0 ? (size_t)size : 0;
    copy_string(string, path + start, PATH_MAX - start);
}

/* Returns twice the function's id, plus 1 if it is in a library, or 0 if it cannot be recorded. */
static uint32_t intern_function(struct code_cache *cache, struct ssrt_recorder *recorder,
                                const struct code *code, uint64_t hash) {
    uint32_t known = id_table_find(&cache->functions, 0, hash);
    if (known || cache->last_function == FRAME_FUNCTION_MAX)
        return known;
    copy_string(code->name, cache->name, sizeof cache->name);
    copy_path(code->file, cache->file);
    struct format_python_function_record record = {++cache->last_function,
                                                   format_text_of(cache->name),
                                                   format_text_of(cache->file), code->first_line};
    if (!ssrt_record(recorder, FORMAT_RECORD_PYTHON_FUNCTION, &record))
        return 0;
    known = 2 * cache->last_function + (python_owner_of(cache->file) == PYTHON_LIBRARY);
    id_table_add(&cache->functions, 0, hash, known);
    return known;
}

/* The hash is stored last, since a signal handler may jump out at any point. */
static bool fill(struct code_cache *cache, struct ssrt_recorder *recorder, const struct code *code,
                 size_t offset, struct code_line *entry) {
    uint64_t hash = hash_function(code);
    uint32_t function = intern_function(cache, recorder, code, hash);
    if (!function)
        return false;
    struct line line =
        lines_find(interpreter.layout->minor, code->table.bytes, code->table.size, offset);
    entry->hash = 0;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->frame = frame_of_python(function / 2, code->first_line + line.delta);
    entry->used = (uint32_t)line.used;
    entry->is_library = function % 2;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    entry->hash = hash_line(hash, code->table, line.used, offset);
    return true;
}

const struct code_line *code_line_of(struct code_cache *cache, struct ssrt_recorder *recorder,
                                     struct reader *reader, uintptr_t frame) {
    static const struct code_line left_out;
    uintptr_t object = member_word(frame, interpreter.layout->code) & ~(uintptr_t)CODE_TAG_BITS;
    intptr_t instruction = instruction_of(frame, object);
    struct code code;
    if (!read_code(reader, object, &code) || instruction < -CODE_UNIT || instruction > CODE_MAX)
        return NULL;
    if (!code.first_line) /* from 3.13, the interpreter puts such a frame above __init__ */
        return &left_out;
    size_t offset = instruction < 0 ? 0 : (size_t)instruction;
    struct code_line *entry =
        &cache->lines[ssrt_table_hash(object, offset) % (1 << CODE_CACHE_BITS)];
    bool is_cached =
        entry->used <= code.table.size &&
        entry->hash == hash_line(hash_function(&code), code.table, entry->used, offset);
    return is_cached || fill(cache, recorder, &code, offset, entry) ? entry : NULL;
}
