/* Cores as coroutines, and the order in which they run. */
#include "sim/engine/state.h"

#include "support/integers.h"

#include <fenv.h>
#include <inttypes.h>
#include <sys/mman.h>
#ifdef ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

/* A core may get this many steps ahead of the others before it gives way. */
enum { LEAD_STEPS = 20000, LONGEST_TURN = 1 << 24, HOST_STACK_BYTES = 16 << 20 };
#define PAGE_TABLE_BYTES (POOL_BYTES / PAGE_BYTES * sizeof(uint32_t))

/* makecontext() passes only integers. */
static _Thread_local struct core *starting_core;

struct core *core_create(struct engine *engine, const char *name, void *context)
{
    struct core *core = ARENA_NEW(engine->arena, struct core, 1);

    core->engine = engine;
    core->name = name;
    core->context = context;
    core->pages = host_reserve(PAGE_TABLE_BYTES);
    core->host_stack = host_reserve(HOST_STACK_BYTES);
    if (engine->object_count + MOST_LOCALS <= MOST_TAGS) {
        core->locals = &engine->objects[engine->object_count];
        engine->object_count += MOST_LOCALS;
    }
    *ARENA_APPEND(engine->arena, engine->cores, engine->core_count) = core;
    return core;
}

void cores_free(struct engine *engine)
{
    for (int i = 0; i < engine->core_count; i++) {
        munmap(engine->cores[i]->pages, PAGE_TABLE_BYTES);
#ifdef ADDRESS_SANITIZER /* a core that faulted never left its frames, whose marks would outlast the stack */
        ASAN_UNPOISON_MEMORY_REGION(engine->cores[i]->host_stack, HOST_STACK_BYTES);
#endif
        munmap(engine->cores[i]->host_stack, HOST_STACK_BYTES);
    }
}

void *core_context(const struct core *core)
{
    return core->context;
}

int64_t core_time(const struct core *core)
{
    return core->deadline - core->budget;
}

int64_t core_work(const struct core *core)
{
    return core_time(core) - core->idle_steps;
}

bool core_is_idle(const struct core *core)
{
    return core->status == CORE_IDLE;
}

union value core_result(const struct core *core)
{
    return core->result;
}

void core_stall(struct core *core, int64_t steps)
{
    core->budget -= steps;
    core->idle_steps += steps;
}

static void make_ready(struct core *core)
{
    struct engine *engine = core->engine;
    const int64_t now = engine->running ? core_time(engine->running) : engine->now;

    core_stall(core, max_i64(0, now - core_time(core)));
    core->status = CORE_READY;
    if (engine->running && engine->running->budget > LEAD_STEPS) {
        engine->running->budget = LEAD_STEPS;
        engine->running->deadline = now + LEAD_STEPS;
    }
}

void core_wake(struct core *core)
{
    if (core->status == CORE_BLOCKED)
        make_ready(core);
}

static void flush_denormals(void)
{
    fenv_t environment;

    fegetenv(&environment);
#if defined(__x86_64__)
    environment.__mxcsr |= 0x8040; /* FTZ and DAZ */
#elif defined(__aarch64__)
    environment.__fpcr |= 1U << 24; /* FZ */
#else
#error "the virtual boards need a host that can flush denormals to zero"
#endif
    fesetenv(&environment);
}

void core_call_host(void (*function)(void *context), void *context)
{
    fenv_t environment;

    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    function(context);
    fesetenv(&environment);
}

static void run_entry(void)
{
    struct core *core = starting_core;

    flush_denormals();
    core->result = core_call(core, core->entry, core->entry_arguments, MOST_CALL_ARGUMENTS);
    core->status = CORE_IDLE;
    for (int i = 0; i < core->engine->core_count; i++)
        if (core->engine->cores[i]->joined == core)
            core_wake(core->engine->cores[i]);
}

void core_start(struct core *core, const struct function *function, const union value *arguments, int count)
{
    core->entry = function;
    core->site = NULL;
    for (int i = 0; i < count; i++)
        core->entry_arguments[i] = arguments[i];
    getcontext(&core->coroutine);
    core->coroutine.uc_stack = (stack_t){.ss_sp = core->host_stack, .ss_size = HOST_STACK_BYTES};
    core->coroutine.uc_link = &core->engine->scheduler;
    makecontext(&core->coroutine, run_entry, 0);
    make_ready(core);
}

/* The ready core that is furthest behind, other than `except`. */
static struct core *earliest(const struct engine *engine, const struct core *except)
{
    struct core *found = NULL;

    for (int i = 0; i < engine->core_count; i++) {
        struct core *core = engine->cores[i];

        if (core != except && core->status == CORE_READY && (!found || core_time(core) < core_time(found)))
            found = core;
    }
    return found;
}

bool core_has_company(const struct core *core)
{
    return earliest(core->engine, core) != NULL;
}

static void report_deadlock(struct engine *engine)
{
    for (int i = 0; i < engine->core_count; i++)
        if (engine->cores[i]->status == CORE_BLOCKED)
            core_report(engine->cores[i], engine->cores[i]->reason);
    diag_hint(engine->diag, "this is a deadlock: nothing is left running to end the wait");
    engine->has_faulted = true;
}

static void take_turn(struct engine *engine, struct core *core)
{
    const struct core *next = earliest(engine, core);
    const int64_t now = core_time(core);

    core->budget = next ? min_i64(core_time(next) - now + LEAD_STEPS, LONGEST_TURN) : LONGEST_TURN;
    core->deadline = now + core->budget;
    engine->running = starting_core = core;
    swapcontext(&engine->scheduler, &core->coroutine);
    engine->running = NULL;
    engine->now = core_time(core);
}

bool engine_run(struct engine *engine, struct core *awaited, int64_t step_limit)
{
    engine->step_limit = step_limit;
    for (int i = 0; i < engine->core_count; i++)
        engine->cores[i]->work_before = core_work(engine->cores[i]);
    while (!engine->has_faulted && !core_is_idle(awaited)) {
        struct core *core = earliest(engine, NULL);

        if (core)
            take_turn(engine, core);
        else
            report_deadlock(engine);
    }
    return !engine->has_faulted;
}

void core_yield(struct core *core)
{
    if (core_work(core) - core->work_before > core->engine->step_limit)
        core_fault(core, "is still running after %" PRId64 " steps; a loop here may never end",
                   core->engine->step_limit);
    swapcontext(&core->coroutine, &core->engine->scheduler);
}

void core_spend(struct core *core, int64_t steps)
{
    core_stall(core, steps);
    if (core->budget < 0)
        core_yield(core);
}

void core_synchronise(struct core *core)
{
    const struct core *next = earliest(core->engine, core);

    if (next && core_time(next) < core_time(core))
        core_yield(core);
}

void core_run_ahead(struct core *core)
{
    core->deadline += core->engine->step_limit / 2;
    core->budget += core->engine->step_limit / 2;
}

void core_block(struct core *core, const char *reason)
{
    core->status = CORE_BLOCKED;
    core->reason = reason;
    core_yield(core);
}

void core_join(struct core *core, struct core *other)
{
    core->joined = other;
    while (!core_is_idle(other))
        core_block(core, arena_printf(core->engine->arena, "waits for %s to finish", other->name));
    core->joined = NULL;
}
