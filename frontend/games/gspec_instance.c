#include "frontend/games/gspec_builder.h"

#include <math.h>
#include <string.h>

/* A short file can describe any amount of work; these bound it to 1 GiB and some seconds. */
enum { MOST_LIST_GAMES = 1 << 20, MOST_LIST_CELLS = 1 << 26, MOST_LIST_STEPS = 2000000000 };

static const struct literal *assigned(const struct gspec_builder *builder, const struct formula_array *array)
{
    for (int i = 0; i < builder->assignment_count; i++)
        if (builder->assignments[i].array == array)
            return &builder->assignments[i].literal;
    return NULL;
}

static bool set_size(struct gspec_builder *builder, struct location where, enum player player, int count)
{
    const struct gspec *spec = builder->spec;
    const int most = spec->strategies[player].extent.most, earlier = builder->sizes[player];

    if (count > most)
        return DIAG_FAIL(builder->scanning.diag, where, "this gives '%s' %d strategies; the family allows up to %d",
                         spec->players[player], count, most);
    if (earlier != 0 && earlier != count)
        return DIAG_FAIL(builder->scanning.diag, where,
                         "this gives '%s' %d strategies, but earlier in the instance it has %d", spec->players[player],
                         count, earlier);
    builder->sizes[player] = count;
    return true;
}

static bool assign_array(struct gspec_builder *builder, struct word name, const struct formula_array *array,
                         const struct literal *literal)
{
    int extents[2];

    if (assigned(builder, array))
        return DIAG_FAIL(builder->scanning.diag, name.where, "this instance has set '%s' already", name.text);
    for (int axis = 0; axis < 2; axis++) {
        const struct extent extent = array->extents[axis];
        const bool sets_size = extent.of_player && literal->rank == array->rank;

        if (sets_size && !set_size(builder, literal->where, extent.player, literal->extents[axis]))
            return false;
        extents[axis] = sets_size ? literal->extents[axis] : extent.most;
    }
    builder->assignments[builder->assignment_count++] = (struct assignment){array, *literal};
    return literal_check(builder, literal, array, extents);
}

bool gspec_assign(struct gspec_builder *builder, struct word name, const struct literal *literal)
{
    const struct symbol *symbol = gspec_find(builder, name);
    int count;

    if (!symbol)
        return false;
    if (symbol->kind == SYMBOL_ARRAY && symbol->array->is_parameter)
        return assign_array(builder, name, symbol->array, literal);
    if (symbol->kind != SYMBOL_PLAYER)
        return DIAG_FAIL(builder->scanning.diag, name.where, "'%s' is not an input, so an instance cannot set it",
                         name.text);
    if (literal->rank != 0)
        return DIAG_FAIL(builder->scanning.diag, name.where,
                         "`%s =` sets a number of strategies; a matrix goes after `payoff %s =`", name.text, name.text);
    return scanning_count(&builder->scanning, literal->where,
                          (struct numeral){literal->values[0], literal->spellings[0]}, "the number of strategies",
                          builder->spec->strategies[symbol->player].extent.most, &count) &&
           set_size(builder, literal->where, symbol->player, count);
}

bool gspec_assign_payoff(struct gspec_builder *builder, struct word player, const struct literal *literal)
{
    enum player paid;

    if (!gspec_find_player(builder, player, &paid))
        return false;
    if (!builder->spec->payoff_inputs[paid])
        return DIAG_FAIL(builder->scanning.diag, player.where,
                         "the payoff of '%s' is not `input`, so an instance cannot set it", player.text);
    return assign_array(builder, player, builder->spec->payoff_inputs[paid], literal);
}

static bool check_complete(const struct gspec_builder *builder, const struct game *game)
{
    const struct gspec *spec = builder->spec;

    for (int i = 0; i < spec->input_count; i++) {
        const struct formula_array *input = spec->inputs[i];
        const bool is_payoff = input == spec->payoff_inputs[ROW_PLAYER] || input == spec->payoff_inputs[COLUMN_PLAYER];

        if (!input->numbers.values && !assigned(builder, input)) {
            diag_error(builder->scanning.diag, game->where, "%s '%s' has no value",
                       is_payoff ? "the payoff of" : "input", input->name);
            diag_hint(builder->scanning.diag, "set it in `instance { %s%s = ... }`, here or in a file given with -i",
                      is_payoff ? "payoff " : "", input->name);
            return false;
        }
    }
    return true;
}

static struct numbers gather_parameters(const struct gspec_builder *builder, const struct game *game)
{
    const struct gspec *spec = builder->spec;
    const size_t count = (size_t)spec->family.parameter_count;
    double *values = ARENA_NEW(builder->scanning.arena, double, count);
    const char **spellings = ARENA_NEW(builder->scanning.arena, const char *, count);

