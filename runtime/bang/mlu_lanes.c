#define _POSIX_C_SOURCE 199309L

#include "runtime/bang/mlu_lanes.h"

#include <time.h>

enum { LARGEST_BATCH = 1 << 20, BATCH_MS = 60000, ITEM_MS = 1000 };
/* cnrtErrorBusy, which CNRT 6.0 both deprecates and documents as the answer of a queue that is still running. */
enum { OLD_NOT_READY = 632014 };

const char *rt_status_text(int status)
{
    return status > 0 ? cnrtGetErrorStr((cnrtRet_t)status) : rt_own_status_text(status);
}

int rt_lanes_plan(struct rt_lanes *lanes, const struct rt_settings *settings)
{
    const struct rt_settings given = settings ? *settings : (struct rt_settings){0};

    if (given.card_count < 0 || given.card_count > RT_MOST_CARDS || (given.card_count > 0 && !given.cards) ||
        given.batch < 0 || given.batch > LARGEST_BATCH || given.timeout_ms < 0)
        return RT_BAD_ARGUMENT;
    lanes->card_count = given.card_count > 0 ? given.card_count : 1;
    lanes->batch = given.batch > 0 ? given.batch : 1;
    lanes->count = lanes->batch < 2 * lanes->card_count ? lanes->batch : 2 * lanes->card_count;
    lanes->share = (lanes->batch + lanes->count - 1) / lanes->count;
    lanes->timeout_ms = given.timeout_ms > 0 ? given.timeout_ms : BATCH_MS + (int64_t)lanes->batch * ITEM_MS;
    for (int i = 0; i < lanes->count; i++)
        lanes->lanes[i].card = given.card_count > 0 ? given.cards[i % given.card_count] : 0;
    return RT_OK;
}

/* A call that fails may leave anything in its result. */
static int allocate(cnrtRet_t (*allocator)(void **, size_t), char **buffer, size_t bytes)
{
    void *memory;
    const cnrtRet_t status = allocator(&memory, bytes);

    *buffer = status == cnrtSuccess ? memory : NULL;
    return (int)status;
}

static int open_lane(struct rt_lane *lane, struct rt_lane_sizes sizes)
{
    cnrtQueue_t queue = NULL;
    int status = (int)cnrtSetDevice(lane->card);

    if (status == RT_OK)
        status = (int)cnrtQueueCreate(&queue);
    if (status != RT_OK)
        return status;
    lane->queue = queue;
    status = allocate(cnrtMalloc, &lane->input, sizes.input);
    if (status == RT_OK)
        status = allocate(cnrtMalloc, &lane->work, sizes.work);
    return status == RT_OK ? allocate(cnrtHostMalloc, &lane->staging, sizes.staging) : status;
}

static int upload(struct rt_lane *lane, const void *constants, size_t bytes)
{
    const int status = allocate(cnrtMalloc, &lane->constants, bytes);

    return status == RT_OK ? (int)cnrtMemcpy(lane->constants, (void *)constants, bytes, cnrtMemcpyHostToDev) : status;
}

int rt_lanes_open(struct rt_lanes *lanes, struct rt_lane_sizes sizes, const void *constants, size_t constant_bytes)
{
    int status = RT_OK;

    for (int i = 0; i < lanes->count && status == RT_OK; i++) {
        struct rt_lane *lane = &lanes->lanes[i];

        status = open_lane(lane, sizes);
        if (i >= lanes->card_count)
            lane->constants = lanes->lanes[i - lanes->card_count].constants;
        else if (status == RT_OK && constants)
            status = upload(lane, constants, constant_bytes);
    }
    return status;
}

static int64_t milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* cnrtQueueSync takes no time limit, so it is called only to fetch the errors of work that is over. */
static int await_queue(cnrtQueue_t queue, int64_t deadline)
{
    for (;;) {
        const int is_late = milliseconds() > deadline, status = (int)cnrtQueueQuery(queue);

        if (status != cnrtErrorNotReady && status != OLD_NOT_READY)
            return rt_first_error(status, (int)cnrtQueueSync(queue));
        if (is_late)
            return RT_TIMEOUT;
    }
}

int rt_lanes_sync(struct rt_lanes *lanes)
{
    const int64_t deadline = milliseconds() + lanes->timeout_ms;
    int status = RT_OK;

    for (int i = 0; i < lanes->count && lanes->lanes[i].queue && !lanes->has_timed_out; i++) {
        status = rt_first_error(status, (int)cnrtSetDevice(lanes->lanes[i].card));
        const int ending = await_queue(lanes->lanes[i].queue, deadline);

        lanes->has_timed_out = ending == RT_TIMEOUT;
        status = rt_first_error(status, ending);
    }
    return lanes->has_timed_out ? RT_TIMEOUT : status;
}

static int release(int status, cnrtRet_t (*releaser)(void *), char *buffer)
{
    return buffer ? rt_first_error(status, (int)releaser(buffer)) : status;
}

int rt_lanes_close(struct rt_lanes *lanes)
{
    int status = rt_lanes_sync(lanes);

    for (int i = 0; i < lanes->count && lanes->lanes[i].queue && !lanes->has_timed_out; i++) {
        const struct rt_lane *lane = &lanes->lanes[i];

        status = rt_first_error(status, (int)cnrtSetDevice(lane->card));
        status = rt_first_error(status, (int)cnrtQueueDestroy(lane->queue));
        status = release(status, cnrtFreeHost, lane->staging);
        status = release(status, cnrtFree, lane->input);
        status = release(status, cnrtFree, lane->work);
        status = release(status, cnrtFree, i < lanes->card_count ? lane->constants : NULL);
    }
    return status;
}
