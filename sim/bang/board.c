/* Builds a project for the virtual MLU, places its variables, and makes the cores. */
#include "sim/bang/clock.h"

#include "codegen/bang/project.h"
#include "support/files.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { ARRAY_ALIGNMENT = 64, HOST_STACK_BYTES = 1 << 20, LEAST_STACK_BYTES = 4096, DEFAULT_BANKS = 16, ALL_BANKS = 64 };
#define STEP_LIMIT ((int64_t)1 << 34)

static const struct service device_services[] = {
    {"__mlu_index", serve_index},   {"__mlu_space", serve_space},
    {"__mlu_wait", serve_wait},     {"__mlu_barrier", serve_barrier},
    {"__mlu_copy", serve_copy},     {"__mlu_fill", serve_fill},
    {"__mlu_map", serve_map},       {"__mlu_fuse", serve_fuse},
    {"__mlu_search", serve_search}, {"__mlu_convert", serve_convert},
    {"__mlu_pool", serve_pool},     {"__mlu_transpose", serve_transpose},
    {"__mlu_conv", serve_conv},     {"__mlu_to_half", serve_to_half},
    {"malloc", serve_malloc},       {"__mlu_from_half", serve_from_half},
    {"calloc", serve_calloc},       {"free", serve_free},
    {"__mlu_begin", serve_begin},   {"__mlu_end", serve_end},
};

static const struct on_chip {
    const char *section;
    enum mlu_space space;
    enum memory_role role;
    uint32_t base;
} on_chip[] = {
    {"nram", MLU_NRAM, ROLE_TILES, NRAM_BASE},
    {"wram", MLU_WRAM, ROLE_FILTERS, WRAM_BASE},
    {"sram", MLU_SRAM, ROLE_STAGING, SRAM_BASE},
};

static struct rewrite read_pragma(void *context, struct arena *arena, const char *text)
{
    struct mlu *mlu = context;
    char banks[3];

    (void)arena;
    if (sscanf(text, " bang walign ( %2[0-9]", banks) == 1) {
        const int chosen = strcmp(banks, "64") == 0 ? ALL_BANKS : strcmp(banks, "16") == 0 ? DEFAULT_BANKS : -1;

        mlu->banks_are_mixed |= chosen < 0 || (mlu->banks != 0 && mlu->banks != chosen);
        mlu->banks = chosen;
    }
    return (struct rewrite){0};
}

static const char *read_assembly(void *context, struct arena *arena, const char *text)
{
    (void)context;
    (void)arena;
    return strcmp(text, "sync;") == 0 ? "__mlu_wait(MLU_ALL_STREAMS)" : NULL;
}

static const char *read_launch(void *context, struct arena *arena, const char *kernel, const char *configuration)
{
    (void)context;
    return arena_printf(
        arena, "__mlu_launcher(%s, [](auto... __arguments) __attribute__((noinline)) { %s(__arguments...); }, %s)",
        as_c_string(arena, kernel), kernel, configuration);
}

static bool measure_chip(struct mlu *mlu)
{
    const struct chip *chip = mlu->setup.chip;
    const int64_t granted = chip_figure(chip, "granted_cores");

    mlu->sizes[MLU_GDRAM] = chip->memories[chip->roles[ROLE_EXTERNAL]].size;
    for (const struct on_chip *memory = on_chip; memory < on_chip + COUNT_OF(on_chip); memory++) {
        const int index = chip->roles[memory->role];

        mlu->sizes[memory->space] = index == NO_MEMORY ? 0 : chip->memories[index].size;
        if (mlu->sizes[memory->space] > WINDOW_BYTES)
            return DIAG_FAIL(mlu->diag, NOWHERE, "the virtual MLU's %s holds at most %s", space_names[memory->space],
                             as_size(mlu->arena, WINDOW_BYTES));
    }
    mlu->sizes[MLU_WRAM] -= mlu->sizes[MLU_WRAM] % (ALL_BANKS * ARRAY_ALIGNMENT);
    mlu->cores = (int)min_i64(min_int(chip->cores, MOST_CLUSTERS * CLUSTER_CORES), granted > 0 ? granted : INT32_MAX);
    mlu->clusters = divide_up(mlu->cores, CLUSTER_CORES);
    mlu->shuffles = (uint64_t)chip_figure(chip, "task_order") << 32;
    mlu->heap_end = HEAP_BASE;
    return mlu->sizes[MLU_WRAM] > 0 || DIAG_FAIL(mlu->diag, NOWHERE, "%s has no room in WRAM", chip->name);
}

