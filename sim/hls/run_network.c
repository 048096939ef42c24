/* The other end of device/network_driver.c. */
#include "sim/hls/run_network.h"

#include "ir/values.h"
#include "sim/hls/state.h"
#include "support/files.h"
#include "support/integers.h"

#include <string.h>

/* The ports of runtime/hls/network/rt_top.h. */
enum { PORT_TABLE, PORT_INPUTS, PORT_BLOB, PORT_OUTPUTS };
enum { STEPS_PER_CYCLE = 1000000, LEAST_CYCLES = 100000, BRIEF_CYCLES = 40000 };

struct card_frame {
    const struct run_request *request;
    struct run_result *result;
    const float **outputs;
    struct profile_phase *phases; /* one for each group */
    int64_t start, lap_start;
    int64_t *stage_cycles, bytes_read, bytes_written; /* at the lap's start */
};

static struct card_frame *frame_of(struct core *core)
{
    return ((struct fpga *)core_context(core))->request->context;
}

static void give(struct core *core, union value pointer, const void *data, size_t bytes)
{
    memcpy(core_access(core, pointer.pointer, bytes, ACCESS_WRITE), data, bytes);
}

static const void *take(struct core *core, struct arena *arena, union value pointer, size_t bytes)
{
    return memcpy(arena_alloc(arena, bytes, 1), core_access(core, pointer.pointer, bytes, ACCESS_READ), bytes);
}

static const float *take_tensor(struct core *core, struct arena *arena, union value pointer,
                                const struct manifest_tensor *tensor)
{
    const size_t bytes = (size_t)shape_elements(tensor->shape) * (size_t)element_bytes(tensor->type);

    return stored_values(arena, take(core, arena, pointer, bytes), tensor->type, tensor->shape);
}

static SERVICE(give_request)
{
    const struct run_request *request = frame_of(core)->request;

    (void)count;
    give(core, arguments[0], &request->manifest->id, sizeof(int));
    give(core, arguments[1], &request->manifest->group_count, sizeof(int));
    give(core, arguments[2], &request->threshold, sizeof(float));
    give(core, arguments[3], &request->nms, sizeof(float));
    return (union value){.u64 = request->self_test};
}

static SERVICE(give_input)
{
    struct fpga *fpga = core_context(core);
    struct card_frame *frame = frame_of(core);
    const struct shape input = frame->request->manifest->input;

    (void)count;
    if (!shape_equal(input, (struct shape){arguments[1].i32, arguments[2].i32, arguments[3].i32}))
        core_fault(core, "has an input that is not of the size that plan.json gives");
    if (!frame->request->self_test)
        give(core, arguments[0], frame->request->input, sizeof(float) * (size_t)shape_elements(input));
    frame->stage_cycles = ARENA_NEW(fpga->arena, int64_t, (size_t)fpga->kernel.scope_count);
    for (int id = 0; id < fpga->kernel.scope_count; id++) /* opening the network has run the kernel once */
        frame->stage_cycles[id] = fpga->stages[id].cycles;
    frame->bytes_written = ddr_traffic(fpga, PORT_OUTPUTS);
    fpga->event_count = 0;
    frame->start = frame->lap_start = mapped_host_time(core);
    return NO_VALUE;
}

static bool is_output(const struct manifest *manifest, const struct manifest_tensor *tensor)
{
    for (const struct manifest_output *each = manifest->outputs; each < manifest->outputs + manifest->output_count;
         each++)
        if (each->tensor.offset == tensor->offset && each->tensor.layer == tensor->layer &&
            each->tensor.type == tensor->type)
            return true;
    return false;
}

/* Leaves out the network's own input, which is all that the first group reads, and its outputs. */
static void count_activations(const struct fpga *fpga, struct card_frame *frame, int group)
{
    const struct manifest *manifest = frame->request->manifest;
    const int64_t read = ddr_traffic(fpga, PORT_INPUTS), written = ddr_traffic(fpga, PORT_OUTPUTS);

    if (group > 0)
        frame->result->activation_bytes += read - frame->bytes_read;
    if (!is_output(manifest, &manifest->groups[group].output))
        frame->result->activation_bytes += written - frame->bytes_written;
    frame->bytes_read = read;
    frame->bytes_written = written;
}

/* A group computes while its busiest process does, and otherwise waits: for DDR, for PCIe or for the host. */
static SERVICE(end_lap)
{
    const struct fpga *fpga = core_context(core);
    struct card_frame *frame = frame_of(core);
    const int group = checked_id(core, arguments[0], frame->request->manifest->group_count);
    const int64_t cycles = mapped_host_time(core) - frame->lap_start;
    int64_t busiest = 0;

    (void)count;
    for (int id = 0; id < fpga->kernel.scope_count; id++) {
        busiest = min_i64(cycles, max_i64(busiest, fpga->stages[id].cycles - frame->stage_cycles[id]));
        frame->stage_cycles[id] = fpga->stages[id].cycles;
    }
    frame->phases[group] = (struct profile_phase){frame->request->manifest->groups[group].name, cycles, busiest,
                                                  .data_wait = cycles - busiest};
    frame->lap_start += cycles;
    count_activations(fpga, frame, group);
    return (union value){.u64 = frame->request->observe != NULL};
}

