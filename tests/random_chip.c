/* Sizes decide what fits. Rates change only which plan wins, and so lead to plans that no built-in chip gets. */
#include "tests/random_chip.h"

#include "codegen/llvm/isa.h"
#include "support/integers.h"

#include <string.h>

/* What `tilec verify` allows. */
#define F16_TOLERANCE 0.03

struct draft {
    uint64_t state;
    struct command_line line;
};

static int between(struct draft *draft, int low, int high)
{
    return random_between(&draft->state, low, high);
}

static bool one_in(struct draft *draft, int count)
{
    return between(draft, 1, count) == 1;
}

static const char *any_of(struct draft *draft, const char *const *words)
{
    int count = 0;

    while (words[count])
        count++;
    return words[between(draft, 0, count - 1)];
}

/* From `least` to `least << doublings`, as often small as large. */
static int spread(struct draft *draft, int least, int doublings)
{
    const int low = least << between(draft, 0, doublings - 1);

    return between(draft, low, 2 * low);
}

static const char *choose(struct draft *draft, const char *option, const char *const *words)
{
    const char *word = any_of(draft, words);

    command_line_add(&draft->line, WORDS(option, word));
    return word;
}

static int set(struct draft *draft, const char *key, int value)
{
    command_line_add(&draft->line, WORDS("--set", arena_printf(test_arena, "%s=%d", key, value)));
    return value;
}

static void set_rates(struct draft *draft, const char *external_rate)
{
    set(draft, external_rate, spread(draft, 500, 9));
    set(draft, "barrier_cycles", spread(draft, 50, 9));
    set(draft, "dma.latency_cycles", spread(draft, 10, 9));
    set(draft, "dma.mb_per_s", spread(draft, 500, 7));
}

static void draw_c66x(struct draft *draft)
{
    choose(draft, "-t", WORDS("c6678"));
    const int cores = set(draft, "cores", between(draft, 1, 8));

    set(draft, "units.first_core", between(draft, 0, 8 - cores));
    set(draft, "memories.L2.reserved", (500 << 10) - spread(draft, 3900, 7));
    choose(draft, "--set", WORDS("memories.L1D.runtime=4K", "memories.L1D.runtime=8K", "memories.L1D.runtime=16K"));
    set(draft, "memories.L2.alignment", 64 << between(draft, 0, 2));
    if (one_in(draft, 4))
        choose(draft, "--set", WORDS("memories.MSMC=null"));
    else
        set(draft, "memories.MSMC.size", (200 << 10) + spread(draft, 4, 9) * 1024);
    if (cores <= 4 && one_in(draft, 2)) {
        set(draft, "units.edma_controllers", 1);
        set(draft, "units.edma_first_controller", between(draft, 1, 2));
        set(draft, "units.edma_first_channel", 8 * between(draft, 0, 4));
    }
    set_rates(draft, "memories.DDR.mb_per_s");
}

static void draw_mlu(struct draft *draft)
{
    choose(draft, "-t", WORDS("mlu370-s4", "mlu590"));
    const bool has_clusters = !one_in(draft, 3);
    const int step = has_clusters ? 4 : 1, steps = between(draft, 1, 6);

    set(draft, "cores", step * steps);
    set(draft, "units.granted_cores", step * between(draft, 0, steps));
    set(draft, "units.task_order", between(draft, 0, 1000));
    set(draft, "memories.NRAM.size", (128 + spread(draft, 8, 6)) << 10);
    set(draft, "memories.WRAM.size", spread(draft, 8, 5) << 12);
    if (has_clusters)
        set(draft, "memories.SRAM.size", (128 + spread(draft, 8, 8)) << 10);
    else
        choose(draft, "--set", WORDS("memories.SRAM=null"));
    set_rates(draft, "memories.GDRAM.mb_per_s");
}

static void draw_fpga(struct draft *draft)
{
    choose(draft, "-t", WORDS("kcu116"));
    set(draft, "units.engine_filters", 4 << between(draft, 0, 1));
    set(draft, "memories.TILE.size", 4096 << between(draft, 0, 5));
    set(draft, "units.host_mips", spread(draft, 500, 6));
    set_rates(draft, "memories.DDR.mb_per_s");
}

static void draw_host(struct draft *draft)
{
    const struct isa *own = isa_of_this_machine();
    struct command_line cpus = {.arena = test_arena};

    for (const struct isa *isa = own; isa->name; isa++)
        if (strcmp(isa->architecture, own->architecture) == 0)
            command_line_add(&cpus, WORDS(isa->name));
    choose(draft, "-t", WORDS("host"));
    choose(draft, "--cpu", cpus.words);
    choose(draft, "--threads", WORDS("1", "2", "3", "5"));
    set(draft, "memories.L2.size", spread(draft, 16, 7) << 10);
    set(draft, "memories.L3.size", spread(draft, 64, 8) << 10);
    set(draft, "memories.RAM.mb_per_s", spread(draft, 500, 9));
    set(draft, "barrier_cycles", spread(draft, 50, 9));
}

struct random_chip random_chip(int seed)
{
    static void (*const families[])(struct draft *) = {draw_c66x, draw_mlu, draw_fpga, draw_host,
                                                       draw_c66x, draw_mlu, draw_mlu,  draw_host};
    void (*const draw)(struct draft *) = families[(size_t)seed % COUNT_OF(families)];
    struct draft draft = {~(uint64_t)seed, {.arena = test_arena}};

    draw(&draft);
    choose(&draft, "--fusion", WORDS("depth-first", "depth-first", "depth-first", "neighbours", "none"));
    const char *precision = choose(&draft, "--precision", WORDS("f32", "i16", "i8", draw == draw_mlu ? "f16" : "f32"));

    return (struct random_chip){{draft.line.words, strcmp(precision, "f16") == 0 ? F16_TOLERANCE : 0},
                                precision[0] == 'i'};
}
