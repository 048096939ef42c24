/* Watches the accesses that a pipelined loop really makes: to each bank's ports, and against each `dependence` pragma.
 * An array is watched by taking its pages out of the card's map, so that every access comes to arrays_reach(). */
#include "sim/hls/state.h"

#include "support/integers.h"

#include <inttypes.h>

/* Checking slows a run several times over, so a long run is checked in full at first, and then a call here and there.
 * Each call of the top function earns a few more checked accesses. In a network each call is another group, so
 * each process is checked as it first starts there. FIFOs are always watched. */
enum { FIRST_ALLOWANCE = 1 << 25, CALL_ALLOWANCE = 1 << 13, RESUMING_ALLOWANCE = 1 << 20, PROCESS_ALLOWANCE = 1 << 16 };

struct element_place {
    uint32_t bank, word;
};

/* The trips in which a word was last read, read before that, and last written. */
struct word_history {
    int64_t read, earlier_read, written;
};

struct bank_use {
    int64_t trip;
    int reads, writes;
};

void arrays_create(struct fpga *fpga)
{
    fpga->placements = ARENA_NEW(fpga->arena, struct placement, (size_t)fpga->kernel.array_count + 1);
    fpga->claimed = ARENA_NEW(fpga->arena, const struct placement *, (size_t)fpga->kernel.claim_count);
    fpga->latest = fpga->placements;
    fpga->allowance = FIRST_ALLOWANCE;
    fpga->is_checking = true;
    for (int id = 0; id < fpga->kernel.array_count; id++)
        fpga->placements[id].array = fpga->kernel.arrays[id];
}

static void map_pages(struct fpga *fpga, const struct placement *placement, bool is_watched)
{
    const uint32_t start = placement->address / PAGE_BYTES * PAGE_BYTES;

    if (placement->bytes > 0)
        core_map(fpga->card, start, placement->address + placement->bytes - start,
                 is_watched ? NULL : ram_at(fpga, start));
}

/* Arrays can share a page, so this follows any mapping of one. */
static void unmap_watched(struct fpga *fpga)
{
    for (int id = 0; id < fpga->kernel.array_count; id++)
        if (fpga->is_checking || fpga->placements[id].fifo)
            map_pages(fpga, &fpga->placements[id], true);
}

static void set_checking(struct fpga *fpga, bool is_checking)
{
    fpga->is_checking = is_checking;
    for (int id = 0; id < fpga->kernel.array_count; id++)
        map_pages(fpga, &fpga->placements[id], false);
    unmap_watched(fpga);
}

static void lay_out(struct arena *arena, struct placement *placement)
{
    const struct kernel_array *array = placement->array;

    placement->elements = ARENA_NEW(arena, struct element_place, (size_t)array->element_count);
    placement->words = ARENA_NEW(arena, struct word_history, (size_t)array->element_count);
    placement->banks = ARENA_NEW(arena, struct bank_use, (size_t)array_bank_count(array));
    for (int64_t element = 0; element < array->element_count; element++) {
        int64_t bank, word;

        array_locate(array, element, &bank, &word);
        placement->elements[element] = (struct element_place){(uint32_t)bank, (uint32_t)word};
    }
}

static const char *subscripted(struct arena *arena, const struct kernel_array *array, int64_t element)
{
    const char *subscripts = "";

    for (int axis = array->rank - 1; axis >= 0; element /= array->extents[axis--])
        subscripts = arena_printf(arena, "[%" PRId64 "]%s", element % array->extents[axis], subscripts);
    return arena_printf(arena, "%s%s", array->name, subscripts);
}

