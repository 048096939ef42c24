#include "frontend/games/game_builder.h"

#include "support/integers.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct payoff_store {
    double *values[PLAYER_COUNT];
    const char **spellings[PLAYER_COUNT];
};

static struct payoff_store allocate_payoffs(struct game_builder *builder)
{
    struct game *game = builder->game;
    const size_t cells = (size_t)game->rows * (size_t)game->cols;
    struct payoff_store store;

    for (int player = 0; player < PLAYER_COUNT; player++) {
        store.values[player] = ARENA_NEW(builder->scanning.arena, double, cells);
        store.spellings[player] = ARENA_NEW(builder->scanning.arena, const char *, cells);
        game->payoffs[player] = (struct numbers){store.values[player], store.spellings[player]};
    }
    return store;
}

static void store_payoff(const struct payoff_store *store, int player, int cell, struct numeral payoff)
{
    store->values[player][cell] = payoff.value;
    store->spellings[player][cell] = payoff.spelling;
}

static void store_cell(const struct payoff_store *store, int cell, const struct tuple *payoffs)
{
    for (int player = 0; player < PLAYER_COUNT; player++)
        store_payoff(store, player, cell, payoffs->items[player]);
}

/* The cell that comes at `position` when the row changes fastest. */
static int cell_by_columns(const struct game *game, int position)
{
    return position % game->rows * game->cols + position / game->rows;
}

static struct location place_of(const struct game_builder *builder, size_t number)
{
    struct location where = builder->scanning.next;

    if (builder->number_count > 0) {
        const struct placed_numeral *placed =
            &builder->numbers[number < builder->number_count ? number : builder->number_count - 1];

        where.line = placed->line;
        where.column = placed->column;
    }
    return where;
}

static struct numeral whole_numeral(struct game_builder *builder, long value)
{
    return (struct numeral){(double)value, arena_printf(builder->scanning.arena, "%ld", value)};
}

void tuple_add(struct tuple *tuple, struct numeral numeral)
{
    if (tuple->count < PLAYER_COUNT)
        tuple->items[tuple->count] = numeral;
    tuple->count++;
}

void builder_add_number(struct game_builder *builder, struct location where, struct numeral numeral)
{
    *ARENA_APPEND(builder->scanning.arena, builder->numbers, builder->number_count) =
        (struct placed_numeral){numeral, where.line, where.column};
}

static bool check_two_players(struct game_builder *builder, struct location where, int count)
{
    if (count == PLAYER_COUNT)
        return true;
    return DIAG_FAIL(builder->scanning.diag, where, "this game has %d player%s; tilec solves games of two players",
                     count, count == 1 ? "" : "s");
}

bool builder_add_cell(struct game_builder *builder, const struct tuple *profile, struct tuple payoffs)
{
    struct scanning *scanning = &builder->scanning;

    if (!scanning_has_room(scanning, payoffs.where, builder->cell_count, MOST_CELLS, "pairs of payoffs"))
        return false;
    if (profile && !check_two_players(builder, profile->where, profile->count))
        return false;
    if (payoffs.count != PLAYER_COUNT) {
        diag_error(scanning->diag, payoffs.where, "expected 2 payoffs here, one for each player, but found %d",
                   payoffs.count);
        if (payoffs.count > PLAYER_COUNT)
            diag_hint(scanning->diag, "a comma separates numbers, so a decimal comma must be a point");
        return false;
    }
    if (profile)
        *ARENA_APPEND(scanning->arena, builder->profiles, builder->profile_count) = *profile;
    *ARENA_APPEND(scanning->arena, builder->cells, builder->cell_count) = payoffs;
    return true;
}

void builder_read_comment(struct game_builder *builder, struct location where, const char *comment)
{
    static const char key[] = "Actions:";
    char *end;

    comment += strspn(comment, "#/ \t");
    if (!starts_with(comment, key) || builder->declared.count > 0)
        return;
    builder->declared.where = where;
    for (comment += strlen(key);; comment = end) {
        const long count = strtol(comment, &end, 10);

        if (end == comment)
            return;
        tuple_add(&builder->declared, whole_numeral(builder, count));
    }
}

bool builder_set_players(struct game_builder *builder, struct location where, struct name_list players)
{
    if (!check_two_players(builder, where, players.count))
        return false;
    for (int player = 0; player < PLAYER_COUNT; player++)
        if (*players.names[player])
            builder->game->names[player].player = players.names[player];
    return true;
}

