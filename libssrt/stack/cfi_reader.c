/* Implements cfi.h by reading .eh_frame itself, as section 6.4 of DWARF 5 and the Linux Standard
 * Base specify it. The aarch64 build uses this in place of cfi.c. There, the libunwind of most
 * distributions fails on a function that signs its return address or keeps SVE vectors on the
 * stack, and then guesses without saying so. */
#include "libssrt/stack/cfi.h"

// clang-format off
enum instruction {
    NOP, SET_LOCATION, ADVANCE_1, ADVANCE_2, ADVANCE_4, SAVED_EXTENDED, RESTORE_EXTENDED, UNDEFINED,
    SAME_VALUE, IN_REGISTER, REMEMBER_STATE, RESTORE_STATE, CFA, CFA_REGISTER, CFA_OFFSET,
    CFA_EXPRESSION, SAVED_EXPRESSION, SAVED_SIGNED, CFA_SIGNED, CFA_OFFSET_SIGNED, VALUE,
    VALUE_SIGNED, VALUE_EXPRESSION, FLIP_SIGNING_WITH_PC = 0x2c, FLIP_SIGNING, ARGUMENTS_SIZE,
    /* These three hold an operand in their low bits. */
    ADVANCE = 0x40, SAVED = 0x80, RESTORE = 0xc0, OPERAND_MASK = 0x3f,
};

enum operation {
    DEREFERENCE = 0x06, FIRST_FIXED = 0x08, LAST_FIXED = 0x0f, UNSIGNED_NUMBER, SIGNED_NUMBER,
    MINUS = 0x1c, TIMES = 0x1e, PLUS = 0x22, PLUS_NUMBER, FIRST_LITERAL = 0x30, LAST_LITERAL = 0x4f,
    FIRST_REGISTER = 0x70, LAST_REGISTER = 0x8f, ANY_REGISTER = 0x92,
};

enum encoding { SIZE_MASK = 0x07, IS_SIGNED = 0x08, PC_RELATIVE = 0x10, RELATION_MASK = 0x70 };
// clang-format on

enum { STATES_MAX = 8, OPERANDS_MAX = 8 };

/* As the `base` of an expression's operand, this marks a plain number. */
enum { NUMBER = RULE_LOST + 1 };

static const struct rule_value lost = {.base = RULE_LOST};

/* Reads an object's memory in aligned blocks, since each read may cost a system call. */
struct input {
    const struct object *object;
    uintptr_t at, block_start;
    bool failed;
    uint8_t block[64];
};

/* The rules at one address. `rule.sp` is the canonical frame address. */
struct row {
    struct rule rule;
    bool is_root;
};

struct program {
    struct input in;
    uint64_t code_factor, return_column;
    int64_t data_factor;
    uint8_t encoding;
    bool is_augmented;
    uintptr_t location, target;
    struct row row, initial, remembered[STATES_MAX];
    unsigned depth;
};

static uint8_t take_byte(struct input *in) {
    uintptr_t start = in->at & -sizeof in->block;
    if (!in->failed && start != in->block_start)
        in->failed = !objects_read(in->object, start, in->block, sizeof in->block);
    in->block_start = start;
    return in->failed ? 0 : in->block[in->at++ - start];
}

static uint64_t extend(uint64_t value, unsigned bits, bool is_signed) {
    return is_signed && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static uint64_t take_fixed(struct input *in, unsigned size, bool is_signed) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)take_byte(in) << 8 * i;
    return extend(value, 8 * size, is_signed);
}

/* Reads a LEB128 number. */
static uint64_t take_number(struct input *in, bool is_signed) {
    uint64_t value = 0;
    unsigned bits = 0;
    for (uint8_t byte = 0x80; byte & 0x80 && bits < 64; bits += 7) {
        byte = take_byte(in);
        value |= (uint64_t)(byte & 0x7f) << bits;
    }
    return extend(value, bits, is_signed);
}

