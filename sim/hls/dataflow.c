/* Processes and FIFOs. A region's processes run one after another, as in C simulation, and each one's use of the FIFOs
 * is recorded. When the region ends the record is played again, with all of them at once and the FIFOs' real depths.
 * That finds deadlocks, and gives each process its stalls and its overlap with the others, from one call to the next
 * too. */
#include "sim/hls/state.h"

#include "support/integers.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_TASKS = 64, MOST_BUFFERS = 64, MOST_SLOTS = 1 << 20, WRITER = 0, READER = 1 };

/* One end of a FIFO. */
struct fifo_end {
    struct task *task;
    int64_t elements;  /* that it has started on */
    bool *has_touched; /* each byte of the latest */
    int64_t replayed;
};

struct fifo {
    const struct kernel_array *array;
    struct region *region;
    struct fifo_end ends[2];
    int64_t *slots; /* when each place in the queue is next ready: to be read if it is full, or else to be written */
    int64_t slot_count, passed; /* `passed` counts the elements of earlier calls */
};

struct event {
    struct fifo *fifo; /* NULL for a port */
    int end;
    bool is_boundary;
    int64_t time;   /* since its task began */
    bool is_memory; /* `end` is then its code */
};

/* One run of a process, or of the code around a region's processes. */
struct task {
    const struct process *process;
    const char *name;
    uint64_t waits_for; /* tasks, by index */
    uint64_t family;    /* itself, and the processes of its own function */
    struct task *parent;
    struct event *events;
    size_t event_count, event_room, replayed;
    int64_t began, cycles; /* by the card's clock, alone */
    bool has_started;
    int64_t start, shift, end; /* in the replay; `shift` is the start and the stalls so far */
};

/* When a lane's latest runs ended. */
struct history {
    int64_t runs, ends[MOST_BUFFERS];
};

/* The top function or a dataflow function, with the dataflow functions that are its processes. */
struct region {
    struct task tasks[MOST_TASKS];
    int task_count;
    struct task *running;
    int64_t start; /* by the card's clock; 0 for the top function's, whose calls overlap */
};

/* A function that has been entered. */
struct level {
    struct region *region;
    struct task *owner;   /* the task that called it */
    struct region *spare; /* for a region that starts at this depth */
    bool starts_region;
};

struct dataflow {
    struct level levels[MOST_SCOPE_DEPTH];
    struct history *histories;
};

void dataflow_create(struct fpga *fpga)
{
    fpga->dataflow = ARENA_NEW(fpga->arena, struct dataflow, 1);
    fpga->dataflow->histories = ARENA_NEW(fpga->arena, struct history, (size_t)lane_count(fpga));
}

static struct level *level_of(const struct fpga *fpga)
{
    return &fpga->dataflow->levels[fpga->scope_depth];
}

static int lane_of(const struct fpga *fpga, const struct task *task)
{
    return task->process ? task->process->id : fpga->kernel.process_count;
}

/* In the top function's region or, where that is a dataflow loop, in the trip's; NULL between trips. */
static struct task *outermost_task(const struct fpga *fpga)
{
    const struct level *top = &fpga->dataflow->levels[1];

    return top->region ? top->region->running : fpga->scope_depth > 1 ? top[1].region->running : NULL;
}

int dataflow_lane(const struct fpga *fpga)
{
    return outermost_task(fpga) ? lane_of(fpga, outermost_task(fpga)) : fpga->kernel.process_count;
}

static void switch_task(const struct fpga *fpga, struct region *region, struct task *task)
{
    if (region->running)
        region->running->cycles = fpga->now - region->running->began;
    region->running = task;
}

static struct task *add_task(struct fpga *fpga, struct region *region, const char *name, struct task *parent)
{
    if (region->task_count == MOST_TASKS)
        core_fault(fpga->card, "has more than %d processes in one dataflow region", MOST_TASKS);
    const uint64_t bit = (uint64_t)1 << region->task_count;
    struct task *task = &region->tasks[region->task_count++];

    *task = (struct task){.name = name,
                          .waits_for = parent ? parent->waits_for : 0,
                          .parent = parent,
                          .began = fpga->now,
                          .events = task->events,
                          .event_room = task->event_room};
    for (struct task *ancestor = task; ancestor; ancestor = ancestor->parent)
        ancestor->family |= bit;
    switch_task(fpga, region, task);
    return task;
}

void dataflow_enter(struct fpga *fpga, const struct scope *scope)
{
    struct level *level = level_of(fpga);
    const struct level *caller = level - 1;
    const bool is_process = caller->region && caller->region->running != caller->owner;

    level->starts_region = !caller->region || (scope->is_dataflow && !is_process);
    level->region = caller->region;
    if (scope->repeats)
        return;
    if (level->starts_region) {
        level->region = level->spare = level->spare ? level->spare : ARENA_NEW(fpga->arena, struct region, 1);
        level->region->task_count = 0;
        level->region->running = NULL;
        level->region->start = caller->region ? fpga->now : 0;
        add_task(fpga, level->region, scope->name, NULL);
    }
    level->owner = level->region->running;
}

