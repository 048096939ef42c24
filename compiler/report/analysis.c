#include "compiler/report/analysis.h"

#include "compiler/printing.h"
#include "compiler/report/fields.h"
#include "support/integers.h"

#include <string.h>

/* A group, with what the planner knew when it chose it. */
struct study {
    struct arena *arena;
    const struct build *build;
    const struct group *group;
    struct chain chain;
    struct layout layout;
    struct schedule schedule;
    struct workload workload;
    int64_t needs[MOST_MEMORIES];
    int64_t off_chip_bytes;
};

struct bound {
    const char *word, *sentence;
};

static int64_t view_bytes(const struct study *study, const struct view *view)
{
    return view->slice_count > 0 ? shape_elements(view->shape) * element_bytes(study->build->type) : 0;
}

/* A plan's traffic leaves out the network's own input and outputs, which take the same bus. */
static int64_t count_off_chip(const struct study *study, struct traffic traffic)
{
    const struct graph *graph = study->chain.graph;
    const struct tensor *output = &graph->tensors[group_last_node(graph, study->group)->output];
    const int64_t *streams = study->workload.total_bytes;

    if (!study->chain.chip->dma.present && !study->build->target->backend->traffic)
        return streams[STREAM_INPUT] + streams[STREAM_WEIGHTS] + streams[STREAM_OUTPUT];
    return traffic.weight_bytes + traffic.activation_bytes + (output->is_output ? tensor_bytes(output) : 0) +
           (study->chain.nodes->src.slices[0].tensor == INPUT_TENSOR ? streams[STREAM_INPUT] : 0);
}

static void study_group(struct arena *arena, const struct build *build, int index, struct study *study)
{
    const struct group *group = &build->plan->groups[index];
    const struct tiling *tiling = &group->tiling;
    struct tile_cost cost;

    const struct chain chain = chain_of(&build->chip, build->problem.graph, group->first_node, group->node_count);
    struct layout layout;

    layout_compute(&chain, tiling, &layout);
    *study = (struct study){arena, build, group, chain, layout};
    tile_cost_compute(&study->chain, tiling, &study->layout, &cost);
    study->schedule = schedule_of(&study->chain, tiling, &study->layout);
    memory_needs(&study->chain, tiling, &study->layout, &study->schedule, study->needs);
    workload_compute(&study->chain, tiling, &study->layout, &study->schedule, &cost, &study->workload);
    study->off_chip_bytes = count_off_chip(study, build->traffic[index]);
}

/* The mean part's share of the output, over that of the first, which is the largest. */
static double balance_of(const struct study *study)
{
    const struct tile_shape tile = study->group->tiling.tile;
    const struct shape shape = study->chain.nodes[study->chain.count - 1].shape;
    const int columns = study->schedule.pixel_count / study->layout.row_tiles,
              rest = study->schedule.pixel_count % study->layout.row_tiles;
    const int whole_cols = min_int(columns * tile.cols, shape.cols);
    const double pixels =
        (double)whole_cols * shape.rows + (double)rest * tile.rows * min_int(tile.cols, shape.cols - whole_cols);

    return (double)shape_elements(shape) / study->workload.parts / pixels /
           min_int(study->schedule.filter_count * tile.channels, shape.channels);
}

static double weight_passes(const struct study *study)
{
    return (double)study->workload.total_bytes[STREAM_WEIGHTS] / (double)max_i64(study->group->blob_bytes, 1);
}

static double input_passes(const struct study *study)
{
    int64_t bytes = view_bytes(study, &study->chain.nodes->src);

    for (int i = 0; i < study->chain.count; i++)
        bytes += view_bytes(study, &study->chain.nodes[i].side);
    return (double)study->workload.total_bytes[STREAM_INPUT] / (double)bytes;
}

static double percent_of_time(const struct study *study, double cycles)
{
    const double percent = 100 * cycles / (double)study->group->estimate.cycles;

    return percent < 100 ? percent : 100;
}

static const char *repeated_reads(const struct study *study)
{
    const int64_t *streams = study->workload.total_bytes;
    const bool weights = streams[STREAM_WEIGHTS] > streams[STREAM_INPUT];
    const double passes = weights ? weight_passes(study) : input_passes(study);

    return passes < 1.5 ? ""
                        : arena_printf(study->arena, " The %s read %.1f times over.",
                                       weights ? "weights are" : "input is", passes);
}

static struct bound transfer_bound(const struct study *study)
{
    const struct chip *chip = study->chain.chip;
    const struct memory *external = &chip->memories[chip->roles[ROLE_EXTERNAL]];
    const struct estimate estimate = study->group->estimate;
    const int64_t latency = study->workload.wait_cycles;
    const double bus = (double)study->off_chip_bytes * chip->clock_mhz / (double)external->mb_per_s;
    const char *idle = arena_printf(study->arena, "the cores compute for %.0f%% of the time.%s",
                                    percent_of_time(study, (double)estimate.compute_cycles), repeated_reads(study));

