#include "compiler/report/diff.h"

#include "compiler/printing.h"
#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"
#include "frontend/plan_file.h"
#include "support/integers.h"

#include <math.h>
#include <string.h>

/* Groups [first, end) of a plan. */
struct span {
    const json_t *plan, *groups;
    size_t first, end;
};

static double milliseconds_of(const json_t *plan, double cycles)
{
    return cycles / (1e3 * number_at(plan, "chip.clock_mhz"));
}

/* A game project's plan.json has cycles alone. */
static double plan_milliseconds(const json_t *plan)
{
    return milliseconds_of(plan, number_at(plan, field_at(plan, "groups") ? "time.cycles" : "estimated_cycles"));
}

static bool is_complete(const json_t *plan)
{
    const json_t *groups = field_at(plan, "groups");

    for (size_t i = 0; i < json_array_size(groups); i++)
        if (json_array_size(field_at(json_array_get(groups, i), "layers")) == 0)
            return false;
    return number_at(plan, "chip.clock_mhz") >= 1 && plan_milliseconds(plan) > 0;
}

static json_t *last_of(const struct span *span, const char *list)
{
    const json_t *items = field_at(json_array_get(span->groups, span->end - 1), list);

    return json_array_get(items, json_array_size(items) - 1);
}

static bool extend(struct span *span)
{
    if (span->end == json_array_size(span->groups))
        return false;
    span->end++;
    return true;
}

/* Moves on to the next groups of both plans that end with the same op. False when neither has any left. */
static bool next_spans(struct span *old, struct span *new)
{
    old->first = old->end;
    new->first = new->end;
    const bool has_old = extend(old), has_new = extend(new);

    while (has_old && has_new && !json_equal(last_of(old, "ops"), last_of(new, "ops"))) {
        const double lead = json_number_value(last_of(old, "layers")) - json_number_value(last_of(new, "layers"));

        if (lead == 0 || !extend(lead < 0 ? old : new))
            break;
    }
    return has_old || has_new;
}

static const char *span_layers(struct arena *arena, struct span span)
{
    const double first =
        json_number_value(json_array_get(field_at(json_array_get(span.groups, span.first), "layers"), 0));
    const double last = json_number_value(last_of(&span, "layers"));

    return arena_printf(arena, first == last ? "%.0f" : "%.0f-%.0f", first, last);
}

/* Its choices as people read them. Several groups show only how they are cut. */
static json_t *span_choices(struct arena *arena, struct span span)
{
    const json_t *group = json_array_get(span.groups, span.first);
    struct text cuts = {.arena = arena};

    for (size_t i = span.first; i < span.end; i++)
        text_printf(&cuts, "(%s)", field_text(arena, field_at(json_array_get(span.groups, i), "ops")));
    json_t *choices = json_pack("{ss}", "groups", text_string(&cuts));
    if (span.end - span.first != 1)
        return choices;
    json_object_update_new(
        choices,
        json_pack("{sO* ss sO* ss sO* sO* sO* sO*}", "algorithm", field_at(group, "algorithms"), "tile",
                  describe_tile(arena, group), "outer", field_at(group, "order"), "split",
                  arena_printf(arena, "%.0fx%.0f", number_at(group, "split.pixels"), number_at(group, "split.filters")),
                  "buffers", field_at(group, "buffers"), "staging", field_at(group, "staging"), "weights",
                  field_at(group, "weights"), "output", field_at(group, "memory")));
    return choices;
}

static double span_milliseconds(struct span span)
{
    double cycles = 0;

    for (size_t i = span.first; i < span.end; i++)
        cycles += number_at(json_array_get(span.groups, i), "estimate.cycles");
    return milliseconds_of(span.plan, cycles);
}