void dataflow_start_process(struct fpga *fpga, const struct process *process)
{
    const struct level *level = level_of(fpga);

    if (!level->region)
        return;
    struct task *task = add_task(fpga, level->region, process->name, level->owner);

    task->process = process;
    for (int i = 0; i < process->handover_count; i++)
        for (const struct task *earlier = level->region->tasks; earlier < task; earlier++)
            if (earlier->process == process->handovers[i].from)
                task->waits_for |= earlier->family;
}

void dataflow_add_fifo(struct fpga *fpga, struct placement *placement)
{
    const struct kernel_array *array = placement->array;

    if (!array->is_local)
        core_fault(fpga->card, "makes a FIFO of the static array %s; declare it in the dataflow function", array->name);
    if (!placement->fifo) {
        placement->fifo = ARENA_NEW(fpga->arena, struct fifo, 1);
        placement->fifo->slot_count = min_int(array->fifo_depth, MOST_SLOTS);
        placement->fifo->slots = ARENA_NEW(fpga->arena, int64_t, (size_t)placement->fifo->slot_count);
    }
    placement->fifo->passed += placement->fifo->ends[WRITER].elements;
    placement->fifo->array = array;
    placement->fifo->region = level_of(fpga)->region;
    for (struct fifo_end *end = placement->fifo->ends; end <= &placement->fifo->ends[READER]; end++)
        *end = (struct fifo_end){.has_touched = end->has_touched ? end->has_touched
                                                                 : ARENA_NEW(fpga->arena, bool, array->element_bytes)};
}

static void add_event(struct arena *arena, struct task *task, struct event event)
{
    if (task->event_count == task->event_room) {
        struct event *events = ARENA_NEW(arena, struct event, task->event_room = 2 * task->event_room + 64);

        task->events = task->event_count ? memcpy(events, task->events, task->event_count * sizeof event) : events;
    }
    task->events[task->event_count++] = event;
}

/* Part of one element. The hardware ignores the index: each access takes the next place in the queue. */
static void touch(struct fpga *fpga, struct fifo *fifo, int side, int64_t element, uint32_t offset, uint32_t bytes)
{
    const char *name = fifo->array->name, *verb = side == WRITER ? "writes" : "reads";
    struct fifo_end *end = &fifo->ends[side];

    if (end->elements > 0 && end->task != fifo->region->running)
        core_fault(fpga->card, "%s the FIFO %s in both %s and %s", verb, name, end->task->name,
                   fifo->region->running->name);
    end->task = fifo->region->running;
    if (element == end->elements) {
        if (side == READER && element >= fifo->ends[WRITER].elements)
            core_fault(fpga->card, "reads more from the FIFO %s than the %" PRId64 " elements written, and would hang",
                       name, element);
        end->elements++;
        memset(end->has_touched, 0, fifo->array->element_bytes);
        add_event(fpga->arena, end->task, (struct event){fifo, side, .time = fpga->now - end->task->began});
    }
    if (element != end->elements - 1 || memchr(end->has_touched + offset, true, bytes))
        core_fault(fpga->card, "%s the FIFO %s out of order: at element %" PRId64 ", where the next is %" PRId64, verb,
                   name, element, end->elements);
    memset(end->has_touched + offset, true, bytes);
}

void dataflow_access(struct fpga *fpga, struct placement *placement, const struct access *access)
{
    const uint32_t size = placement->array->element_bytes, start = access->address - placement->address;

    for (uint32_t element = start / size, offset = start % size, left = access->bytes; left > 0;
         element++, offset = 0) {
        const uint32_t bytes = (uint32_t)min_i64(size - offset, left);

        touch(fpga, placement->fifo, access->kind == ACCESS_WRITE ? WRITER : READER, element, offset, bytes);
        left -= bytes;
    }
}

void dataflow_use_port(struct fpga *fpga, bool sends, bool is_boundary)
{
    struct task *task = outermost_task(fpga);

    add_event(fpga->arena, task,
              (struct event){NULL, sends ? WRITER : READER, is_boundary, .time = fpga->now - task->began});
}

void dataflow_use_memory(struct fpga *fpga, int code)
{
    struct task *task = outermost_task(fpga);

    if (!task)
        core_fault(fpga->card, "uses a port outside the processes of its dataflow loop");
    add_event(fpga->arena, task, (struct event){.end = code, .time = fpga->now - task->began, .is_memory = true});
}

static bool can_happen(struct event event)
{
    if (!event.fifo)
        return true;
    const int64_t held = event.fifo->ends[WRITER].replayed - event.fifo->ends[READER].replayed;

    return event.end == WRITER ? held < event.fifo->array->fifo_depth : held > 0;
}

