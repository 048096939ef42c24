#include "frontend/games/gspec_builder.h"

#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_CELL_STEPS = 10000 };

static const struct symbol *look_up(const struct gspec *spec, const char *name)
{
    for (int i = 0; i < spec->symbol_count; i++)
        if (strcmp(spec->symbols[i].name, name) == 0)
            return &spec->symbols[i];
    return NULL;
}

const struct symbol *gspec_find(struct gspec_builder *builder, struct word name)
{
    const struct gspec *spec = builder->spec;
    const struct symbol *symbol = look_up(spec, name.text);
    const char *names[MOST_NAMES];

    if (symbol)
        return symbol;
    for (int i = 0; i < spec->symbol_count; i++)
        names[i] = spec->symbols[i].name;
    const char *nearest = nearest_name(name.text, names, (size_t)spec->symbol_count);

    diag_error(builder->scanning.diag, name.where, "'%s' has not been declared", name.text);
    if (nearest)
        diag_hint(builder->scanning.diag, "did you mean '%s'?", nearest);
    return NULL;
}

bool gspec_find_player(struct gspec_builder *builder, struct word name, enum player *player)
{
    const struct symbol *symbol = gspec_find(builder, name);

    if (!symbol)
        return false;
    *player = symbol->player;
    return symbol->kind == SYMBOL_PLAYER ||
           DIAG_FAIL(builder->scanning.diag, name.where, "'%s' is not a player", name.text);
}

struct symbol *gspec_declare(struct gspec_builder *builder, struct word name, enum symbol_kind kind)
{
    struct gspec *spec = builder->draft;
    const struct symbol *earlier = look_up(spec, name.text);

    if (earlier) {
        diag_error(builder->scanning.diag, name.where, "'%s' was declared on line %d", name.text, earlier->where.line);
        if (earlier->kind == SYMBOL_INDEX && earlier->index->slot < PLAYER_COUNT)
            diag_hint(builder->scanning.diag, "i is the first player's strategy, and j the second's");
        return NULL;
    }
    if (spec->symbol_count == MOST_NAMES) {
        diag_error(builder->scanning.diag, name.where, "a family may declare at most %d names", MOST_NAMES);
        return NULL;
    }
    spec->symbols[spec->symbol_count] = (struct symbol){.name = name.text, .where = name.where, .kind = kind};
    return &spec->symbols[spec->symbol_count++];
}

bool gspec_may_declare(struct gspec_builder *builder, struct location where)
{
    return builder->draft || DIAG_FAIL(builder->scanning.diag, where,
                                       "the family is in %s; this file may hold only "
                                       "instances of it",
                                       builder->spec->family.where.source->path);
}

bool gspec_declare_player(struct gspec_builder *builder, struct word name, const char *title, int count,
                          const char *const *strategies)
{
    struct gspec *spec = builder->draft;
    const enum player player = spec->player_count == 0 ? ROW_PLAYER : COLUMN_PLAYER;
    const struct word index_name = {player == ROW_PLAYER ? "i" : "j", name.where};

    if (spec->player_count == PLAYER_COUNT)
        return DIAG_FAIL(builder->scanning.diag, name.where, "this is a third player; tilec solves games of two");
    struct symbol *index = gspec_declare(builder, index_name, SYMBOL_INDEX);

    if (!index)
        return false;
    spec->strategies[player] = (struct formula_index){index_name.text, {count, true, player}, (int)player};
    index->index = &spec->strategies[player];
    struct symbol *symbol = gspec_declare(builder, name, SYMBOL_PLAYER);

    if (!symbol)
        return false;
    symbol->player = player;
    spec->players[player] = name.text;
    spec->names[player] = (struct player_names){title ? title : name.text, strategies};
    spec->player_count++;
    spec->family.where = name.where;
    return true;
}

bool gspec_extent_of_number(struct gspec_builder *builder, struct location where, struct numeral number,
                            struct extent *extent)
{
    *extent = (struct extent){0};
    return scanning_count(&builder->scanning, where, number, "a size", MOST_STRATEGIES, &extent->most);
}

bool gspec_extent_of_name(struct gspec_builder *builder, struct word name, struct extent *extent)
{
    const struct symbol *symbol = gspec_find(builder, name);

    if (!symbol)
        return false;
    if (symbol->kind == SYMBOL_CONSTANT)
        return gspec_extent_of_number(builder, name.where, symbol->constant, extent);
    if (symbol->kind != SYMBOL_PLAYER)
        return DIAG_FAIL(builder->scanning.diag, name.where,
                         "a size is a number, a constant or a player, and '%s' is none of these", name.text);
    *extent = builder->spec->strategies[symbol->player].extent;
    return true;
}

