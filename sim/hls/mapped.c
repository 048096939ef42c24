/* XDMA in memory-mapped mode, with its Linux driver: the card's DDR, the kernel's registers, and the host's clock.
 * The top function's AXI masters are its first parameters, and its other parameters are registers 8 bytes apart. */
#include "sim/hls/state.h"

#include "support/files.h"
#include "support/integers.h"

#include <errno.h>
#include <string.h>

enum file { TO_CARD, FROM_CARD, REGISTERS, DATA, FILE_COUNT };

enum {
    FIRST_FILE = 3,
    CONTROL = 0,
    FIRST_ARGUMENT = 0x10,
    ARGUMENT_BYTES = 8,
    START = 1,
    DONE = 2,
    IDLE = 4,
    REGISTER_READ_NS = 1500, /* a system call and a round trip of PCIe */
    REGISTER_WRITE_NS = 300  /* a system call; the write is posted */
};

struct mapped {
    bool is_open[FILE_COUNT], is_locked[FILE_COUNT], is_running;
    union value arguments[MOST_CALL_ARGUMENTS];
    int64_t host_work; /* that the clock has counted */
};

bool mapped_create(struct fpga *fpga)
{
    fpga->mapped = ARENA_NEW(fpga->arena, struct mapped, 1);
    if (!ddr_create(fpga))
        return false;
    for (int port = 0; port < fpga->kernel.master_count; port++)
        fpga->mapped->arguments[port].pointer = ddr_port(fpga, port);
    return true;
}

int64_t mapped_host_time(struct core *host)
{
    struct fpga *fpga = core_context(host);
    const struct chip *chip = fpga->request->chip;
    const int64_t cycles =
        (core_work(host) - fpga->mapped->host_work) * chip->clock_mhz / chip_figure(chip, "host_mips");

    fpga->mapped->host_work = core_work(host);
    return fpga->link.answered += cycles;
}

static void spend(struct core *host, int64_t cycles)
{
    ((struct fpga *)core_context(host))->link.answered = mapped_host_time(host) + cycles;
}

static void spend_nanoseconds(struct core *host, int nanoseconds)
{
    spend(host, (int64_t)nanoseconds * ((struct fpga *)core_context(host))->request->chip->clock_mhz / 1000);
}

static SERVICE(open_file)
{
    struct fpga *fpga = core_context(core);
    const char *const paths[FILE_COUNT] = {"/dev/xdma0_h2c_0", "/dev/xdma0_c2h_0", "/dev/xdma0_user",
                                           fpga->request->data_file};
    const char *path = linux_string(core, arguments[0].pointer);

    (void)count;
    for (int file = 0; file < FILE_COUNT; file++) {
        if (paths[file] && strcmp(path, paths[file]) == 0) {
            fpga->mapped->is_open[file] = true;
            return (union value){.i64 = FIRST_FILE + file};
        }
    }
    return linux_fail(core, ENOENT);
}

/* FILE_COUNT unless it is open. */
static enum file file_of(const struct fpga *fpga, union value descriptor)
{
    const uint32_t file = descriptor.u32 - FIRST_FILE;

    return file < FILE_COUNT && fpga->mapped->is_open[file] ? file : FILE_COUNT;
}

static SERVICE(close_file)
{
    struct fpga *fpga = core_context(core);
    const enum file file = file_of(fpga, arguments[0]);

    (void)count;
    if (file == FILE_COUNT)
        return linux_fail(core, EBADF);
    fpga->mapped->is_open[file] = fpga->mapped->is_locked[file] = false;
    return NO_VALUE;
}

/* Every lock is taken to be exclusive, and to come from another opening of the file than the last did. */
static SERVICE(lock_file)
{
    struct fpga *fpga = core_context(core);
    const enum file file = file_of(fpga, arguments[0]);

    (void)count;
    if (file == FILE_COUNT || fpga->mapped->is_locked[file])
        return linux_fail(core, file == FILE_COUNT ? EBADF : EWOULDBLOCK);
    fpga->mapped->is_locked[file] = true;
    return NO_VALUE;
}

static uint8_t *start_transfer(struct core *core, const union value *arguments)
{
    const struct fpga *fpga = core_context(core);
    const struct chip *chip = fpga->request->chip;

    if (fpga->mapped->is_running)
        core_fault(core, "uses the card's DDR before it has seen the kernel finish");
    if (chip->dma.present)
        spend(core, chip->dma.latency_cycles + (int64_t)arguments[2].u32 * chip->clock_mhz / chip->dma.mb_per_s);
    return ddr_at(core, arguments[3].u32, arguments[2].u32);
}

