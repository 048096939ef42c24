#include "passes/search.h"

#include "passes/cache_cost.h"
#include "passes/ladders.h"
#include "passes/rounds.h"
#include "support/integers.h"
#include "support/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Sizes of staged copies and of weights are told apart only this finely, which keeps the fronts short. */
enum { STAGING_GRAIN = 128 << 10, BLOB_GRAINS = 64 };

enum { MOST_KERNELS = 16, SAMPLE_ROWS = 8, SAMPLE_COLS = 32, MOST_ASPECT = 8 };

/* A tile that fits, and the least that it could cost. */
struct prospect {
    struct tile_shape tile;
    int64_t floor, blob_bytes;
    int number;
};

struct search {
    struct arena *arena;
    const struct problem *problem;
    struct chain chain;
    int pinned[CHOICE_COUNT];
    int64_t capacities[MOST_MEMORIES];
    bool weighs_blobs;
    unsigned home_sets;
    int64_t least_charges[HOME_SETS];
    struct findings *findings;
    int64_t least_excess;
    const char *schedule_rule; /* the last that was broken by a tile that fits */
    bool has_legal_schedule;
    /* The tiles for the kernels in hand. */
    struct arena scratch;
    struct prospect *prospects;
    int prospect_count;
    /* The candidate in hand. */
    int64_t tile_floor, schedule_floor, blob_bytes;
    struct tiling tiling;
    struct layout layout;
    struct tile_cost cost;
    unsigned open_home_sets;
};

int64_t usable_bytes(const struct problem *problem, int memory)
{
    return min_i64(memory_capacity(&problem->chip->memories[memory], problem->graph->node_count), INT32_MAX);
}

bool merge_pins(const struct problem *problem, int first, int count, int choices[CHOICE_COUNT])
{
    for (int choice = 0; choice < CHOICE_COUNT; choice++) {
        choices[choice] = UNPINNED;
        for (int i = first; problem->pins && i < first + count; i++) {
            const int value = problem->pins->nodes[i].choices[choice];

            if (value != UNPINNED && choices[choice] != UNPINNED && value != choices[choice])
                return false;
            choices[choice] = value == UNPINNED ? choices[choice] : value;
        }
    }
    return true;
}

static bool allows(const struct search *search, enum choice choice, int value)
{
    return search->pinned[choice] == UNPINNED || search->pinned[choice] == value;
}

int64_t rounded_blob(int64_t bytes)
{
    int64_t grain = 1;

    while (bytes / BLOB_GRAINS >= grain)
        grain *= 2;
    return (bytes + grain - 1) & -grain;
}

static bool is_as_good(const struct candidate *a, const struct candidate *b)
{
    return a->cost <= b->cost && a->blob_bytes <= b->blob_bytes && a->shared_bytes <= b->shared_bytes;
}

static bool is_beaten(const struct front *front, const struct candidate *candidate)
{
    for (int i = 0; i < front->count; i++)
        if (is_as_good(&front->candidates[i], candidate))
            return true;
    return false;
}

static void offer(struct search *search, struct front *front, int64_t cost, int64_t shared_bytes)
{
    const struct candidate candidate = {search->tiling, cost, search->blob_bytes, shared_bytes};
    int kept = 0;

    if (is_beaten(front, &candidate))
        return;
    for (int i = 0; i < front->count; i++)
        if (!is_as_good(&candidate, &front->candidates[i]))
            front->candidates[kept++] = front->candidates[i];
    if (kept == front->count) {
        *ARENA_APPEND(search->arena, front->candidates, front->count) = candidate;
    } else {
        front->candidates[kept] = candidate;
        front->count = kept + 1;
    }
}

/* Whether `needs` fit; if not, remembers the nearest miss, which is the one with the fewest bytes too many in all. */
static bool fits(struct search *search, const int64_t needs[MOST_MEMORIES], const int64_t single[MOST_MEMORIES])
{
    struct findings *findings = search->findings;
    int64_t all = 0, most = 0;
    int shortest = NO_MEMORY;

    for (int memory = 0; memory < search->chain.chip->memory_count; memory++) {
        const int64_t excess = max_i64(needs[memory] - search->capacities[memory], 0);

        all += excess;
        shortest = excess > most ? memory : shortest;
        most = max_i64(most, excess);
    }
    if (shortest != NO_MEMORY && (findings->short_memory == NO_MEMORY || all < search->least_excess)) {
        search->least_excess = all;
        findings->short_memory = shortest;
        findings->least_bytes = needs[shortest];
        findings->least_single_bytes = single[shortest];
    }
    return shortest == NO_MEMORY;
}