/* `earlier` is the trip of the access that this one depends on. */
static void check_claims(struct fpga *fpga, const struct placement *placement, int64_t element, enum hazard hazard,
                         int64_t earlier)
{
    static const char *const verbs[HAZARD_COUNT][2] = {{"reads", "wrote"}, {"writes", "read"}, {"writes", "wrote"}};
    const int64_t distance = fpga->trip - earlier;

    for (int i = 0; earlier >= fpga->first_trip && i < fpga->pipeline->claim_count; i++) {
        const struct claim *claim = fpga->pipeline->claims[i];

        if ((claim->array ? claim->array != placement->array : fpga->claimed[claim->id] != placement) ||
            !claim->hazards[hazard] || (distance == 0) != claim->is_within_trip || distance >= claim->distance)
            continue;
        core_fault(fpga->card,
                   "%s %s, which it %s %s; the dependence pragma on line %d denies that, so hardware would be wrong",
                   verbs[hazard][0], subscripted(fpga->arena, placement->array, element), verbs[hazard][1],
                   distance ? arena_printf(fpga->arena, "%" PRId64 " trip%s earlier", distance, distance > 1 ? "s" : "")
                            : "in the same trip",
                   claim->where.line);
    }
}

static void use_port(struct fpga *fpga, const struct placement *placement, int64_t element, bool writes)
{
    const struct ports *ports = &placement->array->ports;
    const int64_t interval = fpga->pipeline->interval;
    struct bank_use *use = &placement->banks[placement->elements[element].bank];

    if (use->trip != fpga->trip)
        *use = (struct bank_use){.trip = fpga->trip};
    ++*(writes ? &use->writes : &use->reads);
    if (use->reads > interval * ports->reads || use->writes > interval * ports->writes ||
        use->reads + use->writes > interval * ports->total)
        core_fault(fpga->card,
                   "runs out of ports at %s: one trip reads its bank %d times and writes it %d, which II=%" PRId64
                   " does not allow; partition the array further, or raise II",
                   subscripted(fpga->arena, placement->array, element), use->reads, use->writes, interval);
}

/* Any number of accesses to parts of a word in one trip are one read or one write of it. */
static void check_element(struct fpga *fpga, const struct placement *placement, int64_t element, bool writes)
{
    struct word_history *word = &placement->words[placement->elements[element].word];

    if ((writes ? word->written : word->read) == fpga->trip)
        return;
    check_claims(fpga, placement, element, writes ? WRITE_AFTER_WRITE : READ_AFTER_WRITE, word->written);
    if (writes) {
        check_claims(fpga, placement, element, WRITE_AFTER_READ, word->read);
        check_claims(fpga, placement, element, WRITE_AFTER_READ, word->earlier_read);
        word->written = fpga->trip;
    } else {
        word->earlier_read = word->read;
        word->read = fpga->trip;
    }
    if (fpga->pipeline->is_promised)
        use_port(fpga, placement, element, writes);
}

static struct placement *placement_at(struct fpga *fpga, uint32_t address)
{
    if (address - fpga->latest->address < fpga->latest->bytes)
        return fpga->latest;
    for (struct placement *each = fpga->placements; each->array; each++)
        if (address - each->address < each->bytes)
            return fpga->latest = each;
    return NULL;
}

uint8_t *arrays_reach(struct core *core, const struct access *access)
{
    struct fpga *fpga = core_context(core);

    if (access->address < RAM_START || (uint64_t)access->address - RAM_START + access->bytes > fpga->ram_used)
        return NULL;
    struct placement *placement = core == fpga->card ? placement_at(fpga, access->address) : NULL;

    if (placement && placement->fifo) {
        dataflow_access(fpga, placement, access);
    } else if (placement && fpga->pipeline && fpga->is_checking) {
        const uint32_t offset = access->address - placement->address, size = placement->array->element_bytes;

        for (uint32_t element = offset / size; element * size < offset + access->bytes; element++)
            check_element(fpga, placement, element, access->kind == ACCESS_WRITE);
        if (--fpga->allowance <= 0)
            set_checking(fpga, false);
    }
    return ram_at(fpga, access->address);
}

static SERVICE(place_array)
{
    struct fpga *fpga = core_context(core);
    struct placement *placement = &fpga->placements[checked_id(core, arguments[0], fpga->kernel.array_count)];
    const struct kernel_array *array = placement->array;

    (void)count;
    if (placement->bytes > 0 || array->is_registers)
        return NO_VALUE;
    placement->address = address_of(arguments[1].pointer);
    placement->bytes = (uint32_t)(array->element_count * array->element_bytes);
    placement->depth = array->is_local ? fpga->scope_depth : 0;
    if (array->fifo_depth)
        dataflow_add_fifo(fpga, placement);
    else if (!placement->elements)
        lay_out(fpga->arena, placement);
    if (placement->fifo || fpga->is_checking)
        map_pages(fpga, placement, true);
    return NO_VALUE;
}

