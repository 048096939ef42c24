/* From a source's unoptimised module to one that tells the board what the hardware would be doing. */
#include "sim/hls/timetable.h"

#include "sim/engine/core.h"
#include "support/integers.h"
#include "support/text.h"

#include <llvm-c/Linker.h>
#include <string.h>

enum { DEFAULT_BUFFERS = 2, TOP_PORTS = 2 };

struct site_of_pragma {
    const struct hls_pragma *pragma;
    LLVMValueRef call;
};

/* One function being prepared. */
struct work {
    struct hls_kernel *kernel;
    struct engine *engine;
    LLVMValueRef function;
    struct site_of_pragma *sites;
    int site_count;
};

static struct work work_on(struct hls_kernel *kernel, struct engine *engine, LLVMValueRef function)
{
    struct work work = {kernel, engine, function, NULL, 0};

    for (EACH_BLOCK(block, function))
        for (EACH_INSTRUCTION(instruction, block))
            if (pragma_at(kernel, instruction))
                *ARENA_APPEND(kernel->arena, work.sites, work.site_count) =
                    (struct site_of_pragma){pragma_at(kernel, instruction), instruction};
    return work;
}

#define EACH_SITE(each, work)                                                                                          \
    struct site_of_pragma *each = (work)->sites;                                                                       \
    (each) < (work)->sites + (work)->site_count;                                                                       \
    (each)++

/* How many of the function's pragmas have this name and, unless it is NULL, this word. */
static int count_pragmas(const struct work *work, const char *name, const char *word)
{
    int count = 0;

    for (EACH_SITE(site, work))
        count += pragma_is(site->pragma, name) && (!word || hls_pragma_says(site->pragma, word));
    return count;
}

static void set_inlining(LLVMValueRef function, bool inlines)
{
    const char *other = inlines ? "noinline" : "alwaysinline";

    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKindForName(other, strlen(other)));
    add_attribute(function, inlines ? "alwaysinline" : "noinline");
}

/* Functions are inlined unless they say otherwise, or are a dataflow region or one of its processes. */
static bool choose_inlining(const struct work *work)
{
    const bool is_dataflow = count_pragmas(work, "dataflow", NULL) > 0;

    for (EACH_SITE(site, work))
        if (!directive_check(work->kernel, site->pragma, place_of(work->engine, site->call)))
            return false;
    if (is_dataflow || count_pragmas(work, "inline", "off") || count_pragmas(work, "interface", NULL))
        set_inlining(work->function, false);
    else if (!has_attribute(work->function, "noinline"))
        set_inlining(work->function, true);
    for (EACH_BLOCK(block, work->function))
        for (EACH_INSTRUCTION(instruction, block))
            if (is_dataflow && is_real_call(instruction))
                set_inlining(base_of(LLVMGetCalledValue(instruction)), false);
    return true;
}

static LLVMValueRef variable_of(const struct site_of_pragma *site)
{
    return base_of(LLVMGetOperand(site->call, 1));
}

static struct kernel_array *array_of(const struct work *work, const struct site_of_pragma *site)
{
    const char *name = hls_pragma_value(site->pragma, "variable");

    return name ? directive_array(work->kernel, variable_of(site), name, place_of(work->engine, site->call)) : NULL;
}

static bool read_arrays(const struct work *work)
{
    for (EACH_SITE(site, work)) {
        struct kernel_array *array = array_of(work, site);

        if (array && !directive_apply(work->kernel, array, site->pragma, place_of(work->engine, site->call)))
            return false;
    }
    return true;
}

static const struct kernel_array *find_array(const struct hls_kernel *kernel, LLVMValueRef variable)
{
    for (int id = 0; id < kernel->array_count; id++)
        if (kernel->arrays[id]->variable == variable)
            return kernel->arrays[id];
    return NULL;
}

/* How many of a variable there are between two processes, or 0 if it is a FIFO of an array's elements. */
static int buffers_of(const struct work *work, LLVMValueRef variable)
{
    const struct kernel_array *array = find_array(work->kernel, variable);

    if (array)
        return array->fifo_depth ? 0 : array->buffer_count ? array->buffer_count : DEFAULT_BUFFERS;
    for (EACH_SITE(site, work))
        if (pragma_is(site->pragma, "stream") && variable_of(site) == variable)
            return directive_number(site->pragma, "depth", DEFAULT_BUFFERS);
    return DEFAULT_BUFFERS;
}

/* `writers` and `readers` lead from each local variable to the first and the second process that is given it. */
static bool add_process(const struct work *work, LLVMValueRef call, struct map *writers, struct map *readers)
{
    struct hls_kernel *kernel = work->kernel;
    struct process *process = ARENA_NEW(kernel->arena, struct process, 1);

    *process = (struct process){.id = kernel->process_count, .name = plain_name(kernel->arena, callee_name(call))};
    *ARENA_APPEND(kernel->arena, kernel->processes, kernel->process_count) = process;
    add_mark(call, MARK_PROCESS, process->id, NULL);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef variable = base_of(LLVMGetOperand(call, i));
        const struct process *writer = map_get(writers, variable);

        if (!LLVMIsAAllocaInst(variable) || writer == process)
            continue;
        if (map_get(readers, variable))
            return DIAG_FAIL(kernel->diag, place_of(work->engine, call),
                             "a dataflow channel with a third process does not synthesise: %s", process->name);
        map_put(writer ? readers : writers, variable, process);
        if (writer && buffers_of(work, variable))
            *ARENA_APPEND(kernel->arena, process->handovers, process->handover_count) =
                (struct handover){writer, buffers_of(work, variable)};
    }
    return true;
}