/* What is on the chip already gains nothing from being staged there. */
static bool stages_in_vain(enum staging staging, unsigned homes)
{
    return homes & home_set(staging == STAGING_INPUT, staging == STAGING_WEIGHTS, false);
}

/* Of the home sets `among`, those for which a candidate that takes at least `cycles` might be worth having. */
static unsigned open_home_sets(const struct search *search, unsigned among, int64_t cycles, struct candidate candidate)
{
    for (unsigned homes = 0; homes < search->home_sets; homes++) {
        candidate.cost = cycles + search->least_charges[homes];
        if (among >> homes & 1 && is_beaten(&search->findings->fronts[homes], &candidate))
            among &= ~(1U << homes);
    }
    return among;
}

/* A cost is never taken below the floors, so that what they rule out could not have won. */
static void offer_schedule(struct search *search, const struct schedule *schedule, int64_t shared_bytes)
{
    const struct chip *chip = search->chain.chip;
    const int64_t floor = search->schedule_floor;
    struct candidate at_best = {.blob_bytes = search->blob_bytes, shared_bytes};
    const unsigned open = open_home_sets(search, search->open_home_sets, floor, at_best);
    struct workload workload;

    if (open == 0)
        return;
    workload_compute(&search->chain, &search->tiling, &search->layout, schedule, &search->cost, &workload);
    for (unsigned homes = 0; homes < search->home_sets; homes++) {
        struct front *front = &search->findings->fronts[homes];

        if (!(open >> homes & 1) ||
            (search->pinned[CHOICE_STAGING] == UNPINNED && stages_in_vain(search->tiling.staging, homes)))
            continue;
        const int64_t charge = max_i64(traffic_charge(chip, workload.total_bytes, homes), search->least_charges[homes]);

        at_best.cost = max_i64(floor, estimate_floor(chip, &workload, homes)) + charge;
        if (!is_beaten(front, &at_best))
            offer(search, front, max_i64(estimate_of(chip, &workload, homes, 0).cycles + charge, at_best.cost),
                  shared_bytes);
    }
}

/* False if it is illegal or does not fit. */
static bool try_schedule(struct search *search, const struct schedule *schedule, const int64_t single[MOST_MEMORIES])
{
    const struct chain *chain = &search->chain;
    const char *fault = schedule_fault(chain, &search->tiling, &search->layout);
    const int shared = chain->chip->roles[ROLE_SHARED];
    int64_t needs[MOST_MEMORIES];

    if (fault) {
        search->findings->broken_rule = search->schedule_rule = fault;
        return false;
    }
    search->has_legal_schedule = true;
    memory_needs(chain, &search->tiling, &search->layout, schedule, needs);
    if (!fits(search, needs, single))
        return false;
    if (chain->chip->dma.present) {
        offer_schedule(search, schedule, shared == NO_MEMORY ? 0 : round_up_i64(needs[shared], STAGING_GRAIN));
    } else {
        const int64_t cycles = cached_estimate(chain, &search->tiling, &search->layout, schedule, &search->cost).cycles;

        for (unsigned homes = 0; homes < search->home_sets; homes++)
            offer(search, &search->findings->fronts[homes], cycles, 0);
    }
    return true;
}

static bool try_buffers(struct search *search, const struct schedule *schedule, const int64_t single[MOST_MEMORIES],
                        int buffers, enum staging staging)
{
    search->tiling.buffers = buffers;
    search->tiling.staging = staging;
    return allows(search, CHOICE_BUFFERS, buffers) && allows(search, CHOICE_STAGING, staging) &&
           try_schedule(search, schedule, single);
}

