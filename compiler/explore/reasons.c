#include "compiler/explore/reasons.h"

#include "compiler/report/analysis.h"
#include "compiler/report/fields.h"
#include "compiler/report/table.h"

#include <string.h>

struct contest {
    struct arena *arena;
    const json_t *other, *chosen;
};

static double excess(const struct contest *contest, const char *path)
{
    return number_at(contest->other, path) - number_at(contest->chosen, path);
}

static bool differs(const struct contest *contest, const char *path)
{
    return !json_equal(field_at(contest->other, path), field_at(contest->chosen, path));
}

/* "7 cores, not 8" */
static const char *versus(const struct contest *contest, const char *path, int decimals, const char *unit)
{
    return arena_printf(contest->arena, "%.*f %s, not %.*f", decimals, number_at(contest->other, path), unit, decimals,
                        number_at(contest->chosen, path));
}

static const char *why_not_chosen(const struct contest *contest)
{
    const int64_t more_traffic = traffic_bytes(contest->other) - traffic_bytes(contest->chosen);
    const char *verdict = excess(contest, "time.cycles") < 0 ? "faster" : "as fast";

    if (!differs(contest, "group"))
        return "it is the same";
    return more_traffic > 0 ? arena_printf(contest->arena, "%s, but moves %s more off the chip", verdict,
                                           as_size(contest->arena, more_traffic))
                            : verdict;
}

static const char *changed_algorithm(const struct contest *contest)
{
    const json_t *others = field_at(contest->other, "group.algorithms"),
                 *chosen = field_at(contest->chosen, "group.algorithms");
    size_t stage = 0;

    while (json_equal(json_array_get(others, stage), json_array_get(chosen, stage)))
        stage++;
    return arena_printf(contest->arena, "%s, not %s", json_string_value(json_array_get(others, stage)),
                        json_string_value(json_array_get(chosen, stage)));
}

static const char *why_more_compute(const struct contest *contest)
{
    struct arena *arena = contest->arena;
    const double before = number_at(contest->chosen, "analysis.compute_ms");
    const double growth = excess(contest, "analysis.compute_ms") / before;
    const char *more = arena_printf(arena, "%s compute", as_percent_change(arena, before, before * (1 + growth)));

    if (excess(contest, "analysis.cores") < 0)
        return arena_printf(arena, "%s: %s", more, versus(contest, "analysis.cores", 0, "busy cores"));
    if (differs(contest, "group.algorithms"))
        return arena_printf(arena, "%s: %s", more, changed_algorithm(contest));
    if (differs(contest, "group.staging") && !differs(contest, "group.tile"))
        return arena_printf(arena, "%s: the cores that share a fetch meet at every step", more);
    if (-excess(contest, "analysis.balance") > growth / (1 + growth) / 2)
        return arena_printf(arena, "%s: the busiest core has %.0f%% more than its share", more,
                            100 / number_at(contest->other, "analysis.balance") - 100);
    if (excess(contest, "analysis.steps") > 0)
        return arena_printf(arena, "%s: %s", more, versus(contest, "analysis.steps", 0, "steps a core"));
    return arena_printf(arena, "%s: this shape suits the kernels less", more);
}

static const char *why_more_waiting(const struct contest *contest)
{
    struct arena *arena = contest->arena;
    const char *bound = text_at(contest->other, "analysis.bound");
    const bool is_hidden = strcmp(bound, "compute") == 0 || strcmp(bound, "barrier") == 0;
    const char *waits = is_hidden ? "waits for data" : arena_printf(arena, "bound by %s", bound);
    const double more_weights = excess(contest, "analysis.weight_bytes");

    if (excess(contest, "group.buffers") < 0)
        return "with one buffer, copies and compute take turns";
    if (differs(contest, "group.weights") && strcmp(text_at(contest->other, "group.weights"), "streamed") == 0)
        return arena_printf(arena, "%s: its weights come from off the chip", waits);
    if (differs(contest, "group.memory") && !differs(contest, "group.split") &&
        excess(contest, "analysis.off_chip_bytes") > 0)
        return arena_printf(arena, "%s: its output goes to %s", waits, text_at(contest->other, "group.memory"));
    if (differs(contest, "group.staging") && strcmp(text_at(contest->other, "group.staging"), "none") == 0)
        return arena_printf(arena, "%s: each core fetches its own copy of the %s", waits,
                            text_at(contest->chosen, "group.staging"));
    if (is_hidden && excess(contest, "analysis.steps") < 0)
        return "nothing hides the first load and last store, which are larger";
    if (more_weights > 0 && more_weights >= excess(contest, "analysis.input_bytes"))
        return arena_printf(arena, "%s: reads %s more of weights", waits, as_size(arena, (int64_t)more_weights));
    if (excess(contest, "analysis.input_bytes") > 0)
        return arena_printf(arena, "%s: reads its input %s", waits,
                            versus(contest, "analysis.input_passes", 1, "times"));
    return arena_printf(arena, "%s: less of its transfers is hidden", waits);
}

const char *why_it_loses(struct arena *arena, const json_t *other, const json_t *chosen)
{
    const struct contest contest = {arena, other, chosen};
    const double loss = excess(&contest, "time.ms"), own_loss = excess(&contest, "analysis.ms");
    const double more_ops =
        (double)json_array_size(field_at(other, "group.ops")) - (double)json_array_size(field_at(chosen, "group.ops"));

    if (excess(&contest, "time.cycles") <= 0)
        return why_not_chosen(&contest);
    if (more_ops < 0)
        return "a whole tensor is stored and loaded again";
    if (more_ops > 0)
        return "the ops must share one tile and one core's memory";
    if (own_loss < loss / 2)
        return "its homes cost the other layers more time";
    return excess(&contest, "analysis.compute_ms") >= own_loss / 2 ? why_more_compute(&contest)
                                                                   : why_more_waiting(&contest);
}