static uintptr_t take_pointer(struct input *in, uint8_t encoding) {
    static const uint8_t sizes[SIZE_MASK + 1] = {8, 0, 2, 4, 8};
    uintptr_t base = (encoding & RELATION_MASK) == PC_RELATIVE ? in->at : 0;
    unsigned size = sizes[encoding & SIZE_MASK];
    bool is_signed = encoding & IS_SIGNED;
    return base + (size ? take_fixed(in, size, is_signed) : take_number(in, is_signed));
}

/* Reads the length of a block, and returns the block's end. */
static uintptr_t take_end(struct input *in) {
    uint64_t length = take_number(in, false);
    return in->at + length;
}

static struct rule_value value_of(uint8_t base, uint64_t offset) {
    bool fits = (int64_t)offset == (int32_t)offset;
    return fits ? (struct rule_value){.base = base, .offset = (int32_t)offset} : lost;
}

static struct rule_value register_plus(uint64_t number, uint64_t offset) {
    if (number < ARCH_REGISTERS)
        return value_of((uint8_t)number, offset);
    uint64_t constant = arch_constant_register(number);
    return constant ? value_of(NUMBER, constant + offset) : lost;
}

static struct rule_value loaded(struct rule_value address) {
    if (address.load || address.base == NUMBER || address.base == RULE_LOST)
        return lost;
    address.load = true;
    return address;
}

static struct rule_value plus(struct rule_value value, int64_t number) {
    if (!value.load)
        return value_of(value.base, (uint64_t)value.offset + (uint64_t)number);
    number += value.addend;
    value.addend = (int16_t)number;
    return value.addend == number ? value : lost;
}

static struct rule_value combine(uint8_t operation, struct rule_value a, struct rule_value b) {
    if (operation == PLUS && a.base == NUMBER)
        return plus(b, a.offset);
    if (b.base != NUMBER || (operation == TIMES && a.base != NUMBER))
        return lost;
    if (operation == TIMES)
        return value_of(NUMBER, (uint64_t)((int64_t)a.offset * b.offset));
    return plus(a, operation == PLUS ? b.offset : -(int64_t)b.offset);
}

/* Reads an operation that pushes a value. Any other gives a lost value. */
static struct rule_value take_operand(struct input *in, uint8_t operation) {
    if (operation >= FIRST_LITERAL && operation <= LAST_LITERAL)
        return value_of(NUMBER, operation - (unsigned)FIRST_LITERAL);
    if (operation >= FIRST_FIXED && operation <= LAST_FIXED)
        return value_of(NUMBER, take_fixed(in, 1u << (operation - FIRST_FIXED) / 2, operation & 1));
    if (operation == UNSIGNED_NUMBER || operation == SIGNED_NUMBER)
        return value_of(NUMBER, take_number(in, operation == SIGNED_NUMBER));
    if (operation != ANY_REGISTER && (operation < FIRST_REGISTER || operation > LAST_REGISTER))
        return lost;
    uint64_t number =
        operation == ANY_REGISTER ? take_number(in, false) : operation - (unsigned)FIRST_REGISTER;
    return register_plus(number, take_number(in, true));
}

/* Reduces an expression to a rule. The value is lost if the expression is more than a rule can
 * hold. It starts from the canonical frame address, which the expression for that address itself
 * must not use. */
static struct rule_value take_expression(struct input *in) {
    uintptr_t end = take_end(in);
    struct rule_value stack[OPERANDS_MAX] = {{.base = RULE_CALLER_SP}}, *top = stack;
    while (in->at < end && top->base != RULE_LOST) {
        uint8_t operation = take_byte(in);
        if (operation == DEREFERENCE) {
            *top = loaded(*top);
        } else if (operation == PLUS_NUMBER) {
            *top = combine(PLUS, *top, value_of(NUMBER, take_number(in, false)));
        } else if ((operation == PLUS || operation == MINUS || operation == TIMES) && top > stack) {
            top--;
            *top = combine(operation, top[0], top[1]);
        } else if (top + 1 < stack + OPERANDS_MAX) {
            *++top = take_operand(in, operation);
        } else {
            *top = lost;
        }
    }
    in->at = end;
    return top->base == NUMBER ? lost : *top;
}