/* Whether the busiest part's work leaves some pipeline of this schedule a chance. */
static bool could_win(struct search *search, const struct schedule *schedule)
{
    if (!search->chain.chip->dma.present)
        return true;
    const struct kernel_cycles kernels = kernel_cycles_of(&search->layout, schedule, &search->cost);
    const int64_t work = kernels.head + kernels.tail + schedule->changes[PACE_STEP] * STEP_CYCLES;

    search->schedule_floor = max_i64(search->tile_floor, work + search->chain.chip->barrier_cycles);
    return open_home_sets(search, search->open_home_sets, search->schedule_floor,
                          (struct candidate){.blob_bytes = search->blob_bytes}) != 0;
}

/* Where two buffers fit, one is never faster, and staging needs the two. */
static void try_pipelines(struct search *search, const struct schedule *schedule, const int64_t single[MOST_MEMORIES])
{
    const bool doubled = try_buffers(search, schedule, single, 2, STAGING_NONE);
    const bool can_stage = doubled && staging_memory(search->chain.chip) != NO_MEMORY;

    if (!doubled)
        try_buffers(search, schedule, single, 1, STAGING_NONE);
    for (enum staging staging = STAGING_WEIGHTS; staging < STAGING_COUNT; staging++)
        if (search->pinned[CHOICE_STAGING] == (int)staging || can_stage)
            try_buffers(search, schedule, single, search->pinned[CHOICE_BUFFERS] == 1 ? 1 : 2, staging);
}

static void try_orders(struct search *search, const int64_t single[MOST_MEMORIES])
{
    struct tiling *tiling = &search->tiling;

    for (tiling->order = 0; tiling->order < ORDER_COUNT; tiling->order++) {
        if (!allows(search, CHOICE_ORDER, tiling->order))
            continue;
        const struct schedule schedule = schedule_of(&search->chain, tiling, &search->layout);

        if (could_win(search, &schedule))
            try_pipelines(search, &schedule, single);
        if (schedule.pixel_count == 1 || schedule.filter_count == 1)
            break; /* with one loop, the order makes no difference */
    }
}

/* The fewest parts that give the busiest no more tiles than `most_parts` would. */
static int useful_parts(int tiles, int most_parts)
{
    return divide_up(tiles, divide_up(tiles, max_int(most_parts, 1)));
}

static void try_splits(struct search *search, const int64_t single[MOST_MEMORIES])
{
    const int cores = search->chain.chip->cores, pixel_tiles = search->layout.row_tiles * search->layout.col_tiles;
    const int pinned_pixels = search->pinned[CHOICE_PIXEL_PARTS], pinned_filters = search->pinned[CHOICE_FILTER_PARTS];
    struct tiling *tiling = &search->tiling;

    tiling->pixel_parts = tiling->filter_parts = 0;
    for (int by_pixels = cores; by_pixels > 0; by_pixels = cores / (cores / by_pixels + 1)) {
        const int filter_room = cores / (pinned_pixels != UNPINNED ? pinned_pixels : by_pixels);
        const int filters =
            pinned_filters != UNPINNED ? pinned_filters : useful_parts(search->layout.filter_tiles, filter_room);

        if (filters == tiling->filter_parts)
            continue;
        tiling->filter_parts = filters;
        tiling->pixel_parts = pinned_pixels != UNPINNED ? pinned_pixels : useful_parts(pixel_tiles, cores / filters);
        try_orders(search, single);
    }
}

/* Lays out the tile in hand. `single` gets what it needs with one buffer. False if that is too much for a memory. */
static bool lay_out(struct search *search, int64_t single[MOST_MEMORIES])
{
    layout_update(&search->chain, &search->tiling, &search->layout);
    for (const struct operand *operand = search->layout.operands;
         operand < search->layout.operands + search->layout.operand_count; operand++)
        single[operand->memory] += operand->in_place ? 0 : operand->bytes;
    return fits(search, single, single);
}

static void try_prospect(struct search *search, const struct prospect *prospect)
{
    int64_t single[MOST_MEMORIES] = {0};

    search->tile_floor = prospect->floor;
    search->open_home_sets = open_home_sets(search, (1U << search->home_sets) - 1, prospect->floor,
                                            (struct candidate){.blob_bytes = prospect->blob_bytes});
    if (search->open_home_sets == 0)
        return;
    search->tiling.tile = prospect->tile;
    search->blob_bytes = prospect->blob_bytes;
    lay_out(search, single);
    tile_cost_compute(&search->chain, &search->tiling, &search->layout, &search->cost);
    try_splits(search, single);
}

