/* A cost for every block of the device code. Inner loops are pipelined where cl6x could; the other blocks are scheduled
 * in runs, with short conditionals as predicates. */
#include "sim/c66x/timing/code.h"
#include "sim/c66x/timing/timer.h"
#include "support/files.h"
#include "support/integers.h"

#include <llvm-c/DebugInfo.h>

enum { MOST_LOOP_INSTRUCTIONS = 250, MOST_LOOP_BLOCKS = 24, MOST_PREDICATED = 8 };
enum { LOOP_SET_UP_CYCLES = 4, FRAME_CYCLES = 4 };

struct block {
    LLVMBasicBlockRef handle, successors[2];
    int successor_count, predecessor_count;
    struct block_facts *facts;
    int stretch; /* of the timer */
    bool is_priced;
};

struct pricing {
    struct timer *timer;
    struct arena arena;
    LLVMTargetDataRef layout;
    struct map live, blocks;
};

static bool takes_structure(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (by_value_type(function, i))
            return true;
    return false;
}

bool prepare_for_pricing(void *context, struct engine *engine, LLVMModuleRef module, int source)
{
    (void)context;
    (void)engine;
    (void)source;
    mark_restricted_pointers(module);
    /* cl6x expands what is declared inline, however large, but its guide excepts what takes a structure by value. */
    for (EACH_FUNCTION(function, module)) {
        if (takes_structure(function) && !has_attribute(function, "alwaysinline"))
            add_attribute(function, "noinline");
        if (has_attribute(function, "inlinehint") && !has_attribute(function, "noinline"))
            add_attribute(function, "alwaysinline");
    }
    return true;
}

static struct block *block_of(const struct pricing *pricing, LLVMBasicBlockRef handle)
{
    return map_get(&pricing->blocks, handle);
}

static bool is_header(const struct block *block)
{
    return block->facts->loop && block->facts->loop->blocks[0] == block->handle;
}

static void charge(struct pricing *pricing, struct block *block, int stretch_index, int64_t steps)
{
    struct arena *arena = pricing->timer->machine->arena;
    struct stretch *stretch = &pricing->timer->stretches[stretch_index];

    if (!block->facts->runs)
        block->facts->runs = ARENA_NEW(arena, int64_t, 1);
    block->facts->steps += steps;
    *ARENA_APPEND(arena, stretch->blocks, stretch->block_count) = (struct counted_block){block->facts->runs, steps};
}

static int add_stretch(struct pricing *pricing, const char *where, const char *bound)
{
    struct timer *timer = pricing->timer;

    *ARENA_APPEND(timer->machine->arena, timer->stretches, timer->stretch_count) =
        (struct stretch){.loop = {.where = where, .bound = bound}};
    return timer->stretch_count - 1;
}

/* Each after its predecessors in the loop. Returns how many blocks leave it, or -1 if they have no such order. */
static int order_loop(const struct pricing *pricing, const struct loop *loop, LLVMBasicBlockRef *order)
{
    int arrivals[MOST_LOOP_BLOCKS] = {0}, count = 1, exits = 0;

    order[0] = loop->blocks[0];
    for (int next = 0; next < count; next++) {
        const struct block *block = block_of(pricing, order[next]);

        for (int i = 0; i < min_int(block->successor_count, 2); i++) {
            int index = 0;

            while (index < loop->block_count && loop->blocks[index] != block->successors[i])
                index++;
            if (index == loop->block_count)
                exits++;
            else if (index > 0 && ++arrivals[index] == block_of(pricing, loop->blocks[index])->predecessor_count)
                order[count++] = loop->blocks[index];
        }
        if (block->successor_count > 2)
            return -1;
    }
    return count == loop->block_count ? exits : -1;
}

