#include "compiler/explore/listing.h"

#include "compiler/explore/reasons.h"
#include "compiler/printing.h"
#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"

#include <ctype.h>
#include <string.h>

/* A table in the making, and what its rows have in common. */
struct listing {
    const struct exploration *exploration;
    struct arena *arena;
    struct table table;
    const struct point *reference;
    struct time_scale scale, timed_scale;
};

static const struct point *reference_of(const struct exploration *exploration)
{
    const struct point *point = exploration->points;

    while (point + 1 < exploration->points + exploration->count && !point->is_reference)
        point++;
    return point;
}

static bool is_about_a_layer(const struct exploration *exploration)
{
    return exploration->session->options->layer >= 0;
}

static bool is_a_sweep(const struct exploration *exploration)
{
    return !is_about_a_layer(exploration) && !exploration->session->options->smallest;
}

static bool is_listed(const struct exploration *exploration, const struct point *point)
{
    return point->on_front || !exploration->session->options->pareto;
}

/* Why it was refused or why it loses; NULL if there is nothing to say. */
static const char *remark_on(const struct exploration *exploration, const struct point *point,
                             const struct point *reference)
{
    struct arena *arena = exploration->session->arena;

    if (!point->summary)
        return point_error(arena, point);
    return is_about_a_layer(exploration) && point != reference ? why_it_loses(arena, point->summary, reference->summary)
                                                               : NULL;
}

/* Sizes become numbers, so that they can be plotted. */
static json_t *settings_json(json_t *settings)
{
    json_t *json = json_copy(settings), *value;
    const char *key;
    int64_t number;

    json_object_foreach (settings, key, value)
        if (parse_size(json_string_value(value), &number))
            json_object_set_new(json, key, json_integer(number));
    return json;
}

json_t *list_as_json(const struct exploration *exploration)
{
    const struct point *reference = reference_of(exploration);
    json_t *list = json_array();

    for (int i = 0; i < exploration->count; i++) {
        const struct point *point = &exploration->points[i];
        const char *remark = remark_on(exploration, point, reference);

        if (!is_listed(exploration, point))
            continue;
        json_t *record =
            json_pack("{si ss* so* sb so* sO*}", "point", i + 1, "tried", point->tried, "settings",
                      settings_json(point->settings), "fits", point->summary != NULL, "pareto",
                      is_a_sweep(exploration) ? json_boolean(point->on_front) : NULL, "timed", point->timing);
        json_object_update(record, point->summary);
        if (remark)
            json_object_set_new(record, "reason", json_string(as_printable(exploration->session->arena, remark)));
        json_array_append_new(list, record);
    }
    return list;
}