static void write_register(struct core *core, uint32_t offset, uint32_t value)
{
    struct fpga *fpga = core_context(core);
    struct mapped *mapped = fpga->mapped;
    const uint32_t index = (offset - FIRST_ARGUMENT) / ARGUMENT_BYTES + (uint32_t)fpga->kernel.master_count;

    spend_nanoseconds(core, REGISTER_WRITE_NS);
    if (mapped->is_running)
        core_fault(core, "writes a register before it has seen the kernel finish");
    if (offset == CONTROL && value == START) {
        mapped->is_running = true;
        fpga->started = fpga->link.answered;
        core_start(fpga->card, engine_function(fpga->engine, fpga->kernel.top), mapped->arguments, MOST_CALL_ARGUMENTS);
    } else if (offset >= FIRST_ARGUMENT && offset % ARGUMENT_BYTES == 0 && index < MOST_CALL_ARGUMENTS) {
        mapped->arguments[index].u64 = value;
    } else {
        core_fault(core, "writes 0x%X to register 0x%X, which neither starts the kernel nor is an argument", value,
                   offset);
    }
}

/* Polling is cut short: the first read waits for the kernel. */
static uint32_t read_control(struct core *core)
{
    struct fpga *fpga = core_context(core);
    const bool was_running = fpga->mapped->is_running;

    if (was_running) {
        core_join(core, fpga->card);
        ddr_finish(core);
        fpga->link.answered = max_i64(mapped_host_time(core), fpga->ended);
    }
    fpga->mapped->is_running = false;
    spend_nanoseconds(core, REGISTER_READ_NS);
    return IDLE | (was_running ? DONE : 0);
}

static union value read_data(struct core *core, const union value *arguments)
{
    const struct fpga *fpga = core_context(core);
    FILE *file = fopen(path_join(fpga->arena, fpga->request->folder, fpga->request->data_file), "rb");

    if (!file)
        return linux_fail(core, errno);
    const size_t bytes =
        fseek(file, arguments[3].u32, SEEK_SET) == 0
            ? fread(core_access(core, arguments[1].pointer, arguments[2].u32, ACCESS_WRITE), 1, arguments[2].u32, file)
            : 0;

    fclose(file);
    return (union value){.u64 = bytes};
}

static SERVICE(read_at)
{
    const enum file file = file_of(core_context(core), arguments[0]);
    const uint32_t bytes = arguments[2].u32;

    (void)count;
    if (file == TO_CARD || file == FILE_COUNT || bytes == 0)
        return linux_fail(core, bytes ? EBADF : EINVAL);
    if (file == DATA)
        return read_data(core, arguments);
    if (file == REGISTERS && (bytes != sizeof(uint32_t) || arguments[3].u32 != CONTROL))
        core_fault(core, "reads something other than the kernel's control register");
    const uint32_t control = file == REGISTERS ? read_control(core) : 0;

    memcpy(core_access(core, arguments[1].pointer, bytes, ACCESS_WRITE),
           file == REGISTERS ? (const uint8_t *)&control : start_transfer(core, arguments), bytes);
    return (union value){.u64 = bytes};
}

static SERVICE(write_at)
{
    const enum file file = file_of(core_context(core), arguments[0]);
    const uint32_t bytes = arguments[2].u32;
    uint32_t value;

    (void)count;
    if ((file != TO_CARD && file != REGISTERS) || bytes == 0 || (file == REGISTERS && bytes != sizeof value))
        return linux_fail(core, file == TO_CARD || file == REGISTERS ? EINVAL : EBADF);
    const uint8_t *data = file == TO_CARD ? linux_pin(core, arguments[1].pointer, bytes, ACCESS_READ)
                                          : core_access(core, arguments[1].pointer, bytes, ACCESS_READ);

    memcpy(file == REGISTERS ? (uint8_t *)&value : start_transfer(core, arguments), data, bytes);
    if (file == REGISTERS)
        write_register(core, arguments[3].u32, value);
    return (union value){.u64 = bytes};
}

const struct service mapped_services[] = {
    {"open", open_file}, {"close", close_file}, {"flock", lock_file},
    {"pread", read_at},  {"pwrite", write_at},  {NULL, NULL},
};
