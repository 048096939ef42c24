/* A batch of copies is a linked list of parameter sets on one channel. Each finished frame triggers the channel again,
 * so the list runs to its end without the core, and only the last set reports. */
#include "runtime/c66x/dma.h"

#include "runtime/c66x/core.h"

#define CONTROLLER(number) (0x02700000U + 0x20000U * (uint32_t)(number))

/* Offsets in a controller. A register with a bit for each channel has a second word for channels 32 to 63. */
#define DCHMAP  0x0100U
#define DMAQNUM 0x0240U
#define EMCR    0x0308U
#define ECR     0x1008U
#define ESR     0x1010U
#define EECR    0x1028U
#define SECR    0x1040U
#define IPR     0x1068U
#define ICR     0x1070U
#define PARAM   0x4000U

#define OPT_AB_SYNC      (1U << 2)
#define OPT_TCC(channel) ((uint32_t)(channel) << 12)
#define OPT_TCINTEN      (1U << 20)
#define OPT_TCCHEN       (1U << 22)
#define OPT_ITCCHEN      (1U << 23)
#define NO_LINK          0xFFFFU

#define QUEUES      4
#define SET_BYTES   32
#define MOST_COUNT  65535
#define MOST_STRIDE 32767
#define PIECE_BYTES 16384 /* a long run is rows of this size */

/* Each core on a controller has a slot: one word of DMAQNUM, the first few of that word's channels, and some sets. */
#define SLOT_CHANNELS 8
#define SLOT_BATCHES  4
#define SLOT_SETS     64

struct axis {
    int count, dst_stride, src_stride;
};

struct transfer {
    uint32_t dst, src;
    int bytes;
    struct axis rows, frames;
};

static struct {
    uint32_t controller;
    int first_channel, first_set;
    int batches, sets;    /* taken since the last wait */
    int batch_start;      /* the first set of the batch that is being queued; equal to `sets` if it is empty */
    int is_stopped;       /* by a failure, after which the sets may still be in use */
    struct transfer last; /* its newest set, held back until it is known whether another follows */
} dma;

static const struct axis once = {1, 0, 0};

/* The address of the word that holds this core's bits of a register. */
static uint32_t channel_word(uint32_t offset)
{
    return dma.controller + offset + 4 * ((uint32_t)dma.first_channel / 32);
}

static uint32_t channel_bits(int first_batch, int count)
{
    return ((1U << count) - 1) << (dma.first_channel % 32 + first_batch);
}

void rt_dma_start(void)
{
    const int slot = rt_chip.first_channel / SLOT_CHANNELS + rt_core() / rt_chip.controllers;
    uint32_t all;

    dma.controller = CONTROLLER(rt_chip.first_controller + rt_core() % rt_chip.controllers);
    dma.first_channel = slot * SLOT_CHANNELS;
    dma.first_set = slot * SLOT_SETS;

    all = channel_bits(0, SLOT_BATCHES);
    RT_REGISTER(dma.controller + DMAQNUM + 4 * (uint32_t)slot) = 0x11111111U * ((uint32_t)slot % QUEUES);
    RT_REGISTER(channel_word(EECR)) = all;
    RT_REGISTER(channel_word(ECR)) = all;
    RT_REGISTER(channel_word(SECR)) = all;
    RT_REGISTER(channel_word(EMCR)) = all;
    RT_REGISTER(channel_word(ICR)) = all;
}

static uint32_t set_offset(int set)
{
    return PARAM + SET_BYTES * (uint32_t)(dma.first_set + set);
}

static uint32_t halves(int high, int low)
{
    return (uint32_t)high << 16 | (uint32_t)low;
}

static void write_last_set(uint32_t completion, uint32_t link)
{
    const uint32_t set = dma.controller + set_offset(dma.sets - 1);
    const struct transfer *transfer = &dma.last;

    RT_REGISTER(set) = OPT_AB_SYNC | OPT_TCC(dma.first_channel + dma.batches) | OPT_ITCCHEN | completion;
    RT_REGISTER(set + 0x04) = transfer->src;
    RT_REGISTER(set + 0x08) = halves(transfer->rows.count, transfer->bytes);
    RT_REGISTER(set + 0x0C) = transfer->dst;
    RT_REGISTER(set + 0x10) = halves(transfer->rows.dst_stride, transfer->rows.src_stride);
    RT_REGISTER(set + 0x14) = link;
    RT_REGISTER(set + 0x18) = halves(transfer->frames.dst_stride, transfer->frames.src_stride);
    RT_REGISTER(set + 0x1C) = (uint32_t)transfer->frames.count;
}

void rt_copy_start(void)
{
    const uint32_t channel = (uint32_t)(dma.first_channel + dma.batches);

    if (dma.batch_start == dma.sets)
        return;
    write_last_set(OPT_TCINTEN, NO_LINK);
    RT_REGISTER(dma.controller + DCHMAP + 4 * channel) = set_offset(dma.batch_start) - PARAM;
    rt_fence();
    RT_REGISTER(channel_word(ESR)) = channel_bits(dma.batches, 1);
    dma.batches++;
    dma.batch_start = dma.sets;
}

