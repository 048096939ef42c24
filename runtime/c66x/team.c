/* Cores signal by writing into each other's L2. That is coherent with the reader's L1D, so a waiting core polls its own
 * cache and takes no bandwidth from those that are still working. */
#include "runtime/c66x/team.h"

#include "runtime/c66x/cache.h"
#include "runtime/c66x/core.h"
#include "runtime/c66x/dma.h"

#include <string.h>

#define KICK0       0x02620038U
#define KICK1       0x0262003CU
#define KICK0_KEY   0x83E70B13U
#define KICK1_KEY   0x95A4F1E0U
#define IPCGR(core) (0x02620240U + 4 * (uint32_t)(core))

/* A signal is the number of barriers that its core has reached, above the core's status. */
#define STATUS_MASK 0xFFU
#define EPOCH_STEP  0x100U

#define NO_DEADLINE (~(uint64_t)0)

struct mailbox {
    volatile uint32_t signals[RT_MOST_CORES]; /* by sender */
    uint64_t arguments[RT_ARGUMENT_BYTES / sizeof(uint64_t)];
    rt_task *task;
};

/* Low in L2, clear of what the boot ROM uses, because core 0 writes it before its owner wakes. */
#pragma DATA_SECTION(rt_mailbox, ".mailbox")
struct mailbox rt_mailbox;

static uint32_t epoch;

/* The C library's entry point. */
extern void _c_int00(void);

static struct mailbox *mailbox_of(int core)
{
    return core == rt_core() ? &rt_mailbox : (struct mailbox *)rt_global_pointer(&rt_mailbox, core);
}

static void signal_others(int status)
{
    int core;

    rt_fence();
    for (core = 0; core < rt_chip.cores; core++)
        if (core != rt_core())
            mailbox_of(core)->signals[rt_core()] = epoch | (uint32_t)status;
    rt_fence();
}

static int await_core(int core, uint64_t deadline)
{
    for (;;) {
        const uint32_t signal = rt_mailbox.signals[core];

        /* Not equality: the sender may be at the next barrier already. */
        if ((signal & STATUS_MASK) != RT_OK || (int32_t)(signal - epoch) >= 0)
            return (int)(signal & STATUS_MASK);
        if (deadline != NO_DEADLINE && rt_cycles() > deadline)
            return RT_ERROR_CORE_TIMEOUT;
    }
}

static int meet(uint64_t deadline)
{
    int status = rt_core_status(), core;

    epoch += EPOCH_STEP;
    if (status == RT_OK)
        signal_others(RT_OK);
    for (core = 0; core < rt_chip.cores && status == RT_OK; core++)
        if (core != rt_core())
            status = await_core(core, deadline);
    if (status != RT_OK) {
        rt_fail(status);
        signal_others(status);
    }
    return status;
}

int rt_barrier(void)
{
    rt_wait();
    return meet(rt_cycles() + rt_chip.patience);
}

static void start_drivers(void)
{
    rt_core_start();
    rt_cache_start();
    rt_dma_start();
}

void rt_wake_core(int number)
{
    const void *entry_word = (const void *)(uintptr_t)(rt_chip.l2_end - 4);

    /* They stay unlocked, since cores would race to lock them: silicon errata, usage note 4. */
    RT_REGISTER(KICK0) = KICK0_KEY;
    RT_REGISTER(KICK1) = KICK1_KEY;
    RT_REGISTER(rt_global_address(entry_word, number - rt_chip.first_core)) = (uint32_t)(uintptr_t)_c_int00;
    rt_fence();
    RT_REGISTER(IPCGR(number)) = 1;
}

int rt_team_start(void)
{
    int core, sender;

    start_drivers();
    for (core = 0; core < rt_chip.cores; core++)
        for (sender = 0; sender < RT_MOST_CORES; sender++)
            mailbox_of(core)->signals[sender] = 0;
    for (core = 1; core < rt_chip.cores; core++)
        rt_wake_core(rt_chip.first_core + core);
    return rt_barrier();
}

static int run_task(uint64_t start_deadline)
{
    const int status = meet(start_deadline);

    if (status != RT_OK)
        return status;
    rt_mailbox.task(rt_mailbox.arguments);
    rt_cache_flush();
    return rt_barrier();
}

int rt_team_serve(void)
{
    int status;

    start_drivers();
    status = rt_barrier();
    while (status == RT_OK)
        status = run_task(NO_DEADLINE);
    return status;
}

int rt_team_run(rt_task *task, const void *arguments, int bytes)
{
    int core;

    if (bytes < 0 || bytes > RT_ARGUMENT_BYTES)
        return RT_ERROR_ARGUMENT;
    rt_cache_flush();
    for (core = 0; core < rt_chip.cores; core++) {
        mailbox_of(core)->task = task;
        memcpy(mailbox_of(core)->arguments, arguments, (size_t)bytes);
    }
    return run_task(rt_cycles() + rt_chip.patience);
}
