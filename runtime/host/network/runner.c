/* Runs a network's groups on this CPU's threads. */
#include "runtime/host/cpu.h"
#include "runtime/host/network/model.h"
#include "runtime/host/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum {
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    LONGEST_OVERREAD = 64 /* kernels on integers load whole vectors, and ignore the lanes past the end */
};

struct runner {
    struct rt_network network;
    const struct rt_model *model;
    char *workspaces;
    size_t workspace_bytes;
    struct rt_threads *threads;
    int thread_count;
    const struct rt_image *image; /* this and the group are the job in hand */
    int group;
};

/* Weights stream through the cache much faster from huge pages. Every page is touched now, and not during a frame. */
static enum rt_status allocate(struct runner *runner)
{
    struct rt_network *network = &runner->network;
    const size_t blob_bytes = rt_whole_units(network->outline->blob_bytes, PAGE);
    const size_t arena_bytes = rt_whole_units(network->outline->arena_bytes, PAGE);
    const size_t input_bytes = rt_whole_units(rt_input_bytes(network->outline), PAGE);

    runner->workspace_bytes =
        rt_whole_units(rt_workspace_bytes(network->outline, runner->model->workspace_bytes), PAGE);

    const size_t frame_bytes = arena_bytes + input_bytes + runner->workspace_bytes * (size_t)runner->thread_count;
    const size_t bytes = rt_whole_units(blob_bytes + frame_bytes + LONGEST_OVERREAD, HUGE_PAGE);
    network->blob = aligned_alloc(HUGE_PAGE, bytes);
    if (!network->blob)
        return RT_ERROR_MEMORY;
    madvise(network->blob, bytes, MADV_HUGEPAGE);
    network->arena = memset(network->blob + blob_bytes, 0, frame_bytes);
    network->input = (float *)(network->arena + arena_bytes);
    runner->workspaces = network->arena + arena_bytes + input_bytes;
    return RT_OK;
}

enum rt_status rt_runner_create(const struct rt_model *model, int option, struct rt_network **network)
{
    const int threads = option;

    if (!rt_cpu_is_supported())
        return RT_ERROR_MACHINE;

    struct runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return RT_ERROR_MEMORY;
    *network = &runner->network;
    runner->network.outline = &model->outline;
    runner->model = model;
    runner->thread_count = threads == 0               ? rt_threads_available(model->threads)
                           : threads < model->threads ? threads
                                                      : model->threads;
    return allocate(runner);
}

enum rt_status rt_runner_start(struct rt_network *network, int option)
{
    struct runner *runner = (struct runner *)network;

    (void)option;
    return rt_threads_start(runner->thread_count, &runner->threads);
}

void rt_runner_stop(struct rt_network *network)
{
    rt_threads_stop(((struct runner *)network)->threads);
}

static void *workspace_of(const struct runner *runner, int thread)
{
    return runner->workspaces + runner->workspace_bytes * (size_t)thread;
}

static void resize_part(void *context, int part, int thread)
{
    const struct runner *runner = context;
    const int64_t rows = runner->model->outline.rows, parts = runner->thread_count;

    rt_resize(runner->image, &runner->network.placement, (int)(rows * part / parts), (int)(rows * (part + 1) / parts),
              runner->network.input, workspace_of(runner, thread));
}

void rt_runner_resize(struct rt_network *network, const struct rt_image *image)
{
    struct runner *runner = (struct runner *)network;

    runner->image = image;
    rt_threads_run(runner->threads, resize_part, runner, runner->thread_count);
}

/* Numbers too small to be normal take many x86 CPUs a hundred times as long, so here they count as zero. */
static void run_part(void *context, int part, int thread)
{
    const struct runner *runner = context;
    const struct rt_network *network = &runner->network;
#ifdef __x86_64__
    const unsigned denormals_are_zero = 0x40, modes = _mm_getcsr();

    _mm_setcsr(modes | _MM_FLUSH_ZERO_ON | denormals_are_zero);
#endif
    runner->model->run_part(network->input, network->blob, network->arena, workspace_of(runner, thread), runner->group,
                            part);
#ifdef __x86_64__
    _mm_setcsr(modes);
#endif
}

enum rt_status rt_runner_run(struct rt_network *network, int group)
{
    struct runner *runner = (struct runner *)network;

    runner->group = group;
    rt_threads_run(runner->threads, run_part, runner, runner->model->group_parts[group]);
    return RT_OK;
}

/* Every result is made in the arena. */
enum rt_status rt_runner_fetch(struct rt_network *network, int group)
{
    (void)network;
    (void)group;
    return RT_OK;
}

/* A frame warms the caches and wakes the threads. */
void rt_runner_warm_up(struct rt_network *network)
{
    rt_run(network);
}
