#include "frontend/plan_file.h"

#include "frontend/json_file.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LARGEST_PLAN = 64 << 20, LONGEST_PREFIX = 24 };

bool plan_file_read(struct arena *arena, struct diag *diag, const char *path, const char *kind, struct plan_file *file)
{
    *file = (struct plan_file){arena, diag, .where.source = source_read(arena, diag, path, LARGEST_PLAN)};
    if (!file->where.source)
        return false;
    file->json = json_file_parse(diag, file->where.source);
    if (!file->json)
        return false;
    if (!json_is_object(file->json))
        return DIAG_FAIL(diag, file->where, "a plan is a JSON object, such as {\"groups\": [...]}");

    const json_t *format = json_object_get(file->json, "format");
    if (format && json_number_value(format) != PLAN_FORMAT)
        return DIAG_FAIL(diag, file->where,
                         "this tilec reads plans whose \"format\" is %d; a later one needs a later tilec", PLAN_FORMAT);
    file->kind = json_string_value(json_object_get(file->json, "kind"));
    if (kind && file->kind && strcmp(kind, file->kind) != 0)
        return DIAG_FAIL(diag, file->where, "this plan's \"kind\" is \"%s\", but the input's is \"%s\"", file->kind,
                         kind);
    return true;
}

const char *plan_network_name(struct arena *arena, const char *stem)
{
    char *name = arena_printf(arena, "%s%.40s", isalpha((unsigned char)*stem) ? "" : "n", as_c_name(arena, stem));

    for (char *at = name; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    return name;
}

bool plan_file_select(struct plan_file *file, const char *network)
{
    const json_t *plans = json_object_get(file->json, "networks");
    struct text names = {.arena = file->arena};

    if (!plans)
        return !network || strcmp(network, "0") == 0 ||
               DIAG_FAIL(file->diag, file->where, "this plan is of one network alone, and has none called %s", network);
    for (size_t id = 0; id < json_array_size(plans); id++) {
        const char *name = json_string_value(json_object_get(json_array_get(plans, id), "name"));

        if (name && network &&
            (strcmp(network, name) == 0 || strcmp(plan_network_name(file->arena, network), name) == 0 ||
             strcmp(network, arena_printf(file->arena, "%zu", id)) == 0)) {
            file->json = json_array_get(plans, id);
            return true;
        }
        text_printf(&names, "%s%s", id ? ", " : "", name ? name : "?");
    }
    diag_error(file->diag, file->where, "this plan is of several networks: %s", text_string(&names));
    diag_hint(file->diag, "name one of them with --network or, to pin them, compile the same cfgs together");
    return false;
}

bool is_valid_prefix(const char *word)
{
    const size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_");

    return islower((unsigned char)*word) && !word[length] && length <= LONGEST_PREFIX;
}

const char *fingerprint_text(struct arena *arena, const struct graph *graph)
{
    return arena_printf(arena, "%016" PRIx64, graph_fingerprint(graph));
}
