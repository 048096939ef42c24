#include "compiler/game_project.h"

#include "codegen/c/solver_files.h"
#include "codegen/c/test_game.h"
#include "compiler/delivery.h"
#include "compiler/printing.h"
#include "compiler/session.h"
#include "frontend/chip_file.h"
#include "frontend/plan_file.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char *const precision_names[] = {[GAME_F32] = "f32", [GAME_F64] = "f64"};

const char *game_precision_name(enum game_precision precision)
{
    return precision_names[precision];
}

static bool read_precision(struct diag *diag, struct location where, const char *name, enum game_precision *precision)
{
    for (size_t i = 0; i < COUNT_OF(precision_names); i++) {
        *precision = (enum game_precision)i;
        if (strcmp(name, precision_names[i]) == 0)
            return true;
    }
    return DIAG_FAIL(diag, where, "games are solved in f32 or f64, not %s", name);
}

static bool set_label(struct diag *diag, struct game_project *project, int label)
{
    const struct game_family *family = &project->set.family;

    project->solver.label = label;
    return (label >= 0 && label <= family->rows + family->cols) ||
           DIAG_FAIL(diag, family->where, "there is no label %d: a %d x %d game has labels 1 to %d, rows first", label,
                     family->rows, family->cols, family->rows + family->cols);
}

bool game_project_start(const struct session *session, struct game_project *project)
{
    const struct options *options = session->options;

    *project = (struct game_project){.solver.family = &project->set.family};
    project->prefix = options->prefix ? options->prefix : "nash";
    return read_precision(session->diag, NOWHERE, options->precision, &project->solver.precision) &&
           game_set_read(session->arena, session->diag, options->inputs, options->input_count, &project->set) &&
           set_label(session->diag, project, options->label);
}

static json_t *read_plan(const struct session *session, const char *path, struct location *where)
{
    struct plan_file file;

    if (!plan_file_read(session->arena, session->diag, path, "games", &file))
        return NULL;
    *where = file.where;
    if (json_is_object(json_object_get(file.json, "choices")))
        return file.json;
    diag_error(session->diag, *where, "a plan for games has an object named \"choices\"");
    return NULL;
}

static bool choose_target(struct diag *diag, struct game_project *project)
{
    project->solver.chip = &project->chip;
    project->target = game_target_for(diag, &project->chip);
    if (!project->target)
        return false;
    return project->solver.precision == GAME_F32 || project->target->backend->has_f64 ||
           DIAG_FAIL(diag, NOWHERE, "%s has no double precision; use --precision f32", project->chip.name);
}

bool game_project_plan(const struct session *session, struct game_project *project)
{
    const struct options *options = session->options;
    struct location where;
    const json_t *pinned = options->plan_path ? read_plan(session, options->plan_path, &where) : NULL;

    return (pinned || !options->plan_path) && session_chip(session, &project->chip) &&
           choose_target(session->diag, project) &&
           project->target->backend->plan(session->arena, session->diag, &project->solver,
                                          json_object_get(pinned, "choices"), &project->plan);
}

/* Numbered, since two inputs may share a name, and spelled so that any tool takes it. */
static const char *copy_name(struct arena *arena, const struct game_set *set, int index)
{
    char *name = arena_printf(arena, "%.100s", path_name(set->sources[index]->path));

    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(".-", *at))
            *at = '_';
    return set->source_count == 1 ? arena_printf(arena, "inputs/%s", name)
                                  : arena_printf(arena, "inputs/%d-%s", index + 1, name);
}

json_t *game_project_describe(struct arena *arena, const struct game_project *project)
{
    const struct game_family *family = &project->set.family;
    json_t *inputs = json_array();

    for (int i = 0; i < project->set.source_count; i++)
        json_array_append_new(inputs, json_string(copy_name(arena, &project->set, i)));
    return json_pack("{si ss ss ss si s{si si si} so sO sO sI sO}", "format", PLAN_FORMAT, "kind", "games", "prefix",
                     project->prefix, "precision", precision_names[project->solver.precision], "label",
                     project->solver.label, "family", "rows", family->rows, "cols", family->cols, "parameters",
                     family->parameter_count, "inputs", inputs, "choices", project->plan.choices, "memory",
                     project->plan.memory, "estimated_cycles", (json_int_t)project->plan.estimated_cycles, "chip",
                     project->chip.description_file);
}

