/* XDMA in streaming mode, with its Linux driver: one channel each way, and nothing buffered in between. */
#include "sim/hls/state.h"

#include "support/integers.h"

#include <errno.h>
#include <string.h>

enum {
    BEAT_BYTES = 32,
    READ_MULTIPLE = 64,
    PIECE_BYTES = 2048 * PAGE_BYTES, /* the driver splits a write at this many descriptors */
    FIRST_FILE = 3,
    MILLI = 1000,
    PORT_COUNT = 2,
    ACCESS_MODE = 3, /* of device/fcntl.h */
    READ_ONLY = 0,
    WRITE_ONLY = 1,
    TRUNCATE = 01000
};

enum direction { TO_CARD, FROM_CARD, DIRECTION_COUNT };

static const char *const device_files[DIRECTION_COUNT] = {"/dev/xdma0_h2c_0", "/dev/xdma0_c2h_0"};

/* As device/ap_axi_sdata.h lays it out. */
struct axis_transfer {
    uint8_t data[BEAT_BYTES];
    uint32_t keep, strobe, last;
};

struct channel {
    bool is_open;
    int flags;
    uint32_t port; /* the one that the kernel uses in this direction */
    /* The write or the read that is under way. */
    struct core *caller;
    uint8_t *buffer;
    uint32_t bytes, done;
    bool has_ended;
};

struct xdma {
    struct channel channels[DIRECTION_COUNT];
    uint32_t ports;
};

void xdma_create(struct fpga *fpga)
{
    fpga->xdma = ARENA_NEW(fpga->arena, struct xdma, 1);
    fpga->xdma->ports = fpga_reserve(fpga, PORT_COUNT, 1);
}

device_pointer xdma_port(const struct fpga *fpga, int index)
{
    return fpga->xdma->ports + (uint32_t)index;
}

static struct channel *channel_of(const struct core *core, enum direction direction)
{
    return &((struct fpga *)core_context(core))->xdma->channels[direction];
}

static SERVICE(open_file)
{
    const char *path = linux_string(core, arguments[0].pointer);

    (void)count;
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        if (strcmp(path, device_files[direction]) == 0) {
            channel_of(core, direction)->is_open = true;
            channel_of(core, direction)->flags = arguments[1].i32;
            return (union value){.i64 = FIRST_FILE + direction};
        }
    }
    return linux_fail(core, ENOENT);
}

static SERVICE(close_file)
{
    const uint32_t direction = arguments[0].u32 - FIRST_FILE;

    (void)count;
    if (direction >= DIRECTION_COUNT || !channel_of(core, direction)->is_open)
        return linux_fail(core, EBADF);
    channel_of(core, direction)->is_open = false;
    return NO_VALUE;
}

/* The driver makes a descriptor of each page of the buffer, and the engine never packs a beat from two. */
static union value transfer(struct core *core, enum direction direction, const union value *arguments)
{
    struct channel *channel = channel_of(core, direction);
    const unsigned in_flight = direction == TO_CARD ? BYTE_OUTGOING : BYTE_INCOMING;
    const uint32_t multiple = direction == TO_CARD ? BEAT_BYTES : READ_MULTIPLE, bytes = arguments[2].u32;

    if (arguments[0].u32 != FIRST_FILE + direction || !channel->is_open ||
        (channel->flags & ACCESS_MODE) == (direction == TO_CARD ? READ_ONLY : WRITE_ONLY))
        return linux_fail(core, EBADF);
    if (channel->caller || bytes == 0)
        return channel->caller ? linux_fail(core, EBUSY) : NO_VALUE;
    if (address_of(arguments[1].pointer) % multiple != 0 || (direction == FROM_CARD && bytes % multiple != 0))
        core_fault(core, "gives %s a buffer that is not in whole units of %u bytes, so XDMA would cut beats short",
                   device_files[direction], multiple);
    channel->buffer = linux_pin(core, arguments[1].pointer, bytes, direction == TO_CARD ? ACCESS_READ : ACCESS_WRITE);
    channel->caller = core;
    channel->bytes = bytes;
    channel->done = 0;
    channel->has_ended = false;
    memory_mark(channel->buffer, bytes, in_flight, direction == TO_CARD ? 0 : BYTE_WRITTEN);
    core_wake(((struct fpga *)core_context(core))->card);
    while (!channel->has_ended)
        core_block(core, direction == TO_CARD ? "waits in write() for the card to take the rest"
                         : channel->flags & TRUNCATE
                             ? "waits in read() for TLAST"
                             : "waits in read() for the full count, having opened without O_TRUNC");
    memory_mark(channel->buffer, bytes, 0, in_flight);
    channel->caller = NULL;
    return (union value){.u64 = channel->done};
}

