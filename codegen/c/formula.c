#include "codegen/c/formula.h"

#include "ir/formula.h"
#include "support/integers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS_PER_LINE = 8 };

/* How tightly C binds an expression. */
enum binding { BINDS_CHOICE, BINDS_LOGIC, BINDS_COMPARISON, BINDS_SUM, BINDS_PRODUCT, BINDS_SIGN, BINDS_ATOM };

static const struct {
    const char *word; /* an operator, or the name of a helper */
    enum binding binding;
    const char *helper_parameters, *helper_result;
} spellings[FORMULA_OP_COUNT] = {
    [FORMULA_ABS] = {"abs", BINDS_ATOM, "a", "a < 0 ? -a : a"},
    [FORMULA_MIN] = {"min", BINDS_ATOM, "ab", "a < b ? a : b"},
    [FORMULA_MAX] = {"max", BINDS_ATOM, "ab", "a > b ? a : b"},
    [FORMULA_ADD] = {"+", BINDS_SUM},
    [FORMULA_SUBTRACT] = {"-", BINDS_SUM},
    [FORMULA_MULTIPLY] = {"*", BINDS_PRODUCT},
    [FORMULA_DIVIDE] = {"/", BINDS_PRODUCT},
    [FORMULA_AND] = {"&&", BINDS_LOGIC},
    [FORMULA_OR] = {"||", BINDS_LOGIC},
    [FORMULA_LESS] = {"<", BINDS_COMPARISON},
    [FORMULA_AT_MOST] = {"<=", BINDS_COMPARISON},
    [FORMULA_GREATER] = {">", BINDS_COMPARISON},
    [FORMULA_AT_LEAST] = {">=", BINDS_COMPARISON},
    [FORMULA_EQUAL] = {"==", BINDS_COMPARISON},
    [FORMULA_UNEQUAL] = {"!=", BINDS_COMPARISON},
};

enum argument { ARGUMENT_PARAMETERS, ARGUMENT_ROWS, ARGUMENT_COLS, ARGUMENT_ROW, ARGUMENT_COL, ARGUMENT_COUNT };
static const char *const argument_names[ARGUMENT_COUNT] = {"parameters", "rows", "cols", "row", "col"};

/* What the payoffs being printed use. */
struct needs {
    struct arena *arena;
    bool ops[FORMULA_OP_COUNT], lets[MOST_LETS];
    const struct formula_array **arrays;
    int array_count;
};

/* One function being printed. Declarations come first, as C89 wants. */
struct function {
    struct arena *arena;
    const struct formulas *formulas;
    const struct formula_style *style;
    struct text declarations, statements;
    int indent, sum_count;
    bool uses[ARGUMENT_COUNT], has_counter[MOST_INDICES];
};

struct expression {
    const char *text;
    enum binding binding;
};

static void note_need(void *context, const struct formula *node, int64_t repeats)
{
    struct needs *needs = context;

    (void)repeats;
    needs->ops[node->op] = true;
    if (node->op == FORMULA_LET)
        needs->lets[node->let] = true;
    if (node->op != FORMULA_READ)
        return;
    for (int i = 0; i < needs->array_count; i++)
        if (needs->arrays[i] == node->array)
            return;
    *ARENA_APPEND(needs->arena, needs->arrays, needs->array_count) = node->array;
}

static const char *real_type(const struct formula_style *style)
{
    return style->precision == GAME_F32 ? "float" : "double";
}

/* The shortest literal that reads back as `value`. A float that would overflow or be subnormal saturates. */
static const char *literal(struct arena *arena, const struct formula_style *style, double value)
{
    const bool is_float = style->precision == GAME_F32;
    const char *text = NULL;

    if (is_float)
        value = fabs(value) < FLT_MIN ? 0 : (float)fmax(-FLT_MAX, fmin(FLT_MAX, value));
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        text = arena_printf(arena, "%.*g", digits, value);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    return arena_printf(arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_float ? "F" : "");
}

static const char *argument(struct function *function, int which)
{
    function->uses[which] = true;
    return argument_names[which];
}

static const char *counter(struct function *function, const struct formula_index *index)
{
    if (index->slot < PLAYER_COUNT)
        return argument(function, ARGUMENT_ROW + index->slot);
    return arena_printf(function->arena, "k%d", index->slot - PLAYER_COUNT + 1);
}

static const char *print_read(struct function *function, const struct formula *read)
{
    const struct formula_array *array = read->array;
    struct text text = {.arena = function->arena};

    if (array->is_parameter)
        text_printf(&text, "%s[%s_at_%s", argument(function, ARGUMENT_PARAMETERS), function->style->name,
                    as_c_name(function->arena, array->name));
    else
        text_printf(&text, "%s_table_%s[", function->style->name, as_c_name(function->arena, array->name));
    for (int axis = 0; axis < array->rank; axis++) {
        const struct formula *subscript = read->operands[axis];

        text_puts(&text, axis > 0 || array->is_parameter ? " + " : "");
        if (subscript->op == FORMULA_INDEX)
            text_puts(&text, counter(function, subscript->index));
        else
            text_printf(&text, "%d", (int)subscript->value - 1);
        if (axis + 1 < array->rank)
            text_printf(&text, " * %d", array->extents[1].most);
    }
    text_puts(&text, "]");
    return text_string(&text);
}