static const char *describe_loop(const struct pricing *pricing, const struct loop *loop)
{
    struct arena *arena = pricing->timer->machine->arena;

    for (int i = 0; i < loop->block_count; i++) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(loop->blocks[i]);
        unsigned length;

        if (block_of(pricing, loop->blocks[i])->facts->closes_loop && LLVMGetDebugLocLine(terminator) > 0)
            return arena_printf(arena, "%s:%u", path_name(LLVMGetDebugLocFilename(terminator, &length)),
                                LLVMGetDebugLocLine(terminator));
    }
    return arena_printf(arena, "a loop in %s", value_name(LLVMGetBasicBlockParent(loop->blocks[0])));
}

/* Moves that give sums and the like their first values. */
static int initial_cycles(const struct pricing *pricing, struct scope *scope)
{
    int moves = 0;

    for (EACH_INSTRUCTION(phi, scope->blocks[0])) {
        if (!LLVMIsAPHINode(phi) || !map_get(&pricing->live, phi) || is_affine(scope, phi))
            continue;
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            moves += LLVMIsAConstant(LLVMGetIncomingValue(phi, i)) != NULL;
    }
    return divide_up(moves, 2 * side_capacities[UNITS_LSD]);
}

static void price_loop(struct pricing *pricing, const struct loop *loop)
{
    LLVMBasicBlockRef order[MOST_LOOP_BLOCKS];
    const int stretch = add_stretch(pricing, describe_loop(pricing, loop), "not pipelined: its control flow");
    const int exits = loop->block_count <= MOST_LOOP_BLOCKS ? order_loop(pricing, loop, order) : -1;
    struct profile_loop *report = &pricing->timer->stretches[stretch].loop;

    charge(pricing, block_of(pricing, loop->blocks[0]), stretch, 0);
    for (int i = 0; i < loop->block_count; i++)
        block_of(pricing, loop->blocks[i])->stretch = stretch;
    if (exits != 1)
        return;
    struct scope scope = scope_of(&pricing->arena, pricing->layout, order, loop->block_count, true);
    const struct body body = build_body(&pricing->arena, &scope, &pricing->live, false);

    report->bound = body.has_call ? "not pipelined: a call or a division" : "not pipelined: too many instructions";
    if (body.has_call || body.instruction_count > MOST_LOOP_INSTRUCTIONS)
        return;
    const struct pipeline pipeline = pipeline_loop(&pricing->arena, &scope, &body);

    *report = (struct profile_loop){report->where,
                                    pipeline.ii,
                                    pipeline.depth,
                                    arena_printf(pricing->timer->machine->arena, "%s", pipeline.bound),
                                    0,
                                    0};
    charge(pricing, block_of(pricing, order[0]), stretch,
           (int64_t)pipeline.ii * STEPS_PER_CYCLE + pipeline.bank_stalls);
    for (int i = 0; i < loop->block_count; i++) {
        struct block *block = block_of(pricing, order[i]);

        block->is_priced = true;
        /* Filling and draining are paid on the way out, which the loop alone leads to. */
        for (int k = 0; k < block->successor_count; k++)
            if (!map_get(&scope.members, block->successors[k]))
                charge(pricing, block_of(pricing, block->successors[k]), stretch,
                       (int64_t)(pipeline.depth - pipeline.ii +
                                 max_int(LOOP_SET_UP_CYCLES, initial_cycles(pricing, &scope))) *
                           STEPS_PER_CYCLE);
    }
}

static bool can_follow(const struct block *block, const struct block *before, int predecessors)
{
    return !block->is_priced && !is_header(block) && block->predecessor_count == predecessors &&
           block->facts->loop == before->facts->loop;
}

/* Where control goes after `arm`, if that is short enough to run under a predicate; otherwise the arm itself. */
static struct block *past_arm(const struct pricing *pricing, struct block *arm, const struct block *before)
{
    int count = 0;

    if (!can_follow(arm, before, 1) || arm->successor_count != 1)
        return arm;
    for (EACH_INSTRUCTION(instruction, arm->handle)) {
        if (!map_get(&pricing->live, instruction) || LLVMIsAPHINode(instruction))
            continue;
        const struct selection selection = select_instructions(pricing->layout, instruction);

        count += selection.is_call ? MOST_PREDICATED + 1 : selection.count;
    }
    return count <= MOST_PREDICATED ? block_of(pricing, arm->successors[0]) : arm;
}