bool builder_set_sizes(struct game_builder *builder, struct tuple sizes)
{
    struct game *game = builder->game;

    if (sizes.count != PLAYER_COUNT)
        return DIAG_FAIL(builder->scanning.diag, sizes.where, "expected the strategies of 2 players, but found %d",
                         sizes.count);
    game->where = sizes.where;
    return scanning_count(&builder->scanning, sizes.where, sizes.items[ROW_PLAYER],
                          "the first player's number of strategies", MOST_STRATEGIES, &game->rows) &&
           scanning_count(&builder->scanning, sizes.where, sizes.items[COLUMN_PLAYER],
                          "the second player's number of strategies", MOST_STRATEGIES, &game->cols);
}

void builder_add_strategies(struct game_builder *builder, struct tuple *sizes, struct name_list strategies)
{
    if (sizes->count < PLAYER_COUNT)
        builder->game->names[sizes->count].strategies = strategies.names;
    tuple_add(sizes, whole_numeral(builder, strategies.count));
}

/* The numbers from `first` on must be `per_cell` for each cell. */
static bool check_count(struct game_builder *builder, size_t first, int per_cell, const char *what)
{
    const struct game *game = builder->game;
    const size_t needed = (size_t)game->rows * (size_t)game->cols * (size_t)per_cell;
    const size_t found = builder->number_count - first;

    if (found == needed)
        return true;
    return DIAG_FAIL(builder->scanning.diag, place_of(builder, first + needed),
                     "too %s %s: a %d x %d game has %zu, and this file has %zu", found < needed ? "few" : "many", what,
                     game->rows, game->cols, needed, found);
}

bool builder_finish_nfg_payoffs(struct game_builder *builder)
{
    if (!check_count(builder, 0, PLAYER_COUNT, "payoffs"))
        return false;
    const struct payoff_store store = allocate_payoffs(builder);

    for (int i = 0; i < (int)builder->number_count; i++)
        store_payoff(&store, i % PLAYER_COUNT, cell_by_columns(builder->game, i / PLAYER_COUNT),
                     builder->numbers[i].numeral);
    return true;
}

bool builder_finish_nfg_outcomes(struct game_builder *builder)
{
    static const struct tuple nothing = {.items = {{0, "0"}, {0, "0"}}};

    if (!check_count(builder, 0, 1, "outcome numbers"))
        return false;
    const struct payoff_store store = allocate_payoffs(builder);

    for (size_t i = 0; i < builder->number_count; i++) {
        const struct numeral outcome = builder->numbers[i].numeral;

        if (outcome.value < 0 || outcome.value > (double)builder->cell_count || outcome.value != floor(outcome.value))
            return DIAG_FAIL(builder->scanning.diag, place_of(builder, i),
                             "there is no outcome %s: the file lists %zu, and 0 stands for no payoff", outcome.spelling,
                             builder->cell_count);
        store_cell(&store, cell_by_columns(builder->game, (int)i),
                   outcome.value == 0 ? &nothing : &builder->cells[(size_t)outcome.value - 1]);
    }
    return true;
}

/* The size that a GAMUT header declares, or without one the size that the body shows. */
static bool set_gamut_sizes(struct game_builder *builder, long rows, long cols)
{
    const struct tuple shown = {
        {whole_numeral(builder, rows), whole_numeral(builder, cols)}, PLAYER_COUNT, builder->cells[0].where};

    if (builder->declared.count == 0)
        return builder_set_sizes(builder, shown);
    return check_two_players(builder, builder->declared.where, builder->declared.count) &&
           builder_set_sizes(builder, builder->declared);
}

static bool read_profile(struct game_builder *builder, const struct tuple *profile, int rows, int cols, int *row,
                         int *col)
{
    return scanning_count(&builder->scanning, profile->where, profile->items[ROW_PLAYER], "the first player's strategy",
                          rows, row) &&
           scanning_count(&builder->scanning, profile->where, profile->items[COLUMN_PLAYER],
                          "the second player's strategy", cols, col);
}

