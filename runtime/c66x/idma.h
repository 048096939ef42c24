/* Linear copies between a core's own L2 and L1D by IDMA channel 1, which spare the core its cache misses. */
#ifndef RT_IDMA_H
#define RT_IDMA_H

#include "runtime/c66x/core.h"

#define RT_IDMA_STATUS 0x01820100U
#define RT_IDMA_SOURCE 0x01820108U
#define RT_IDMA_DEST   0x0182010CU
#define RT_IDMA_COUNT  0x01820110U
#define RT_IDMA_BUSY   3U /* one copy is active, or one is pending */

/* The default, 0, would take L1D's banks from the core whenever both want one. */
#define RT_IDMA_LOWEST_PRIORITY 0xE0000000U

/* At most two between waits, each of whole words and under 64 KB. What the core has stored at `src` needs a fence. */
static inline void rt_idma_copy(void *dst, const void *src, int bytes)
{
    RT_REGISTER(RT_IDMA_SOURCE) = (uint32_t)(uintptr_t)src;
    RT_REGISTER(RT_IDMA_DEST) = (uint32_t)(uintptr_t)dst;
    RT_REGISTER(RT_IDMA_COUNT) = RT_IDMA_LOWEST_PRIORITY | (uint32_t)bytes;
}

static inline void rt_idma_wait(void)
{
    /* The compiler moves no access across these two. */
    const unsigned interrupts = _disable_interrupts();

    if (RT_REGISTER(RT_IDMA_STATUS) & RT_IDMA_BUSY)
        rt_await_register(RT_IDMA_STATUS, RT_IDMA_BUSY, 0, RT_ERROR_DMA_TIMEOUT);
    _restore_interrupts(interrupts);
}

#endif