    for (int i = 0; i < spec->input_count; i++) {
        const struct formula_array *input = spec->inputs[i];
        const struct literal *literal = assigned(builder, input);
        const struct numbers from = literal ? (struct numbers){literal->values, literal->spellings} : input->numbers;
        const int cols = extent_in(input->extents[1], game), pitch = input->extents[1].most;

        for (int row = 0; row < extent_in(input->extents[0], game); row++) {
            const int at = input->offset + row * pitch, from_at = row * (literal ? cols : pitch);

            memcpy(&values[at], &from.values[from_at], (size_t)cols * sizeof(double));
            memcpy((void *)&spellings[at], (const void *)&from.spellings[from_at], (size_t)cols * sizeof(char *));
        }
    }
    return (struct numbers){values, spellings};
}

static bool evaluate_payoffs(const struct gspec_builder *builder, struct game *game)
{
    const struct gspec *spec = builder->spec;
    double *matrices[PLAYER_COUNT], payoffs[PLAYER_COUNT];

    for (int player = 0; player < PLAYER_COUNT; player++) {
        matrices[player] = ARENA_NEW(builder->scanning.arena, double, (size_t)game->rows *(size_t)game->cols);
        game->payoffs[player].values = matrices[player];
    }
    for (int cell = 0; cell < game->rows * game->cols; cell++) {
        formula_evaluate(&spec->formulas, game, cell / game->cols, cell % game->cols, payoffs);
        for (int player = 0; player < PLAYER_COUNT; player++) {
            if (!(fabs(payoffs[player]) <= LARGEST_PAYOFF))
                return DIAG_FAIL(builder->scanning.diag, game->where,
                                 "the payoff of '%s' at i = %d, j = %d divides by zero or is larger than %g",
                                 spec->players[player], cell / game->cols + 1, cell % game->cols + 1, LARGEST_PAYOFF);
            matrices[player][cell] = payoffs[player];
        }
    }
    return true;
}

static bool fill_from_formulas(const struct gspec_builder *builder, struct game *game)
{
    struct game_list *list = builder->list;

    list->cells += (int64_t)game->rows * game->cols + builder->spec->family.parameter_count;
    if (list->cells > MOST_LIST_CELLS || list->cells * builder->spec->cell_steps > MOST_LIST_STEPS)
        return DIAG_FAIL(builder->scanning.diag, game->where,
                         "with this instance the batch passes %d cells or %d steps of its formulas; split it",
                         MOST_LIST_CELLS, MOST_LIST_STEPS);
    game->parameters = gather_parameters(builder, game);
    return evaluate_payoffs(builder, game);
}

bool gspec_finish_instance(struct gspec_builder *builder, struct location where, const char *name)
{
    const struct gspec *spec = builder->spec;
    struct game game = {
        .name = name ? name : arena_printf(builder->scanning.arena, "%s:%d", where.source->path, where.line),
        .where = where,
        .rows = builder->sizes[ROW_PLAYER] ? builder->sizes[ROW_PLAYER] : spec->family.rows,
        .cols = builder->sizes[COLUMN_PLAYER] ? builder->sizes[COLUMN_PLAYER] : spec->family.cols,
        .names = {spec->names[ROW_PLAYER], spec->names[COLUMN_PLAYER]},
    };

    if (!scanning_has_room(&builder->scanning, where, (size_t)builder->list->count, MOST_LIST_GAMES,
                           "games in this batch") ||
        !check_complete(builder, &game) || (spec->family.formulas && !fill_from_formulas(builder, &game)))
        return false;
    for (int player = 0; player < PLAYER_COUNT && !spec->family.formulas; player++) {
        const struct literal *matrix = assigned(builder, spec->payoff_inputs[player]);

        game.payoffs[player] = (struct numbers){matrix->values, matrix->spellings};
    }
    *ARENA_APPEND(builder->scanning.arena, builder->list->games, builder->list->count) = game;
    builder->assignment_count = builder->sizes[ROW_PLAYER] = builder->sizes[COLUMN_PLAYER] = 0;
    return true;
}

bool gspec_add_default(struct arena *arena, struct diag *diag, const struct gspec *spec, struct game_list *list)
{
    const struct source *source = spec->family.where.source;
    struct gspec_builder builder = {.scanning = scanning_start(arena, diag, source), .spec = spec, .list = list};

    return gspec_finish_instance(&builder, (struct location){.source = source}, spec->family.name);
}
