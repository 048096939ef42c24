/* What pragmas mean, in the spellings of both Vitis HLS and Vivado HLS. */
#include "sim/hls/kernel.h"

#include "support/integers.h"
#include "support/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CUT_WORDS " variable type cyclic block complete factor dim "

/* The reserved words of Verilog and VHDL that C allows as names. */
#define HDL_WORDS                                                                                                      \
    " abs access after alias all always architecture array assign attribute automatic begin block body buf buffer bus" \
    " cell component config configuration constant design disable edge end entity event exit file force fork function" \
    " generate generic group in include initial inout input instance integer is join label large library loop map"     \
    " medium mod module next null of on open others out output package parameter port primitive procedure process"     \
    " pure range real record reg reject release rem repeat report select shared signal small table task time to"       \
    " transport type units until use variable wait when wire with "

/* Where the board has no use for a pragma's options, it does not check them. */
static const struct {
    const char *name, *words;
} directives[] = {
    {"pipeline", " ii off rewind style enable_flush "},
    {"unroll", " factor skip_exit_check "},
    {"array_partition", CUT_WORDS},
    {"array_reshape", CUT_WORDS},
    {"bind_storage", " variable type impl latency "},
    {"resource", " variable core latency "},
    {"dependence", " variable type direction dependent inter intra raw war waw distance true false "},
    {"stream", " variable type depth "},
    {"aggregate", " variable compact "},
    {"data_pack", " variable "},
    {"inline", " off recursive "},
    {"dataflow", NULL},
    {"interface", NULL},
    {"allocation", NULL},
    {"bind_op", NULL},
    {"expression_balance", NULL},
    {"latency", NULL},
    {"loop_flatten", NULL},
    {"loop_tripcount", NULL},
    {"reset", NULL},
    {"stable", NULL},
};

static const struct {
    const char *name;
    int least;
} numbers[] = {{"II", 1}, {"factor", 1}, {"dim", 0}, {"depth", 1}, {"distance", 1}};

/* A `core=` of Vivado HLS starts with one of these. */
static const struct {
    const char *name;
    struct ports ports;
} storage_types[] = {
    {"ram_1p", {1, 1, 1}},
    {"ram_2p", {2, 1, 2}},
    {"ram_s2p", {1, 1, 2}},
    {"ram_t2p", {2, 2, 2}},
    {"rom_1p", {1, 0, 1}},
    {"rom_2p", {2, 0, 2}},
    {"rom_np", {INT16_MAX, 0, INT16_MAX}},
    {"ram_1wnr", {INT16_MAX, 1, INT16_MAX}},
};

static bool check_options(struct hls_kernel *kernel, const struct hls_pragma *pragma, const char *words,
                          struct location where)
{
    for (const struct hls_option *option = pragma->options; option < pragma->options + pragma->option_count; option++)
        if (!strcasestr(words, arena_printf(kernel->arena, " %s ", option->key)))
            return DIAG_FAIL(kernel->diag, where, "the pragma `%s` has no option `%s`", pragma->name, option->key);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *value = hls_pragma_value(pragma, numbers[i].name);
        int64_t number;

        if (value && (!parse_size(value, &number) || number < numbers[i].least || number > INT_MAX))
            return DIAG_FAIL(kernel->diag, where, "%s must be a plain number from %d up, not `%s`", numbers[i].name,
                             numbers[i].least, value);
    }
    return !strstr(words, " variable ") || hls_pragma_value(pragma, "variable") ||
           DIAG_FAIL(kernel->diag, where, "the pragma `%s` needs variable=NAME", pragma->name);
}

static bool check_port_name(struct hls_kernel *kernel, const struct hls_pragma *pragma, struct location where)
{
    const char *bundle = hls_pragma_value(pragma, "bundle"), *name = bundle ? bundle : hls_pragma_value(pragma, "port");

    return !name || !strcasestr(HDL_WORDS, arena_printf(kernel->arena, " %s ", name)) ||
           DIAG_FAIL(kernel->diag, where,
                     "`%s` is a word of Verilog or VHDL, so the tools would call the port %s_r, and a block design "
                     "would not find it",
                     name, name);
}

