#include "frontend/games/game_file.h"
#include "ir/numeral.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/harness.h"

#include <string.h>

/* One 2 x 3 game, in every format. */
static const double payoffs[PLAYER_COUNT][6] = {{1, 2, 3, 4, 5, -2.5}, {10, 20, 30, 40, 50, 0.06}};
static const char *const spellings[] = {
    "NFG 1 R \"t\" { \"a\" \"b\" } { 2 3 }\n\n1 10 4 40 2 20 5 50 3 30 -5/2 6e-2\n",
    "NFG 1 D \"t\" { \"a\" \"b\" }\n{ { \"u\" \"d\" }\n{ \"l\" \"m\" \"r\" }\n}\n\"\"\n{\n{ \"\" -2.5, .06 }\n"
    "{ \"\" 3 30 }{ \"\" 5, 50 }{ \"\" 2, 20 }{ \"\" 4, 40 }{ \"\" 1., +10 }\n}\n6 5 4 3 2 1\n",
    "# Players:\t2\n# Actions:\t2 3\n[1  1] :\t[ 1 10 ]\n[2  1] :\t[ 4 40 ]\n[1  2] :\t[ 2 20 ]\n[2  2] :\t[ 5 50 ]\n"
    "[1  3] :\t[ 3 30 ]\n[2  3] :\t[ -2.5 6.0E-2 ]\n",
    "// GAMUT\n\n// Actions:\t2 3\n(1, 10)\t(2, 20)\t(3, 30)\n(4, 40)\t(5, 50)\t(-2.5, 0.06)\n",
    "2\n2 3\n1 4 2 5 3 -2.5\n10 40 20 50 30 0.06\n",
    "2 3\n\n1 2 3\n4 5 -5/2\n\n10 20 30\n40 50 3/50\n",
};

static bool read_path(const char *path, struct game *game)
{
    const struct source *source = source_read(test_arena, test_diag, path, 1 << 24);

    return source && game_file_read(test_arena, test_diag, source, game);
}

static void check_reads(const char *text)
{
    struct game game;

    REQUIRE(read_path(scratch_file("game", text), &game), "refused:\n%s", text);
    REQUIRE(game.rows == 2 && game.cols == 3, "%d x %d:\n%s", game.rows, game.cols, text);
    for (int i = 0; i < 12; i++)
        CHECK(game.payoffs[i / 6].values[i % 6] == payoffs[i / 6][i % 6], "payoff %d of\n%s", i, text);
}

static const char *with_line_ends(const char *text, const char *end)
{
    struct text saved = {.arena = test_arena};

    for (; *text; text++)
        text_append(&saved, *text == '\n' ? end : text, *text == '\n' ? strlen(end) : 1);
    return text_string(&saved);
}

TEST(every_format_reads_the_same_however_it_was_saved)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        check_reads(spellings[i]);
        check_reads(with_line_ends(spellings[i], "\r\n"));
        check_reads(with_line_ends(spellings[i], " \t\n\n"));
        check_reads(with_line_ends(spellings[i], "\xC2\xA0\n"));
        check_reads(arena_printf(test_arena, "\xEF\xBB\xBF%s", spellings[i]));
        check_reads(arena_copy_text(test_arena, spellings[i], strlen(spellings[i]) - 1));
    }
}

TEST(names_are_kept_and_outcome_zero_pays_nothing)
{
    struct game game;

    REQUIRE(read_path(scratch_file("game",
                                   "NFG 1 R \"two\nlines\" {\"Zo\xC3\xAB\" \"\"} {{\"say \\\"no\\\"\"} {\"#l\" \"r\"}}"
                                   "{{\"\" 7 8}} 0 1"),
                      &game),
            "refused");
    CU_ASSERT_STRING_EQUAL(game.names[ROW_PLAYER].player, "Zo\xC3\xAB");
    CU_ASSERT_STRING_EQUAL(game.names[COLUMN_PLAYER].player, "Player 2");
    CU_ASSERT_STRING_EQUAL(game.names[ROW_PLAYER].strategies[0], "say \"no\"");
    CU_ASSERT_STRING_EQUAL(game.names[COLUMN_PLAYER].strategies[0], "#l");
    CU_ASSERT(game.payoffs[COLUMN_PLAYER].values[0] == 0 && game.payoffs[COLUMN_PLAYER].values[1] == 8);
}

#define NFG "NFG 1 R \"\" { \"a\" \"b\" } "

