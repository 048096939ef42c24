#include "compiler/explore/axis.h"
#include "compiler/explore/modes.h"
#include "compiler/explore/pareto.h"
#include "compiler/game_targets.h"
#include "compiler/option_parser.h"
#include "compiler/printing.h"
#include "compiler/report/fields.h"
#include "compiler/session.h"
#include "frontend/chip_file.h"
#include "frontend/plan_file.h"
#include "support/integers.h"

#include <string.h>

#define CHOICES "choices."

enum { MOST_HALVINGS = 4 };

struct sweep {
    struct exploration *exploration;
    const struct session *session;
    struct axis *axes;
    int axis_count;
    json_t *pinned; /* a solver's choices from --plan; an object */
};

/* Any other key is a field of the chip, or a solver's choice. */
static bool is_option(const struct sweep *sweep, const char *key)
{
    return strcmp(key, "target") == 0 || strcmp(key, "precision") == 0 || strcmp(key, "size") == 0 ||
           (strcmp(key, "fusion") == 0 && !sweep->exploration->is_games);
}

/* The chip of -t is what the others are compared with, so it comes first unless it is listed. */
static void include_target(const struct session *session, struct axis *axis)
{
    for (int i = 0; i < axis->count; i++)
        if (strcmp(axis->values[i], session->options->target) == 0)
            return;
    *ARENA_APPEND(session->arena, axis->values, axis->count) = NULL;
    for (int i = axis->count - 1; i > 0; i--)
        axis->values[i] = axis->values[i - 1];
    axis->values[0] = session->options->target;
}

static bool add_axis(struct sweep *sweep, const char *text)
{
    const struct session *session = sweep->session;
    struct axis axis;

    if (!axis_parse(session, text, &axis))
        return false;
    for (int i = 0; i < sweep->axis_count; i++)
        if (strcmp(sweep->axes[i].key, axis.key) == 0)
            return usage_error(session, "%s is swept twice; give all its values in one list", axis.key);
    if (starts_with(axis.key, CHOICES) && !sweep->exploration->is_games)
        return usage_error(session, "only a game solver has choices to sweep; for a network, try --layer");
    if (strcmp(axis.key, "size") == 0 && sweep->exploration->is_games && session->options->timed)
        return usage_error(session, "games are timed at their own size, so --time cannot go with a sweep of it");
    if (strcmp(axis.key, "target") == 0)
        include_target(session, &axis);
    *ARENA_APPEND(session->arena, sweep->axes, sweep->axis_count) = axis;
    return true;
}

static bool add_halvings(struct sweep *sweep, const struct memory *memory)
{
    struct text text = {.arena = sweep->session->arena};

    text_printf(&text, "memories.%s.size=%s", memory->name, as_setting(text.arena, memory->size));
    for (int i = 1; i <= MOST_HALVINGS && memory->size >> i > memory->runtime + memory->reserved; i++)
        text_printf(&text, ",%s", as_setting(text.arena, memory->size >> i));
    return add_axis(sweep, text.data);
}

/* What most decides the trade between time, memory and traffic. */
static bool add_usual_memories(struct sweep *sweep, const struct chip *chip)
{
    const int *roles = chip->roles;
    const int second = roles[ROLE_SHARED] != NO_MEMORY ? roles[ROLE_SHARED] : roles[ROLE_FILTERS];

    return add_halvings(sweep, &chip->memories[roles[ROLE_TILES]]) &&
           (second == NO_MEMORY || second == roles[ROLE_TILES] || add_halvings(sweep, &chip->memories[second]));
}

/* The planner's own choice comes first, for the others to be compared with. It is pinned as they are, since the
 * largest game depends on what is. */
static void add_chosen(const struct sweep *sweep)
{
    const struct session *session = sweep->session;
    const struct session quiet = {session->arena, &(struct diag){0}, session->options, session->failure};
    struct point *chosen = add_point(sweep->exploration);

    chosen->tried = "chosen";
    chosen->settings = json_object();
    chosen->pins = json_pack("{so}", "choices", json_copy(sweep->pinned));
    const json_t *choices = point_choices(&quiet, chosen);

    for (const struct axis *axis = sweep->axes; choices && axis < sweep->axes + sweep->axis_count; axis++) {
        json_t *value = json_object_get(choices, axis->key + strlen(CHOICES));

        json_object_set(field_at(chosen->pins, "choices"), axis->key + strlen(CHOICES), value);
        json_object_set_new(chosen->settings, axis->key, json_string(field_text(session->arena, value)));
    }
}