static void describe_board(struct mlu *mlu)
{
    struct arena *arena = mlu->arena;
    const char **flags = ARENA_NEW(arena, const char *, 6);
    struct service *services = NULL;
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(device_services); i++)
        *ARENA_APPEND(arena, services, count) = device_services[i];
    for (size_t i = 0; i == 0 || cnrt_services[i - 1].name; i++)
        *ARENA_APPEND(arena, services, count) = cnrt_services[i];
    flags[0] = arena_printf(arena, "-D__BANG_ARCH__=%s", strchr(chip_word(mlu->setup.chip, "arch"), '_') + 1);
    flags[1] = "-D__BANG__";
    for (size_t i = 0; i < COUNT_OF(on_chip); i++)
        flags[2 + i] = arena_printf(arena, "-D__MLU_%s_SIZE__=%" PRId64, space_names[on_chip[i].space],
                                    mlu->sizes[on_chip[i].space] / 1024);
    mlu->board = (struct board){.context = mlu,
                                .stand_ins = "sim/bang/device/",
                                .flags = flags,
                                .wide_pointers = true,
                                .is_brief = mlu->setup.is_brief,
                                .services = services,
                                .pragma = read_pragma,
                                .assembly = read_assembly,
                                .launch = read_launch,
                                .price = clock_price,
                                .reach = mlu_reach,
                                .describe = mlu_describe};
}

static bool build(struct mlu *mlu)
{
    static const char *const patterns[][2] = {{"", "*.mlu"}, {"", "*.c"}, {"runtime/", "*.c"}};
    struct engine_source *sources = NULL;
    int count = 0;

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        size_t found;
        const char **paths =
            folder_list(mlu->arena, path_join(mlu->arena, mlu->setup.folder, patterns[i][0]), patterns[i][1], &found);

        for (size_t k = 0; k < found; k++) {
            const char *path = arena_printf(mlu->arena, "%s%s", patterns[i][0], path_name(paths[k]));

            *ARENA_APPEND(mlu->arena, sources, count) = (struct engine_source){
                path, .is_schedule = mlu->setup.schedule && starts_with(path, mlu->setup.schedule)};
        }
    }
    if (count == 0)
        return DIAG_FAIL(mlu->diag, NOWHERE, "%s has no .mlu or .c file", mlu->setup.folder);
    mlu->engine = engine_build(mlu->arena, mlu->diag, &mlu->board, mlu->setup.folder, sources, count);
    mlu->banks = mlu->banks > 0 ? mlu->banks : DEFAULT_BANKS;
    return mlu->engine && (!mlu->banks_are_mixed ||
                           DIAG_FAIL(mlu->diag, NOWHERE, "every `#pragma bang walign` must say 16, or every one 64"));
}