static bool take_mapped_top(const struct work *work, struct scope *scope)
{
    struct hls_kernel *kernel = work->kernel;
    const struct map loops = find_loops(kernel->arena, work->function);

    scope->is_top = true;
    for (EACH_SITE(site, work)) {
        const struct block_facts *facts = map_get(&loops, LLVMGetInstructionParent(site->call));

        scope->repeats |= pragma_is(site->pragma, "dataflow") && facts->loop;
        if (pragma_is(site->pragma, "interface") && hls_pragma_says(site->pragma, "m_axi"))
            *ARENA_APPEND(kernel->arena, kernel->masters, kernel->master_count) = *site->pragma;
    }
    return (scope->repeats &&
            max_int(kernel->master_count, (int)LLVMCountParams(work->function)) <= MOST_CALL_ARGUMENTS) ||
           DIAG_FAIL(kernel->diag, place_of(work->engine, work->sites->call),
                     "on the virtual FPGA, a function with m_axi ports is one dataflow loop with at most %d parameters",
                     MOST_CALL_ARGUMENTS);
}

static bool mark_scope(const struct work *work)
{
    struct hls_kernel *kernel = work->kernel;
    struct scope *scope = ARENA_NEW(kernel->arena, struct scope, 1);
    struct map writers = {.arena = kernel->arena}, readers = {.arena = kernel->arena};

    *scope = (struct scope){kernel->scope_count, plain_name(kernel->arena, value_name(work->function)),
                            .is_dataflow = count_pragmas(work, "dataflow", NULL) > 0,
                            .is_top = count_pragmas(work, "interface", "axis") == TOP_PORTS &&
                                      LLVMCountParams(work->function) == TOP_PORTS};
    *ARENA_APPEND(kernel->arena, kernel->scopes, kernel->scope_count) = scope;
    if (count_pragmas(work, "interface", "m_axi") > 0 && !take_mapped_top(work, scope))
        return false;
    if (scope->is_top)
        kernel->top = arena_printf(kernel->arena, "%s", value_name(work->function));
    for (EACH_BLOCK(block, work->function)) {
        for (EACH_INSTRUCTION(instruction, block)) {
            if (LLVMIsAReturnInst(instruction))
                add_mark(instruction, MARK_LEAVE, scope->id, NULL);
            if (scope->is_dataflow && is_real_call(instruction) && !add_process(work, instruction, &writers, &readers))
                return false;
        }
    }
    add_mark(first_after_phis(LLVMGetEntryBasicBlock(work->function)), MARK_ENTER, scope->id, NULL);
    return true;
}

static struct loop *loop_of(const struct map *loops, LLVMBasicBlockRef block)
{
    return ((const struct block_facts *)map_get(loops, block))->loop;
}

static bool loop_is_within(const struct loop *loop, const struct loop *outer)
{
    while (loop && loop != outer)
        loop = loop->parent;
    return loop == outer;
}

/* A claim holds for the pipelined loop that it is in, and for those within the loop or the function that it is in. */
static void add_claims(const struct work *work, const struct map *loops, const struct loop *loop,
                       struct pipeline *pipeline)
{
    struct hls_kernel *kernel = work->kernel;

    for (EACH_SITE(site, work)) {
        const struct loop *own = loop_of(loops, LLVMGetInstructionParent(site->call));

        if (!pragma_is(site->pragma, "dependence") || (!loop_is_within(own, loop) && !loop_is_within(loop, own)))
            continue;
        struct claim *claim = ARENA_NEW(kernel->arena, struct claim, 1);

        *claim = directive_claim(site->pragma, place_of(work->engine, site->call));
        claim->id = kernel->claim_count;
        claim->array = array_of(work, site);
        *ARENA_APPEND(kernel->arena, kernel->claims, kernel->claim_count) = claim;
        *ARENA_APPEND(kernel->arena, pipeline->claims, pipeline->claim_count) = claim;
        if (!claim->array)
            add_mark(site->call, MARK_CLAIM, claim->id, variable_of(site));
    }
}