static const struct formula_array *new_array(struct gspec_builder *builder, struct word name, struct array_shape shape,
                                             bool is_input, const struct literal *contents)
{
    struct arena *arena = builder->scanning.arena;
    struct gspec *spec = builder->draft;
    struct game_family *family = &spec->family;
    struct formula_array *array = ARENA_NEW(arena, struct formula_array, 1);
    int extents[2];

    *array = (struct formula_array){.name = name.text, .rank = shape.rank, .is_parameter = is_input};
    for (int axis = 0; axis < 2; axis++) {
        array->extents[axis] = axis < shape.rank ? shape.extents[axis] : (struct extent){.most = 1};
        extents[axis] = array->extents[axis].most;
    }
    if (contents && !literal_check(builder, contents, array, extents))
        return NULL;
    if (contents)
        array->numbers = (struct numbers){contents->values, contents->spellings};
    if (!is_input)
        return array;
    array->offset = family->parameter_count;
    family->parameter_count += formula_array_size(array);
    if (family->parameter_count > MOST_PARAMETERS) {
        diag_error(builder->scanning.diag, name.where, "the inputs come to more than %d numbers", MOST_PARAMETERS);
        return NULL;
    }
    *ARENA_APPEND(arena, spec->inputs, spec->input_count) = array;
    *ARENA_APPEND(arena, builder->parameters, family->named_parameter_count) =
        (struct parameter){array->name, array->offset, array->rank, {extents[0], extents[1]}};
    return array;
}

bool gspec_declare_array(struct gspec_builder *builder, struct word name, struct array_shape shape, bool is_input,
                         const struct literal *contents)
{
    const bool is_constant = contents && !is_input && shape.rank == 0;
    struct symbol *symbol = gspec_declare(builder, name, is_constant ? SYMBOL_CONSTANT : SYMBOL_ARRAY);

    if (!symbol)
        return false;
    symbol->array = new_array(builder, name, shape, is_input, contents);
    if (symbol->array && is_constant)
        symbol->constant = (struct numeral){contents->values[0], contents->spellings[0]};
    return symbol->array != NULL;
}

bool gspec_declare_let(struct gspec_builder *builder, struct word name, const struct formula *formula)
{
    struct formulas *formulas = &builder->draft->formulas;
    struct symbol *symbol = gspec_declare(builder, name, SYMBOL_LET);

    if (!symbol)
        return false;
    symbol->let = formulas->let_count;
    *ARENA_APPEND(builder->scanning.arena, builder->lets, formulas->let_count) =
        (struct formula_let){name.text, formula};
    formulas->lets = builder->lets;
    return true;
}

static bool find_unpaid_player(struct gspec_builder *builder, struct word name, enum player *player)
{
    if (builder->spec->player_count < PLAYER_COUNT)
        return DIAG_FAIL(builder->scanning.diag, name.where, "declare both players before any payoff");
    if (!gspec_find_player(builder, name, player))
        return false;
    return !builder->spec->formulas.payoffs[*player] ||
           DIAG_FAIL(builder->scanning.diag, name.where, "'%s' has a payoff already", name.text);
}

bool gspec_set_payoff(struct gspec_builder *builder, struct word player, const struct formula *formula)
{
    enum player paid;

    if (!find_unpaid_player(builder, player, &paid))
        return false;
    builder->draft->formulas.payoffs[paid] = formula;
    return true;
}

bool gspec_set_payoff_matrix(struct gspec_builder *builder, struct word player, const struct literal *matrix)
{
    struct gspec *spec = builder->draft;
    const struct array_shape shape = {2, {spec->strategies[ROW_PLAYER].extent, spec->strategies[COLUMN_PLAYER].extent}};
    enum player paid;

    if (!find_unpaid_player(builder, player, &paid))
        return false;
    const struct formula_array *array = new_array(builder, player, shape, !matrix, matrix);

    if (!array)
        return false;
    spec->payoff_inputs[paid] = matrix ? NULL : array;
    spec->formulas.payoffs[paid] = gspec_cell(builder, array);
    return true;
}

bool gspec_finish_family(struct gspec_builder *builder, struct location where)
{
    struct diag *diag = builder->scanning.diag;
    struct gspec *spec = builder->draft;

    if (!spec)
        return true;
    struct game_family *family = &spec->family;

    if (spec->player_count < PLAYER_COUNT) {
        diag_error(diag, where, "a family needs two players, and this one has %d", spec->player_count);
        diag_hint(diag, "a file of instances goes after its family's file, or after -i");
        return false;
    }
    for (int player = 0; player < PLAYER_COUNT; player++)
        if (!spec->formulas.payoffs[player])
            return DIAG_FAIL(diag, where, "there is no `payoff %s = ...`", spec->players[player]);
    family->rows = spec->strategies[ROW_PLAYER].extent.most;
    family->cols = spec->strategies[COLUMN_PLAYER].extent.most;
    if (spec->payoff_inputs[ROW_PLAYER] && spec->payoff_inputs[COLUMN_PLAYER]) {
        family->parameter_count = family->named_parameter_count = 0;
        return spec->input_count == PLAYER_COUNT ||
               DIAG_FAIL(diag, where, "both payoffs are `input`, so nothing would read the family's other inputs");
    }
    family->formulas = &spec->formulas;
    family->parameters = builder->parameters;
    spec->cell_steps = formula_cost(&spec->formulas).steps;
    return spec->cell_steps <= MOST_CELL_STEPS ||
           DIAG_FAIL(diag, where, "the payoffs of one cell take %" PRId64 " steps; the limit is %d", spec->cell_steps,
                     MOST_CELL_STEPS);
}

const struct game_family *gspec_family(const struct gspec *spec)
{
    return &spec->family;
}