/* No two kernels run on a core together, so each file's arrays start again at the bottom. */
static bool place_arrays(struct mlu *mlu, const struct on_chip *memory, struct symbol **symbols, int count)
{
    const bool is_nram = memory->space == MLU_NRAM;
    const int banks = memory->space == MLU_WRAM ? mlu->banks : 1;
    int64_t end = 0;

    for (int i = 0, source = 0; i < count; i++) {
        struct symbol *symbol = symbols[i];

        if (strcmp(symbol->section, memory->section) != 0)
            continue;
        end = symbol->source == source ? end : 0;
        source = symbol->source;
        symbol->address = memory->base + (uint32_t)(end / banks);
        end += round_up_i64(symbol->bytes, (int64_t)ARRAY_ALIGNMENT * banks);
        if (end + is_nram * LEAST_STACK_BYTES > mlu->sizes[memory->space])
            return DIAG_FAIL(mlu->diag, NOWHERE, "with %s, the arrays%s need %" PRId64 " bytes of %s; %s has %" PRId64,
                             symbol->name, is_nram ? " and the stack" : "", end + is_nram * LEAST_STACK_BYTES,
                             space_names[memory->space], mlu->setup.chip->name, mlu->sizes[memory->space]);
        if (!symbol->is_zero)
            return DIAG_FAIL(mlu->diag, NOWHERE, "%s is in %s, so it cannot have an initial value", symbol->name,
                             space_names[memory->space]);
        mlu->used[memory->space] = (uint32_t)max_i64(mlu->used[memory->space], end);
    }
    return true;
}

/* Whole pages, of which `allocated` bytes may be used. */
static uint8_t *new_memory(struct mlu *mlu, int64_t bytes, int64_t allocated, unsigned state)
{
    uint8_t *data = engine_memory(mlu->engine, (uint64_t)round_up_i64(bytes + 1, PAGE_BYTES));

    if (data)
        memory_mark(data, (size_t)allocated, BYTE_ALLOCATED | state, 0);
    return data;
}

static bool place_variables(struct mlu *mlu)
{
    int count;
    struct symbol **symbols = engine_symbols(mlu->engine, &count);
    int64_t end = 0;

    for (size_t i = 0; i < COUNT_OF(on_chip); i++)
        if (!place_arrays(mlu, &on_chip[i], symbols, count))
            return false;
    for (int i = 0; i < count; i++) {
        if (symbols[i]->address != 0 || !symbols[i]->is_defined)
            continue;
        end = round_up_i64(end, max_i64(symbols[i]->alignment, 1));
        symbols[i]->address = STATICS_BASE + (uint32_t)end;
        end += symbols[i]->bytes;
        if (end >= HEAP_BASE - STATICS_BASE)
            return DIAG_FAIL(mlu->diag, NOWHERE, "%s is too large for the virtual MLU", symbols[i]->name);
    }
    mlu->statics_bytes = (uint32_t)end;
    mlu->statics = new_memory(mlu, end, 0, 0);
    mlu->arguments = new_memory(mlu, PAGE_BYTES, PAGE_BYTES, BYTE_WRITTEN | BYTE_CONSTANT);
    for (int i = 0; mlu->statics && i < count; i++)
        if (symbols[i]->address >= STATICS_BASE)
            symbol_load(mlu->engine, symbols[i], mlu->statics + (symbols[i]->address - STATICS_BASE));
    return mlu->statics && mlu->arguments;
}

static bool create_core(struct mlu *mlu, struct worker *worker, int64_t stack_bytes)
{
    uint8_t *stack = new_memory(mlu, stack_bytes, stack_bytes, BYTE_WRITTEN);

    worker->mlu = mlu;
    worker->core = core_create(mlu->engine, worker->name, worker);
    core_map(worker->core, STATICS_BASE, mlu->statics_bytes, mlu->statics);
    core_map(worker->core, ARGUMENTS_BASE, PAGE_BYTES, mlu->arguments);
    core_map(worker->core, STACK_BASE, (uint32_t)stack_bytes, stack);
    core_set_stack(worker->core, STACK_BASE, (uint32_t)stack_bytes);
    return stack != NULL;
}