bool builder_finish_profiles(struct game_builder *builder)
{
    const struct game *game = builder->game;
    int rows = 0, cols = 0, row, col;

    for (size_t i = 0; i < builder->profile_count; i++) {
        if (!read_profile(builder, &builder->profiles[i], MOST_STRATEGIES, MOST_STRATEGIES, &row, &col))
            return false;
        rows = max_int(rows, row);
        cols = max_int(cols, col);
    }
    if (!set_gamut_sizes(builder, rows, cols))
        return false;
    const struct payoff_store store = allocate_payoffs(builder);

    for (size_t i = 0; i < builder->profile_count; i++) {
        if (!read_profile(builder, &builder->profiles[i], game->rows, game->cols, &row, &col))
            return false;
        const int cell = (row - 1) * game->cols + col - 1;

        if (store.spellings[ROW_PLAYER][cell])
            return DIAG_FAIL(builder->scanning.diag, builder->profiles[i].where, "[%d %d] has payoffs already", row,
                             col);
        store_cell(&store, cell, &builder->cells[i]);
    }
    for (int cell = 0; cell < game->rows * game->cols; cell++)
        if (!store.spellings[ROW_PLAYER][cell])
            return DIAG_FAIL(builder->scanning.diag, builder->profiles[builder->profile_count - 1].where,
                             "too few payoffs: the game is %d x %d, and [%d %d] has none", game->rows, game->cols,
                             cell / game->cols + 1, cell % game->cols + 1);
    return true;
}

static int cells_on_line(const struct game_builder *builder, size_t first)
{
    size_t end = first;

    while (end < builder->cell_count && builder->cells[end].where.line == builder->cells[first].where.line)
        end++;
    return (int)(end - first);
}

bool builder_finish_table(struct game_builder *builder)
{
    const struct game *game = builder->game;
    struct diag *diag = builder->scanning.diag;
    int rows = 0;

    for (size_t first = 0; first < builder->cell_count; first += (size_t)cells_on_line(builder, first))
        rows++;
    if (!set_gamut_sizes(builder, rows, cells_on_line(builder, 0)))
        return false;
    for (size_t first = 0; first < builder->cell_count; first += (size_t)game->cols)
        if (cells_on_line(builder, first) != game->cols)
            return DIAG_FAIL(diag, builder->cells[first].where, "this row has %d pairs of payoffs, not %d",
                             cells_on_line(builder, first), game->cols);
    if (rows != game->rows)
        return DIAG_FAIL(diag, builder->cells[builder->cell_count - 1].where,
                         "the file has %d rows of payoffs, and its header says %d", rows, game->rows);
    const struct payoff_store store = allocate_payoffs(builder);

    for (size_t cell = 0; cell < builder->cell_count; cell++)
        store_cell(&store, (int)cell, &builder->cells[cell]);
    return true;
}

static size_t numbers_on_line(const struct game_builder *builder, size_t first)
{
    size_t end = first;

    while (end < builder->number_count && builder->numbers[end].line == builder->numbers[first].line)
        end++;
    return end - first;
}

/* GAMUT's GTOutput has the number of players on a line of its own and their sizes on the next. lrsnash has `m n`. */
bool builder_finish_numbers(struct game_builder *builder)
{
    const struct game *game = builder->game;
    const size_t second_line = numbers_on_line(builder, 1);
    const bool is_gamut = numbers_on_line(builder, 0) == 1 && second_line >= PLAYER_COUNT &&
                          builder->numbers[0].numeral.value == (double)second_line;
    const size_t sizes_at = is_gamut ? 1 : 0, first = sizes_at + PLAYER_COUNT;
    struct tuple sizes = {.where = place_of(builder, sizes_at)};

    if (is_gamut && !check_two_players(builder, place_of(builder, 0), (int)second_line))
        return false;
    for (size_t i = sizes_at; i < first && i < builder->number_count; i++)
        tuple_add(&sizes, builder->numbers[i].numeral);
    if (!builder_set_sizes(builder, sizes) || !check_count(builder, first, PLAYER_COUNT, "payoffs")) {
        if (!is_gamut)
            diag_hint(builder->scanning.diag, "a file of bare numbers is read as lrsnash's input: the numbers of rows "
                                              "and of columns, then each player's matrix, row by row");
        return false;
    }
    const struct payoff_store store = allocate_payoffs(builder);
    const int cells = game->rows * game->cols;

    for (int i = 0; i < PLAYER_COUNT * cells; i++)
        store_payoff(&store, i / cells, is_gamut ? cell_by_columns(game, i % cells) : i % cells,
                     builder->numbers[first + (size_t)i].numeral);
    return true;
}