static SERVICE(write_file)
{
    (void)count;
    return transfer(core, TO_CARD, arguments);
}

static SERVICE(read_file)
{
    (void)count;
    return transfer(core, FROM_CARD, arguments);
}

/* The channel behind a port, once the host has a transfer under way on it. */
static struct channel *await_host(struct core *core, enum direction direction, const union value *arguments)
{
    const struct xdma *xdma = ((struct fpga *)core_context(core))->xdma;
    struct channel *channel = channel_of(core, direction);
    const uint32_t port = address_of(arguments[0].pointer);

    if (port - xdma->ports >= PORT_COUNT || arguments[2].u32 != sizeof(struct axis_transfer))
        core_fault(core, "uses an hls::stream that is not a port of ap_axiu; within the kernel, the virtual FPGA has "
                         "only FIFOs that are arrays with a stream pragma");
    if (port == xdma->channels[!direction].port || (channel->port && channel->port != port))
        core_fault(core, "uses a port in the wrong direction: XDMA has one to read and one to write");
    channel->port = port;
    while (!channel->caller || channel->has_ended)
        core_block(core, direction == TO_CARD ? "waits for the host to write"
                                              : "waits for the host to read: XDMA takes nothing until it does");
    return channel;
}

static void advance(struct channel *channel, uint32_t bytes, bool ends)
{
    channel->done += bytes;
    channel->has_ended = ends || channel->done == channel->bytes;
    if (channel->has_ended)
        core_wake(channel->caller);
}

static SERVICE(read_port)
{
    struct channel *channel = await_host(core, TO_CARD, arguments);
    const uint32_t bytes = (uint32_t)min_i64(BEAT_BYTES, channel->bytes - channel->done), end = channel->done + bytes;
    struct axis_transfer beat = {.keep = UINT32_MAX >> (BEAT_BYTES - bytes),
                                 .last = end == channel->bytes || end % PIECE_BYTES == 0};

    (void)count;
    beat.strobe = beat.keep;
    memset(beat.data, UINT8_MAX, sizeof beat.data);
    memcpy(beat.data, channel->buffer + channel->done, bytes);
    memcpy(core_access(core, arguments[1].pointer, sizeof beat, ACCESS_WRITE), &beat, sizeof beat);
    dataflow_use_port(core_context(core), false, channel->done == 0);
    advance(channel, bytes, false);
    return NO_VALUE;
}

static SERVICE(write_port)
{
    struct channel *channel = await_host(core, FROM_CARD, arguments);
    struct axis_transfer beat;

    (void)count;
    memcpy(&beat, core_access(core, arguments[1].pointer, sizeof beat, ACCESS_READ), sizeof beat);
    if (beat.keep != UINT32_MAX && (!beat.last || beat.keep == 0 || (beat.keep & (beat.keep + 1)) != 0))
        core_fault(core, "sends TKEEP 0x%08X %s TLAST; XDMA needs all ones, or at TLAST a run of ones from bit 0",
                   beat.keep, beat.last ? "with" : "without");
    const uint32_t bytes = (uint32_t)min_i64(__builtin_popcount(beat.keep), channel->bytes - channel->done);

    memcpy(channel->buffer + channel->done, beat.data, bytes);
    memory_mark(channel->buffer + channel->done, bytes, BYTE_WRITTEN, 0);
    advance(channel, bytes, beat.last && channel->flags & TRUNCATE);
    dataflow_use_port(core_context(core), true, channel->has_ended);
    return NO_VALUE;
}

/* The driver's latency comes before each write and after each read, and no write starts until the reads before it have
 * returned. The host's own work takes no time. */
int64_t xdma_time_beat(struct fpga *fpga, bool sends, bool is_boundary, int64_t time)
{
    const struct chip *chip = fpga->request->chip;
    int64_t *ready = &fpga->link.ready[sends];

    if (is_boundary && !sends)
        *ready = max_i64(*ready, (fpga->link.answered + chip->dma.latency_cycles) * MILLI);
    time = max_i64(time, *ready / MILLI);
    *ready = max_i64(*ready, time * MILLI) +
             (chip->dma.present ? (int64_t)BEAT_BYTES * MILLI * chip->clock_mhz / chip->dma.mb_per_s : 0);
    if (is_boundary && sends)
        fpga->link.answered = time + chip->dma.latency_cycles;
    return time;
}

const struct service xdma_services[] = {
    {"open", open_file}, {"close", close_file},          {"write", write_file},
    {"read", read_file}, {"__hls_port_read", read_port}, {"__hls_port_write", write_port},
    {NULL, NULL},
};
