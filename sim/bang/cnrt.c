/* CNRT, and launches. Queued work waits until the host asks for it, which is the latest that a card could do it.
 * Misuse that a card might let pass is a fault; what a correct program can meet is an error code. */
#include "sim/bang/device/cnrt.h"

#include "sim/bang/machine.h"

#include <string.h>

enum { MOST_TASKS = 1 << 20, MOST_TASKS_ALONG = 65535 };

static struct mlu *host_machine(struct core *core)
{
    struct worker *worker = worker_of(core);

    if (worker != &worker->mlu->host)
        core_fault(core, "calls CNRT from a kernel");
    return worker->mlu;
}

static union value answer(struct mlu *mlu, cnrtRet_t status)
{
    if (status != cnrtSuccess)
        mlu->last_error = (int)status;
    return (union value){.u64 = status};
}

/* For a call whose work is done whether or not it reports a failure. */
static union value done(struct mlu *mlu)
{
    return answer(mlu, call_fails(mlu) ? cnrtErrorCndrvFuncCall : cnrtSuccess);
}

static void store(struct core *core, device_pointer pointer, uint64_t value, size_t bytes)
{
    memcpy(core_access(core, pointer, bytes, ACCESS_WRITE), &value, bytes);
}

static bool is_card(const struct mlu *mlu, int ordinal)
{
    return ordinal >= 0 && ordinal < mlu->setup.cards;
}

static SERVICE(get_device_count)
{
    struct mlu *mlu = host_machine(core);

    store(core, arguments[0].pointer, (uint64_t)mlu->setup.cards, sizeof(unsigned));
    return done(mlu);
}

static SERVICE(set_device)
{
    struct mlu *mlu = host_machine(core);

    if (call_fails(mlu) || !is_card(mlu, arguments[0].i32))
        return answer(mlu, cnrtErrorDeviceInvalid);
    mlu->card = arguments[0].i32;
    return answer(mlu, cnrtSuccess);
}

static SERVICE(get_attribute)
{
    struct mlu *mlu = host_machine(core);
    const int value =
        arguments[1].u32 == cnrtAttrClusterCount ? mlu->clusters : min_int(mlu->setup.chip->cores, CLUSTER_CORES);

    if (!is_card(mlu, arguments[2].i32))
        return answer(mlu, cnrtErrorDeviceInvalid);
    store(core, arguments[0].pointer, (uint64_t)value, sizeof value);
    return done(mlu);
}

static union value acquire(struct core *core, device_pointer result, enum allocation_kind kind, uint64_t bytes)
{
    struct mlu *mlu = host_machine(core);

    if (bytes == 0)
        return answer(mlu, cnrtErrorArgsInvalid);
    const struct allocation *allocation = call_fails(mlu) ? NULL : allocation_create(mlu, kind, bytes);

    /* A careless caller goes on to use this. */
    store(core, result, allocation ? allocation->address : 1, sizeof(device_pointer));
    return answer(mlu, allocation ? cnrtSuccess : cnrtErrorNoMem);
}

static union value release(struct core *core, device_pointer pointer, enum allocation_kind kind)
{
    struct mlu *mlu = host_machine(core);

    allocation_release(core, pointer, kind);
    return done(mlu);
}

static SERVICE(device_malloc)
{
    return acquire(core, arguments[0].pointer, ALLOCATION_DEVICE, arguments[1].u64);
}

static SERVICE(host_malloc)
{
    return acquire(core, arguments[0].pointer, ALLOCATION_PINNED, arguments[1].u64);
}

static SERVICE(create_queue)
{
    return acquire(core, arguments[0].pointer, ALLOCATION_QUEUE, 1);
}

static SERVICE(device_free)
{
    return release(core, arguments[0].pointer, ALLOCATION_DEVICE);
}

static SERVICE(host_free)
{
    return release(core, arguments[0].pointer, ALLOCATION_PINNED);
}

static SERVICE(destroy_queue)
{
    return release(core, arguments[0].pointer, ALLOCATION_QUEUE);
}

static SERVICE(peek_error)
{
    (void)arguments;
    return (union value){.i64 = host_machine(core)->last_error};
}

static SERVICE(take_error)
{
    const union value error = peek_error(core, arguments, count);

    host_machine(core)->last_error = cnrtSuccess;
    return error;
}

