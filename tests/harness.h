/* What every test uses. Tests assert with CUnit's macros, and each runs in a process of its own, from the
 * root of the source tree. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "support/command_line.h"
#include "support/process.h"

#include <CUnit/CUnit.h>
#include <jansson.h>

void test_register(const char *file, const char *name, void (*function)(void), bool slow);

#define DEFINE_TEST(name, slow)                                                                                        \
    static void test_##name(void);                                                                                     \
    __attribute__((constructor)) static void register_##name(void)                                                     \
    {                                                                                                                  \
        test_register(__FILE__, #name, test_##name, slow);                                                             \
    }                                                                                                                  \
    static void test_##name(void)

/* `make test` runs each TEST, and `make test-corpus` each SLOW_TEST. */
#define TEST(name)      DEFINE_TEST(name, false)
#define SLOW_TEST(name) DEFINE_TEST(name, true)

/* Asserts with a printf-style explanation. REQUIRE ends the test on failure. */
#define CHECK(condition, ...) test_check(condition, __FILE__, __LINE__, __VA_ARGS__)
#define REQUIRE(condition, ...)                                                                                        \
    do {                                                                                                               \
        const bool holds_ = (condition);                                                                               \
        test_check(holds_, __FILE__, __LINE__, __VA_ARGS__);                                                           \
        if (!holds_)                                                                                                   \
            test_abandon();                                                                                            \
    } while (0)
#define CHECK_CONTAINS(text, part) test_check_contains(text, part, __FILE__, __LINE__)
void test_check(bool holds, const char *file, int line, const char *format, ...) PRINTF_LIKE(4, 5);
void test_check_contains(const char *text, const char *part, const char *file, int line);
_Noreturn void test_abandon(void);
_Noreturn void test_skip(const char *reason);

/* These last as long as the test. */
extern struct arena *const test_arena;
extern struct diag *const test_diag;
/* What `test_diag` was told since the last call. */
const char *test_messages(void);

/* A path under ../shared. Skips the test if that folder is not there. */
const char *shared_path(const char *format, ...) PRINTF_LIKE(1, 2);
/* A path in the test's own temporary folder, and a file written there. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
const char *read_text(const char *path);
/* Replaces the first `before` in a file, which must be there. */
void edit_file(const char *path, const char *before, const char *after);

/* Runs the tilec under test. TILEC_JSON adds --json, requires success and parses the output. */
#define TILEC(...)      run_tilec(WORDS(__VA_ARGS__))
#define TILEC_JSON(...) run_tilec_json(WORDS(__VA_ARGS__, "--json"))
struct process_result run_tilec(const char *const *arguments);
json_t *run_tilec_json(const char *const *arguments);

/* The next seeded number in [low, high]; `state` starts as the seed. */
int random_between(uint64_t *state, int low, int high);
/* The next seeded number in [-1, 1). */
float random_float(uint64_t *state);

#endif