static struct expression print_number(struct function *function, const struct formula *node);
static struct expression print_condition(struct function *function, const struct formula *node);

static const char *bound(struct function *function, struct expression expression, enum binding least)
{
    return expression.binding >= least ? expression.text : arena_printf(function->arena, "(%s)", expression.text);
}

/* A sum is a loop ahead of the statement that uses it; it has no effects, so it may run though no branch needs it. */
static const char *print_sum(struct function *function, const struct formula *node)
{
    const struct extent extent = node->index->extent;
    const char *total = arena_printf(function->arena, "sum%d", ++function->sum_count);
    const char *k = counter(function, node->index);
    const int indent = function->indent;

    text_printf(&function->declarations, "    %s %s;\n", real_type(function->style), total);
    if (!function->has_counter[node->index->slot])
        text_printf(&function->declarations, "    int %s;\n", k);
    function->has_counter[node->index->slot] = true;
    text_printf(&function->statements, "%*s%s = 0;\n", indent, "", total);
    text_printf(&function->statements, "%*sfor (%s = 0; %s < %d; %s++) {\n", indent, "", k, k, extent.most, k);
    function->indent += 4;
    const char *term = print_number(function, node->operands[0]).text;

    if (extent.of_player)
        text_printf(&function->statements, "%*sif (%s < %s)\n    ", function->indent, "", k,
                    argument(function, ARGUMENT_ROWS + (int)extent.player));
    text_printf(&function->statements, "%*s%s += %s;\n%*s}\n", function->indent, "", total, term, indent, "");
    function->indent = indent;
    return total;
}

static struct expression print_binary(struct function *function, const struct formula *node)
{
    const enum binding binding = spellings[node->op].binding;
    struct expression (*print)(struct function *, const struct formula *) =
        binding == BINDS_LOGIC ? print_condition : print_number;
    const char *left = bound(function, print(function, node->operands[0]), binding + (binding < BINDS_SUM));
    const char *right = bound(function, print(function, node->operands[1]), binding + 1);

    return (struct expression){arena_printf(function->arena, "%s %s %s", left, spellings[node->op].word, right),
                               binding};
}

static struct expression print_condition(struct function *function, const struct formula *node)
{
    if (node->op == FORMULA_NOT) {
        const char *operand = bound(function, print_condition(function, node->operands[0]), BINDS_SIGN);

        return (struct expression){arena_printf(function->arena, "!%s", operand), BINDS_SIGN};
    }
    if (node->op > FORMULA_NOT)
        return print_binary(function, node);
    const char *number = bound(function, print_number(function, node), BINDS_SUM);

    return (struct expression){arena_printf(function->arena, "%s != 0", number), BINDS_COMPARISON};
}

static struct expression print_choice(struct function *function, const struct formula *node)
{
    const bool is_if = node->op == FORMULA_IF;
    const char *condition = print_condition(function, is_if ? node->operands[0] : node).text, *branches[2];

    for (int i = 0; i < 2; i++)
        branches[i] = is_if ? bound(function, print_number(function, node->operands[1 + i]), BINDS_SUM)
                            : literal(function->arena, function->style, 1 - i);
    return (struct expression){arena_printf(function->arena, "%s ? %s : %s", condition, branches[0], branches[1]),
                               BINDS_CHOICE};
}

static const char *print_call(struct function *function, const struct formula *node)
{
    const char *first = print_number(function, node->operands[0]).text;
    const char *second = node->operands[1] ? print_number(function, node->operands[1]).text : "";

    return arena_printf(function->arena, "%s_%s(%s%s%s)", function->style->name, spellings[node->op].word, first,
                        *second ? ", " : "", second);
}

static struct expression print_number(struct function *function, const struct formula *node)
{
    struct arena *arena = function->arena;
    const char *type = real_type(function->style);

    switch (node->op) {
    case FORMULA_NUMBER:
        return (struct expression){literal(arena, function->style, node->value),
                                   signbit(node->value) ? BINDS_SIGN : BINDS_ATOM};
    case FORMULA_INDEX:
        return (struct expression){arena_printf(arena, "(%s)(%s + 1)", type, counter(function, node->index)),
                                   BINDS_ATOM};
    case FORMULA_STRATEGIES:
        return (struct expression){
            arena_printf(arena, "(%s)%s", type, argument(function, ARGUMENT_ROWS + (int)node->player)), BINDS_ATOM};
    case FORMULA_READ:
        return (struct expression){print_read(function, node), BINDS_ATOM};
    case FORMULA_LET:
        return (struct expression){
            arena_printf(arena, "let_%s", as_c_name(arena, function->formulas->lets[node->let].name)), BINDS_ATOM};
    case FORMULA_SUM:
        return (struct expression){print_sum(function, node), BINDS_ATOM};
    case FORMULA_NEGATE:
        return (struct expression){
            arena_printf(arena, "-%s", bound(function, print_number(function, node->operands[0]), BINDS_ATOM)),
            BINDS_SIGN};
    default:
        if (node->op == FORMULA_IF || node->op >= FORMULA_NOT)
            return print_choice(function, node);
        if (spellings[node->op].helper_result)
            return (struct expression){print_call(function, node), BINDS_ATOM};
        return print_binary(function, node);
    }
}

