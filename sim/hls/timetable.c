#include "sim/hls/timetable.h"

#include "sim/hls/region.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <string.h>

/* Reports give a pipelined loop (trips - 1) * II + depth - 1 cycles, and its module two more. */
enum { PIPELINE_ENDS = 1 };

struct ticker {
    struct hls_kernel *kernel;
    struct engine *engine;
    const struct scope *scope;
    struct map blocks, records; /* to a block's facts, and to a loop's profile_loop */
};

static const struct loop *loop_around(const struct ticker *ticker, LLVMBasicBlockRef block)
{
    const struct loop *loop = ((const struct block_facts *)map_get(&ticker->blocks, block))->loop;

    while (loop && loop_is_to_unroll(loop))
        loop = loop->parent;
    return loop;
}

static struct tick *add_tick(struct ticker *ticker, LLVMValueRef before)
{
    struct timetable *timetable = ticker->kernel->timetable;
    const struct loop *loop = loop_around(ticker, LLVMGetInstructionParent(before));
    struct tick *tick = ARENA_APPEND(ticker->kernel->arena, timetable->ticks, timetable->tick_count);

    if (loop && !map_get(&ticker->records, loop))
        map_put(&ticker->records, loop, ARENA_NEW(ticker->kernel->arena, struct profile_loop, 1));
    *tick = (struct tick){.scope = ticker->scope, .loop = loop ? map_get(&ticker->records, loop) : NULL};
    add_mark(before, MARK_TICK, timetable->tick_count - 1, NULL);
    return tick;
}

static void add_head(struct ticker *ticker, const struct loop *loop)
{
    struct tick *tick = add_tick(ticker, first_after_phis(loop->blocks[0]));
    struct location where = place_of(ticker->engine, LLVMGetBasicBlockTerminator(loop->blocks[0]));

    for (int i = 0; i < loop->block_count; i++)
        for (EACH_INSTRUCTION(instruction, loop->blocks[i]))
            if (mark_id(instruction, MARK_TRIP) >= 0 && loop_around(ticker, loop->blocks[i]) == loop)
                tick->pipeline = ticker->kernel->pipelines[mark_id(instruction, MARK_TRIP)];
    tick->is_head = true;
    tick->loop->bound = "not pipelined";
    tick->loop->where = where.source
                            ? arena_printf(ticker->kernel->arena, "%s:%d", path_name(where.source->path), where.line)
                            : "a loop with no source line";
}

void timetable_add_ticks(struct hls_kernel *kernel, struct engine *engine, LLVMValueRef function)
{
    struct ticker ticker = {kernel, engine, NULL, find_loops(kernel->arena, function), {.arena = kernel->arena}};

    for (EACH_BLOCK(block, function)) {
        const struct loop *loop = loop_around(&ticker, block);

        for (EACH_INSTRUCTION(instruction, block)) {
            const bool enters = mark_id(instruction, MARK_ENTER) >= 0, calls = is_real_call(instruction);

            ticker.scope = enters ? kernel->scopes[mark_id(instruction, MARK_ENTER)] : ticker.scope;
            if (calls || mark_id(instruction, MARK_LEAVE) >= 0)
                add_tick(&ticker, instruction);
            if (calls || enters || mark_id(instruction, MARK_DRAIN) >= 0)
                add_tick(&ticker, LLVMGetNextInstruction(instruction))->is_entry = enters;
        }
        if (loop && loop->blocks[0] == block)
            add_head(&ticker, loop);
    }
}

/* One function of the unrolled kernel. */
struct walk {
    struct arena arena;
    struct timetable *timetable;
    struct storages *storages;
    int period;
    struct map heads;        /* from a block to its first segment */
    struct segment **starts; /* those that follow a tick */
    int start_count;
    int shared[2][ARITHMETIC_COUNT]; /* cores that its states take turns with */
};

static void cut_blocks(struct walk *walk, LLVMValueRef function)
{
    for (EACH_BLOCK(block, function))
        map_put(&walk->heads, block, ARENA_NEW(&walk->arena, struct segment, 1));
    for (EACH_BLOCK(block, function)) {
        struct segment *segment = map_get(&walk->heads, block);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);

        segment->first = LLVMGetFirstInstruction(block);
        segment->place = -1;
        for (EACH_INSTRUCTION(instruction, block)) {
            if (mark_id(instruction, MARK_TICK) < 0)
                continue;
            segment->end = instruction;
            segment = *ARENA_APPEND(&walk->arena, walk->starts, walk->start_count) =
                ARENA_NEW(&walk->arena, struct segment, 1);
            *segment = (struct segment){.first = LLVMGetNextInstruction(instruction), .place = -1};
        }
        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++) {
            struct segment *next = map_get(&walk->heads, LLVMGetSuccessor(branch, k));

            *ARENA_APPEND(&walk->arena, segment->successors, segment->successor_count) = next;
            *ARENA_APPEND(&walk->arena, next->predecessors, next->predecessor_count) = segment;
        }
    }
}