static bool add_usual_choices(struct sweep *sweep, const struct chip *chip)
{
    const struct game_target *target = game_target_for(sweep->session->diag, chip);

    for (const char *const *text = target ? target->backend->explored : NULL; text && *text; text++)
        if (!json_object_getn(sweep->pinned, *text, strcspn(*text, "=")) &&
            !add_axis(sweep, arena_printf(sweep->session->arena, CHOICES "%s", *text)))
            return false;
    if (target)
        add_chosen(sweep);
    return target != NULL;
}

static bool read_pinned_choices(struct sweep *sweep)
{
    const struct session *session = sweep->session;
    struct plan_file file;

    if (!sweep->exploration->is_games || !session->options->plan_path)
        return true;
    if (!plan_file_read(session->arena, session->diag, session->options->plan_path, "games", &file))
        return false;
    return json_object_update(sweep->pinned, field_at(file.json, "choices")) == 0 ||
           DIAG_FAIL(session->diag, file.where, "a plan for games has an object named \"choices\"");
}

static bool read_axes(struct sweep *sweep)
{
    const struct options *options = sweep->session->options;
    struct chip chip;

    for (int i = 0; i < options->sweep_count; i++)
        if (!add_axis(sweep, options->sweeps[i]))
            return false;
    return options->sweep_count > 0 ||
           (session_chip(sweep->session, &chip) &&
            (sweep->exploration->is_games ? add_usual_choices(sweep, &chip) : add_usual_memories(sweep, &chip)));
}

static bool apply_value(const struct sweep *sweep, struct point *point, const char *key, const char *value)
{
    struct arena *arena = sweep->session->arena;
    const bool is_square = strcmp(key, "size") == 0 && !strpbrk(value, "xX");

    if (json_object_set_new(point->settings, key, json_string(as_printable(arena, value))) != 0)
        return usage_error(sweep->session, "a key of --sweep must be UTF-8");
    if (is_option(sweep, key))
        return options_override(sweep->session, &point->options, key,
                                is_square ? arena_printf(arena, "%sx%s", value, value) : value);
    if (starts_with(key, CHOICES)) {
        json_t *literal = json_loads(value, JSON_DECODE_ANY, NULL);

        json_object_set_new(field_at(point->pins, "choices"), key + strlen(CHOICES),
                            literal ? literal : json_string(as_printable(arena, value)));
    } else {
        point_set(arena, point, key, value);
    }
    return true;
}

/* The last axis varies fastest. */
static bool add_combinations(const struct sweep *sweep)
{
    int total = 1;

    for (int i = 0; i < sweep->axis_count; i++) {
        total *= sweep->axes[i].count;
        if (total > MOST_POINTS)
            return usage_error(sweep->session, "these sweeps make more than %d points; take larger steps", MOST_POINTS);
    }
    for (int index = 0; index < total && sweep->axis_count > 0; index++) {
        struct point *point = add_point(sweep->exploration);
        int period = total;

        point->settings = json_object();
        if (sweep->exploration->is_games)
            point->pins = json_pack("{so}", "choices", json_copy(sweep->pinned));
        for (const struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
            period /= axis->count;
            if (!apply_value(sweep, point, axis->key, axis->values[index / period % axis->count]))
                return false;
        }
    }
    return true;
}

/* A chip that cannot be read is a slip of the pen, and no finding. */
static bool check_targets(const struct sweep *sweep)
{
    struct chip chip;

    for (const struct axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++)
        for (int i = 0; i < axis->count && strcmp(axis->key, "target") == 0; i++)
            if (!chip_load(sweep->session->arena, sweep->session->diag, axis->values[i], NULL, 0, &chip))
                return false;
    return true;
}

bool explore_sweep(struct exploration *exploration)
{
    struct sweep sweep = {exploration, exploration->session, .pinned = json_object()};

    if (!read_pinned_choices(&sweep) || !read_axes(&sweep) || !add_combinations(&sweep) || !check_targets(&sweep) ||
        !plan_points(exploration, 0))
        return false;
    mark_front(exploration);
    for (struct point *point = exploration->points; point < exploration->points + exploration->count; point++) {
        point->is_reference = point->summary != NULL;
        if (point->is_reference)
            break;
    }
    return true;
}