    if (2 * latency > estimate.transfer_cycles)
        return (struct bound){"latency",
                              arena_printf(study->arena, "Bound by the latency of many small copies: %s", idle)};
    if (!chip->dma.present || bus >= 0.8 * (double)(estimate.transfer_cycles - latency))
        return (struct bound){external->name, arena_printf(study->arena, "Bound by %s, which moves %s at %.3g GB/s: %s",
                                                           external->name, as_size(study->arena, study->off_chip_bytes),
                                                           (double)external->mb_per_s / 1e3, idle)};
    return (struct bound){"DMA",
                          arena_printf(study->arena, "Bound by DMA, which moves %s for each core in whole bursts: %s",
                                       as_size(study->arena, study->workload.core_bytes), idle)};
}

static struct bound compute_bound(const struct study *study)
{
    const struct chip *chip = study->chain.chip;
    const struct estimate estimate = study->group->estimate;
    const bool in_turn = chip->dma.present && (!study->workload.overlapped || study->workload.steps == 1);
    struct text text = {.arena = study->arena};

    text_printf(&text, "Bound by compute: %s for %.0f%% of the time, and transfers take %.0f%%%s.",
                chip->cores > 1 ? "the busiest core works" : "its ops run",
                percent_of_time(study, (double)estimate.compute_cycles),
                percent_of_time(study, (double)estimate.transfer_cycles), in_turn ? ", in turn with it" : " alongside");
    if (balance_of(study) < 0.85)
        text_printf(&text, " The tiles divide unevenly: that core has %.0f%% more than its share.",
                    100 / balance_of(study) - 100);
    return (struct bound){"compute", text_string(&text)};
}

/* Where a card has a host behind it, and the time goes to something other than the card's own work. */
static struct bound hosted_bound(const struct study *study, struct bound otherwise)
{
    const struct estimate estimate = study->group->estimate;

    if (study->group->tiling.kernels[0]->function)
        return estimate.transfer_cycles > estimate.compute_cycles
                   ? (struct bound){"PCIe", "Bound by PCIe: it runs on the host, and its result goes to the card."}
                   : (struct bound){"host", "Bound by the host, which runs it because the engine cannot."};
    if (estimate.cycles > 2 * max_i64(estimate.compute_cycles, estimate.transfer_cycles))
        return (struct bound){"overhead", "Bound by what overlaps nothing: starting the engine, its first load and "
                                          "last store, and any crossing of PCIe."};
    return otherwise;
}

static struct bound find_bound(const struct study *study)
{
    const struct chip *chip = study->chain.chip;
    const struct estimate estimate = study->group->estimate;
    const int64_t longest = max_i64(estimate.compute_cycles, estimate.transfer_cycles);
    struct bound bound =
        estimate.transfer_cycles > estimate.compute_cycles ? transfer_bound(study) : compute_bound(study);

    if (study->group->tiling.kernels[0]->estimate)
        return hosted_bound(study, bound);
    if (chip->barrier_cycles > longest)
        bound = (struct bound){"barrier", arena_printf(study->arena,
                                                       "Bound by the barrier after it, which takes %.0f%% of the time: "
                                                       "there is too little work for a group of its own.",
                                                       percent_of_time(study, (double)chip->barrier_cycles))};
    if (study->workload.parts < chip->cores)
        bound.sentence = arena_printf(study->arena, "%s It uses %d of the %d cores.", bound.sentence,
                                      study->workload.parts, chip->cores);
    return bound;
}

static json_t *facts_json(const struct study *study)
{
    const struct chip *chip = study->chain.chip;
    const struct group *group = study->group;
    const struct bound bound = find_bound(study);
    const int64_t *streams = study->workload.total_bytes;
    json_t *needs = json_object();
    int64_t macs = 0;

    for (int i = 0; i < group->node_count; i++)
        macs += node_macs(&study->chain.nodes[i]);
    for (int i = 0; i < chip->memory_count; i++)
        if (study->needs[i] > 0)
            json_object_set_new(needs, chip->memories[i].name, json_integer(study->needs[i]));
    return json_pack("{ss sf sf sf ss ss sI sI sI si sf sI sI sf so}", "name",
                     describe_layers(study->arena, study->chain.graph, group->first_node, group->node_count), "ms",
                     cycles_to_milliseconds(chip, group->estimate.cycles), "compute_ms",
                     cycles_to_milliseconds(chip, group->estimate.compute_cycles), "transfer_ms",
                     cycles_to_milliseconds(chip, group->estimate.transfer_cycles), "bound", bound.word, "why",
                     bound.sentence, "macs", (json_int_t)macs, "off_chip_bytes", (json_int_t)study->off_chip_bytes,
                     "steps", (json_int_t)study->workload.steps, "cores", study->workload.parts, "balance",
                     balance_of(study), "weight_bytes", (json_int_t)streams[STREAM_WEIGHTS], "input_bytes",
                     (json_int_t)streams[STREAM_INPUT], "input_passes", input_passes(study), "buffer_bytes", needs);
}