/* Looking at a tensor is no part of the frame's time. */
static SERVICE(observe)
{
    struct card_frame *frame = frame_of(core);
    const struct run_request *request = frame->request;
    const int group = checked_id(core, arguments[0], request->observe ? request->manifest->group_count : 0);
    const struct manifest_tensor *tensor = &request->manifest->groups[group].output;
    const union value values = {.pointer = arguments[1].pointer + (device_pointer)tensor->offset};
    struct arena arena = {0};

    (void)count;
    request->observe(request->context, group, take_tensor(core, &arena, values, tensor));
    arena_free(&arena);
    ((struct fpga *)core_context(core))->link.answered -= mapped_host_time(core) - frame->lap_start;
    return NO_VALUE;
}

static SERVICE(take_output)
{
    struct card_frame *frame = frame_of(core);
    const struct manifest *manifest = frame->request->manifest;
    const int index = checked_id(core, arguments[0], manifest->output_count);

    (void)count;
    frame->outputs[index] =
        take_tensor(core, ((struct fpga *)core_context(core))->arena, arguments[1], &manifest->outputs[index].tensor);
    return NO_VALUE;
}

static SERVICE(take_detections)
{
    const struct fpga *fpga = core_context(core);
    struct run_result *result = frame_of(core)->result;

    (void)count;
    result->detection_count = arguments[1].i32;
    result->truncated = arguments[2].i32 != 0;
    if (result->detection_count > 0)
        result->detections = take(core, fpga->arena, arguments[0], sizeof(struct rt_detection) * arguments[1].u32);
    result->has_traffic = true;
    result->weight_bytes = ddr_traffic(fpga, PORT_BLOB);
    return NO_VALUE;
}

static const struct service driver_services[] = {
    {"__run_request", give_request},
    {"__run_input", give_input},
    {"__run_lap", end_lap},
    {"__run_observe", observe},
    {"__run_output", take_output},
    {"__run_detections", take_detections},
    {NULL, NULL},
};

static const char *const *host_sources(struct arena *arena, const char *folder)
{
    size_t count;
    const char **paths = folder_list(arena, path_join(arena, folder, "runtime"), "*.c", &count);
    const char **sources = ARENA_NEW(arena, const char *, count + 1);

    for (size_t i = 0; i < count; i++)
        sources[i] = path_join(arena, "runtime", path_name(paths[i]));
    return sources;
}

/* The board's profile, by groups and from the frame's start. */
static const struct profile *frame_profile(struct arena *arena, const struct profile *board,
                                           const struct card_frame *frame)
{
    struct profile *profile = ARENA_NEW(arena, struct profile, 1);
    int64_t end = frame->phases[0].cycles;
    int phase = 0;

    *profile = *board;
    profile->phases = frame->phases;
    profile->phase_count = frame->request->manifest->group_count;
    for (struct profile_event *event = profile->events; event < profile->events + profile->event_count; event++) {
        event->start -= frame->start;
        event->end -= frame->start;
        while (event->start >= end && phase + 1 < profile->phase_count)
            end += frame->phases[++phase].cycles;
        event->phase = phase;
    }
    return profile;
}

bool hls_run_network(struct arena *arena, struct diag *diag, const struct run_request *request,
                     struct run_result *result)
{
    const struct manifest *manifest = request->manifest;
    const char *const kernel[] = {arena_printf(arena, "engine/%s_top.cpp", manifest->prefix), NULL};
    const char *const flags[] = {arena_printf(arena, "-DPREFIX=%s", manifest->prefix),
                                 arena_printf(arena, "-DHEADER=\"%s.h\"", manifest->prefix), NULL};
    struct card_frame frame = {request, result, ARENA_NEW(arena, const float *, (size_t)manifest->output_count),
                               .phases = ARENA_NEW(arena, struct profile_phase, (size_t)manifest->group_count)};
    const struct fpga_request run = {
        .folder = request->folder,
        .chip = &manifest->chip,
        .kernel_sources = kernel,
        .host_sources = host_sources(arena, request->folder),
        .context = &frame,
        .timing = request->timing,
        .step_limit =
            min_i64(manifest->estimated_cycles + LEAST_CYCLES, INT64_MAX / 4 / STEPS_PER_CYCLE) * STEPS_PER_CYCLE,
        .is_brief = manifest->estimated_cycles < BRIEF_CYCLES,
        .is_mapped = true,
        .data_file = "weights.bin",
        .driver = {"network_driver.c", flags, driver_services},
    };
    struct fpga_result outcome;

    *result = (struct run_result){.outputs = frame.outputs};
    if (!fpga_run(arena, diag, &run, &outcome))
        return false;
    for (int i = 0; i < manifest->output_count; i++)
        if (!frame.outputs[i])
            return DIAG_FAIL(diag, NOWHERE, "the project has fewer outputs than its plan.json lists");
    result->record = request->self_test ? outcome.output : NULL;
    if (outcome.profile && !request->self_test) {
        result->profile = frame_profile(arena, outcome.profile, &frame);
        result->time_kind = TIME_MODELLED;
        result->milliseconds = profile_milliseconds(result->profile);
    }
    return true;
}
