#include "compiler/delivery.h"

#include "compiler/session.h"
#include "frontend/json_file.h"
#include "support/files.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

/* As Make and Ninja read a name. */
static void append_escaped(struct text *text, const char *path)
{
    for (; *path; path++)
        text_printf(text, "%s%c", *path == '$' ? "$" : strchr(" \t#:*?[", *path) ? "\\" : "", *path);
}

/* Each input also gets an empty rule, so that a build survives its removal. */
static bool compose_depfile(const struct session *session, const char *folder, struct text *rule)
{
    static const char unspellable[] = "\r\n;=|%\\";
    const char *target = path_join(session->arena, folder, "plan.json");
    const struct file_log *inputs = session->diag->files_read;
    struct text empty_rules = {.arena = session->arena};

    append_escaped(rule, target);
    text_puts(rule, ":");
    for (int i = -1; i < inputs->count; i++) {
        const char *path = i < 0 ? target : inputs->paths[i];

        if (strpbrk(path, unspellable))
            return DIAG_FAIL(session->diag, NOWHERE,
                             "a depfile cannot name %s: Make would misread a line break or any of %s", path,
                             unspellable + strlen("\r\n"));
        if (i < 0 || is_same_file(path, target)) /* a project may be pinned to its own plan */
            continue;
        text_puts(rule, " \\\n  ");
        append_escaped(rule, path);
        append_escaped(&empty_rules, path);
        text_puts(&empty_rules, ":\n");
    }
    text_printf(rule, "\n\n%s", text_string(&empty_rules));
    return true;
}

static bool may_write_depfile(const struct session *session)
{
    enum { LARGEST_DEPFILE = 64 << 20 };
    const char *path = session->options->depfile_path;
    size_t size;

    if (session->options->force || !is_regular_file(path))
        return true;
    const char *text = file_read(session->arena, &(struct diag){0}, path, LARGEST_DEPFILE, &size);
    if (text && (size == 0 || memmem(text, strcspn(text, "\n"), "/plan.json:", strlen("/plan.json:"))))
        return true;
    diag_error(session->diag, NOWHERE, "%s is not a depfile that tilec wrote, and would be replaced", path);
    diag_hint(session->diag, "give --depfile another name, or add --force");
    return false;
}

bool deliver_project(const struct session *session, struct project *project, const char *folder)
{
    const struct options *options = session->options;
    struct text rule = {.arena = session->arena};

    project_add_text(project, ".gitattributes",
                     "# Git must not change line ends here: tilec knows its files by their bytes.\n* -text\n");
    if (options->depfile_path && !(may_write_depfile(session) && compose_depfile(session, folder, &rule)))
        return false;
    if (!(options->check ? project_check(project, session->diag, folder)
                         : project_write(project, session->diag, folder, options->force)))
        return false;
    return !options->depfile_path || file_write(session->diag, options->depfile_path, rule.data, rule.length);
}

void print_delivery(const struct session *session)
{
    if (!session->options->json)
        printf(session->options->check ? "%s is up to date\n"
                                       : "wrote %s; its README.md says how to build and call it\n",
               session->options->output_folder);
}

/* `budget` is NAME=SIZE, or a SIZE for all that is measured in bytes together. */
static bool within_memory_budget(const struct session *session, const char *budget, json_t *memory)
{
    const char *equals = strchr(budget, '='), *key;
    const char *name =
        equals ? json_key_like(memory, arena_copy_text(session->arena, budget, (size_t)(equals - budget))) : NULL;
    struct text names = {.arena = session->arena};
    const json_t *resource;
    int64_t limit, used = 0;

    if (!parse_size(equals ? equals + 1 : budget, &limit))
        return usage_error(session, "--max-memory takes a size, as in L2=384K or 64M, not '%s'", budget);
    json_object_foreach (memory, key, resource) {
        text_printf(&names, " %s", key);
        if (name ? strcmp(key, name) == 0 : !json_object_get(resource, "unit"))
            used += (int64_t)json_number_value(json_object_get(resource, "used"));
    }
    if (!memory || (name && !json_object_get(memory, name)))
        return usage_error(session, "--max-memory %s: the target's memories are:%s", budget,
                           memory ? names.data : " none");
    if (used <= limit)
        return true;
    diag_error(session->diag, NOWHERE, "%" PRId64 " of %s are used, which is over the budget of %" PRId64, used,
               name ? name : "bytes of memory", limit);
    diag_hint(session->diag,
              "a budget only checks; to plan within less, set the memory's size or reserve part of it with --set");
    return false;
}

bool within_budgets(const struct session *session, const json_t *time, json_t *memory)
{
    const struct options *options = session->options;
    const double milliseconds = json_number_value(json_object_get(time, "ms"));
    bool within = options->most_milliseconds == 0 || milliseconds <= options->most_milliseconds ||
                  DIAG_FAIL(session->diag, NOWHERE, "the %s time is %.4g ms, which is over the budget of %g ms",
                            json_string_value(json_object_get(time, "kind")), milliseconds, options->most_milliseconds);

    for (int i = 0; i < options->memory_budget_count; i++)
        within &= within_memory_budget(session, options->memory_budgets[i], memory);
    return within;
}