static SERVICE(follow_claim)
{
    struct fpga *fpga = core_context(core);
    const struct placement *placement = placement_at(fpga, address_of(arguments[1].pointer));

    (void)count;
    /* The pragma's variable may be the pointer itself. */
    if (!placement)
        placement =
            placement_at(fpga, *(uint32_t *)core_access(core, arguments[1].pointer, sizeof(uint32_t), ACCESS_COPY));
    if (!placement)
        core_fault(core, "cannot check this dependence pragma; give the array a bind_storage where it is declared");
    fpga->claimed[checked_id(core, arguments[0], fpga->kernel.claim_count)] = placement;
    return NO_VALUE;
}

static SERVICE(start_trip)
{
    struct fpga *fpga = core_context(core);

    (void)count;
    fpga->trip++;
    if (!fpga->pipeline) {
        fpga->pipeline = fpga->kernel.pipelines[checked_id(core, arguments[0], fpga->kernel.pipeline_count)];
        fpga->first_trip = fpga->trip;
    } else if (fpga->pipeline->id != arguments[0].i32) {
        core_fault(core, "runs this loop within a pipelined one, which does not synthesise; inline its function");
    }
    return NO_VALUE;
}

static SERVICE(drain)
{
    struct fpga *fpga = core_context(core);

    (void)count;
    if (fpga->pipeline && fpga->pipeline->id == arguments[0].i32)
        fpga->pipeline = NULL;
    return NO_VALUE;
}

static SERVICE(enter_scope)
{
    struct fpga *fpga = core_context(core);
    const struct scope *scope = fpga->kernel.scopes[checked_id(core, arguments[0], fpga->kernel.scope_count)];

    (void)count;
    if (++fpga->scope_depth == MOST_SCOPE_DEPTH)
        core_fault(core, "nests calls %d deep; recursion does not synthesise", MOST_SCOPE_DEPTH);
    fpga->allowance += scope->is_top ? CALL_ALLOWANCE : 0;
    if (scope->is_top && !fpga->is_checking && fpga->allowance >= RESUMING_ALLOWANCE)
        set_checking(fpga, true);
    if (scope->repeats)
        fpga->fresh_processes = fpga->kernel.process_count;
    dataflow_enter(fpga, scope);
    return NO_VALUE;
}

static SERVICE(leave_scope)
{
    struct fpga *fpga = core_context(core);
    bool has_mapped = false;

    (void)count;
    dataflow_leave(fpga, fpga->kernel.scopes[checked_id(core, arguments[0], fpga->kernel.scope_count)]);
    for (struct placement *each = fpga->placements; each->array; each++) {
        if (each->bytes > 0 && each->depth == fpga->scope_depth) {
            map_pages(fpga, each, false);
            each->bytes = 0;
            has_mapped = true;
        }
    }
    if (has_mapped)
        unmap_watched(fpga);
    fpga->scope_depth--;
    return NO_VALUE;
}

static SERVICE(start_process)
{
    struct fpga *fpga = core_context(core);

    (void)count;
    if (fpga->fresh_processes > 0) {
        fpga->fresh_processes--;
        fpga->allowance = max_i64(fpga->allowance, PROCESS_ALLOWANCE);
        set_checking(fpga, true);
    }
    dataflow_start_process(fpga, fpga->kernel.processes[checked_id(core, arguments[0], fpga->kernel.process_count)]);
    return NO_VALUE;
}

const struct service array_services[] = {
    {MARK_ARRAY, place_array}, {MARK_CLAIM, follow_claim}, {MARK_TRIP, start_trip},       {MARK_DRAIN, drain},
    {MARK_ENTER, enter_scope}, {MARK_LEAVE, leave_scope},  {MARK_PROCESS, start_process}, {NULL, NULL},
};