bool directive_check(struct hls_kernel *kernel, const struct hls_pragma *pragma, struct location where)
{
    const char *names[COUNT_OF(directives)];

    if (pragma_is(pragma, "interface") && !check_port_name(kernel, pragma, where))
        return false;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (pragma_is(pragma, directives[i].name))
            return !directives[i].words || check_options(kernel, pragma, directives[i].words, where);
        names[i] = directives[i].name;
    }
    const char *nearest = nearest_name(pragma->name, names, COUNT_OF(names));

    diag_error(kernel->diag, where, "the virtual FPGA knows no pragma `%s`", pragma->name);
    if (nearest)
        diag_hint(kernel->diag, "did you mean `%s`?", nearest);
    return false;
}

int directive_number(const struct hls_pragma *pragma, const char *key, int otherwise)
{
    const char *value = hls_pragma_value(pragma, key);
    int64_t number;

    return value && parse_size(value, &number) ? (int)number : otherwise;
}

/* Takes the dimensions of arrays off `type`. */
static void add_dimensions(struct kernel_array *array)
{
    for (; LLVMGetTypeKind(array->type) == LLVMArrayTypeKind && array->rank < MOST_DIMENSIONS; array->rank++) {
        array->extents[array->rank] = (int)LLVMGetArrayLength(array->type);
        array->cuts[array->rank] = (struct cut){1, 1, false};
        array->type = LLVMGetElementType(array->type);
    }
}

struct kernel_array *directive_array(struct hls_kernel *kernel, LLVMValueRef variable, const char *name,
                                     struct location where)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(variable)       ? LLVMGetAllocatedType(variable)
                       : LLVMIsAGlobalVariable(variable) ? LLVMGlobalGetValueType(variable)
                                                         : NULL;

    if (!type || LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return NULL;
    for (int id = 0; id < kernel->array_count; id++)
        if (kernel->arrays[id]->variable == variable)
            return kernel->arrays[id];
    struct kernel_array *array = ARENA_NEW(kernel->arena, struct kernel_array, 1);

    *array = (struct kernel_array){.id = kernel->array_count,
                                   .name = name,
                                   .where = where,
                                   .variable = variable,
                                   .type = type,
                                   .is_local = LLVMIsAAllocaInst(variable) != NULL,
                                   .ports = {2, 2, 2},
                                   .ram = RAM_COUNT};
    add_dimensions(array);
    return *ARENA_APPEND(kernel->arena, kernel->arrays, kernel->array_count) = array;
}

static bool apply_cut(struct hls_kernel *kernel, struct kernel_array *array, const struct hls_pragma *pragma,
                      struct location where)
{
    const int dimension = directive_number(pragma, "dim", 1);
    const bool is_block = hls_pragma_says(pragma, "block"),
               is_complete = !is_block && !hls_pragma_says(pragma, "cyclic");

    if (dimension > array->rank)
        return DIAG_FAIL(kernel->diag, where, "%s has no dimension %d", array->name, dimension);
    if (!is_complete && !hls_pragma_value(pragma, "factor"))
        return DIAG_FAIL(kernel->diag, where, "a cyclic or block cut needs factor=N");
    for (int axis = max_int(0, dimension - 1); axis < (dimension ? dimension : array->rank); axis++) {
        const int extent = max_int(1, array->extents[axis]);
        const int parts = is_complete ? extent : min_int(extent, directive_number(pragma, "factor", 1));

        array->cuts[axis] =
            (struct cut){is_block ? divide_up(extent, parts) : 1, parts, pragma_is(pragma, "array_reshape")};
    }
    return true;
}

static bool apply_storage(struct hls_kernel *kernel, struct kernel_array *array, const char *type,
                          struct location where)
{
    for (size_t i = 0; type && i < COUNT_OF(storage_types); i++) {
        if (strncasecmp(type, storage_types[i].name, strlen(storage_types[i].name)) == 0) {
            array->ports = storage_types[i].ports;
            return true;
        }
    }
    return DIAG_FAIL(kernel->diag, where, "%s needs a type of memory such as ram_s2p or ram_t2p", array->name);
}