/* Returns the row's rule for a register, or NULL if a walk does not follow that register. */
static struct rule_value *column_of(const struct program *program, struct row *row,
                                    uint64_t number) {
    return number == program->return_column ? &row->rule.pc
           : number == ARCH_FP              ? &row->rule.fp
           : number == ARCH_BASE            ? &row->rule.base
                                            : NULL;
}

static uint64_t take_scaled(struct program *program, bool is_signed) {
    return take_number(&program->in, is_signed) * (uint64_t)program->data_factor;
}

/* Runs an instruction that gives a register a new rule, or fails if it is no such instruction. */
static void define_register(struct program *program, uint8_t instruction, uint64_t number) {
    struct input *in = &program->in;
    struct rule_value value = lost, *column = column_of(program, &program->row, number);
    switch (instruction) {
    case SAVED_EXTENDED:
    case SAVED_SIGNED:
        value = loaded(value_of(RULE_CALLER_SP, take_scaled(program, instruction == SAVED_SIGNED)));
        break;
    case VALUE:
    case VALUE_SIGNED:
        value = value_of(RULE_CALLER_SP, take_scaled(program, instruction == VALUE_SIGNED));
        break;
    case SAVED_EXPRESSION:
        value = loaded(take_expression(in));
        break;
    case VALUE_EXPRESSION:
        value = take_expression(in);
        break;
    case IN_REGISTER:
    case SAME_VALUE: {
        uint64_t source = instruction == SAME_VALUE ? number : take_number(in, false);
        value = source < ARCH_REGISTERS ? register_plus(source, 0) : lost;
        break;
    }
    case RESTORE_EXTENDED:
        value = column ? *column_of(program, &program->initial, number) : lost;
        break;
    default:
        in->failed |= instruction != UNDEFINED;
    }
    if (column)
        *column = value;
    if (number == program->return_column)
        program->row.is_root = instruction == UNDEFINED;
}

static void run_instruction(struct program *program, uint8_t instruction) {
    struct input *in = &program->in;
    struct rule_value *cfa = &program->row.rule.sp;
    uint8_t operand = instruction & OPERAND_MASK;
    switch (instruction > OPERAND_MASK ? instruction - operand : instruction) {
    case NOP:
    case FLIP_SIGNING: /* a walk removes the signature from every return address */
    case FLIP_SIGNING_WITH_PC:
        break;
    case ARGUMENTS_SIZE:
        take_number(in, false);
        break;
    case SET_LOCATION:
        program->location = take_pointer(in, program->encoding);
        break;
    case ADVANCE:
        program->location += operand * program->code_factor;
        break;
    case ADVANCE_1:
    case ADVANCE_2:
    case ADVANCE_4:
        program->location +=
            take_fixed(in, 1u << (instruction - ADVANCE_1), false) * program->code_factor;
        break;
    case REMEMBER_STATE:
        in->failed |= program->depth == STATES_MAX;
        program->remembered[program->depth++ % STATES_MAX] = program->row;
        break;
    case RESTORE_STATE:
        in->failed |= program->depth == 0;
        program->row = program->remembered[--program->depth % STATES_MAX];
        break;
    case CFA:
    case CFA_SIGNED: {
        uint64_t number = take_number(in, false);
        *cfa = register_plus(number, instruction == CFA ? take_number(in, false)
                                                        : take_scaled(program, true));
        break;
    }
    case CFA_REGISTER:
        *cfa = register_plus(take_number(in, false), (uint64_t)cfa->offset);
        break;
    case CFA_OFFSET:
        *cfa = value_of(cfa->base, take_number(in, false));
        break;
    case CFA_OFFSET_SIGNED:
        *cfa = value_of(cfa->base, take_scaled(program, true));
        break;
    case CFA_EXPRESSION:
        *cfa = take_expression(in);
        break;
    case SAVED:
        define_register(program, SAVED_EXTENDED, operand);
        break;
    case RESTORE:
        define_register(program, RESTORE_EXTENDED, operand);
        break;
    default:
        define_register(program, instruction, take_number(in, false));
    }
}