/* False if the tile is too large for a memory, as every larger one then is. */
static bool try_tile(struct search *search)
{
    const char *fault = tile_fault(&search->chain, &search->tiling);
    int64_t single[MOST_MEMORIES] = {0};
    const int number = search->prospect_count;

    if (fault) {
        search->findings->broken_rule = fault;
        return true;
    }
    if (!lay_out(search, single))
        return false;
    const int64_t blob_bytes = search->layout.blob_bytes;

    cost_kernels(&search->chain, &search->tiling, &search->layout, &search->cost);
    *ARENA_APPEND(&search->scratch, search->prospects, search->prospect_count) =
        (struct prospect){search->tiling.tile, tile_cost_floor(&search->chain, &search->layout, &search->cost),
                          search->weighs_blobs ? rounded_blob(blob_bytes) : blob_bytes > 0, number};
    return true;
}

/* A tile far taller than wide has a squarer rival that needs no more memory, unless a pin or the image rules it out. */
static bool is_needlessly_thin(struct tile_shape tile, const struct ladder *rows, const struct ladder *cols)
{
    return tile.rows / MOST_ASPECT > tile.cols && tile.rows > rows->sizes[0] &&
           tile.cols < cols->sizes[cols->count - 1];
}

/* Tries every size on the ladders from `axis` on. False if not even the smallest fits. */
static bool try_sizes(struct search *search, const struct ladder ladders[TILE_AXES], int axis)
{
    struct tile_shape *tile = &search->tiling.tile;
    int *const sizes[] = {&tile->rows, &tile->cols, &tile->channels, &tile->depth};

    for (int i = 0; i < ladders[axis].count; i++) {
        *sizes[axis] = ladders[axis].sizes[i];
        if (axis == CHOICE_COLS && is_needlessly_thin(*tile, &ladders[CHOICE_ROWS], &ladders[CHOICE_COLS]))
            continue;
        if (!(axis == CHOICE_DEPTH ? try_tile(search) : try_sizes(search, ladders, axis + 1)))
            return i > 0;
    }
    return true;
}

static int compare_prospects(const void *first, const void *second)
{
    const struct prospect *a = first, *b = second;

    return a->floor < b->floor ? -1 : a->floor > b->floor ? 1 : a->number - b->number;
}

/* The most promising tiles go first, so that they rule out most of the others. */
static void try_kernels(struct search *search)
{
    struct ladder ladders[TILE_AXES];

    tile_ladders(&search->chain, &search->tiling, search->pinned, ladders);
    search->layout = (struct layout){0};
    search->prospects = NULL;
    search->prospect_count = 0;
    try_sizes(search, ladders, CHOICE_ROWS);
    if (search->prospect_count > 0)
        qsort(search->prospects, (size_t)search->prospect_count, sizeof *search->prospects, compare_prospects);
    for (int i = 0; i < search->prospect_count; i++)
        try_prospect(search, &search->prospects[i]);
    arena_free(&search->scratch);
}

/* The kernels that may run a stage, in the back end's order. Fallbacks count only if pinned, or if there is no other.
 */
static int usable_kernels(const struct search *search, int stage, const struct kernel *usable[MOST_KERNELS])
{
    const struct problem *problem = search->problem;
    const struct node *node = &search->chain.nodes[stage];
    const char *pinned = problem->pins ? problem->pins->nodes[node - problem->graph->nodes].algorithm : NULL;
    struct text names = {.arena = search->arena};
    int count = 0;

    for (const struct kernel *const *kernel = problem->kernels; *kernel && count < MOST_KERNELS; kernel++) {
        if (!(*kernel)->accepts(problem->chip, node))
            continue;
        text_printf(&names, "%s%s", names.length ? ", " : "", (*kernel)->algorithm);
        if (pinned ? count == 0 && strcasecmp(pinned, (*kernel)->algorithm) == 0 : count == 0 || !(*kernel)->fallback)
            usable[count++] = *kernel;
    }
    if (count == 0)
        search->findings->broken_rule =
            names.length ? arena_printf(search->arena, "the algorithm of %s must be one of: %s", node->name, names.data)
                         : arena_printf(search->arena, "this chip has no %s kernel for %s", element_name(node->type),
                                        node->name);
    return count;
}

