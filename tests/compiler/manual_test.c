/* The README and docs/ are held to the program. Each page's commands run in order, in a folder of the page's own:
 * those of `sh` blocks; those after "$ ", whose output must hold the lines shown; and code spans that name examples/.
 */
#include "support/files.h"
#include "support/text.h"
#include "tests/host_tools.h"

#include <string.h>

struct page {
    const char *path;
    const char *fence;  /* the line that opened the block that it is in, or NULL */
    const char *output; /* what is left of the last "$ " command's */
    int commands;
};

static const char **all_pages(void)
{
    struct command_line pages = {.arena = test_arena};
    size_t count;
    const char **paths = folder_list(test_arena, "docs", "*.md", &count);

    command_line_add(&pages, WORDS("README.md"));
    for (size_t i = 0; i < count; i++)
        command_line_add(&pages, WORDS(paths[i]));
    return pages.words;
}

static const char *text_until(const char *text, const char *ends)
{
    return arena_copy_text(test_arena, text, strcspn(text, ends));
}

static const char *run_command(struct page *page, const char *command)
{
    const struct process_result result = run_beside_examples(scratch_path(path_name(page->path)), command);

    CHECK(result.status == 0, "%s: %s\n%s", page->path, command, result.log);
    page->commands++;
    return result.output;
}

static void read_line(struct page *page, const char *line)
{
    if (starts_with(line, "```")) {
        page->fence = page->fence ? NULL : line;
        page->output = NULL;
    } else if (!page->fence) {
        for (const char *span = line; (span = strstr(span, "`tilec ")); span++)
            if (strstr(text_until(span + 1, "`"), "examples/"))
                run_command(page, text_until(span + 1, "`"));
    } else if (starts_with(line, "$ ")) {
        page->output = run_command(page, line + strlen("$ "));
    } else if (page->output && strcmp(line, "...") != 0) {
        const char *found = strstr(page->output, line);

        CHECK(found, "%s shows \"%s\", but the rest of the output is:\n%s", page->path, line, page->output);
        page->output = found ? found : page->output;
    } else if (strcmp(page->fence, "```sh") == 0 &&
               (starts_with(line, "tilec ") || starts_with(line, "build/tilec "))) {
        run_command(page, line);
    }
}

static void check_commands(int part, int parts)
{
    const char **paths = all_pages();
    int commands = 0;

    for (int i = 0; paths[i]; i++) {
        struct page page = {.path = paths[i]};
        char *text = arena_printf(test_arena, "%s", i % parts == part ? read_text(page.path) : "");

        while (text)
            read_line(&page, strsep(&text, "\n"));
        commands += page.commands;
    }
    CHECK(commands > 0, "no command was found");
}

TEST(the_manuals_commands_work_in_one_half)
{
    check_commands(0, 2);
}

TEST(the_manuals_commands_work_in_the_other_half)
{
    check_commands(1, 2);
}

static bool has_heading(const char *path, const char *anchor)
{
    const char *search = "sed -n 's/^#* //p' \"$0\" | tr -d '`,.:' | tr 'A-Z ' 'a-z-' | grep -qxF \"$1\"";

    return RUN("sh", "-c", search, path, anchor).status == 0;
}

TEST(the_manuals_links_lead_somewhere)
{
    for (const char **path = all_pages(); *path; path++) {
        for (const char *at = read_text(*path); (at = strstr(at, "](")); at++) {
            const char *link = text_until(at + strlen("]("), ")"), *anchor = strchr(link, '#');
            const char *target = anchor == link ? *path
                                                : arena_printf(test_arena, "%.*s%s", (int)(path_name(*path) - *path),
                                                               *path, text_until(link, "#"));

            CHECK(starts_with(link, "https://") ||
                      (file_exists(target) && (!anchor || has_heading(target, anchor + 1))),
                  "%s links to %s", *path, link);
        }
    }
}

TEST(the_manual_names_every_option)
{
    struct text manual = {.arena = test_arena};

    for (const char **path = all_pages(); *path; path++)
        text_puts(&manual, read_text(*path));
    for (const char *const *command =
             WORDS("compile", "run", "verify", "plan", "explore", "simulate", "place", "targets");
         *command; command++)
        for (const char *at = TILEC(*command, "--help").output; (at = strstr(at, "      --")); at++)
            CHECK(strstr(text_string(&manual), text_until(strchr(at, '-'), " \n")), "no page names %s",
                  text_until(strchr(at, '-'), " \n"));
}
