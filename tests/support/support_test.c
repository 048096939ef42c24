#include "tests/harness.h"

#include "support/files.h"
#include "support/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(appending_keeps_earlier_items)
{
    int *items = NULL, count = 0;

    for (int i = 0; i < 10000; i++)
        *ARENA_APPEND(test_arena, items, count) = 3 * i;
    for (int i = 0; i < count; i++)
        CU_ASSERT_EQUAL(items[i], 3 * i);
}

TEST(an_error_quotes_its_line_under_a_caret)
{
    const char *path = scratch_file("net.cfg", "\xEF\xBB\xBF[net]\r\nné=\033x\r\n");
    const struct source *source = source_read(test_arena, test_diag, path, 100);

    REQUIRE(source != NULL, "not read");
    CU_ASSERT(starts_with(source->text, "[net]"));
    diag_error(test_diag, (struct location){source, 2, 5}, "bad %s", "value");
    CHECK_CONTAINS(test_messages(), "net.cfg:2:5: error: bad value\n    2 | né= x\n      |    ^\n");
}

TEST(files_past_their_limit_are_refused)
{
    CU_ASSERT_PTR_NULL(source_read(test_arena, test_diag, scratch_file("long", "12345"), 4));
    CHECK_CONTAINS(test_messages(), "larger than 4 B");
    CU_ASSERT_PTR_NULL(source_read(test_arena, test_diag, ".", 1 << 20));
    CHECK_CONTAINS(test_messages(), "Is a directory");
}

TEST(sizes_take_suffixes)
{
    int64_t bytes;

    CU_ASSERT(parse_size("384K", &bytes) && bytes == 393216);
    CU_ASSERT(parse_size("384 KiB", &bytes) && bytes == 393216);
    CU_ASSERT(parse_size("2m", &bytes) && bytes == 2097152);
    CU_ASSERT(!parse_size("", &bytes) && !parse_size("-1", &bytes) && !parse_size("4KK", &bytes));
    CU_ASSERT(!parse_size("9000000000000G", &bytes));
}

TEST(users_text_stays_text)
{
    CU_ASSERT_STRING_EQUAL(as_comment(test_arena, "a*/b\n$(c)\\"), "a__b__(c)_");
    CU_ASSERT_STRING_EQUAL(as_c_string(test_arena, "\"é\n?"), "\"\\\"\\303\\251\\012\\?\"");
}

TEST(misspellings_find_their_name)
{
    const char *const names[] = {"cores", "clock_mhz", "memories"};

    CU_ASSERT_PTR_EQUAL(nearest_name("memorys", names, 3), names[2]);
    CU_ASSERT_PTR_NULL(nearest_name("voltage", names, 3));
}

TEST(a_child_reports_its_streams_and_status)
{
    const char *const command[] = {"sh", "-c", "echo out; echo log >&2; exit 3", NULL};
    struct process_result result;

    REQUIRE(process_run(test_arena, test_diag, command, &result), "not started");
    CU_ASSERT(result.status == 3 && strcmp(result.output, "out\n") == 0 && strcmp(result.log, "log\n") == 0);
    CU_ASSERT_FALSE(process_check(test_arena, test_diag, (const char *const[]){"no-such-tool", NULL}));
    CHECK_CONTAINS(test_messages(), "no-such-tool is needed");
}

TEST(a_rewritten_file_keeps_its_mode_and_its_links)
{
    const char *path = scratch_file("file", "old"), *link = scratch_path("link");
    struct stat status;

    REQUIRE(chmod(path, 0640) == 0 && symlink(path, link) == 0, "cannot link");
    CU_ASSERT(file_write(test_diag, link, "new", 3));
    CU_ASSERT(strcmp(read_text(path), "new") == 0 && stat(path, &status) == 0 && (status.st_mode & 0777) == 0640);
}