static const struct kernel *fastest_kernel(const struct chain *chain, int stage, const struct kernel **usable,
                                           int count)
{
    const struct node *node = &chain->nodes[stage];
    const struct tile_shape sample = {min_int(node->shape.rows, SAMPLE_ROWS), min_int(node->shape.cols, SAMPLE_COLS),
                                      node->shape.channels, chain->maps[stage].channels.window};
    const struct kernel *fastest = usable[0];

    for (int i = 1; i < count; i++)
        if (usable[i]->needs(chain->chip, node, sample).cycles < fastest->needs(chain->chip, node, sample).cycles)
            fastest = usable[i];
    return fastest;
}

static void try_anchors(struct search *search, const struct tiling *others)
{
    const struct kernel *usable[MOST_KERNELS];

    for (int choice = usable_kernels(search, search->chain.anchor, usable) - 1; choice >= 0; choice--) {
        search->tiling = *others;
        search->tiling.kernels[search->chain.anchor] = usable[choice];
        try_kernels(search);
    }
}

/* Each kernel is tried for the anchor. The other stages take all their fastest kernels, or all their first ones,
 * which need the least memory. */
static void try_kernel_sets(struct search *search)
{
    const struct chain *chain = &search->chain;
    const struct kernel *usable[MOST_KERNELS];
    struct tiling fastest = {0}, plainest = {0};
    bool differ = false;

    assert(chain->count > 0);

    for (int i = 0; i < chain->count; i++) {
        const int count = usable_kernels(search, i, usable);

        if (count == 0)
            return;
        plainest.kernels[i] = usable[0];
        fastest.kernels[i] = fastest_kernel(chain, i, usable, count);
        differ |= i != chain->anchor && fastest.kernels[i] != usable[0];
    }
    try_anchors(search, &fastest);
    if (differ)
        try_anchors(search, &plainest);
}

/* Whatever the tiling, the output is written once, and each of its pixels reads at least one pixel of the input. */
static void find_least_charges(struct search *search)
{
    const struct chain *chain = &search->chain;
    const struct node *first = chain->nodes, *last = &chain->nodes[chain->count - 1];
    const struct region_map *map = chain->maps;
    int64_t least[STREAM_COUNT] = {0};

    least[STREAM_OUTPUT] = shape_elements(last->shape) * element_bytes(last->output_type);
    least[STREAM_INPUT] = (int64_t)(last->shape.rows / map->rows.block) * (last->shape.cols / map->cols.block) *
                          first->src.shape.channels * element_bytes(first->type);
    for (unsigned homes = 0; homes < search->home_sets; homes++)
        search->least_charges[homes] = traffic_charge(chain->chip, least, homes);
}

const struct findings *search_group(struct arena *arena, const struct problem *problem, int first, int count,
                                    bool weighs_blobs)
{
    const struct chip *chip = problem->chip;
    struct search search = {
        .arena = arena,
        .problem = problem,
        .weighs_blobs = weighs_blobs,
        .chain = chain_of(chip, problem->graph, first, count),
        .home_sets = chip->roles[ROLE_SHARED] == NO_MEMORY ? 1 : HOME_SETS,
        .findings = ARENA_NEW(arena, struct findings, 1),
    };

    search.findings->short_memory = NO_MEMORY;
    for (int memory = 0; memory < chip->memory_count; memory++)
        search.capacities[memory] = usable_bytes(problem, memory);
    find_least_charges(&search);
    if (merge_pins(problem, first, count, search.pinned))
        try_kernel_sets(&search);
    else
        search.findings->broken_rule = "the ops of one group must not be pinned to different choices";
    /* Then the pins are at fault, and it is beside the point that larger tiles would not fit. */
    if (problem->pins && search.schedule_rule && !search.has_legal_schedule) {
        search.findings->broken_rule = search.schedule_rule;
        search.findings->short_memory = NO_MEMORY;
    }
    return search.findings;
}
