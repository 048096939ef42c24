/* The CNRT resources of a context. A lane is a queue with buffers of its own. Each card has up to two, so that one's
 * transfers can overlap the other's kernels. */
#ifndef RT_MLU_LANES_H
#define RT_MLU_LANES_H

#include "runtime/bang/mlu_api.h"

#include <cnrt.h>
#include <stddef.h>
#include <stdint.h>

struct rt_lane {
    int card;
    cnrtQueue_t queue;
    char *constants;    /* in GDRAM, shared by the card's lanes */
    char *input, *work; /* in GDRAM */
    char *staging;      /* pinned host memory */
};

/* Item i of a batch belongs to lane i % count, as its item i / count. */
struct rt_lanes {
    int count, card_count;
    int batch, share; /* the most items in a batch, and in one lane */
    int64_t timeout_ms;
    int has_timed_out;
    struct rt_lane lanes[2 * RT_MOST_CARDS];
};

/* Bytes, for each lane. */
struct rt_lane_sizes {
    size_t input, work, staging;
};

/* Checks the settings and fills in the counts. `lanes` starts as zeros. */
int rt_lanes_plan(struct rt_lanes *lanes, const struct rt_settings *settings);
/* Gives each card a copy of `constants`, if there are any. Close the lanes even if this fails. */
int rt_lanes_open(struct rt_lanes *lanes, struct rt_lane_sizes sizes, const void *constants, size_t constant_bytes);
/* These two go on past an error, and return the first. After a timeout they return at once. */
int rt_lanes_sync(struct rt_lanes *lanes);
int rt_lanes_close(struct rt_lanes *lanes);

static inline int rt_first_error(int earlier, int later)
{
    return earlier != RT_OK ? earlier : later;
}

#endif
