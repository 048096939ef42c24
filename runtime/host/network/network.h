/* What network.c asks of the code that runs a network's groups: on this CPU's threads, or on a card. */
#ifndef RT_NETWORK_H
#define RT_NETWORK_H

#include "runtime/detect.h"
#include "runtime/host/network/rt.h"

#include <stdint.h>

/* The start of every struct rt_model. */
struct rt_outline {
    int rows, cols, channels, letterbox; /* of the input */
    int group_count, output_count;
    const struct rt_output *outputs;
    uint32_t arena_bytes, blob_offset, blob_bytes, blob_layout;
};

struct rt_model;
extern const struct rt_model *const rt_models[];
extern const int rt_model_count;

/* The start of the runner's own struct. */
struct rt_network {
    const struct rt_outline *outline;
    char *blob, *arena; /* one allocation, which starts with the blob */
    float *input;
    struct rt_placement placement;
    char *record;
};

/* Allocates a network and its memory, but for the record. It sets `*network`, if it can, even when it fails. */
enum rt_status rt_runner_create(const struct rt_model *model, int option, struct rt_network **network);
/* Once the blob has been read. */
enum rt_status rt_runner_start(struct rt_network *network, int option);
/* Undoes as much as rt_runner_start did. */
void rt_runner_stop(struct rt_network *network);

/* Fills the input, by the network's placement. */
void rt_runner_resize(struct rt_network *network, const struct rt_image *image);
enum rt_status rt_runner_run(struct rt_network *network, int group);
enum rt_status rt_runner_fetch(struct rt_network *network, int group);
/* Before a frame whose groups are timed. */
void rt_runner_warm_up(struct rt_network *network);

/* From some fixed moment. */
uint64_t rt_nanoseconds(void);

static inline size_t rt_input_bytes(const struct rt_outline *outline)
{
    return sizeof(float) * outline->rows * outline->cols * outline->channels;
}

/* Room for the plan's tiles, which resizing borrows. */
static inline size_t rt_workspace_bytes(const struct rt_outline *outline, size_t tile_bytes)
{
    const size_t resize_bytes = sizeof(float) * RT_RESIZE_SCRATCH_FLOATS((size_t)outline->cols, outline->channels);

    return resize_bytes > tile_bytes ? resize_bytes : tile_bytes;
}

static inline size_t rt_whole_units(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

#endif
