#include "libssrt/stack/image.h"

#include "libssrt/stack/peek.h"

#include <link.h>
#include <string.h>

enum { SEGMENTS_MAX = 64, NOTES_MAX = 64 };

static uintptr_t round_up(uintptr_t value, uintptr_t unit) {
    return (value + unit - 1) & -unit;
}

static void read_build_id(struct image *image, struct span notes, uintptr_t alignment) {
    struct {
        ElfW(Nhdr) header;
        char name[sizeof ELF_NOTE_GNU];
    } note;
    uintptr_t at = notes.start;
    for (int i = 0; i < NOTES_MAX && at + sizeof note < notes.end; i++) {
        if (!peek(at, &note, sizeof note))
            return;
        uintptr_t content = round_up(at + sizeof note.header + note.header.n_namesz, alignment);
        uint32_t size = note.header.n_descsz;
        if (note.header.n_type == NT_GNU_BUILD_ID && note.header.n_namesz == sizeof note.name &&
            !memcmp(note.name, ELF_NOTE_GNU, sizeof note.name) && size <= IMAGE_BUILD_ID_MAX &&
            peek(content, image->build_id, size)) {
            image->build_id_size = size;
            if (size >= sizeof image->signature) {
                image->signature_address = content;
                memcpy(&image->signature, image->build_id, sizeof image->signature);
            }
            return;
        }
        at = round_up(content + size, alignment);
    }
}

static struct span span_of(const struct image *image, const ElfW(Phdr) * segment) {
    uintptr_t start = image->bias + segment->p_vaddr;
    return (struct span){start, start + segment->p_memsz};
}

static void add_segment(struct image *image, const ElfW(Phdr) * segment) {
    struct span span = span_of(image, segment);
    switch (segment->p_type) {
    case PT_LOAD:
        image->whole.end = span.end;
        if (segment->p_flags & PF_X)
            image->code = (struct span){image->code.end ? image->code.start : span.start, span.end};
        break;
    case PT_DYNAMIC:
        image->dynamic = span.start;
        break;
    case PT_GNU_EH_FRAME:
        image->unwind_header = span.start;
        break;
    case PT_GNU_RELRO:
        image->relro = span;
        break;
    case PT_NOTE:
        if (!image->build_id_size)
            read_build_id(image, span, segment->p_align == 8 ? 8 : 4);
        break;
    default:
        break;
    }
}

bool image_read(uintptr_t header, struct image *image) {
    ElfW(Ehdr) elf;
    ElfW(Phdr) segments[SEGMENTS_MAX];
    if (!peek(header, &elf, sizeof elf) || memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 ||
        elf.e_phentsize != sizeof *segments || elf.e_phnum > SEGMENTS_MAX ||
        !peek(header + elf.e_phoff, segments, elf.e_phnum * sizeof *segments))
        return false;
    const ElfW(Phdr) *first = segments, *end = segments + elf.e_phnum;
    while (first < end && first->p_type != PT_LOAD)
        first++;
    if (first == end)
        return false;

    uintptr_t bias = header - (first->p_vaddr - first->p_offset);
    *image = (struct image){
        .whole.start = header,
        .bias = bias,
        .entry = elf.e_entry ? bias + elf.e_entry : 0,
        .signature_address = header + offsetof(ElfW(Ehdr), e_shoff),
        .file_size = elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize,
    };
    memcpy(&image->signature, &elf.e_shoff, sizeof image->signature);
    for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
        add_segment(image, segment);
    for (const ElfW(Phdr) *segment = first; segment < end; segment++)
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) &&
            span_holds(span_of(image, segment), image->unwind_header))
            image->unwind_segment = span_of(image, segment);
    return true;
}