static void run_until(struct program *program, uintptr_t end) {
    while (program->in.at < end && !program->in.failed && program->location <= program->target)
        run_instruction(program, take_byte(&program->in));
}

/* Reads the length that starts an entry, and returns the entry's end. */
static uintptr_t take_entry_end(struct input *in) {
    uint64_t length = take_fixed(in, 4, false);
    in->failed |= length == UINT32_MAX; /* no linker writes the 64-bit form */
    return in->at + length;
}

/* Reads the common information entry (CIE), and runs its instructions. */
static void read_common_entry(struct program *program) {
    struct input *in = &program->in;
    uintptr_t end = take_entry_end(in);
    in->at += sizeof(uint32_t);
    uint8_t version = take_byte(in);
    char letters[8] = "";
    for (size_t i = 0; (letters[i] = (char)take_byte(in)) && i + 2 < sizeof letters; i++)
        continue;
    program->code_factor = take_number(in, false);
    program->data_factor = (int64_t)take_number(in, true);
    program->return_column = version == 1 ? take_byte(in) : take_number(in, false);
    program->is_augmented = letters[0] == 'z';
    in->failed |= version > 3 || (letters[0] && !program->is_augmented);
    uintptr_t instructions = program->is_augmented ? take_end(in) : in->at;
    for (const char *letter = letters; *letter; letter++) {
        uint8_t encoding = *letter == 'R' || *letter == 'L' || *letter == 'P' ? take_byte(in) : 0;
        if (*letter == 'R')
            program->encoding = encoding;
        else if (*letter == 'P')
            take_pointer(in, encoding);
    }
    in->at = instructions;
    program->initial.rule = (struct rule){lost, lost, {.base = ARCH_FP}, {.base = ARCH_BASE}};
    if (program->return_column < ARCH_REGISTERS)
        program->initial.rule.pc = register_plus(program->return_column, 0);
    program->row = program->initial;
    run_until(program, end);
    program->initial = program->row;
}

/* Moves to the last frame description entry (FDE) that starts at or before `address`. The sorted
 * table in .eh_frame_hdr is read only in the one form that linkers write. */
static void find_entry(struct input *in, uintptr_t address) {
    enum { VERSION = 1, COUNT_AND_TABLE_ENCODINGS = 0x3b03, ROW_SIZE = 8 };
    const uintptr_t header = in->at = in->object->image.unwind_header;
    bool is_known = header && take_byte(in) == VERSION;
    uint8_t encoding = take_byte(in);
    in->failed |= !is_known || take_fixed(in, 2, false) != COUNT_AND_TABLE_ENCODINGS;
    take_pointer(in, encoding);
    uint64_t low = 0, high = take_fixed(in, 4, false);
    const uintptr_t table = in->at;
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        in->at = table + middle * ROW_SIZE;
        if (header + take_fixed(in, 4, true) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    in->failed |= !low;
    in->at = table + low * ROW_SIZE - ROW_SIZE / 2;
    in->at = header + take_fixed(in, 4, true);
}

bool cfi_start(void) {
    return true;
}

enum rule_kind cfi_rule(const struct object *object, uintptr_t address, struct rule *rule) {
    struct program program = {.in.object = object, .target = address};
    struct input *in = &program.in;
    find_entry(in, address);
    uintptr_t end = take_entry_end(in), link = in->at;
    in->at = link - take_fixed(in, 4, false);
    read_common_entry(&program);

    in->at = link + sizeof(uint32_t);
    program.location = take_pointer(in, program.encoding);
    in->failed |= address - program.location >= take_pointer(in, program.encoding & SIZE_MASK);
    if (program.is_augmented)
        in->at = take_end(in);
    run_until(&program, end);
    *rule = program.row.rule;
    if (in->failed || program.row.is_root)
        return in->failed ? RULE_UNKNOWN : RULE_ROOT;
    return rule->sp.base < ARCH_REGISTERS ? RULE_GENERAL : RULE_UNKNOWN;
}
