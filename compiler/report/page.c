#include "compiler/report/page.h"

#include "compiler/plan_json.h"
#include "compiler/printing.h"
#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"
#include "compiler/report/timeline.h"
#include "support/embedded.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define ASSETS "compiler/report/assets/"

/* The bytes of each memory that the plan may use. */
static json_t *capacities_json(const struct build *build)
{
    json_t *capacities = json_object();

    for (int i = 0; i < build->chip.memory_count; i++)
        json_object_set_new(capacities, build->chip.memories[i].name, json_integer(usable_bytes(&build->problem, i)));
    return capacities;
}

json_t *network_page(const struct session *session, const struct build *build)
{
    struct arena *arena = session->arena;
    const struct memory *external = &build->chip.memories[build->chip.roles[ROLE_EXTERNAL]];

    return json_pack(
        "{so so so so s{ss sI}}", "title", json_string(as_printable(arena, path_name(build->network->source->path))),
        "plan", plan_json(arena, build), "analysis", analyse_plan(arena, build), "capacities", capacities_json(build),
        "external", "name", external->name, "mb_per_s", (json_int_t)external->mb_per_s);
}

json_t *game_page(const struct session *session, const struct game_project *project)
{
    struct arena *arena = session->arena;

    return json_pack("{so so so}", "title", json_string(as_printable(arena, project->set.family.name)), "plan",
                     game_project_describe(arena, project), "solver", json_string(project->plan.report));
}

/* Without a `<`, no text in the data can end the script element that holds it. */
static void append_data(struct text *html, const json_t *page)
{
    char *data = json_dumps(page, JSON_COMPACT | JSON_REAL_PRECISION(9));

    for (const char *at = data; *at;) {
        const size_t length = strcspn(at, "<");

        text_append(html, at, length);
        text_puts(html, at[length] ? "\\u003c" : "");
        at += length + (at[length] != '\0');
    }
    free(data);
}

bool page_write(const struct session *session, json_t *page)
{
    struct text html = {.arena = session->arena};
    const char *at = embedded_text(ASSETS "page.html");

    /* {{NAME}} stands for an asset, and {{}} for the data. */
    for (const char *open; (open = strstr(at, "{{")); at = strstr(open, "}}") + 2) {
        const int length = (int)strcspn(open + 2, "}");

        text_append(&html, at, (size_t)(open - at));
        if (length > 0)
            text_puts(&html, embedded_text(arena_printf(session->arena, ASSETS "%.*s", length, open + 2)));
        else
            append_data(&html, page);
    }
    text_puts(&html, at);
    json_decref(page);
    return file_write(session->diag, session->options->report_path, html.data, html.length);
}

bool page_write_run(const struct session *session, json_t *page, const json_t *result, const struct profile *profile)
{
    json_object_set_new(page, "run",
                        json_pack("{sO sO* so*}", "time", field_at(result, "time"), "profile",
                                  field_at(result, "profile"), "timeline", timeline_json(profile)));
    return page_write(session, page);
}