void rt_wait(void)
{
    uint32_t started;

    rt_copy_start();
    if (dma.batches == 0)
        return;
    started = channel_bits(0, dma.batches);
    dma.is_stopped = !rt_await_register(channel_word(IPR), started, started, RT_ERROR_DMA_TIMEOUT);
    RT_REGISTER(channel_word(ICR)) = started;
    dma.batches = dma.sets = dma.batch_start = 0;
}

/* Every field fits. */
static void queue_set(uint32_t dst, uint32_t src, int bytes, const struct axis *rows, const struct axis *frames)
{
    if (dma.sets == SLOT_SETS || dma.batches == SLOT_BATCHES)
        rt_wait();
    if (dma.is_stopped)
        return;
    if (dma.batch_start < dma.sets)
        write_last_set(OPT_TCCHEN, set_offset(dma.sets));
    dma.last.dst = dst;
    dma.last.src = src;
    dma.last.bytes = bytes;
    dma.last.rows = rows->count > 1 ? *rows : once;
    dma.last.frames = frames->count > 1 ? *frames : once;
    dma.sets++;
}

static int has_short_strides(const struct axis *axis)
{
    return axis->dst_stride <= MOST_STRIDE && axis->src_stride <= MOST_STRIDE;
}

static int fits(const struct axis *axis)
{
    return axis->count == 1 || (axis->count <= MOST_COUNT && has_short_strides(axis));
}

/* `bytes` fits. */
static void queue_rows(uint32_t dst, uint32_t src, int bytes, struct axis rows)
{
    const int most = has_short_strides(&rows) ? MOST_COUNT : 1;
    int left;

    for (left = rows.count; left > 0; left -= rows.count) {
        rows.count = left < most ? left : most;
        queue_set(dst, src, bytes, &rows, &once);
        dst += (uint32_t)rows.count * (uint32_t)rows.dst_stride;
        src += (uint32_t)rows.count * (uint32_t)rows.src_stride;
    }
}

static void queue_long_rows(uint32_t dst, uint32_t src, int bytes, struct axis rows)
{
    const int rest = bytes % PIECE_BYTES;
    struct axis pieces;
    int row;

    pieces.count = bytes / PIECE_BYTES;
    pieces.dst_stride = pieces.src_stride = PIECE_BYTES;
    for (row = 0; row < rows.count; row++, dst += (uint32_t)rows.dst_stride, src += (uint32_t)rows.src_stride) {
        queue_rows(dst, src, PIECE_BYTES, pieces);
        if (rest > 0)
            queue_set(dst + (uint32_t)(bytes - rest), src + (uint32_t)(bytes - rest), rest, &once, &once);
    }
}

/* Whether each step along the axis starts where the one before ended. */
static int continues(const struct axis *axis, uint32_t dst_span, uint32_t src_span)
{
    return axis->count == 1 || ((uint32_t)axis->dst_stride == dst_span && (uint32_t)axis->src_stride == src_span);
}

void rt_copy_3d(void *dst, const void *src, int bytes, int count, int dst_stride, int src_stride, int outer_count,
                int outer_dst_stride, int outer_src_stride)
{
    uint32_t to = rt_global_address(dst, rt_core()), from = rt_global_address(src, rt_core());
    struct axis rows, frames;
    int i;

    if (bytes <= 0 || count <= 0 || outer_count <= 0)
        return;
    rows.count = count;
    rows.dst_stride = dst_stride;
    rows.src_stride = src_stride;
    frames.count = outer_count;
    frames.dst_stride = outer_dst_stride;
    frames.src_stride = outer_src_stride;

    /* Longer runs make whole bursts, and each frame costs a round trip through the controller. */
    if (continues(&frames, (uint32_t)count * (uint32_t)dst_stride, (uint32_t)count * (uint32_t)src_stride)) {
        rows.count *= frames.count;
        frames = once;
    }
    if (continues(&rows, (uint32_t)bytes, (uint32_t)bytes)) {
        bytes *= rows.count;
        rows = frames;
        frames = once;
    }

    if (bytes <= MOST_COUNT && fits(&rows) && fits(&frames)) {
        queue_set(to, from, bytes, &rows, &frames);
        return;
    }
    for (i = 0; i < frames.count; i++, to += (uint32_t)frames.dst_stride, from += (uint32_t)frames.src_stride) {
        if (bytes <= MOST_COUNT)
            queue_rows(to, from, bytes, rows);
        else
            queue_long_rows(to, from, bytes, rows);
    }
}

void rt_copy_2d(void *dst, const void *src, int bytes, int count, int dst_stride, int src_stride)
{
    rt_copy_3d(dst, src, bytes, count, dst_stride, src_stride, 1, 0, 0);
}

void rt_copy(void *dst, const void *src, int bytes)
{
    rt_copy_3d(dst, src, bytes, 1, 0, 0, 1, 0, 0);
}