bool directive_apply(struct hls_kernel *kernel, struct kernel_array *array, const struct hls_pragma *pragma,
                     struct location where)
{
    const char *core = hls_pragma_value(pragma, "core");

    if (pragma_is(pragma, "array_partition") || pragma_is(pragma, "array_reshape"))
        return apply_cut(kernel, array, pragma, where);
    for (enum ram ram = 0; ram < RAM_COUNT; ram++)
        if (hls_pragma_says(pragma, ram_names[ram]) || (core && strcasestr(core, ram_names[ram])))
            array->ram = ram;
    if (pragma_is(pragma, "bind_storage") || pragma_is(pragma, "resource"))
        return apply_storage(kernel, array, core ? core : hls_pragma_value(pragma, "type"), where);
    if (pragma_is(pragma, "stream"))
        *(hls_pragma_says(pragma, "pipo") ? &array->buffer_count : &array->fifo_depth) =
            directive_number(pragma, "depth", 2);
    array->is_aggregated |= pragma_is(pragma, "aggregate") || pragma_is(pragma, "data_pack");
    return true;
}

void directive_finish(struct kernel_array *array, LLVMTargetDataRef layout)
{
    array->is_registers = array->fifo_depth == 0;
    for (int axis = 0; axis < array->rank; axis++)
        array->is_registers &= array->cuts[axis].parts >= array->extents[axis];
    /* Unless a struct is aggregated, an array in it stays a memory's depth. */
    if (!array->is_aggregated && LLVMGetTypeKind(array->type) == LLVMStructTypeKind &&
        LLVMCountStructElementTypes(array->type) == 1) {
        array->type = LLVMStructGetTypeAtIndex(array->type, 0);
        add_dimensions(array);
    }
    array->element_bytes = (uint32_t)LLVMABISizeOfType(layout, array->type);
    array->element_count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        array->element_count *= array->extents[axis];
    array->variable = NULL;
}

struct claim directive_claim(const struct hls_pragma *pragma, struct location where)
{
    static const char *const names[HAZARD_COUNT] = {"RAW", "WAR", "WAW"};
    const bool is_false = hls_pragma_says(pragma, "false") || !hls_pragma_says(pragma, "true");
    struct claim claim = {.where = where,
                          .is_within_trip = hls_pragma_says(pragma, "intra"),
                          .distance = is_false ? INT64_MAX : directive_number(pragma, "distance", 1)};
    bool names_any = false;

    for (int hazard = 0; hazard < HAZARD_COUNT; hazard++)
        names_any |= hls_pragma_says(pragma, names[hazard]);
    for (int hazard = 0; hazard < HAZARD_COUNT; hazard++)
        claim.hazards[hazard] =
            (is_false || !claim.is_within_trip) && (!names_any || hls_pragma_says(pragma, names[hazard]));
    return claim;
}

int64_t array_bank_count(const struct kernel_array *array)
{
    int64_t count = 1;

    for (int axis = 0; axis < array->rank; axis++)
        count *= array->cuts[axis].is_reshape ? 1 : array->cuts[axis].parts;
    return count;
}

int64_t array_word_elements(const struct kernel_array *array)
{
    int64_t count = 1;

    for (int axis = 0; axis < array->rank; axis++)
        count *= array->cuts[axis].is_reshape ? array->cuts[axis].parts : 1;
    return count;
}

void array_locate(const struct kernel_array *array, int64_t element, int64_t *bank, int64_t *word)
{
    int64_t stride = 1, banks = 1;

    *bank = 0;
    *word = element;
    for (int axis = array->rank - 1; axis >= 0; stride *= array->extents[axis--]) {
        const struct cut *cut = &array->cuts[axis];
        const int64_t part = element / stride % array->extents[axis] / cut->run % cut->parts;

        if (cut->is_reshape) {
            *word -= part * cut->run * stride;
        } else {
            *bank += part * banks;
            banks *= cut->parts;
        }
    }
}
