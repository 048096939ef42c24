/* rt_solve [--self-test] [DEVICE]: solves the games on standard input on the card, which is /dev/xdma0 unless named.
 * README.md describes what it reads and prints. */
#define _POSIX_C_SOURCE 199309L

#include "rt_host.h"
#include "runtime/game_test.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define GAMES_AT_ONCE (4 * RT_BATCH_GAMES)
#define LARGEST       1e300

#if RT_HAS_FORMULAS
#define NUMBERS_IN(rows, cols) RT_PARAMETER_COUNT
#else
#define NUMBERS_IN(rows, cols) (2 * (rows) * (cols))
#endif

enum reading { GOT_GAME, GOT_END, GOT_ERROR };

static struct rt_problem problems[GAMES_AT_ONCE];
static struct rt_answer answers[GAMES_AT_ONCE];
static double numbers[GAMES_AT_ONCE][NUMBERS_IN(RT_MOST_ROWS, RT_MOST_COLS) + 1];

static int is_size(double number, int most)
{
    return number >= 1 && number <= most && number == (int)number;
}

static enum reading read_game(unsigned long position, struct rt_problem *problem, double *values)
{
    double rows, cols;
    const int got = scanf("%lf %lf", &rows, &cols);

    if (got == EOF)
        return GOT_END;
    if (got != 2 || !is_size(rows, RT_MOST_ROWS) || !is_size(cols, RT_MOST_COLS)) {
        fprintf(stderr, "game %lu must start with its size, from 1 1 to %d %d\n", position, RT_MOST_ROWS, RT_MOST_COLS);
        return GOT_ERROR;
    }
    problem->rows = (int)rows;
    problem->cols = (int)cols;
    for (int n = 0; n < NUMBERS_IN(problem->rows, problem->cols); n++) {
        if (scanf("%lf", &values[n]) != 1 || !(values[n] >= -LARGEST && values[n] <= LARGEST)) {
            fprintf(stderr, "number %d of game %lu is missing, or is not a finite decimal\n", n + 1, position);
            return GOT_ERROR;
        }
    }
#if RT_HAS_FORMULAS
    problem->parameters = values;
#else
    problem->payoffs[0] = values;
    problem->payoffs[1] = values + problem->rows * problem->cols;
#endif
    return GOT_GAME;
}

static void print_answer(const struct rt_problem *problem, const struct rt_answer *answer)
{
    static const char *const statuses[] = {"card", "host", "unsolved"};

    printf("%s %d", statuses[answer->status], (int)answer->pivots);
    for (int n = 0; answer->status != RT_UNSOLVED && n < problem->rows + problem->cols; n++)
        printf(" %.17g", n < problem->rows ? answer->x[n] : answer->y[n - problem->rows]);
    printf("\n");
}

/* Whether no more than white space has arrived. The writer may then be waiting for its answers. */
static int input_has_paused(void)
{
    const int flags = fcntl(STDIN_FILENO, F_GETFL, 0);

    fcntl(STDIN_FILENO, F_SETFL, flags | O_NONBLOCK);
    const int has_paused = scanf(" ") <= 0 && ferror(stdin);

    fcntl(STDIN_FILENO, F_SETFL, flags);
    if (has_paused)
        clearerr(stdin);
    return has_paused;
}

/* Returns the exit status. The games before a bad one are still answered. */
static int serve(struct rt_card *card, const char *device)
{
    enum reading reading = GOT_GAME;

    for (unsigned long done = 0; reading == GOT_GAME;) {
        int count = 0;

        do {
            reading = read_game(done + count + 1, &problems[count], numbers[count]);
            count += reading == GOT_GAME;
        } while (reading == GOT_GAME && count < GAMES_AT_ONCE && !input_has_paused());
        const int error = rt_card_solve(card, problems, (size_t)count, answers);

        if (error) {
            fprintf(stderr, "%s: %s; load this project's bitstream again\n", device, strerror(error));
            return EXIT_FAILURE;
        }
        for (int n = 0; n < count; n++)
            print_answer(&problems[n], &answers[n]);
        if (fflush(stdout) != 0) {
            fprintf(stderr, "cannot write the answers: %s\n", strerror(errno));
            return EXIT_FAILURE;
        }
        done += count;
    }
    return reading == GOT_END ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int self_test(struct rt_card *card)
{
    char text[RT_GAME_RECORD_BYTES];
    struct timespec start, end;

    problems->rows = rt_test_game.rows;
    problems->cols = rt_test_game.cols;
#if RT_HAS_FORMULAS
    problems->parameters = rt_test_game.parameters;
#else
    problems->payoffs[0] = rt_test_game.payoffs;
    problems->payoffs[1] = rt_test_game.payoffs + problems->rows * problems->cols;
#endif
    clock_gettime(CLOCK_MONOTONIC, &start);
    const int solved = rt_card_solve(card, problems, 1, answers) == 0 && answers->status == RT_SOLVED_ON_CARD;
    clock_gettime(CLOCK_MONOTONIC, &end);

    const int passed =
        rt_record_game(text, solved, answers->x, answers->y, "ns",
                       (uint64_t)(end.tv_sec - start.tv_sec) * 1000000000U + end.tv_nsec - start.tv_nsec);
    printf("%s", text);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const int tests = argc > 1 && strcmp(argv[1], "--self-test") == 0;
    const char *device = argc > 1 + tests ? argv[1 + tests] : "/dev/xdma0";
    struct rt_card *card;
    const int error = rt_card_open(&card, device);

    if (error) {
        fprintf(stderr, "cannot open %s_h2c_0 and %s_c2h_0: %s\n", device, device, strerror(error));
        return EXIT_FAILURE;
    }
    const int status = tests ? self_test(card) : serve(card, device);

    rt_card_close(card);
    return status;
}
