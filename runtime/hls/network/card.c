/* The card behind XDMA in memory-mapped mode, where a file's offset is the address. */
#define _POSIX_C_SOURCE 200809L

#include "runtime/hls/network/card.h"

#include "runtime/hls/network/table.h"
#include "runtime/host/network/network.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define PATIENCE_NANOSECONDS 20000000000ULL /* for one group of layers */

enum file { TO_CARD, FROM_CARD, REGISTERS, FILE_COUNT };

struct rt_card {
    int files[FILE_COUNT];
    int is_idle; /* the last run was seen to finish */
};

enum rt_status rt_card_open(int number, struct rt_card **card)
{
    static const char *const names[FILE_COUNT] = {"h2c_0", "c2h_0", "user"};
    static const int modes[FILE_COUNT] = {O_WRONLY, O_RDONLY, O_RDWR};
    int has_failed = 0;

    *card = calloc(1, sizeof **card);
    if (!*card)
        return RT_ERROR_MEMORY;
    for (int file = 0; file < FILE_COUNT; file++) {
        char path[32];

        snprintf(path, sizeof path, "/dev/xdma%d_%s", number, names[file]);
        (*card)->files[file] = has_failed ? -1 : open(path, modes[file] | O_CLOEXEC);
        has_failed = (*card)->files[file] < 0;
    }
    if (!has_failed && flock((*card)->files[REGISTERS], LOCK_EX | LOCK_NB) == 0)
        return RT_OK;
    return !has_failed && errno == EWOULDBLOCK ? RT_ERROR_BUSY : RT_ERROR_CARD;
}

void rt_card_close(struct rt_card *card)
{
    for (int file = 0; card && file < FILE_COUNT; file++)
        if (card->files[file] >= 0)
            close(card->files[file]);
    free(card);
}

static enum rt_status status_of(ssize_t moved, uint32_t bytes)
{
    if (moved == (ssize_t)bytes)
        return RT_OK;
    errno = moved < 0 ? errno : EIO;
    return RT_ERROR_CARD;
}

enum rt_status rt_card_write(struct rt_card *card, uint32_t address, const void *data, uint32_t bytes)
{
    return status_of(pwrite(card->files[TO_CARD], data, bytes, (off_t)address), bytes);
}

enum rt_status rt_card_read(struct rt_card *card, uint32_t address, void *data, uint32_t bytes)
{
    return status_of(pread(card->files[FROM_CARD], data, bytes, (off_t)address), bytes);
}

static enum rt_status set_register(const struct rt_card *card, off_t offset, uint32_t value)
{
    return status_of(pwrite(card->files[REGISTERS], &value, sizeof value, offset), sizeof value);
}

/* A card that has left the bus reads as all ones. */
static enum rt_status await_control(const struct rt_card *card, uint32_t bit)
{
    const uint64_t deadline = rt_nanoseconds() + PATIENCE_NANOSECONDS;
    uint32_t control;

    do {
        const ssize_t moved = pread(card->files[REGISTERS], &control, sizeof control, RT_REGISTER_CONTROL);

        if (status_of(moved > 0 && control == UINT32_MAX ? 0 : moved, sizeof control) != RT_OK)
            return RT_ERROR_CARD;
    } while (!(control & bit) && rt_nanoseconds() < deadline);
    return control & bit ? RT_OK : RT_ERROR_TIMEOUT;
}

/* Waiting for idle also clears a done bit that an earlier program may have left. */
enum rt_status rt_card_run(struct rt_card *card, uint32_t address, uint32_t count)
{
    enum rt_status status = card->is_idle ? RT_OK : await_control(card, RT_CONTROL_IDLE);

    if (status == RT_OK)
        status = set_register(card, RT_REGISTER_FIRST, address / RT_BEAT_BYTES);
    if (status == RT_OK)
        status = set_register(card, RT_REGISTER_COUNT, count);
    if (status == RT_OK)
        status = set_register(card, RT_REGISTER_CONTROL, RT_CONTROL_START);
    if (status == RT_OK)
        status = await_control(card, RT_CONTROL_DONE);
    card->is_idle = status == RT_OK;
    return status;
}