/* Records that `order` uses these bytes, which must be on the current card or pinned, and returns where they are. */
static uint8_t *involve(struct core *core, struct order *order, device_pointer pointer, uint64_t bytes,
                        enum allocation_kind kind, bool writes)
{
    const struct mlu *mlu = host_machine(core);
    const uint32_t address = address_of(pointer);
    struct allocation *allocation = allocation_at(mlu, address);

    if (!allocation || allocation->kind != kind || allocation->is_released ||
        (kind == ALLOCATION_DEVICE && allocation->card != mlu->card))
        core_fault(core, "passes %s where %s is needed", core_describe(core, address),
                   kind == ALLOCATION_DEVICE ? "GDRAM of the current card" : "memory from cnrtHostMalloc");
    if (bytes > allocation->bytes || address - allocation->address + bytes > allocation->bytes)
        core_fault(core, "overruns an allocation: it copies %llu bytes at %s", (unsigned long long)bytes,
                   core_describe(core, address));
    order->touched[order->touched_count] = allocation;
    order->writes[order->touched_count++] = writes;
    return allocation->data + (address - allocation->address);
}

static uint8_t *reach_at_once(struct core *core, device_pointer pointer, uint64_t bytes, bool on_host, bool writes)
{
    struct order order = {0};

    if (on_host)
        return core_access(core, pointer, bytes, writes ? ACCESS_WRITE : ACCESS_COPY);
    uint8_t *data = involve(core, &order, pointer, bytes, ALLOCATION_DEVICE, writes);

    if (order.touched[0]->queued_writers > 0 || (writes && order.touched[0]->queued_readers > 0))
        core_fault(core, "copies %s while queued work uses it; cnrtMemcpy does not wait, so cnrtQueueSync is missing",
                   core_describe(core, address_of(pointer)));
    return data;
}

static SERVICE(copy_at_once)
{
    struct mlu *mlu = host_machine(core);
    const uint64_t bytes = arguments[2].u64;

    if (bytes == 0 || call_fails(mlu))
        return answer(mlu, cnrtErrorArgsInvalid);
    const uint8_t *from =
        reach_at_once(core, arguments[1].pointer, bytes, arguments[3].u32 == cnrtMemcpyHostToDev, false);

    memory_move(reach_at_once(core, arguments[0].pointer, bytes, arguments[3].u32 == cnrtMemcpyDevToHost, true), from,
                bytes);
    return answer(mlu, cnrtSuccess);
}

/* While a copy is queued, the host may not touch what it will write, nor write what it will read. */
static void hold(const struct order *order, int change)
{
    for (int i = 0; i < order->touched_count; i++) {
        const unsigned state = order->writes[i] ? BYTE_INCOMING : BYTE_OUTGOING;

        *(order->writes[i] ? &order->touched[i]->queued_writers : &order->touched[i]->queued_readers) += change;
        if (order->touched[i]->kind == ALLOCATION_PINNED)
            memory_mark(order->writes[i] ? order->to : order->from, order->bytes, change > 0 ? state : 0,
                        change > 0 ? 0 : state);
    }
}

static union value enqueue(struct core *core, device_pointer handle, const struct order *order)
{
    struct mlu *mlu = host_machine(core);
    struct allocation *queue = allocation_named(core, handle, ALLOCATION_QUEUE);

    if (queue->card != mlu->card)
        core_fault(core, "uses a queue of card %d while card %d is current", queue->card, mlu->card);
    if (call_fails(mlu))
        return answer(mlu, cnrtErrorCndrvFuncCall);
    hold(order, 1);
    *ARENA_APPEND(mlu->arena, queue->orders, queue->order_count) = *order;
    return answer(mlu, cnrtSuccess);
}

static SERVICE(copy_in_queue)
{
    const cnrtMemTransDir_t direction = arguments[4].u32;
    struct order order = {.bytes = arguments[2].u64};

    if (order.bytes == 0)
        return answer(host_machine(core), cnrtErrorArgsInvalid);
    order.from = involve(core, &order, arguments[1].pointer, order.bytes,
                         direction == cnrtMemcpyHostToDev ? ALLOCATION_PINNED : ALLOCATION_DEVICE, false);
    order.to = involve(core, &order, arguments[0].pointer, order.bytes,
                       direction == cnrtMemcpyDevToHost ? ALLOCATION_PINNED : ALLOCATION_DEVICE, true);
    return enqueue(core, arguments[3].pointer, &order);
}

