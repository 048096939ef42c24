#include "frontend/games/gspec_builder.h"

#include "support/integers.h"

enum { MOST_OPERATIONS = 1 << 20 }; /* in a whole file */

static const struct formula *new_node(struct gspec_builder *builder, struct location where, struct formula node)
{
    struct formula *copy = ARENA_NEW(builder->scanning.arena, struct formula, 1);

    for (size_t i = 0; i < COUNT_OF(node.operands) && node.operands[i]; i++)
        node.depth = max_int(node.depth, node.operands[i]->depth + 1);
    if (node.depth > MOST_DEPTH) {
        diag_error(builder->scanning.diag, where, "this formula is more than %d operations deep, its lets included",
                   MOST_DEPTH);
        return NULL;
    }
    *copy = node;
    return copy;
}

const struct formula *gspec_number(struct gspec_builder *builder, struct numeral number)
{
    return new_node(builder, NOWHERE,
                    (struct formula){.op = FORMULA_NUMBER, .value = number.value, .spelling = number.spelling});
}

const struct formula *gspec_operation(struct gspec_builder *builder, struct location where, enum formula_op op,
                                      const struct formula *a, const struct formula *b, const struct formula *c)
{
    if (!scanning_has_room(&builder->scanning, where, builder->operation_count++, MOST_OPERATIONS, "operations"))
        return NULL;
    return new_node(builder, where, (struct formula){.op = op, .operands = {a, b, c}});
}

static const char *describe_extent(const struct gspec_builder *builder, struct extent extent)
{
    if (extent.of_player)
        return arena_printf(builder->scanning.arena, "the strategies of '%s'", builder->spec->players[extent.player]);
    return arena_printf(builder->scanning.arena, "1 to %d", extent.most);
}

/* Subscripts are proved to be in range here, so that nothing is checked on a device. */
static bool check_subscript(struct gspec_builder *builder, struct word name, const struct formula *subscript,
                            struct extent extent)
{
    struct diag *diag = builder->scanning.diag;
    int position;

    if (subscript->op == FORMULA_NUMBER)
        return scanning_count(&builder->scanning, name.where, (struct numeral){subscript->value, subscript->spelling},
                              extent.of_player ? "a subscript that every instance has" : "this subscript",
                              extent.of_player ? 1 : extent.most, &position);
    if (subscript->op != FORMULA_INDEX)
        return DIAG_FAIL(diag, name.where, "a subscript is i, j, the index of a sum, or a whole number");
    const struct extent range = subscript->index->extent;

    if (extent.of_player ? range.of_player && range.player == extent.player : range.most <= extent.most)
        return true;
    return DIAG_FAIL(diag, name.where, "this subscript of '%s' runs over %s, but %s runs over %s", name.text,
                     describe_extent(builder, extent), subscript->index->name, describe_extent(builder, range));
}

const struct formula *gspec_reference(struct gspec_builder *builder, struct word name, const struct formula *first,
                                      const struct formula *second)
{
    static const enum formula_op ops[] = {
        [SYMBOL_PLAYER] = FORMULA_STRATEGIES, [SYMBOL_INDEX] = FORMULA_INDEX, [SYMBOL_CONSTANT] = FORMULA_NUMBER,
        [SYMBOL_ARRAY] = FORMULA_READ,        [SYMBOL_LET] = FORMULA_LET,
    };
    const struct symbol *symbol = gspec_find(builder, name);

    if (!symbol)
        return NULL;
    const int rank = symbol->kind == SYMBOL_ARRAY ? symbol->array->rank : 0, given = (first != NULL) + (second != NULL);
    const struct formula node = {
        .op = ops[symbol->kind],
        .operands = {first, second},
        .depth = symbol->kind == SYMBOL_LET ? builder->lets[symbol->let].formula->depth + 1 : 0,
        .value = symbol->constant.value,
        .spelling = symbol->constant.spelling,
        .index = symbol->index,
        .player = symbol->player,
        .array = symbol->array,
        .let = symbol->let,
    };

    if (given != rank) {
        diag_error(builder->scanning.diag, name.where, "'%s' takes %d subscript%s, not %d", name.text, rank,
                   rank == 1 ? "" : "s", given);
        return NULL;
    }
    if ((first && !check_subscript(builder, name, first, symbol->array->extents[0])) ||
        (second && !check_subscript(builder, name, second, symbol->array->extents[1])))
        return NULL;
    return new_node(builder, name.where, node);
}

const struct formula *gspec_cell(struct gspec_builder *builder, const struct formula_array *array)
{
    struct formula read = {.op = FORMULA_READ, .array = array};

    for (int player = 0; player < PLAYER_COUNT; player++)
        read.operands[player] = new_node(
            builder, NOWHERE, (struct formula){.op = FORMULA_INDEX, .index = &builder->spec->strategies[player]});
    return new_node(builder, NOWHERE, read);
}

bool gspec_open_sum(struct gspec_builder *builder, struct word index, struct extent extent)
{
    struct formula_index *variable = ARENA_NEW(builder->scanning.arena, struct formula_index, 1);

    if (PLAYER_COUNT + builder->open_sums == MOST_INDICES)
        return DIAG_FAIL(builder->scanning.diag, index.where, "sums may be nested %d deep at most", builder->open_sums);
    struct symbol *symbol = gspec_declare(builder, index, SYMBOL_INDEX);

    if (!symbol)
        return false;
    *variable = (struct formula_index){index.text, extent, PLAYER_COUNT + builder->open_sums++};
    symbol->index = variable;
    return true;
}

const struct formula *gspec_close_sum(struct gspec_builder *builder, struct location where, const struct formula *term)
{
    struct gspec *spec = builder->draft;
    const struct formula_index *index = spec->symbols[--spec->symbol_count].index;

    builder->open_sums--;
    return new_node(builder, where, (struct formula){.op = FORMULA_SUM, .operands = {term}, .index = index});
}
