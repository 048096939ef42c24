/* run-tests [--jobs N] [--slow] [WORD...]: runs the tests whose file or name contains any WORD, or all. */
#include "tests/harness.h"

#include "support/cleanup.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum outcome { PASSED, FAILED, SKIPPED = 77 };
enum { MOST_FAILURES_SHOWN = 20, TIME_LIMIT_SECONDS = 1800, SLOW_TIME_LIMIT_SECONDS = 7200 };

struct test {
    const char *name;
    void (*function)(void);
    bool slow;
    pid_t process;
    time_t start;
};

static struct test *tests;
static size_t test_count;
static const struct test *running;
static int passed, failed, skipped;

void test_register(const char *file, const char *name, void (*function)(void), bool slow)
{
    const char *full_name = arena_printf(test_arena, "%s: %s", file + strlen("tests/"), name);

    *ARENA_APPEND(test_arena, tests, test_count) = (struct test){.name = full_name, .function = function, .slow = slow};
}

_Noreturn void test_skip(const char *reason)
{
    printf("skipped %s: %s\n", running->name, reason);
    exit(SKIPPED);
}

_Noreturn void test_abandon(void)
{
    CU_pFailureRecord failure = CU_get_failure_list();

    for (int shown = 0; failure && shown < MOST_FAILURES_SHOWN; failure = failure->pNext, shown++)
        printf("%s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    fputs(test_messages(), stdout);
    exit(FAILED);
}

static _Noreturn void run_in_child(const struct test *test)
{
    running = test;
    alarm(test->slow ? SLOW_TIME_LIMIT_SECONDS : TIME_LIMIT_SECONDS);
    CU_initialize_registry();
    CU_add_test(CU_add_suite("tilec", NULL, NULL), test->name, test->function);
    CU_run_all_tests();
    if (CU_get_number_of_asserts() == 0)
        printf("%s asserts nothing\n", test->name);
    if (CU_get_number_of_asserts() == 0 || CU_get_number_of_failures() > 0)
        test_abandon();
    exit(PASSED);
}

static void finish_one(void)
{
    int status;
    const pid_t process = wait(&status);
    const int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;

    for (const struct test *test = tests; test < tests + test_count; test++)
        if (test->process == process && outcome != SKIPPED)
            printf("%-7s %s (%.0f s) %s\n", outcome == PASSED ? "ok" : "FAILED", test->name,
                   difftime(time(NULL), test->start), WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    ++*(outcome == PASSED ? &passed : outcome == SKIPPED ? &skipped : &failed);
}

static bool matches(const char *name, char **words)
{
    if (!*words)
        return true;
    while (*words && !strstr(name, *words))
        words++;
    return *words != NULL;
}

int main(int argc, char **argv)
{
    int64_t jobs = 1, active = 0;
    bool slow = false;
    char **words = argv + 1;

    (void)argc;
    cleanup_on_interrupts();
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (words[0] && words[1] && strcmp(words[0], "--jobs") == 0 && parse_size(words[1], &jobs))
        words += 2;
    if (words[0] && strcmp(words[0], "--slow") == 0) {
        slow = true;
        words++;
    }
    for (struct test *test = tests; test < tests + test_count; test++) {
        if (test->slow != slow || !matches(test->name, words))
            continue;
        for (; active >= jobs; active--)
            finish_one();
        test->start = time(NULL);
        test->process = fork();
        if (test->process == 0)
            run_in_child(test);
        active++;
    }
    for (; active > 0; active--)
        finish_one();
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed > 0 || passed + skipped == 0;
}
