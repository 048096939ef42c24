#include "tests/harness.h"

#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct arena arena;
static struct diag diag;
struct arena *const test_arena = &arena;
struct diag *const test_diag = &diag;

static char *messages;
static size_t messages_length, messages_seen;

__attribute__((constructor)) static void capture_messages(void)
{
    diag.stream = open_memstream(&messages, &messages_length);
}

const char *test_messages(void)
{
    fflush(diag.stream);
    const char *fresh = arena_copy_text(&arena, messages + messages_seen, messages_length - messages_seen);
    messages_seen = messages_length;
    return fresh;
}

void test_check(bool holds, const char *file, int line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *explanation = holds ? "" : arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    CU_assertImplementation(holds, (unsigned)line, explanation, file, "", CU_FALSE);
}

void test_check_contains(const char *text, const char *part, const char *file, int line)
{
    test_check(strstr(text, part) != NULL, file, line, "expected \"%s\" in:\n%s", part, text);
}

const char *shared_path(const char *format, ...)
{
    va_list arguments;

    if (!file_exists("../shared/README.md"))
        test_skip("../shared is not there");
    va_start(arguments, format);
    const char *name = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    return path_join(&arena, "../shared", name);
}

const char *scratch_path(const char *name)
{
    static const char *folder;

    if (!folder)
        folder = folder_create_temporary(&arena, &diag);
    REQUIRE(folder != NULL, "no scratch folder");
    return path_join(&arena, folder, name);
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);

    REQUIRE(file_write(&diag, path, contents, strlen(contents)), "cannot write %s", path);
    return path;
}

const char *read_text(const char *path)
{
    size_t size;
    const char *text = file_read(&arena, &diag, path, SIZE_MAX / 4, &size);

    REQUIRE(text != NULL, "cannot read %s", path);
    return text;
}

void edit_file(const char *path, const char *before, const char *after)
{
    const char *text = read_text(path), *at = strstr(text, before);

    REQUIRE(at != NULL, "%s does not hold \"%s\"", path, before);
    const char *edited = arena_printf(&arena, "%.*s%s%s", (int)(at - text), text, after, at + strlen(before));
    REQUIRE(file_write(&diag, path, edited, strlen(edited)), "cannot write %s", path);
}

struct process_result run_tilec(const char *const *arguments)
{
    const char *program = getenv("TILEC");
    struct command_line line = {.arena = &arena};
    struct process_result result;

    command_line_add(&line, WORDS(program ? program : "build/tilec"));
    command_line_add(&line, arguments);
    REQUIRE(process_run(&arena, &diag, line.words, &result), "cannot start tilec");
    CHECK(result.status != SIGNAL_STATUS + SIGABRT && result.status != SIGNAL_STATUS + SIGSEGV, "tilec %s crashed:\n%s",
          arguments[0], result.log);
    return result;
}

json_t *run_tilec_json(const char *const *arguments)
{
    const struct process_result result = run_tilec(arguments);
    json_t *json = json_loads(result.output, 0, NULL);

    REQUIRE(result.status == 0 && json, "tilec %s %s: status %d\n%s%s", arguments[0], arguments[1], result.status,
            result.output, result.log);
    return json;
}

static uint64_t random_bits(uint64_t *state)
{
    *state = splitmix64(*state);
    return *state >> 16;
}

int random_between(uint64_t *state, int low, int high)
{
    return low + (int)(random_bits(state) % (uint64_t)(high - low + 1));
}

float random_float(uint64_t *state)
{
    return (float)(random_bits(state) >> 24) / (1 << 23) - 1;
}
