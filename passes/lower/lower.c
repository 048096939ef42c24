#include "passes/lower/lower.h"

#include "passes/lower/group.h"
#include "support/files.h"
#include "support/text.h"

#include <inttypes.h>

struct step_routines {
    const struct routine *fetch, *load, *compute, *store;
};

static void emit_plain(struct builder *b, enum statement_kind kind)
{
    emit(b, (struct statement){.kind = kind});
}

/* Runs the step that is `lag` behind the loop's, if there is one. */
static void call_lagging(struct builder *b, const struct routine *callee, term part, term step, term steps, int lag)
{
    begin_if(b, both(b, is_less(b, number(b, lag - 1), step), is_less(b, step, shifted(b, steps, lag))));
    emit_step_call(b, callee, part, shifted(b, step, -lag));
    end_block(b);
}

/* While one step is computed, the next is loaded and the one before is stored. Staging adds a step in front.
 * Cores that stage for themselves all meet in every round, even those with fewer steps or with none. */
static void emit_pipeline(struct builder *b, const struct group_lowering *lowering,
                          const struct step_routines *routines, term core)
{
    const bool staged = lowering->group->tiling.staging != STAGING_NONE;
    term part = expr_within(b->arena, core, 0, lowering->parts - 1), steps = count_steps(b, lowering, part);
    term step = begin_for(b, "step", shifted(b, routines->fetch ? number(b, steps->high) : steps, 2 + staged));

    emit_plain(b, staged ? STATEMENT_SYNC : STATEMENT_WAIT);
    begin_if(b, is_less(b, core, number(b, lowering->parts)));
    call_lagging(b, routines->store, part, step, steps, 2 + staged);
    call_lagging(b, routines->load, part, step, steps, staged);
    call_lagging(b, routines->fetch, part, step, count_steps(b, lowering, team_leader(b, lowering, part)), 0);
    emit_plain(b, STATEMENT_START);
    call_lagging(b, routines->compute, part, step, steps, 1 + staged);
    end_block(b);
    end_block(b);
    emit_plain(b, STATEMENT_WAIT);
}

static void emit_sequence(struct builder *b, const struct step_routines *routines, term part, term steps, bool waits)
{
    term step = begin_for(b, "step", steps);

    emit_step_call(b, routines->load, part, step);
    if (waits)
        emit_plain(b, STATEMENT_WAIT);
    emit_step_call(b, routines->compute, part, step);
    if (waits)
        emit_plain(b, STATEMENT_WAIT);
    emit_step_call(b, routines->store, part, step);
    end_block(b);
    if (waits)
        emit_plain(b, STATEMENT_WAIT);
}

static const struct routine *lower_entry(const struct group_lowering *lowering, const struct step_routines *routines,
                                         int parts)
{
    const struct tiling *tiling = &lowering->group->tiling;
    struct builder b = {.arena = lowering->arena};
    term part = add_parameter(&b, "part", parts);

    if (tiling->staging != STAGING_NONE || (tiling->buffers > 1 && lowering->schedule.changes[PACE_STEP] > 1))
        emit_pipeline(&b, lowering, routines, part);
    else
        emit_sequence(&b, routines, part, count_steps(&b, lowering, part), lowering->chain.chip->dma.present);
    return finish_routine(&b, lowering->chain.nodes->name);
}

/* All parts of a team need the same staged operand in each step, so the feeder fetches the first part's. */
static const struct routine *lower_feeder(const struct group_lowering *lowering, const struct routine *fetch, int team)
{
    struct builder b = {.arena = lowering->arena};
    term part = scaled(&b, add_parameter(&b, "team", lowering->parts / team), team);
    term steps = count_steps(&b, lowering, part), step = begin_for(&b, "step", shifted(&b, steps, 3));

    emit_plain(&b, STATEMENT_SYNC);
    call_lagging(&b, fetch, part, step, steps, 0);
    emit_plain(&b, STATEMENT_START);
    end_block(&b);
    return finish_routine(&b, routine_name(lowering, "feed"));
}