static SERVICE(create_notifier)
{
    return acquire(core, arguments[0].pointer, ALLOCATION_NOTIFIER, sizeof(int64_t));
}

static SERVICE(destroy_notifier)
{
    return release(core, arguments[0].pointer, ALLOCATION_NOTIFIER);
}

static SERVICE(place_notifier)
{
    struct allocation *notifier = allocation_named(core, arguments[0].pointer, ALLOCATION_NOTIFIER);

    return enqueue(core, arguments[1].pointer,
                   &(struct order){{notifier}, {true}, 1, notifier->data, .bytes = notifier->bytes});
}

static SERVICE(measure_duration)
{
    struct mlu *mlu = host_machine(core);
    int64_t times[2];

    for (int i = 0; i < 2; i++) {
        const struct allocation *notifier = allocation_named(core, arguments[i].pointer, ALLOCATION_NOTIFIER);

        if (notifier->queued_writers > 0 || memory_find(notifier->data, 1, BYTE_WRITTEN, BYTE_WRITTEN) == 0)
            core_fault(core, "reads a notifier that no queue has reached; cnrtQueueSync is missing");
        memcpy(&times[i], notifier->data, sizeof *times);
    }
    const union value microseconds = {.f32 = (float)(times[1] - times[0]) / (float)mlu->setup.chip->clock_mhz};

    store(core, arguments[2].pointer, microseconds.u32, sizeof(float));
    return done(mlu);
}

static SERVICE(sync_queue)
{
    struct mlu *mlu = host_machine(core);
    struct allocation *queue = allocation_named(core, arguments[0].pointer, ALLOCATION_QUEUE);

    if (mlu->has_hung && queue->order_count > 0)
        core_fault(core, "waits for ever in cnrtQueueSync, on a card that has hung");
    for (int i = 0; i < queue->order_count; i++) {
        const struct order *order = &queue->orders[i];

        if (order->task)
            run_kernel(mlu, order);
        else if (order->from)
            memory_move(order->to, order->from, order->bytes);
        else
            memory_mark(memcpy(order->to, &mlu->earlier_cycles, order->bytes), order->bytes, BYTE_WRITTEN, 0);
        hold(order, -1);
    }
    queue->orders = NULL;
    queue->order_count = 0;
    queue->was_queried = false;
    return done(mlu);
}

/* Work is never over at the first time of asking. */
static SERVICE(query_queue)
{
    struct mlu *mlu = host_machine(core);
    struct allocation *queue = allocation_named(core, arguments[0].pointer, ALLOCATION_QUEUE);

    if (queue->order_count == 0 || (queue->was_queried && !mlu->has_hung))
        return sync_queue(core, arguments, count);
    queue->was_queried = true;
    return answer(mlu, cnrtErrorNotReady);
}

void mlu_hang(struct mlu *mlu)
{
    mlu->has_hung = true;
}

static SERVICE(tell_time)
{
    const int64_t milliseconds = ++host_machine(core)->host_milliseconds;
    const int64_t now[] = {milliseconds / 1000, milliseconds % 1000 * 1000000};

    memcpy(core_access(core, arguments[1].pointer, sizeof now, ACCESS_WRITE), now, sizeof now);
    return (union value){0};
}

static SERVICE(note_argument)
{
    struct order *order = &host_machine(core)->next_launch;
    struct mlu_launch *launch = &order->launch;

    if (launch->pointer_count == MOST_POINTER_ARGUMENTS)
        core_fault(core, "passes more than %d pointers to a kernel", MOST_POINTER_ARGUMENTS);
    launch->pointers[launch->pointer_count++] = address_of(arguments[0].pointer);
    if (address_of(arguments[0].pointer))
        involve(core, order, arguments[0].pointer, 0, ALLOCATION_DEVICE, !arguments[1].i32);
    return NO_RESULT;
}