/* A core's stack is whatever its arrays leave of NRAM. */
static bool create_worker(struct mlu *mlu, int index)
{
    struct worker *worker = &mlu->workers[index];
    const int cluster = index / CLUSTER_WORKERS, core = index % CLUSTER_WORKERS;

    *worker = (struct worker){.cluster = cluster, .is_memory_core = core == CLUSTER_CORES};
    worker->name = worker->is_memory_core ? arena_printf(mlu->arena, "the memory core of cluster %d", cluster)
                                          : arena_printf(mlu->arena, "core %d of cluster %d", core, cluster);
    for (int sharing = 0; sharing < SHARING_COUNT; sharing++)
        worker->agents[sharing] = (struct agent){.id = index, .epoch = 1};
    if (worker->is_memory_core) {
        mlu->srams[cluster] = new_memory(mlu, mlu->sizes[MLU_SRAM], mlu->used[MLU_SRAM], 0);
    } else {
        worker->nram = new_memory(mlu, mlu->sizes[MLU_NRAM], mlu->used[MLU_NRAM], 0);
        worker->wram = new_memory(mlu, mlu->sizes[MLU_WRAM], mlu->used[MLU_WRAM] > 0 ? mlu->sizes[MLU_WRAM] : 0, 0);
    }
    return (worker->is_memory_core ? mlu->srams[cluster] != NULL : worker->nram && worker->wram) &&
           create_core(mlu, worker, (mlu->sizes[MLU_NRAM] - mlu->used[MLU_NRAM]) / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT);
}

static bool create_cores(struct mlu *mlu)
{
    const int count = mlu->clusters * CLUSTER_WORKERS;

    for (int i = 0; i < FLOAT_BUFFERS; i++)
        mlu->floats[i] = ARENA_NEW(mlu->arena, float, (size_t)(mlu->sizes[MLU_NRAM] + mlu->sizes[MLU_WRAM]));
    mlu->workers = ARENA_NEW(mlu->arena, struct worker, (size_t)count);
    for (int i = 0; i < count; i++)
        if (!create_worker(mlu, i))
            return false;
    mlu->host.name = "the host";
    return create_core(mlu, &mlu->host, HOST_STACK_BYTES);
}

struct mlu *mlu_open(struct arena *arena, struct diag *diag, const struct mlu_setup *setup)
{
    struct mlu *mlu = ARENA_NEW(arena, struct mlu, 1);

    mlu->arena = arena;
    mlu->diag = diag;
    mlu->setup = *setup;
    mlu->setup.cards = max_int(setup->cards, 1);
    if (!bang_check_chip(diag, setup->chip) || !measure_chip(mlu))
        return NULL;
    describe_board(mlu);
    if (build(mlu) && place_variables(mlu) && create_cores(mlu) && engine_link(mlu->engine))
        return mlu;
    mlu_close(mlu);
    return NULL;
}

void mlu_close(struct mlu *mlu)
{
    engine_free(mlu->engine);
}

bool mlu_call(struct mlu *mlu, const char *function, const union value *arguments, int count, int *result)
{
    const struct function *callee = engine_function(mlu->engine, function);

    if (!callee)
        return DIAG_FAIL(mlu->diag, NOWHERE, "%s does not define the function %s", mlu->setup.folder, function);
    core_start(mlu->host.core, callee, arguments, count);
    if (!engine_run(mlu->engine, mlu->host.core, STEP_LIMIT))
        return false;
    *result = core_result(mlu->host.core).i32;
    return true;
}

static const struct symbol *find_array(const struct mlu *mlu, const char *name)
{
    int count;
    struct symbol **symbols = engine_symbols(mlu->engine, &count);

    for (int i = 0; i < count; i++)
        if (*symbols[i]->section && symbols[i]->source == mlu->launch->source && strcmp(symbols[i]->name, name) == 0)
            return symbols[i];
    return NULL;
}

void mlu_bind(struct mlu *mlu, const char *name, const char *array, int64_t offset, int64_t bytes)
{
    const struct symbol *symbol = array ? find_array(mlu, array) : NULL;
    const int banks = symbol && strcmp(symbol->section, "wram") == 0 ? mlu->banks : 1;

    if (!array || (symbol && offset + bytes <= symbol->bytes))
        *ARENA_APPEND(mlu->arena, mlu->bound, mlu->bound_count) = engine_object(
            mlu->engine, name, (uint32_t)((symbol ? symbol->address : 0) + offset / banks), (uint32_t)(bytes / banks));
}