/* Appends what can be reached from a segment, each after all that it leads to. */
static void reach(struct arena *arena, struct segment *segment, struct map *seen, struct region *reached)
{
    map_put(seen, segment, segment);
    for (int i = 0; i < segment->successor_count; i++)
        if (!map_get(seen, segment->successors[i]))
            reach(arena, segment->successors[i], seen, reached);
    *ARENA_APPEND(arena, reached->segments, reached->segment_count) = segment;
}

/* Schedules those of the `reached` segments that lead to `goal`. */
static struct region_schedule schedule_towards(struct walk *walk, const struct region *reached, struct segment *goal,
                                               const struct pipeline *pipeline)
{
    struct region region = {ARENA_NEW(&walk->arena, struct segment *, (size_t)reached->segment_count), 0, pipeline};

    for (int i = 0; i < reached->segment_count; i++) {
        struct segment *segment = reached->segments[i];

        for (int k = 0; k < segment->successor_count; k++)
            segment->place = max_int(segment->place, segment->successors[k]->place);
        segment->place = segment == goal ? 0 : segment->place;
    }
    for (int i = reached->segment_count - 1; i >= 0; i--) {
        if (reached->segments[i]->place >= 0) {
            reached->segments[i]->place = region.segment_count;
            region.segments[region.segment_count++] = reached->segments[i];
        }
    }
    const struct region_schedule schedule = region_schedule(walk->storages, walk->period, &region);

    for (int i = 0; i < region.segment_count; i++)
        region.segments[i]->place = -1;
    for (int precision = 0; precision < 2; precision++)
        for (int kind = 0; kind < ARITHMETIC_COUNT; kind++)
            walk->shared[precision][kind] = max_int(walk->shared[precision][kind], schedule.cores[precision][kind]);
    return schedule;
}

/* Unrolling copies ticks, and the slowest copy counts. */
static void add_step(struct arena *arena, struct tick *from, int to, int cycles)
{
    struct step *step = from->steps;

    while (step < from->steps + from->step_count && step->to != to)
        step++;
    if (step == from->steps + from->step_count)
        *(step = ARENA_APPEND(arena, from->steps, from->step_count)) = (struct step){to, 0};
    step->cycles = max_int(step->cycles, cycles);
}

static void time_steps_from(struct walk *walk, struct segment *start)
{
    struct arena *arena = walk->storages->kernel->arena;
    const int from = mark_id(LLVMGetPreviousInstruction(start->first), MARK_TICK);
    struct tick *tick = &walk->timetable->ticks[from];
    struct map seen = {.arena = &walk->arena};
    struct region reached = {0};

    reach(&walk->arena, start, &seen, &reached);
    for (int i = 0; tick->pipeline && i < reached.segment_count; i++) {
        if (reached.segments[i]->end != LLVMGetPreviousInstruction(start->first))
            continue;
        const struct region_schedule body = schedule_towards(walk, &reached, reached.segments[i], tick->pipeline);

        tick->loop->ii = max_int(tick->loop->ii, body.interval);
        tick->loop->depth = max_int(tick->loop->depth, max_int(body.cycles, body.interval));
        tick->loop->bound = body.bound;
    }
    for (int i = 0; i < reached.segment_count; i++) {
        const int to = reached.segments[i]->end ? mark_id(reached.segments[i]->end, MARK_TICK) : -1;

        if (to >= 0 && tick->pipeline && tick->loop->ii)
            add_step(arena, tick, to, to == from ? tick->loop->ii : tick->loop->depth + PIPELINE_ENDS - tick->loop->ii);
        else if (to >= 0)
            add_step(arena, tick, to,
                     max_int(tick->is_head, schedule_towards(walk, &reached, reached.segments[i], NULL).cycles));
    }
}

void timetable_fill(const struct hls_kernel *kernel, int period)
{
    struct timetable *timetable = kernel->timetable;
    struct storages storages = storages_find(kernel, timetable->unrolled);

    for (EACH_FUNCTION(function, timetable->unrolled)) {
        struct walk walk = {.timetable = timetable, .storages = &storages, .period = period};

        walk.heads.arena = &walk.arena;
        cut_blocks(&walk, function);
        for (int i = 0; i < walk.start_count; i++)
            time_steps_from(&walk, walk.starts[i]);
        for (int precision = 0; precision < 2; precision++)
            for (int kind = 0; kind < ARITHMETIC_COUNT; kind++)
                add_operators(&timetable->used, precision, kind, walk.shared[precision][kind]);
        arena_free(&walk.arena);
    }
    for (int id = 0; id < kernel->array_count; id++) {
        const struct kernel_array *array = kernel->arrays[id];

        if (array->ram != RAM_COUNT && !array->is_registers)
            add_banks(&timetable->used, array->ram, array_bank_count(array),
                      divide_up_i64(array->element_count, array_bank_count(array) * array_word_elements(array)) *
                          max_int(1, array->buffer_count),
                      (int)(array_word_elements(array) * array->element_bytes * 8));
    }
    LLVMDisposeModule(timetable->unrolled);
    timetable->unrolled = NULL;
}