static void collect_calls(struct arena *arena, struct phase *phase, const struct block *block)
{
    for (const struct statement *at = block->statements; at < block->statements + block->count; at++) {
        if (at->kind == STATEMENT_KERNEL)
            *ARENA_APPEND(arena, phase->calls, phase->call_count) = at->call;
        else if (at->kind == STATEMENT_IF || at->kind == STATEMENT_FOR)
            collect_calls(arena, phase, &at->body);
    }
}

static const struct routine *add_routine(struct arena *arena, struct phase *phase, const struct routine *routine)
{
    if (routine) {
        *ARENA_APPEND(arena, phase->routines, phase->routine_count) = routine;
        collect_calls(arena, phase, &routine->body);
    }
    return routine;
}

/* `alive` has each memory's bytes for each group. */
static const char *describe_group(const struct group_lowering *lowering, const int64_t *const *alive)
{
    const int index = (int)(lowering->group - lowering->plan->groups);
    const struct chain *chain = &lowering->chain;
    const struct layout *layout = &lowering->layout;
    const struct tiling *tiling = &lowering->group->tiling;
    struct arena *arena = lowering->arena;
    struct text text = {.arena = arena};

    for (int i = 0; i < chain->count; i++) {
        const struct node *node = &chain->nodes[i];

        text_printf(&text, "Layer %d (%s:%d): %s, giving %dx%dx%d; %s kernel.\n", node->layer,
                    as_comment(arena, path_name(node->where.source->path)), node->where.line, node_summary(arena, node),
                    node->shape.cols, node->shape.rows, node->shape.channels, tiling->kernels[i]->algorithm);
    }
    text_printf(
        &text, "Tiles of %dx%dx%d, summed %d deep at a time: %d across, %d down, %d of filters, %d of depth%s.\n",
        tiling->tile.cols, tiling->tile.rows, tiling->tile.channels, tiling->tile.depth, layout->col_tiles,
        layout->row_tiles, layout->filter_tiles, layout->depth_tiles, lowering->schedule.rolls ? "; rows roll" : "");
    text_printf(&text, "Split %d by pixels and %d by filters.\nBytes in use:", tiling->pixel_parts,
                tiling->filter_parts);
    for (int memory = 0; memory < chain->chip->memory_count; memory++)
        if (alive[memory][index] > 0)
            text_printf(&text, " %s %" PRId64 " of %" PRId64 ",", chain->chip->memories[memory].name,
                        alive[memory][index], chain->chip->memories[memory].size);
    text.data[text.length - 1] = '.';
    return text.data;
}

static struct phase lower_group(struct group_lowering *lowering, const int64_t *const *alive)
{
    const struct tiling *tiling = &lowering->group->tiling;
    struct arena *arena = lowering->arena;
    struct step_routines routines = {0};

    layout_compute(&lowering->chain, tiling, &lowering->layout);
    lowering->schedule = schedule_of(&lowering->chain, tiling, &lowering->layout);
    lowering->parts = tiling->pixel_parts * tiling->filter_parts;
    lowering->team = tiling->staging == STAGING_NONE ? 1 : team_size(lowering->chain.chip, tiling);
    find_bounds(lowering);

    struct phase phase = {.comment = describe_group(lowering, alive), .parts = lowering->parts, .team = lowering->team};
    const struct routine *fetch =
        tiling->staging == STAGING_NONE ? NULL : add_routine(arena, &phase, lower_fetch(lowering));
    if (fetch && has_memory_cores(lowering->chain.chip)) {
        phase.feeder = add_routine(arena, &phase, lower_feeder(lowering, fetch, phase.team));
    } else if (fetch) {
        routines.fetch = fetch;
        phase.parts = phase.team = lowering->chain.chip->cores;
    }
    routines.load = add_routine(arena, &phase, lower_load(lowering));
    routines.compute = add_routine(arena, &phase, lower_compute(lowering));
    routines.store = add_routine(arena, &phase, lower_store(lowering));
    add_routine(arena, &phase, lower_entry(lowering, &routines, phase.parts));
    return phase;
}