static void print_function(struct text *text, const struct formulas *formulas, const struct formula_style *style,
                           enum player player)
{
    struct arena *arena = text->arena;
    const char *type = real_type(style);
    struct function function = {arena, formulas, style, {.arena = arena}, {.arena = arena}, .indent = 4};
    struct needs needs = {.arena = arena};

    formula_visit(formulas, player, note_need, &needs);
    for (int let = 0; let < formulas->let_count; let++) {
        if (!needs.lets[let])
            continue;
        const char *name = as_c_name(arena, formulas->lets[let].name);
        const char *value = print_number(&function, formulas->lets[let].formula).text;

        text_printf(&function.declarations, "    %s let_%s;\n", type, name);
        text_printf(&function.statements, "    let_%s = %s;\n", name, value);
    }
    const char *result = print_number(&function, formulas->payoffs[player]).text;

    text_printf(text, "\n%s %s %s_%c(const %s *parameters, int rows, int cols, int row, int col)\n{\n%s%s",
                style->qualifier, type, style->name, player == ROW_PLAYER ? 'a' : 'b', type,
                text_string(&function.declarations), function.declarations.length ? "\n" : "");
    for (int i = 0; i < ARGUMENT_COUNT; i++)
        if (!function.uses[i])
            text_printf(text, "    (void)%s;\n", argument_names[i]);
    text_printf(text, "%s    return %s;\n}\n", text_string(&function.statements), result);
}

static void print_array(struct text *text, const struct formula_style *style, const struct formula_array *array)
{
    const int size = formula_array_size(array), cols = array->rank == 2 ? array->extents[1].most : size;

    if (array->is_parameter) {
        text_printf(text, "enum { %s_at_%s = %d };\n", style->name, as_c_name(text->arena, array->name), array->offset);
        return;
    }
    text_printf(text, "%s %s %s_table_%s[%d] = {", style->table_qualifier, real_type(style), style->name,
                as_c_name(text->arena, array->name), size);
    for (int i = 0; i < size; i++)
        text_printf(text, "%s%s,", i % cols % NUMBERS_PER_LINE == 0 ? "\n    " : " ",
                    literal(text->arena, style, array->numbers.values[i]));
    text_puts(text, "\n};\n");
}

static void print_helper(struct text *text, const struct formula_style *style, int op)
{
    const char *type = real_type(style);

    text_printf(text, "\n%s %s %s_%s(", style->qualifier, type, style->name, spellings[op].word);
    for (const char *name = spellings[op].helper_parameters; *name; name++)
        text_printf(text, "%s %c%s", type, *name, name[1] ? ", " : "");
    text_printf(text, ")\n{\n    return %s;\n}\n", spellings[op].helper_result);
}

void formula_print(struct text *text, const struct game_family *family, const struct formula_style *style)
{
    struct needs needs = {.arena = text->arena};

    formula_visit(family->formulas, ROW_PLAYER, note_need, &needs);
    formula_visit(family->formulas, COLUMN_PLAYER, note_need, &needs);
    text_printf(text, "/* The payoffs of %s, in %s: a is the row player's and b the column player's. */\n",
                as_comment(text->arena, family->name), real_type(style));
    for (int i = 0; i < needs.array_count; i++)
        print_array(text, style, needs.arrays[i]);
    for (int op = 0; op < FORMULA_OP_COUNT; op++)
        if (needs.ops[op] && spellings[op].helper_result)
            print_helper(text, style, op);
    print_function(text, family->formulas, style, ROW_PLAYER);
    print_function(text, family->formulas, style, COLUMN_PLAYER);
}

void formula_print_layout(struct text *text, const struct game_family *family)
{
    for (int i = 0; i < family->named_parameter_count; i++) {
        const struct parameter *parameter = &family->parameters[i];

        text_printf(text, "#define RT_PARAMETER_AT_%s %d", as_c_name(text->arena, parameter->name), parameter->offset);
        if (parameter->rank == 1)
            text_printf(text, " /* %d numbers */", parameter->extents[0]);
        if (parameter->rank == 2)
            text_printf(text, " /* %d rows of %d */", parameter->extents[0], parameter->extents[1]);
        text_puts(text, "\n");
    }
    text_printf(text, "#define RT_PARAMETER_COUNT %d\n", family->parameter_count);
}