TEST(a_refusal_gives_the_position_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", ":1:1: error: this file holds no game"},
        {"hello", ":1:1: error: this file holds no game"},
        {"EFG 2 R", ":1:1: error: this game is in extensive form"},
        {"NFG 2 R", ":1:5: error: tilec reads version 1"},
        {"NFG 1 R \"\" { \"a\" \"b\" \"c\" } { 1 1 1 } 0 0 0", ":1:12: error: this game has 3 players"},
        {"NFG 1 R \"open", ":1:9: error: this string has no closing quote"},
        {NFG "{ 1 2 }\n1 2 3", ":2:5: error: too few payoffs: a 1 x 2 game has 4, and this file has 3"},
        {NFG "{ 1 1 }\n1 2\n3 4", ":3:1: error: too many payoffs"},
        {NFG "{ 2048 2048 }\n1 2", "a 2048 x 2048 game has 8388608, and this file has 2"},
        {NFG "{ 2049 1 }",
         ":1:26: error: the first player's number of strategies must be a whole number from 1 to 2048"},
        {NFG "{ 1 0 }", "the second player's number of strategies must be"},
        {NFG "{ 1 1 }\n1,5 2", "a decimal comma must be a point"},
        {NFG "{ 1 1 }\n1-2", ":2:1: error: unexpected '1-2'"},
        {NFG "{ 1 1 }\n1 NaN", ":2:3: error: unexpected 'NaN'"},
        {NFG "{ 1 1 }\n1 1/0", ":2:3: error: 1/0 divides by zero"},
        {NFG "{ 1 1 }\n1 1e999999999999", ":2:3: error: 1e999999999999 is out of range"},
        {NFG "{ 1 1 }\n{ { \"\" 1 2 } }\n2", ":3:1: error: there is no outcome 2"},
        {NFG "{ 1 1 }\n{ { \"\" 1 } }\n1", ":2:8: error: expected 2 payoffs here"},
        {"[1 1 1] : [0 0 0]", ":1:2: error: this game has 3 players"},
        {"[1 1] : [0 0]\n[1 1] : [0 0]", ":2:2: error: [1 1] has payoffs already"},
        {"# Actions: 2 1\n[1 1] : [0 0]", ":2:2: error: too few payoffs: the game is 2 x 1, and [2 1] has none"},
        {"(1, 2) (3, 4)\n(5, 6)", ":2:2: error: this row has 1 pairs of payoffs, not 2"},
        {"// Actions: 2 1\n(1, 2)", "the file has 1 rows of payoffs, and its header says 2"},
        {"3\n1 1 1\n0\n0\n0", ":1:1: error: this game has 3 players"},
        {"2 2\n1 2 3 4\n5 6 7", ":3:5: error: too few payoffs"},
    };
    struct game game;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!read_path(scratch_file("game", cases[i][0]), &game), "accepted %s", cases[i][0]);
        CHECK_CONTAINS(test_messages(), cases[i][1]);
    }
}

TEST(a_game_file_cut_anywhere_is_read_or_refused_with_a_message)
{
    struct game game;

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        for (size_t length = 0; spellings[i][length]; length++) {
            const struct source source = {"cut", arena_copy_text(test_arena, spellings[i], length), length};
            const bool was_read = game_file_read(test_arena, test_diag, &source, &game);

            CHECK(was_read == !strstr(test_messages(), "error:"), "%s", source.text);
            CHECK(!was_read || (game.rows == 2 && game.cols == 3), "part of a game was read from\n%s", source.text);
        }
    }
}

static void check_row(const struct game *game, int player, int row, const json_t *expected)
{
    mpq_t read, wanted;

    mpq_inits(read, wanted, NULL);
    CHECK(json_array_size(expected) > 0, "%s: nothing is expected of row %d", game->name, row);
    for (size_t col = 0; col < json_array_size(expected); col++) {
        numbers_exact(read, &game->payoffs[player], (size_t)row * (size_t)game->cols + col);
        mpq_set_str(wanted, json_string_value(json_array_get(expected, col)), 10);
        CHECK(mpq_equal(read, wanted), "%s: player %d, row %d, column %zu", game->name, player, row, col);
    }
    mpq_clears(read, wanted, NULL);
}

TEST(the_corpus_reads_as_the_exact_fractions_expected)
{
    size_t count;
    const char **paths = folder_list(test_arena, shared_path("games/expected"), "[!r]*/*.json", &count);

    for (size_t i = 0; i < count; i++) {
        const json_t *expected = json_load_file(paths[i], 0, NULL);
        struct game game;

        REQUIRE(read_path(shared_path("games/%s", json_string_value(json_object_get(expected, "file"))), &game) &&
                    game.rows == json_integer_value(json_object_get(expected, "rows")) &&
                    game.cols == json_integer_value(json_object_get(expected, "columns")),
                "%s", paths[i]);
        for (int player = 0; player < PLAYER_COUNT; player++) {
            const json_t *matrix = json_object_get(expected, player ? "B" : "A");

            if (!matrix)
                check_row(&game, player, 0, json_object_get(expected, player ? "first_row_B" : "first_row_A"));
            for (int row = 0; matrix && row < game.rows; row++)
                check_row(&game, player, row, json_array_get(matrix, (size_t)row));
        }
    }
}