static struct phase lower_setup(struct arena *arena, const struct plan *plan, const struct regions *regions)
{
    struct phase phase = {.comment = "Brings in the weights that stay on the chip between frames.", .team = 1};
    struct builder b = {.arena = arena};

    add_parameter(&b, "part", 1);
    for (int i = 0; i < plan->group_count; i++) {
        const struct group *group = &plan->groups[i];

        if (group->weight_source != WEIGHTS_RESIDENT)
            continue;
        emit_bytes(&b, STATEMENT_COPY, (struct address){&regions->buffers[group->weights_buffer], number(&b, 0)},
                   (struct address){&regions->blobs[i], number(&b, 0)}, number(&b, group->blob_bytes));
        phase.parts = 1;
    }
    if (phase.parts > 0)
        emit_plain(&b, STATEMENT_WAIT);
    add_routine(arena, &phase, finish_routine(&b, "keep_weights"));
    return phase;
}

static struct regions make_regions(struct arena *arena, const struct graph *graph, const struct plan *plan,
                                   struct program *program)
{
    const int count = plan->buffer_count + plan->group_count + 1;
    struct region *all = ARENA_NEW(arena, struct region, count), *blobs = all + plan->buffer_count;

    for (int i = 0; i < plan->buffer_count; i++) {
        const struct buffer *buffer = &plan->buffers[i];

        all[i] =
            (struct region){buffer->name, buffer->memory, buffer->offset, buffer_bytes(buffer), TRAFFIC_ACTIVATIONS};
    }
    for (int i = 0; i < plan->group_count; i++) {
        const struct group *group = &plan->groups[i];

        blobs[i] = (struct region){arena_printf(arena, "%s_blob", graph->nodes[group->first_node].name), SPACE_BLOB,
                                   group->blob_offset, group->blob_bytes, TRAFFIC_WEIGHTS};
    }
    all[count - 1] =
        (struct region){"input", SPACE_INPUT, 0, tensor_bytes(&graph->tensors[INPUT_TENSOR]), TRAFFIC_BOUNDARY};
    program->outputs = ARENA_NEW(arena, const struct region *, graph->output_count);
    for (int i = 0; i < graph->output_count; i++) {
        struct region *output = &all[plan->tensor_buffers[graph->outputs[i].tensor]];

        output->traffic = TRAFFIC_BOUNDARY;
        program->outputs[i] = output;
    }
    for (int i = 0; i < count; i++)
        if (all[i].bytes > 0)
            *ARENA_APPEND(arena, program->regions, program->region_count) = &all[i];
    return (struct regions){.input = &all[count - 1], .buffers = all, .blobs = blobs};
}

const struct program *lower_plan(struct arena *arena, const struct chip *chip, const struct graph *graph,
                                 const struct plan *plan)
{
    struct program *program = ARENA_NEW(arena, struct program, 1);
    const struct regions regions = make_regions(arena, graph, plan, program);
    const int64_t **alive = ARENA_NEW(arena, const int64_t *, chip->memory_count);

    for (int memory = 0; memory < chip->memory_count; memory++) {
        program->arena_bytes[memory] = plan_height(plan, memory);
        alive[memory] = plan_alive_bytes(arena, plan, memory);
    }
    program->setup = lower_setup(arena, plan, &regions);
    program->phase_count = plan->group_count;
    program->phases = ARENA_NEW(arena, struct phase, plan->group_count);
    for (int i = 0; i < plan->group_count; i++) {
        const struct group *group = &plan->groups[i];

        program->phases[i] =
            lower_group(&(struct group_lowering){arena, plan, &regions, group,
                                                 .chain = chain_of(chip, graph, group->first_node, group->node_count)},
                        alive);
    }
    return program;
}