int group_of_layer(const struct build *build, int layer, int *stage)
{
    for (int i = 0; i < build->plan->group_count; i++) {
        const struct node *nodes = &build->problem.graph->nodes[build->plan->groups[i].first_node];

        for (*stage = 0; *stage < build->plan->groups[i].node_count; ++*stage)
            if (nodes[*stage].layer == layer && nodes[*stage].op != OP_CONVERT)
                return i;
    }
    return NO_GROUP;
}

json_t *analyse_group(struct arena *arena, const struct build *build, int index)
{
    struct study study;

    study_group(arena, build, index, &study);
    return facts_json(&study);
}

static json_t *axis_json(struct axis_map map)
{
    return json_pack("{si si si si}", "block", map.block, "step", map.step, "window", map.window, "pad", map.pad);
}

/* The rate of all cores if they did nothing but call this stage's kernel on whole tiles. */
static double kernel_macs_per_second(const struct study *study, int stage)
{
    const struct node *node = &study->chain.nodes[stage];
    const struct tile_shape tile = study->layout.stages[stage].tile;
    const double share = (double)tile.rows * tile.cols * tile.channels / (double)shape_elements(node->shape) *
                         tile.depth / study->chain.maps[stage].channels.window;

    return share * (double)node_macs(node) * study->chain.chip->cores * study->chain.chip->clock_mhz * 1e6 /
           (double)max_i64(study->layout.stages[stage].needs.cycles, 1);
}

static json_t *op_json(const struct study *study, int stage)
{
    const struct node *node = &study->chain.nodes[stage];

    return json_pack("{ss si ss ss s{si si si} so so sf}", "name", node->name, "layer", node->layer, "summary",
                     node_summary(study->arena, node), "algorithm", study->group->tiling.kernels[stage]->algorithm,
                     "input", "width", node->src.shape.cols, "height", node->src.shape.rows, "channels",
                     node->src.shape.channels, "rows", axis_json(study->chain.maps[stage].rows), "cols",
                     axis_json(study->chain.maps[stage].cols), "kernel_macs_per_s",
                     kernel_macs_per_second(study, stage));
}

json_t *analyse_plan(struct arena *arena, const struct build *build)
{
    json_t *groups = json_array();
    struct study study;

    for (int i = 0; i < build->plan->group_count; i++) {
        study_group(arena, build, i, &study);
        json_t *facts = facts_json(&study), *ops = json_array();

        for (int stage = 0; stage < study.chain.count; stage++)
            json_array_append_new(ops, op_json(&study, stage));
        json_object_set_new(facts, "ops", ops);
        json_object_set_new(facts, "depth_tiles", json_integer(study.layout.depth_tiles));
        json_array_append_new(groups, facts);
    }
    return groups;
}

int64_t on_chip_bytes(const struct chip *chip, const json_t *memory)
{
    const int instances[] = {[SCOPE_CORE] = chip->cores,
                             [SCOPE_CLUSTER] = chip->cores / chip->cluster_cores,
                             [SCOPE_CHIP] = 1,
                             [SCOPE_EXTERNAL] = 0};
    int64_t bytes = 0;

    for (const struct memory *each = chip->memories; each < chip->memories + chip->memory_count; each++)
        bytes += instances[each->scope] * (int64_t)number_at(json_object_get(memory, each->name), "used");
    return bytes;
}

int64_t traffic_bytes(const json_t *record)
{
    return (int64_t)(number_at(record, "traffic.weight_bytes") + number_at(record, "traffic.activation_bytes"));
}

const char *describe_tile(struct arena *arena, const json_t *group)
{
    return arena_printf(arena, "%.0fx%.0fx%.0f/%.0f", number_at(group, "tile.cols"), number_at(group, "tile.rows"),
                        number_at(group, "tile.channels"), number_at(group, "tile.depth"));
}

void put_tiling(struct table *table, const json_t *group)
{
    table_put(table, "TILE", ALIGN_LEFT, "%s", describe_tile(table->arena, group));
    table_put(table, "OUTER", ALIGN_LEFT, "%s", text_at(group, "order"));
    table_put(table, "SPLIT", ALIGN_LEFT, "%.0fx%.0f%s", number_at(group, "split.pixels"),
              number_at(group, "split.filters"),
              strcmp(text_at(group, "staging"), staging_names[STAGING_NONE]) != 0 ? "s" : "");
}