static json_t *compare_groups(struct arena *arena, const json_t *before, const json_t *after)
{
    struct span old = {before, field_at(before, "groups")}, new = {after, field_at(after, "groups")};
    json_t *list = json_array();

    while (next_spans(&old, &new)) {
        json_t *changes = fields_compare(arena, span_choices(arena, old), span_choices(arena, new));
        json_t *regrouping = json_object_get(changes, "groups");

        if (regrouping)
            changes = json_pack("{sO}", "groups", regrouping);
        if (json_object_size(changes) > 0 || span_milliseconds(old) != span_milliseconds(new))
            json_array_append_new(
                list, json_pack("{ss s{sf sf} so}", "layers", span_layers(arena, new.end > new.first ? new : old), "ms",
                                "old", span_milliseconds(old), "new", span_milliseconds(new), "changes", changes));
    }
    return list;
}

static bool agree(const json_t *old, const json_t *new, const char *path)
{
    return json_equal(field_at(old, path), field_at(new, path));
}

/* All but the groups: what was planned for, and a solver's choices. Chips of two families have little to compare. */
static json_t *setting_of(const json_t *plan, const json_t *other)
{
    json_t *chip = agree(plan, other, "chip.family") ? json_copy(field_at(plan, "chip"))
                                                     : json_pack("{sO*}", "name", field_at(plan, "chip.name"));

    json_object_del(chip, "description");
    json_object_del(chip, "assumed");
    return json_pack("{so* sO* sO* sO* sO*}", "chip", chip, "precision", field_at(plan, "precision"), "input",
                     field_at(plan, "network.input"), "family", field_at(plan, "family"), "choices",
                     field_at(plan, "choices"));
}

static json_t *both(const json_t *before, const json_t *after, const char *key)
{
    return json_pack("{sO* sO*}", "old", field_at(before, key), "new", field_at(after, key));
}

static const char *side_text(struct arena *arena, const json_t *change, const char *side)
{
    const char *text = field_text(arena, json_object_get(change, side));

    return *text ? text : "none";
}

static void print_settings(struct arena *arena, json_t *changes)
{
    struct table table = {.arena = arena};
    const char *key;
    json_t *change;

    json_object_foreach (changes, key, change) {
        table_add_row(&table);
        table_put(&table, "SETTING", ALIGN_LEFT, "%s", key);
        table_put(&table, "OLD", ALIGN_RIGHT, "%s", side_text(arena, change, "old"));
        table_put(&table, "NEW", ALIGN_RIGHT, "%s", side_text(arena, change, "new"));
    }
    table_print(&table);
    putchar('\n');
}

static void print_groups(struct arena *arena, const json_t *groups, struct time_scale scale)
{
    struct table table = {.arena = arena};

    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *entry = json_array_get(groups, i);
        const double old = number_at(entry, "ms.old"), new = number_at(entry, "ms.new");
        struct text words = {.arena = arena};
        const char *key;
        json_t *change;

        json_object_foreach (field_at(entry, "changes"), key, change)
            text_printf(&words, "%s%s %s -> %s", words.length ? ", " : "", key, side_text(arena, change, "old"),
                        side_text(arena, change, "new"));
        table_add_row(&table);
        table_put(&table, "LAYERS", ALIGN_LEFT, "%s", text_at(entry, "layers"));
        table_put(&table, arena_printf(arena, "OLD %s", scale.unit), ALIGN_RIGHT, "%s",
                  as_scaled_time(arena, scale, old));
        table_put(&table, arena_printf(arena, "NEW %s", scale.unit), ALIGN_RIGHT, "%s",
                  as_scaled_time(arena, scale, new));
        table_put(&table, "CHANGE", ALIGN_RIGHT, "%s", as_time_change(arena, scale, new - old));
        table_put(&table, "CHOICES", ALIGN_LEFT, "%s", words.length ? words.data : "the same");
    }
    table_print(&table);
    putchar('\n');
}

static void add_total(struct table *table, const char *name, const char *old, const char *new, const char *change)
{
    table_add_row(table);
    table_put(table, "TOTAL", ALIGN_LEFT, "%s", name);
    table_put(table, "OLD", ALIGN_RIGHT, "%s", old);
    table_put(table, "NEW", ALIGN_RIGHT, "%s", new);
    table_put(table, "CHANGE", ALIGN_RIGHT, "%s", change);
}