static const char *read_name(struct core *core, device_pointer pointer)
{
    size_t length = 0;

    while (*core_access(core, pointer + length, 1, ACCESS_READ))
        length++;
    return arena_copy_text(host_machine(core)->arena, (const char *)core_access(core, pointer, 1, ACCESS_READ), length);
}

/* A kernel's name is a constant of the file that launches it. */
static int source_of(const struct mlu *mlu, device_pointer name)
{
    int count;
    struct symbol **symbols = engine_symbols(mlu->engine, &count);

    while (count > 1 && symbols[count - 1]->address != address_of(name))
        count--;
    return symbols[count - 1]->source;
}

static void check_launch(struct core *core, const struct mlu_launch *launch, unsigned type)
{
    const struct mlu *mlu = host_machine(core);
    const unsigned *tasks = launch->tasks;

    for (int i = 0; i < 3; i++)
        if (tasks[i] < 1 || tasks[i] > MOST_TASKS_ALONG || (uint64_t)tasks[0] * tasks[1] * tasks[2] > MOST_TASKS)
            core_fault(core, "launches %u x %u x %u tasks; each must be from 1 to %d, and the product at most %d",
                       tasks[0], tasks[1], tasks[2], MOST_TASKS_ALONG, MOST_TASKS);
    if (type != cnrtFuncTypeBlock && (type < cnrtFuncTypeUnion1 || type > cnrtFuncTypeUnion16 || (type & (type - 1))))
        core_fault(core, "launches with %u, which is not a type of task", type);
    if (tasks[0] % type != 0)
        core_fault(core, "launches Union%d with a dim.x of %u, which must be a multiple of %u", launch->clusters,
                   tasks[0], type);
    if (launch->clusters > (mlu->sizes[MLU_SRAM] > 0 ? mlu->clusters : 0))
        core_fault(core, "launches Union%d on a card that grants %d clusters with SRAM", launch->clusters,
                   mlu->sizes[MLU_SRAM] > 0 ? mlu->clusters : 0);
}

static SERVICE(launch_kernel)
{
    struct mlu *mlu = host_machine(core);
    struct order order = mlu->next_launch;

    mlu->next_launch = (struct order){0};
    order.task = engine_function_at(mlu->engine, address_of(arguments[0].pointer));
    order.bytes = arguments[2].u64;
    if (!order.task || order.bytes > PAGE_BYTES)
        core_fault(core, "passes more than %d bytes of arguments to a kernel", PAGE_BYTES);
    order.from = memcpy(arena_alloc(mlu->arena, order.bytes, 1),
                        core_access(core, arguments[1].pointer, order.bytes, ACCESS_COPY), order.bytes);
    order.launch.name = read_name(core, arguments[3].pointer);
    order.launch.source = source_of(mlu, arguments[3].pointer);
    order.launch.card = mlu->card;
    order.launch.clusters = (int)(arguments[7].u32 / CLUSTER_CORES);
    for (int i = 0; i < 3; i++)
        order.launch.tasks[i] = arguments[4 + i].u32;
    check_launch(core, &order.launch, arguments[7].u32);
    return enqueue(core, arguments[8].pointer, &order);
}

const struct service cnrt_services[] = {
    {"cnrtGetDeviceCount", get_device_count},
    {"cnrtSetDevice", set_device},
    {"cnrtDeviceGetAttribute", get_attribute},
    {"cnrtQueueCreate", create_queue},
    {"cnrtQueueQuery", query_queue},
    {"cnrtQueueSync", sync_queue},
    {"cnrtQueueDestroy", destroy_queue},
    {"cnrtNotifierCreate", create_notifier},
    {"cnrtPlaceNotifier", place_notifier},
    {"cnrtNotifierDuration", measure_duration},
    {"cnrtNotifierDestroy", destroy_notifier},
    {"cnrtMalloc", device_malloc},
    {"cnrtFree", device_free},
    {"cnrtHostMalloc", host_malloc},
    {"cnrtFreeHost", host_free},
    {"cnrtMemcpy", copy_at_once},
    {"cnrtMemcpyAsync", copy_in_queue},
    {"cnrtGetLastError", take_error},
    {"cnrtPeekAtLastError", peek_error},
    {"clock_gettime", tell_time},
    {"__mlu_argument", note_argument},
    {"__mlu_launch", launch_kernel},
    {NULL},
};