static void play(struct fpga *fpga, struct task *task, struct event event)
{
    struct fifo *fifo = event.fifo;
    int64_t time = task->shift + event.time;

    if (fifo) {
        int64_t *slot = &fifo->slots[(fifo->passed + fifo->ends[event.end].replayed++) % fifo->slot_count];

        time = max_i64(time, *slot);
        *slot = time + 1;
    } else if (event.is_memory) {
        time = ddr_time_event(fpga, event.end, time);
    } else {
        time = xdma_time_beat(fpga, event.end == WRITER, event.is_boundary, time);
    }
    task->shift = time - event.time;
}

static bool is_leaf(const struct task *task)
{
    return (task->family & (task->family - 1)) == 0;
}

/* When the run of a lane that was `back` before its next one ended. */
static int64_t ended(const struct fpga *fpga, int lane, int back)
{
    const struct history *history = &fpga->dataflow->histories[lane];

    back = min_int(back, MOST_BUFFERS);
    return history->runs < back ? 0 : history->ends[(history->runs - back) % MOST_BUFFERS];
}

/* A process needs its own last run to be over, its inputs to be ready, and a free buffer for each output. */
static void start_task(const struct fpga *fpga, const struct region *region, struct task *task)
{
    int64_t time = task->parent ? task->parent->start : max_i64(region->start, fpga->started);

    if (region->start == 0 && is_leaf(task))
        time = max_i64(time, ended(fpga, lane_of(fpga, task), 1));
    for (const struct task *other = region->tasks; other < region->tasks + region->task_count; other++) {
        if (task->waits_for >> (other - region->tasks) & 1)
            time = max_i64(time, other->end);
        for (int i = 0; region->start == 0 && other->process && i < other->process->handover_count; i++)
            if (other->process->handovers[i].from == task->process)
                time = max_i64(time, ended(fpga, other->process->id, other->process->handovers[i].buffer_count));
    }
    task->has_started = true;
    task->start = task->shift = time;
}

static void end_task(struct task *task)
{
    const int64_t end = task->shift + (is_leaf(task) ? task->cycles : 0);

    for (; task; task = task->parent)
        task->end = max_i64(task->end, end);
}

/* Plays each task as far as it can go, until none can. */
static void replay(struct fpga *fpga, struct region *region)
{
    uint64_t finished = 0;

    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int index = 0; index < region->task_count; index++) {
            struct task *task = &region->tasks[index];

            if (finished >> index & 1 || task->waits_for & ~finished)
                continue;
            if (!task->has_started)
                start_task(fpga, region, task);
            for (; task->replayed < task->event_count && can_happen(task->events[task->replayed]); has_moved = true)
                play(fpga, task, task->events[task->replayed++]);
            if (task->replayed == task->event_count) {
                end_task(task);
                finished |= (uint64_t)1 << index;
                has_moved = true;
            }
        }
    }
}

/* The top function's processes carry on into its next call. Any other region is over when its last process is. */
static void record_times(struct fpga *fpga, const struct region *region)
{
    if (region->start != 0)
        fpga->now = region->tasks[0].end;
    for (const struct task *task = region->tasks; region->start == 0 && task < region->tasks + region->task_count;
         task++) {
        struct history *history = &fpga->dataflow->histories[lane_of(fpga, task)];

        history->ends[history->runs++ % MOST_BUFFERS] = task->end;
        fpga->ended = max_i64(fpga->ended, task->end);
        if (fpga->request->timing.wants_events && is_leaf(task))
            *ARENA_APPEND(fpga->arena, fpga->events, fpga->event_count) =
                (struct profile_event){.track = lane_of(fpga, task), .start = task->start, .end = task->end};
    }
}

/* Only a full FIFO can stop a replay, since the processes did run in their own order. */
static void check_depths(struct fpga *fpga, const struct region *region)
{
    for (const struct task *task = region->tasks; task < region->tasks + region->task_count; task++) {
        const struct event *event = task->replayed < task->event_count ? &task->events[task->replayed] : NULL;

        if (event && event->end == WRITER && !can_happen(*event))
            core_fault(fpga->card,
                       "would deadlock: the FIFO %s is full at its depth of %d, and %s has %" PRId64
                       " more to write before %s can take any",
                       event->fifo->array->name, event->fifo->array->fifo_depth, task->name,
                       event->fifo->ends[WRITER].elements - event->fifo->ends[WRITER].replayed,
                       event->fifo->ends[READER].task->name);
    }
}

void dataflow_leave(struct fpga *fpga, const struct scope *scope)
{
    const struct level *level = level_of(fpga);

    if (!level->region)
        return;
    for (const struct placement *each = fpga->placements; each->array; each++) {
        const struct fifo *fifo = each->bytes > 0 && each->depth == fpga->scope_depth ? each->fifo : NULL;

        if (fifo && fifo->ends[READER].elements < fifo->ends[WRITER].elements)
            core_fault(fpga->card,
                       "leaves %" PRId64 " elements in the FIFO %s, where the next call of %s would find them",
                       fifo->ends[WRITER].elements - fifo->ends[READER].elements, fifo->array->name, scope->name);
    }
    switch_task(fpga, level->region, level->owner);
    if (level->starts_region) {
        replay(fpga, level->region);
        check_depths(fpga, level->region);
        record_times(fpga, level->region);
    }
}
