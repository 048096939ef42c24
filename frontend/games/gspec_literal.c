#include "frontend/games/gspec_builder.h"

#include "ir/numeral.h"

bool literal_numeral(struct gspec_builder *builder, struct location where, const char *spelling,
                     struct numeral *numeral)
{
    numeral->spelling = spelling;
    return numeral_read(builder->scanning.diag, where, spelling, &numeral->value);
}

bool literal_add(struct gspec_builder *builder, struct location where, struct numeral numeral)
{
    struct literal *literal = &builder->literal;
    int count = literal->count;

    if (!scanning_has_room(&builder->scanning, where, (size_t)count, MOST_CELLS, "numbers here"))
        return false;
    *ARENA_APPEND(builder->scanning.arena, literal->values, count) = numeral.value;
    *ARENA_APPEND(builder->scanning.arena, literal->spellings, literal->count) = numeral.spelling;
    return true;
}

bool literal_end_row(struct gspec_builder *builder, struct location where)
{
    struct literal *literal = &builder->literal;
    const int length = literal->count - literal->extents[0] * literal->extents[1];

    if (literal->extents[0] > 0 && length != literal->extents[1]) {
        diag_error(builder->scanning.diag, where, "this row has %d numbers, and the first has %d", length,
                   literal->extents[1]);
        diag_hint_decimal_comma(builder->scanning.diag, line_at(where));
        return false;
    }
    literal->extents[0]++;
    literal->extents[1] = length;
    return true;
}

struct literal literal_finish(struct gspec_builder *builder, struct location where, int rank)
{
    struct literal literal = builder->literal;

    literal.where = where;
    literal.rank = rank;
    if (rank < 2) {
        literal.extents[0] = literal.count;
        literal.extents[1] = 1;
    }
    builder->literal = (struct literal){0};
    return literal;
}

static const char *describe(struct arena *arena, int rank, const int extents[2])
{
    if (rank == 0)
        return "one number";
    if (rank == 1)
        return arena_printf(arena, "a list of %d", extents[0]);
    return arena_printf(arena, "a %d x %d matrix", extents[0], extents[1]);
}

bool literal_check(struct gspec_builder *builder, const struct literal *literal, const struct formula_array *array,
                   const int extents[2])
{
    struct arena *arena = builder->scanning.arena;

    if (literal->rank == array->rank && literal->extents[0] == extents[0] && literal->extents[1] == extents[1])
        return true;
    diag_error(builder->scanning.diag, literal->where, "'%s' takes %s, and this is %s", array->name,
               describe(arena, array->rank, extents), describe(arena, literal->rank, literal->extents));
    if (literal->count > extents[0] * extents[1])
        diag_hint_decimal_comma(builder->scanning.diag, line_at(literal->where));
    return false;
}
