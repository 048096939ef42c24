#include "runtime/c66x/core.h"

#define GUARD_WORDS 32
#define GUARD_VALUE 0x57AC6A2DU

/* The linker puts this just below the stack. */
#pragma DATA_SECTION(rt_stack_guard, ".stack_guard")
uint32_t rt_stack_guard[GUARD_WORDS];

static int first_failure;

void rt_core_start(void)
{
    int i;

    TSCL = 0;
    for (i = 0; i < GUARD_WORDS; i++)
        rt_stack_guard[i] = GUARD_VALUE;
}

void rt_fail(int status)
{
    if (first_failure == RT_OK)
        first_failure = status;
}

int rt_core_status(void)
{
    uint32_t damage = 0;
    int i;

    for (i = 0; i < GUARD_WORDS; i++)
        damage |= rt_stack_guard[i] ^ GUARD_VALUE;
    return damage ? RT_ERROR_STACK : first_failure;
}

uint64_t rt_cycles(void)
{
    const uint32_t low = TSCL; /* which latches TSCH */
    const uint32_t high = TSCH;

    return (uint64_t)high << 32 | low;
}

int rt_await_register(uint32_t address, uint32_t mask, uint32_t value, int timeout_status)
{
    const uint64_t deadline = rt_cycles() + rt_chip.patience;

    while (first_failure == RT_OK && (RT_REGISTER(address) & mask) != value)
        if (rt_cycles() > deadline)
            rt_fail(timeout_status);
    return first_failure == RT_OK;
}

void rt_fence(void)
{
    /* The compiler moves no access across these two. */
    const unsigned interrupts = _disable_interrupts();

    /* One fence may end before an earlier store does: silicon errata, advisory 27. */
    _mfence();
    _mfence();
    _restore_interrupts(interrupts);
}