static void add_pipeline(const struct work *work, const struct map *loops, const struct site_of_pragma *site)
{
    struct hls_kernel *kernel = work->kernel;
    const struct loop *loop = loop_of(loops, LLVMGetInstructionParent(site->call));
    struct pipeline *pipeline = ARENA_NEW(kernel->arena, struct pipeline, 1);

    *pipeline = (struct pipeline){.id = kernel->pipeline_count,
                                  .where = place_of(work->engine, site->call),
                                  .interval = directive_number(site->pragma, "II", 1),
                                  .is_promised = hls_pragma_value(site->pragma, "II") != NULL};
    *ARENA_APPEND(kernel->arena, kernel->pipelines, kernel->pipeline_count) = pipeline;
    add_claims(work, loops, loop, pipeline);
    add_mark(site->call, MARK_TRIP, pipeline->id, NULL);
    for (int i = 0; i < loop->block_count; i++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->blocks[i]);

        for (unsigned k = 0; k < LLVMGetNumSuccessors(branch); k++)
            if (!loop_is_within(loop_of(loops, LLVMGetSuccessor(branch, k)), loop))
                add_mark(first_after_phis(LLVMGetSuccessor(branch, k)), MARK_DRAIN, pipeline->id, NULL);
    }
}

static bool is_pipeline(const struct hls_pragma *pragma)
{
    return pragma_is(pragma, "pipeline") && !hls_pragma_says(pragma, "off");
}

static bool is_unrolled(const struct work *work, const struct map *loops, const struct loop *loop)
{
    for (EACH_SITE(site, work)) {
        const struct loop *own = loop_of(loops, LLVMGetInstructionParent(site->call));

        if (own == loop ? pragma_is(site->pragma, "unroll") && !hls_pragma_value(site->pragma, "factor")
                        : is_pipeline(site->pragma) && own && loop_is_within(loop, own))
            return true;
    }
    return false;
}

static bool mark_loops(const struct work *work)
{
    const struct map loops = find_loops(work->kernel->arena, work->function);

    for (EACH_BLOCK(block, work->function)) {
        const struct loop *loop = loop_of(&loops, block);

        if (loop && loop->blocks[0] == block)
            loop_set_unrolling(loop, is_unrolled(work, &loops, loop));
    }
    for (EACH_SITE(site, work)) {
        const struct loop *loop = loop_of(&loops, LLVMGetInstructionParent(site->call));

        if (is_pipeline(site->pragma) && !loop)
            return DIAG_FAIL(work->kernel->diag, place_of(work->engine, site->call),
                             "the virtual FPGA pipelines loops, and not whole functions");
        if (is_pipeline(site->pragma) && !is_unrolled(work, &loops, loop))
            add_pipeline(work, &loops, site);
    }
    return true;
}

/* Takes the pragmas out. An array's first stays, to give its address, unless that would keep registers in memory. */
static void replace_pragmas(const struct work *work, LLVMTargetDataRef layout)
{
    for (EACH_SITE(site, work)) {
        struct kernel_array *array = (struct kernel_array *)find_array(work->kernel, variable_of(site));
        LLVMValueRef variable = array ? array->variable : NULL;

        if (array)
            directive_finish(array, layout);
        if (array && array->is_local && !array->is_registers) /* so that watching it does not slow other locals */
            LLVMSetAlignment(variable, PAGE_BYTES);
        if (array && array->is_registers && array->is_local)
            LLVMSetValueName2(variable, REGISTERS_NAME, strlen(REGISTERS_NAME));
        else if (array)
            add_mark(site->call, MARK_ARRAY, array->id, variable);
        LLVMInstructionEraseFromParent(site->call);
    }
}

/* Applies one step to every function that has a body. */
static bool for_functions(struct hls_kernel *kernel, struct engine *engine, LLVMModuleRef module,
                          bool (*step)(const struct work *work))
{
    for (EACH_FUNCTION(function, module)) {
        const struct work work = work_on(kernel, engine, function);

        if (!LLVMIsDeclaration(function) && !step(&work))
            return false;
    }
    return true;
}

static bool finish_function(const struct work *work)
{
    replace_pragmas(work, LLVMGetModuleDataLayout(LLVMGetGlobalParent(work->function)));
    if (work->kernel->master_count > 0 && !work->engine->board->is_brief) /* a network may take 10^9 trips */
        add_attribute(work->function, "hot");
    if (work->kernel->timetable)
        timetable_add_ticks(work->kernel, work->engine, work->function);
    return true;
}

bool kernel_prepare(struct hls_kernel *kernel, struct engine *engine, LLVMModuleRef module)
{
    if (!constructs_check(kernel, engine, module) || !for_functions(kernel, engine, module, choose_inlining) ||
        !run_passes(engine, module, "function(sroa),always-inline,globaldce,function(sroa,instsimplify)", NULL) ||
        !for_functions(kernel, engine, module, read_arrays) || !for_functions(kernel, engine, module, mark_scope) ||
        !for_functions(kernel, engine, module, mark_loops) || !for_functions(kernel, engine, module, finish_function))
        return false;
    LLVMModuleRef unrolled = unrolled_copy(engine, module);
    struct timetable *timetable = kernel->timetable;

    if (unrolled && timetable && timetable->unrolled)
        return !LLVMLinkModules2(timetable->unrolled, unrolled);
    if (timetable)
        timetable->unrolled = unrolled;
    else if (unrolled)
        LLVMDisposeModule(unrolled);
    return unrolled != NULL;
}