static void add_amounts(struct table *table, const char *name, const json_t *old, const json_t *new, const char *key)
{
    if (old || new)
        add_total(table, name, old ? as_amount(table->arena, old, key) : "none",
                  new ? as_amount(table->arena, new, key) : "none",
                  new ? as_percent_change(table->arena, number_at(old, key), number_at(new, key)) : "");
}

static void print_totals(struct arena *arena, const json_t *diff, struct time_scale scale)
{
    const json_t *old_traffic = field_at(diff, "traffic.old"), *new_traffic = field_at(diff, "traffic.new");
    const double old = number_at(diff, "ms.old"), new = number_at(diff, "ms.new");
    struct table table = {.arena = arena};
    const char *name;
    json_t *resource;

    json_object_foreach (field_at(diff, "memory.old"), name, resource)
        if (!json_object_get(field_at(diff, "memory.new"), name))
            add_amounts(&table, name, resource, NULL, "used");
    json_object_foreach (field_at(diff, "memory.new"), name, resource)
        add_amounts(&table, name, json_object_get(field_at(diff, "memory.old"), name), resource, "used");
    add_amounts(&table, "weights off chip", old_traffic, new_traffic, "weight_bytes");
    add_amounts(&table, "activations off chip", old_traffic, new_traffic, "activation_bytes");
    add_total(&table, scale.per_millisecond > 1 ? "time, us (estimated)" : "time, ms (estimated)",
              as_scaled_time(arena, scale, old), as_scaled_time(arena, scale, new), as_percent_change(arena, old, new));
    table_print(&table);
}

static void print_diff(struct arena *arena, const json_t *diff)
{
    const struct time_scale scale = time_scale_for(fmax(number_at(diff, "ms.old"), number_at(diff, "ms.new")));
    json_t *settings = field_at(diff, "settings"), *groups = field_at(diff, "groups");

    if (json_object_size(settings) > 0)
        print_settings(arena, settings);
    if (json_array_size(groups) > 0)
        print_groups(arena, groups, scale);
    if (json_object_size(settings) + json_array_size(groups) == 0)
        puts("The two plans make the same choices.\n");
    print_totals(arena, diff, scale);
}

static size_t op_count(const json_t *plan)
{
    const json_t *groups = field_at(plan, "groups");
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(groups); i++)
        count += json_array_size(field_at(json_array_get(groups, i), "ops"));
    return count;
}

/* Another size or precision changes the fingerprint too. */
static bool is_another_network(const json_t *old, const json_t *new)
{
    return agree(old, new, "precision") && field_at(new, "network") && !agree(old, new, "network.fingerprint") &&
           (agree(old, new, "network.input") || op_count(old) != op_count(new));
}

bool print_plan_diff(const struct session *session, const json_t *plan)
{
    struct arena *arena = session->arena;
    struct plan_file old;

    if (!plan_file_read(arena, session->diag, session->options->diff_path, text_at(plan, "kind"), &old))
        return false;
    if (field_at(old.json, "networks")) {
        diag_error(session->diag, old.where, "this plan is of several networks, and --diff compares plans of one");
        diag_hint(session->diag, "save a plan of that network alone, with `tilec plan NET.cfg -t TARGET --json`");
        return false;
    }
    if (!is_complete(old.json)) {
        diag_error(session->diag, old.where, "this is not a complete plan, so it has no estimates to compare with");
        diag_hint(session->diag, "--diff takes a project's plan.json, or what `tilec plan --json` prints; pins go "
                                 "after --plan");
        return false;
    }
    if (is_another_network(old.json, plan))
        diag_warning(session->diag, old.where, "this plan is of another network; groups are matched by their layers");
    json_t *diff = json_pack("{so so s{sf sf} so so}", "settings",
                             fields_compare(arena, setting_of(old.json, plan), setting_of(plan, old.json)), "groups",
                             compare_groups(arena, old.json, plan), "ms", "old", plan_milliseconds(old.json), "new",
                             plan_milliseconds(plan), "memory", both(old.json, plan, "memory"), "traffic",
                             both(old.json, plan, "traffic"));
    if (session->options->json)
        print_json(diff);
    else
        print_diff(arena, diff);
    return true;
}