static const char *upper_case(struct arena *arena, const char *word)
{
    char *copy = arena_printf(arena, "%s", word);

    for (char *at = copy; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return copy;
}

/* "memories.L2.size" is headed "L2.size". */
static void put_settings(struct listing *listing, json_t *settings)
{
    const char *key;
    json_t *value;

    json_object_foreach (settings, key, value) {
        const bool is_long = starts_with(key, "memories.") || starts_with(key, "choices.");

        table_put(&listing->table, is_long ? strchr(key, '.') + 1 : key, ALIGN_RIGHT, "%s",
                  field_text(listing->arena, value));
    }
}

static void put_time(struct listing *listing, const char *label, struct time_scale scale, double milliseconds)
{
    table_put(&listing->table, arena_printf(listing->arena, "%s %s", label, scale.unit), ALIGN_RIGHT, "%s",
              as_scaled_time(listing->arena, scale, milliseconds));
}

static void put_timing(struct listing *listing, const struct point *point)
{
    const json_t *reference = listing->reference->timing;

    if (!point->timing)
        return;
    put_time(listing, upper_case(listing->arena, text_at(point->timing, "kind")), listing->timed_scale,
             number_at(point->timing, "ms"));
    table_put(&listing->table, "BY", ALIGN_RIGHT, "%s",
              point->timing == reference
                  ? ""
                  : as_percent_change(listing->arena, number_at(reference, "ms"), number_at(point->timing, "ms")));
}

static void put_alternative(struct listing *listing, const struct point *point)
{
    struct table *table = &listing->table;
    const json_t *group = field_at(point->summary, "group");
    const double loss = point_milliseconds(point) - point_milliseconds(listing->reference);

    table_put(table, "ALGORITHM", ALIGN_LEFT, "%s", text_at(point->summary, "algorithm"));
    put_tiling(table, group);
    put_time(listing, "EST.", listing->scale, number_at(point->summary, "analysis.ms"));
    table_put(table, "NETWORK", ALIGN_RIGHT, "%s", as_time_change(listing->arena, listing->scale, loss));
    put_timing(listing, point);
}

static void put_totals(struct listing *listing, const struct point *point)
{
    struct table *table = &listing->table;
    const json_t *summary = point->summary;
    const char *name;
    json_t *resource;

    put_time(listing, "EST.", listing->scale, point_milliseconds(point));
    table_put(table, "CHANGE", ALIGN_RIGHT, "%s",
              point == listing->reference
                  ? ""
                  : as_percent_change(listing->arena, number_at(listing->reference->summary, "time.ms"),
                                      point_milliseconds(point)));
    put_timing(listing, point);
    if (listing->exploration->is_games) {
        json_object_foreach (field_at(summary, "memory"), name, resource)
            table_put(table, name, ALIGN_RIGHT, "%s", as_amount(listing->arena, resource, "used"));
        table_put(table, "LARGEST", ALIGN_RIGHT, "%.0f", number_at(summary, "largest_game"));
    } else {
        table_put(table, "ON CHIP", ALIGN_RIGHT, "%s",
                  as_size(listing->arena, (int64_t)number_at(summary, "on_chip_bytes")));
    }
    if (field_at(summary, "traffic"))
        table_put(table, "TRAFFIC", ALIGN_RIGHT, "%s", as_size(listing->arena, traffic_bytes(summary)));
    if (is_a_sweep(listing->exploration))
        table_put(table, "FRONT", ALIGN_LEFT, "%s", point->on_front ? "*" : "");
}

struct table list_as_table(const struct exploration *exploration)
{
    struct arena *arena = exploration->session->arena;
    struct listing listing = {exploration, arena, {.arena = arena}, reference_of(exploration)};
    const bool about_a_layer = is_about_a_layer(exploration);
    const json_t *typical = listing.reference->summary ? listing.reference->summary
                                                       : exploration->points[rank_points(exploration)[0]].summary;

    listing.scale = time_scale_for(number_at(typical, about_a_layer ? "analysis.ms" : "time.ms"));
    listing.timed_scale = time_scale_for(number_at(listing.reference->timing, "ms"));
    for (int i = 0; i < exploration->count; i++) {
        const struct point *point = &exploration->points[i];
        const char *remark = remark_on(exploration, point, listing.reference);

        if (!is_listed(exploration, point))
            continue;
        table_add_row(&listing.table);
        table_put(&listing.table, "POINT", ALIGN_RIGHT, "%d", i + 1);
        if (exploration->points->tried)
            table_put(&listing.table, "TRIED", ALIGN_LEFT, "%s", point->tried ? point->tried : "");
        put_settings(&listing, point->settings);
        if (point->summary)
            (about_a_layer ? put_alternative : put_totals)(&listing, point);
        if (remark)
            table_put_last(&listing.table, about_a_layer ? "WHY IT LOSES" : "WHY NOT", remark);
    }
    return listing.table;
}

const char *list_legend(const struct exploration *exploration)
{
    struct text text = {.arena = exploration->session->arena};
    const json_t *reference = reference_of(exploration)->summary;

    if (is_about_a_layer(exploration))
        text_printf(&text,
                    "The group is %s, in a network of %.4g ms (estimated). %s\n"
                    "EST. is the group's time, and NETWORK what the change adds to the whole.\n" TILING_LEGEND "\n",
                    text_at(reference, "analysis.name"), number_at(reference, "time.ms"),
                    text_at(reference, "analysis.why"));
    else if (exploration->is_games)
        text_puts(&text,
                  "EST. is for one uniform random game in a long batch. LARGEST is the side of the largest square "
                  "game that fits.\n");
    else
        text_printf(&text, "ON CHIP adds up what is used of every core's and cluster's memories.%s\n",
                    reference && !field_at(reference, "traffic") ? "" : " TRAFFIC is what a frame moves off the chip.");
    if (is_a_sweep(exploration))
        text_puts(&text,
                  "* is on the Pareto front: no other point of its size and precision is better in one figure and "
                  "no worse in any.\n");
    if (exploration->session->options->timed)
        text_printf(&text, "The runs time the whole %s; BY compares them with point %d.\n",
                    exploration->is_games ? "batch" : "network",
                    (int)(reference_of(exploration) - exploration->points) + 1);
    return text_string(&text);
}
