/* The virtual MLU (docs/mlu.md): a host, CNRT and cards, on which a project's C and BANG C files run as they are.
 *
 *     mlu = mlu_open(arena, diag, &(struct mlu_setup){.chip = chip, .folder = folder});
 *     ... mlu_host_memory(), mlu_call() ...
 *     mlu_close(mlu);
 *
 * Queued work runs only when its queue is synchronised, and the tasks of a kernel run in a shuffled order. */
#ifndef SIM_BANG_BOARD_H
#define SIM_BANG_BOARD_H

#include "ir/chip.h"
#include "sim/bang/device/mlu_codes.h"
#include "sim/engine/memory.h"
#include "sim/profile.h"

enum { MOST_POINTER_ARGUMENTS = 32 };

struct mlu;

struct mlu_launch {
    const char *name;
    int card;
    int source; /* the file that launches it, as the engine numbers them */
    unsigned tasks[3];
    int clusters;                              /* in one job; 0 for Block tasks */
    uint32_t pointers[MOST_POINTER_ARGUMENTS]; /* the addresses among its arguments, in order */
    int pointer_count;
};

/* Any of these may be NULL. */
struct mlu_observer {
    void *context;
    void (*starting)(void *context, const struct mlu_launch *launch);
    /* A copy on the card moved `bytes` in all to or from GDRAM, the first of them at `address`. */
    void (*copied)(void *context, uint32_t address, int64_t bytes, bool writes);
    void (*finished)(void *context, const struct mlu_launch *launch);
};

struct mlu_setup {
    const struct chip *chip;
    const char *folder;   /* its *.mlu, *.c and runtime's *.c are built */
    const char *schedule; /* how the names of generated files (sim/engine/engine.h) start, or NULL */
    int cards;            /* 0 means 1 */
    bool is_brief;        /* as in sim/engine/engine.h */
    struct mlu_observer observer;
    struct timing_request timing; /* with TIMING_ONLY, convolutions give zeros */
};

/* NULL if the project does not build, or does not fit. */
struct mlu *mlu_open(struct arena *arena, struct diag *diag, const struct mlu_setup *setup);
void mlu_close(struct mlu *mlu);

/* Host memory that lasts until the end: zeros, or with `is_result` bytes that count as unwritten.
 * `pointer` is how the project's code sees it. NULL if there is no room. */
void *mlu_host_memory(struct mlu *mlu, size_t bytes, bool is_result, device_pointer *pointer);
/* Calls a C function that takes up to five integers and pointers and returns an int. False after a fault, after which
 * nothing more runs. */
bool mlu_call(struct mlu *mlu, const char *function, const union value *arguments, int count, int *result);
#define MLU_CALL(mlu, function, result, ...)                                                                           \
    mlu_call(mlu, function, (const union value[]){__VA_ARGS__},                                                        \
             (int)(sizeof((const union value[]){__VA_ARGS__}) / sizeof(union value)), result)

/* A phase for each kernel that has run, under its name; NULL if timing is off. The time is the cards' alone, as if they
 * were one: the host's code and its copies count for nothing. It outlasts the board. */
struct profile *mlu_profile(struct mlu *mlu);

/* The queues and the allocations that the project's code has not released. */
int mlu_leaks(const struct mlu *mlu);
/* Makes call number `ordinal` from now fail, counting launches, allocations and CNRT calls from 1; 0 makes none fail.
 * Returns whether the failure that was asked for before has happened. */
bool mlu_fail_call(struct mlu *mlu, int ordinal);
/* From now on no card finishes any work. */
void mlu_hang(struct mlu *mlu);

/* For observers. Where `bytes` of GDRAM are, or NULL. */
uint8_t *mlu_gdram(const struct mlu *mlu, uint32_t address, int64_t bytes);
/* Names part of the launching file's `array` as a buffer that pointers into it cannot leave, until the kernel that is
 * starting has finished. In WRAM the offset and the size are those of all banks together. Does nothing if there is no
 * such array. With no array, the offset is an address in GDRAM. */
void mlu_bind(struct mlu *mlu, const char *name, const char *array, int64_t offset, int64_t bytes);

#endif