struct game game_project_test_game(struct arena *arena, const struct game_project *project)
{
    struct game_set set = project->set;
    const bool has_example = game_set_choose_batch(arena, &(struct diag){0}, NULL, &set);

    return test_game_of(arena, &project->solver, has_example ? set.list.games : NULL);
}

bool game_project_write(const struct session *session, const struct game_project *project, const char *folder)
{
    struct arena *arena = session->arena;
    const struct game_set *set = &project->set;
    const struct game_compilation compilation = {&project->solver, &project->plan, set->list.games, set->list.count,
                                                 session->options->emit_llvm};
    struct project files = {.arena = arena, .prefix = project->prefix};

    if (!project->target->backend->emit(&files, session->diag, &compilation))
        return false;
    const char *plan = json_as_text(arena, game_project_describe(arena, project));
    const char *sources = project->target->backend->source_folder ? project->target->backend->source_folder : "runtime";
    const struct game test_game = game_project_test_game(arena, project);

    add_solver_files(&files, sources);
    add_test_game(&files, sources, &project->solver, &test_game);
    project_add(&files, (struct project_file){.name = "plan.json", .data = plan, .size = strlen(plan)});
    for (int i = 0; i < set->source_count; i++)
        project_add(&files, (struct project_file){.name = copy_name(arena, set, i),
                                                  .data = set->sources[i]->text,
                                                  .size = set->sources[i]->length});
    return deliver_project(session, &files, folder);
}

static bool read_copies(const struct session *session, const char *folder, struct location where, const json_t *inputs,
                        struct game_set *set)
{
    const size_t count = json_array_size(inputs);
    const char **paths = ARENA_NEW(session->arena, const char *, count);

    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(inputs, i));

        if (!name || !starts_with(name, "inputs/") || strchr(name + strlen("inputs/"), '/'))
            return DIAG_FAIL(session->diag, where, "\"inputs\" must name files in the project's inputs/ folder");
        paths[i] = path_join(session->arena, folder, name);
    }
    if (count == 0)
        return DIAG_FAIL(session->diag, where, "\"inputs\" names no file");
    return game_set_read(session->arena, session->diag, paths, (int)count, set);
}

bool game_project_open(const struct session *session, const char *folder, struct game_project *project)
{
    const struct game_family *family = &project->set.family;
    struct location where;
    json_t *plan = read_plan(session, path_join(session->arena, folder, "plan.json"), &where), *inputs, *chip;
    const char *precision;
    int label, rows, cols, parameters;
    json_int_t cycles;
    json_error_t error;

    *project = (struct game_project){.solver.family = family};
    if (!plan)
        return false;
    if (json_unpack_ex(plan, &error, 0, "{ss ss si s{si si si} so so so sI so}", "prefix", &project->prefix,
                       "precision", &precision, "label", &label, "family", "rows", &rows, "cols", &cols, "parameters",
                       &parameters, "inputs", &inputs, "choices", &project->plan.choices, "memory",
                       &project->plan.memory, "estimated_cycles", &cycles, "chip", &chip) != 0)
        return DIAG_FAIL(session->diag, where, "%s", error.text);
    if (!is_valid_prefix(project->prefix))
        return DIAG_FAIL(session->diag, where, "\"prefix\" must be a lower-case C identifier");
    project->plan.estimated_cycles = cycles;
    if (!read_precision(session->diag, where, precision, &project->solver.precision) ||
        !read_copies(session, folder, where, inputs, &project->set))
        return false;
    if (family->rows != rows || family->cols != cols || family->parameter_count != parameters)
        return DIAG_FAIL(session->diag, where,
                         "the files in inputs/ no longer describe the family that was compiled; compile it again");
    return set_label(session->diag, project, label) &&
           chip_from_json(session->arena, session->diag, chip, &project->chip) &&
           check_host_options(session, &project->chip) && choose_target(session->diag, project);
}