/* Prices `first` together with the blocks that are certain to follow it. */
static void price_run(struct pricing *pricing, struct block *first)
{
    LLVMBasicBlockRef *run = NULL;
    int count = 0;
    struct block *last = NULL;

    for (struct block *next = first; next;) {
        last = next;
        last->is_priced = true;
        *ARENA_APPEND(&pricing->arena, run, count) = last->handle;
        next = last->successor_count == 1 ? block_of(pricing, last->successors[0]) : NULL;
        next = next && can_follow(next, last, 1) ? next : NULL;
        if (last->successor_count != 2)
            continue;
        struct block *arms[] = {block_of(pricing, last->successors[0]), block_of(pricing, last->successors[1])};
        struct block *join = past_arm(pricing, arms[0], last);

        if (join != past_arm(pricing, arms[1], last) || !can_follow(join, last, 2))
            continue;
        for (int i = 0; i < 2; i++) {
            if (arms[i] != join) {
                arms[i]->is_priced = true;
                *ARENA_APPEND(&pricing->arena, run, count) = arms[i]->handle;
            }
        }
        next = join;
    }
    struct scope scope = scope_of(&pricing->arena, pricing->layout, run, count, false);
    const struct body body =
        build_body(&pricing->arena, &scope, &pricing->live, last->successor_count != 1 || last->facts->closes_loop);

    charge(pricing, first, first->stretch, (int64_t)straight_cycles(&pricing->arena, &body) * STEPS_PER_CYCLE);
}

/* Depth first, so that a run is priced from its start. */
static void price_runs(struct pricing *pricing, LLVMValueRef function)
{
    struct block **stack = ARENA_NEW(&pricing->arena, struct block *, LLVMCountBasicBlocks(function));
    struct map seen = {.arena = &pricing->arena};
    int count = 0;

    for (stack[count++] = block_of(pricing, LLVMGetEntryBasicBlock(function)); count > 0;) {
        struct block *block = stack[--count];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->handle);

        if (!block->is_priced && !LLVMIsAUnreachableInst(terminator))
            price_run(pricing, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
            struct block *successor = block_of(pricing, LLVMGetSuccessor(terminator, i));

            if (!map_get(&seen, successor))
                stack[count++] = successor;
            map_put(&seen, successor, successor);
        }
    }
}

void price_function(void *context, LLVMValueRef function, const struct map *loops)
{
    struct c66x_machine *machine = context;
    struct pricing pricing = {.timer = machine->timer, .layout = machine->engine->layout};
    const int rest =
        add_stretch(&pricing, arena_printf(machine->arena, "%s", value_name(function)), "outside its inner loops");

    pricing.live = find_live_instructions(&pricing.arena, function);
    pricing.blocks.arena = &pricing.arena;
    for (EACH_BLOCK(handle, function)) {
        struct block *block = ARENA_NEW(&pricing.arena, struct block, 1);

        *block = (struct block){.handle = handle, .facts = map_get(loops, handle), .stretch = rest};
        block->successor_count = real_successors(handle, block->successors);
        map_put(&pricing.blocks, handle, block);
    }
    for (EACH_BLOCK(handle, function))
        for (unsigned i = 0; i < LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(handle)); i++)
            block_of(&pricing, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(handle), i))->predecessor_count++;
    charge(&pricing, block_of(&pricing, LLVMGetEntryBasicBlock(function)), rest,
           (int64_t)FRAME_CYCLES * STEPS_PER_CYCLE);
    for (EACH_BLOCK(handle, function))
        if (is_header(block_of(&pricing, handle)) && block_of(&pricing, handle)->facts->is_innermost)
            price_loop(&pricing, block_of(&pricing, handle)->facts->loop);
    price_runs(&pricing, function);
    arena_free(&pricing.arena);
}
