#include "compiler/explore/axis.h"
#include "compiler/explore/modes.h"
#include "compiler/explore/workers.h"
#include "compiler/printing.h"
#include "compiler/report/fields.h"
#include "compiler/session.h"
#include "frontend/chip_reader.h"
#include "support/integers.h"

#include <math.h>
#include <string.h>

enum { KIB = 1024, MOST_KIB = 64 << 20 };

static const struct goal {
    const char *name;
    double slowdown;
    int precision; /* the size is found to within one part in this many, or to 1 KiB */
} goals[] = {{"within 5%", 1.05, 32}, {"within 25%", 1.25, 32}, {"smallest", INFINITY, MOST_KIB}};

/* The search for one point. */
struct question {
    const struct memory *memory;
    const struct goal *goal;
};

struct search {
    struct exploration *exploration; /* its first point is the chip as it is, and each other answers a question */
    struct question *questions;
    int count;
};

static const char *size_key(struct arena *arena, const struct memory *memory)
{
    return arena_printf(arena, "memories.%s.size", memory->name);
}

static void set_size(struct arena *arena, struct point *point, const struct memory *memory, int64_t kib)
{
    point_set(arena, point, size_key(arena, memory), as_setting(arena, kib * KIB));
    point->settings = json_copy(point->settings);
    json_object_set_new(point->settings, size_key(arena, memory), json_string(as_setting(arena, kib * KIB)));
}

static bool meets_goal(const struct search *search, const struct question *question, int64_t kib)
{
    const struct exploration *exploration = search->exploration;
    struct arena scratch = {0};
    const struct session session = {&scratch, &(struct diag){0}, exploration->session->options,
                                    exploration->session->failure};
    struct point point = exploration->points[0];

    set_size(&scratch, &point, question->memory, kib);
    const double milliseconds = point_estimate(&session, &point, exploration->is_games);
    arena_free(&scratch);
    return isfinite(milliseconds) && milliseconds <= question->goal->slowdown * point_milliseconds(exploration->points);
}

/* More memory never rules a plan out, so the least size can be found by halving. */
static bool answer(const struct session *session, void *context, int job)
{
    (void)session;
    const struct search *search = context;
    const struct question *question = &search->questions[job];
    int64_t too_small = 0, enough = max_i64(divide_up_i64(question->memory->size, KIB), 1);

    while (!meets_goal(search, question, enough)) {
        if (enough >= MOST_KIB)
            return false; /* the point keeps the chip's size, and planning it will say what else is short */
        too_small = enough;
        enough *= 2;
    }
    while (enough - too_small > max_i64(enough / question->goal->precision, 1)) {
        const int64_t middle = (too_small + enough) / 2;

        *(meets_goal(search, question, middle) ? &enough : &too_small) = middle;
    }
    print_json(json_pack("{sI}", "kib", (json_int_t)enough));
    return true;
}

static void take_answer(void *context, int job, json_t *found, const char *messages)
{
    const struct search *search = context;
    struct point *point = &search->exploration->points[1 + job];

    (void)messages;
    if (found)
        set_size(search->exploration->session->arena, point, search->questions[job].memory,
                 (int64_t)number_at(found, "kib"));
}

static bool add_questions(struct search *search, const struct chip *chip, const char *name)
{
    const struct session *session = search->exploration->session;
    const int memory = chip_find_memory(chip, name);

    if (memory == NO_MEMORY) {
        usage_error(session, "%s has no memory named '%s'", chip->name, name);
        chip_hint_keys(&(struct chip_reader){session->arena, session->diag}, name,
                       field_at(chip->description_file, "memories"));
        return false;
    }
    json_t *sizes = search->exploration->points->settings; /* every point shares them until it has its own */

    json_object_set_new(sizes, size_key(session->arena, &chip->memories[memory]),
                        json_string(as_setting(session->arena, chip->memories[memory].size)));
    /* Without a plan for the chip as it is, there is no time to stay near. */
    for (size_t i = search->exploration->points->summary ? 0 : COUNT_OF(goals) - 1; i < COUNT_OF(goals); i++) {
        *ARENA_APPEND(session->arena, search->questions, search->count) =
            (struct question){&chip->memories[memory], &goals[i]};
        *add_point(search->exploration) = (struct point){*session->options, sizes, .tried = goals[i].name};
    }
    return true;
}

bool explore_smallest(struct exploration *exploration)
{
    const struct session *session = exploration->session;
    struct search search = {.exploration = exploration};
    struct axis names;
    struct chip chip;

    *add_point(exploration) =
        (struct point){*session->options, .settings = json_object(), .tried = "as it is", .is_reference = true};
    if (!session_chip(session, &chip) ||
        !axis_parse(session, arena_printf(session->arena, "memories=%s", session->options->smallest), &names) ||
        !plan_points(exploration, 0))
        return false;
    for (int i = 0; i < names.count; i++)
        if (!add_questions(&search, &chip, names.values[i]))
            return false;
    exploration->points[exploration->count - 1].is_preferred = true;
    return jobs_run(session, &(struct jobs){"searched", search.count, false, answer, take_answer, &search}) &&
           plan_points(exploration, 1);
}
