/* One frame of a network on the virtual MLU. Kernels are matched to the plan's groups by name, and their first three
 * pointers are taken to be the arena, the input and the weights. */
#include "sim/bang/run.h"

#include "runtime/bang/mlu_half.h"
#include "runtime/bang/mlu_network.h"
#include "runtime/self_test.h"
#include "sim/bang/machine.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { ARENA_ARGUMENT, INPUT_ARGUMENT, BLOB_ARGUMENT, MOST_DETECTIONS = 1 << 16 };

struct frame {
    struct mlu_project project;
    const struct run_request *request;
    struct run_result *result;
    int64_t blob_bytes;
    const struct mlu_launch *launch; /* that is running, if it is a group's */
    int group;
    bool writes_output;
};

static int64_t bytes_of(const struct manifest_tensor *tensor)
{
    return shape_elements(tensor->shape) * element_bytes(tensor->type);
}

static uint8_t *group_output(const struct frame *frame)
{
    const struct manifest_tensor *output = &frame->request->manifest->groups[frame->group].output;

    return mlu_gdram(frame->project.mlu, frame->launch->pointers[ARENA_ARGUMENT] + (uint32_t)output->offset,
                     bytes_of(output));
}

/* An output lives to the end, so it is the last tensor to be written at its offset. */
static bool writes_output(const struct manifest *manifest, int group)
{
    const int64_t offset = manifest->groups[group].output.offset;
    bool is_output = false;

    for (int i = 0; i < manifest->output_count; i++)
        is_output |= manifest->outputs[i].tensor.offset == offset;
    for (int i = group + 1; i < manifest->group_count; i++)
        is_output &= manifest->groups[i].output.offset != offset;
    return is_output;
}

static void bind_buffers(const struct frame *frame)
{
    static const char *const arrays[ROLE_COUNT] = {
        [ROLE_TILES] = "nram", [ROLE_FILTERS] = "wram", [ROLE_STAGING] = "sram"};
    const struct manifest *manifest = frame->request->manifest;

    for (const struct manifest_buffer *buffer = manifest->buffers; buffer < manifest->buffers + manifest->buffer_count;
         buffer++) {
        if (frame->group < buffer->first_group || frame->group >= buffer->end_group)
            continue;
        if (buffer->memory == manifest->chip.roles[ROLE_EXTERNAL])
            mlu_bind(frame->project.mlu, buffer->name, NULL, frame->launch->pointers[ARENA_ARGUMENT] + buffer->offset,
                     buffer->bytes);
        for (int role = 0; role < ROLE_COUNT; role++)
            if (arrays[role] && buffer->memory == manifest->chip.roles[role])
                mlu_bind(frame->project.mlu, buffer->name, project_name(&frame->project, arrays[role]), buffer->offset,
                         buffer->bytes);
    }
}

/* -1 if the kernel is no group's. */
static int group_of(struct arena *arena, const struct manifest *manifest, const char *kernel)
{
    const char *prefix = arena_printf(arena, "%s_", manifest->prefix);

    for (int i = 0; i < manifest->group_count && starts_with(kernel, prefix); i++) {
        const char *name = kernel + strlen(prefix);

        if (starts_with(name, manifest->groups[i].name) &&
            strcmp(name + strlen(manifest->groups[i].name), "_task") == 0)
            return i;
    }
    return -1;
}

static void name_phases(struct arena *arena, const struct manifest *manifest, struct profile *profile)
{
    for (struct profile_phase *phase = profile->phases; phase < profile->phases + profile->phase_count; phase++) {
        const int group = group_of(arena, manifest, phase->name);

        phase->name = group < 0 ? phase->name : manifest->groups[group].name;
    }
}

/* A self-test runs the same frame twice. */
static void keep_one_frame(struct profile *profile)
{
    const int phases = profile->phase_count / 2;

    profile->phase_count = phases;
    while (profile->event_count > 0 && profile->events[profile->event_count - 1].phase >= phases)
        profile->event_count--;
}

static void start_group(void *context, const struct mlu_launch *launch)
{
    struct frame *frame = context;
    const struct manifest *manifest = frame->request->manifest;

    frame->group = group_of(frame->project.arena, manifest, launch->name);
    frame->launch = frame->group >= 0 && launch->pointer_count > BLOB_ARGUMENT ? launch : NULL;
    if (!frame->launch)
        return;
    frame->writes_output = writes_output(manifest, frame->group);
    bind_buffers(frame);
    /* What an earlier tensor left here must not pass for a result. */
    if (group_output(frame))
        memory_mark(group_output(frame), (size_t)bytes_of(&manifest->groups[frame->group].output), 0, BYTE_WRITTEN);
}

static void count_traffic(void *context, uint32_t address, int64_t bytes, bool writes)
{
    struct frame *frame = context;
    const struct manifest *manifest = frame->request->manifest;
    const int64_t input_bytes = shape_elements(manifest->input) * element_bytes(manifest->outputs[0].tensor.type);

    if (frame->launch && address - frame->launch->pointers[BLOB_ARGUMENT] < frame->blob_bytes)
        frame->result->weight_bytes += bytes;
    else if (!frame->launch ||
             (address - frame->launch->pointers[INPUT_ARGUMENT] >= input_bytes && !(writes && frame->writes_output)))
        frame->result->activation_bytes += bytes;
}

static void show_group(void *context)
{
    const struct frame *frame = context;
    const struct manifest_tensor *output = &frame->request->manifest->groups[frame->group].output;
    const int64_t count = shape_elements(output->shape);
    struct arena arena = {0};
    float *values = ARENA_NEW(&arena, float, (size_t)count);

    widen((struct operand){.element = element_bytes(output->type), .is_integer = is_integer(output->type)},
          group_output(frame), count, values, 1);
    frame->request->observe(frame->request->context, frame->group, values);
    arena_free(&arena);
}

static void finish_group(void *context, const struct mlu_launch *launch)
{
    struct frame *frame = context;

    if (frame->launch == launch && frame->request->observe && group_output(frame))
        core_call_host(show_group, frame);
}

/* Read straight into the virtual host, since it may be large. */
static device_pointer load_weights(struct frame *frame)
{
    const char *path = path_join(frame->project.arena, frame->request->folder, "weights.bin");
    FILE *stream = fopen(path, "rb");
    device_pointer pointer = 0;
    struct stat status;
    void *data = NULL;

    errno = stream ? EIO : errno;
    if (stream && fstat(fileno(stream), &status) == 0) {
        frame->blob_bytes = status.st_size;
        pointer = project_share(&frame->project, NULL, (size_t)status.st_size, &data);
    }
    if (!data || fread(data, 1, (size_t)frame->blob_bytes, stream) != (size_t)frame->blob_bytes) {
        diag_error(frame->project.diag, NOWHERE, "cannot read %s: %s", path, strerror(errno));
        pointer = 0;
    }
    if (stream)
        fclose(stream);
    return pointer;
}

static bool report_overflow(const struct frame *frame, device_pointer context)
{
    const struct mlu_project *project = &frame->project;
    const struct manifest *manifest = frame->request->manifest;
    const char *where = "the input";
    int layer;

    if (!MLU_CALL(project->mlu, project_name(project, "overflowing_layer"), &layer, {.pointer = context}))
        return false;
    for (const struct manifest_group *group = manifest->groups + manifest->group_count; group-- > manifest->groups;)
        if (group->first_layer == layer)
            where = group->last_layer == layer ? arena_printf(project->arena, "layer %d", layer)
                                               : arena_printf(project->arena, "layers %d-%d", layer, group->last_layer);
    diag_error(project->diag, NOWHERE, "a value in %s is beyond the range of f16, which ends at %g", where,
               RT_LARGEST_HALF);
    diag_hint(project->diag, "use --precision f32");
    return false;
}

static bool collect_outputs(const struct frame *frame, const float *values)
{
    const struct manifest *manifest = frame->request->manifest;
    struct arena *arena = frame->project.arena;

    frame->result->outputs = ARENA_NEW(arena, const float *, (size_t)manifest->output_count);
    for (int i = 0; i < manifest->output_count; i++) {
        const size_t count = (size_t)shape_elements(manifest->outputs[i].tensor.shape), bytes = count * sizeof(float);

        if (memory_find((const uint8_t *)values, bytes, BYTE_WRITTEN, BYTE_WRITTEN) < bytes)
            return DIAG_FAIL(frame->project.diag, NOWHERE, "part of the output of layer %d was never written",
                             manifest->outputs[i].tensor.layer);
        frame->result->outputs[i] = memcpy(ARENA_NEW(arena, float, count), values, bytes);
        values += count;
    }
    return true;
}

static bool detect(const struct frame *frame, device_pointer outputs)
{
    const struct mlu_project *project = &frame->project;
    struct rt_detections *found,
        settings = {frame->request->threshold, frame->request->nms, .capacity = MOST_DETECTIONS};
    const struct rt_detection *items;
    const device_pointer list = project_share(project, NULL, MOST_DETECTIONS * sizeof *items, &items);

    memcpy(&settings.items, &list, sizeof list);
    const union value arguments[] = {{.i64 = frame->request->manifest->id},
                                     {.pointer = outputs},
                                     {.pointer = project_share(project, &settings, sizeof settings, &found)}};
    if (!items || !found || !project_call(project, "detect", arguments, COUNT_OF(arguments)))
        return false;
    const size_t count = (size_t)min_int(max_int(found->count, 0), MOST_DETECTIONS);

    frame->result->detections =
        memcpy(ARENA_NEW(project->arena, struct rt_detection, count), items, count * sizeof *items);
    frame->result->detection_count = (int)count;
    frame->result->truncated = found->truncated;
    return true;
}

/* A wrong result is in the record, for the caller to report. */
static bool run_self_test(const struct frame *frame, device_pointer context, device_pointer weights)
{
    const struct mlu_project *project = &frame->project;
    const int capacity = RT_RECORD_BYTES(frame->request->manifest->group_count);
    const char *text;
    const device_pointer record = project_share(project, NULL, (size_t)capacity + 1, &text);
    int status;

    if (!record || !MLU_CALL(project->mlu, project_name(project, "self_test"), &status, {.pointer = context},
                             {.pointer = weights}, {.pointer = record}, {.i64 = capacity}))
        return false;
    frame->result->record = arena_copy_text(project->arena, text, strnlen(text, (size_t)capacity));
    return (status == RT_TEST_FAILED || project_succeeded(project, "self_test", status)) &&
           project_destroy(project, context);
}

static bool run_frame(struct frame *frame)
{
    const struct mlu_project *project = &frame->project;
    const struct manifest *manifest = frame->request->manifest;
    const device_pointer *context;
    device_pointer outputs = 0;
    size_t output_bytes = 0;
    int status;

    for (int i = 0; i < manifest->output_count; i++)
        output_bytes += (size_t)shape_elements(manifest->outputs[i].tensor.shape) * sizeof(float);
    const float *values = mlu_host_memory(project->mlu, output_bytes, true, &outputs);
    const device_pointer handle = project_share(project, NULL, sizeof *context, &context),
                         weights = load_weights(frame);
    const device_pointer input =
        project_share(project, frame->request->input, (size_t)shape_elements(manifest->input) * sizeof(float), NULL);
    const union value creation[] = {{.pointer = handle},
                                    {.i64 = frame->request->manifest->id},
                                    {.pointer = weights},
                                    {.i64 = frame->blob_bytes},
                                    {.pointer = 0}};

    if (!values || !handle || !weights || !input || !project_call(project, "create", creation, COUNT_OF(creation)))
        return false;
    if (frame->request->self_test)
        return run_self_test(frame, *context, weights);
    if (!MLU_CALL(project->mlu, project_name(project, "run"), &status, {.pointer = *context}, {.pointer = input},
                  {.pointer = outputs}, {.i64 = 1}))
        return false;
    if (status == RT_OUT_OF_RANGE)
        return report_overflow(frame, *context);
    return project_succeeded(project, "run", status) && collect_outputs(frame, values) &&
           (frame->request->timing.mode == TIMING_ONLY || detect(frame, outputs)) && project_destroy(project, *context);
}

bool bang_run_network(struct arena *arena, struct diag *diag, const struct run_request *request,
                      struct run_result *result)
{
    struct frame frame = {{arena, diag, .prefix = request->manifest->prefix}, .request = request, .result = result};
    const struct mlu_setup setup = {&request->manifest->chip,
                                    request->folder,
                                    project_name(&frame.project, "kernels"),
                                    .is_brief = true,
                                    .observer = {&frame, start_group, count_traffic, finish_group},
                                    .timing = request->timing};

    *result = (struct run_result){.has_traffic = true};
    frame.project.mlu = mlu_open(arena, diag, &setup);
    if (!frame.project.mlu)
        return false;
    const bool succeeded = run_frame(&frame);

    struct profile *profile = mlu_profile(frame.project.mlu);

    if (profile) {
        if (request->self_test)
            keep_one_frame(profile);
        name_phases(arena, request->manifest, profile);
        result->profile = profile;
        result->time_kind = TIME_MODELLED;
        result->milliseconds = profile_milliseconds(profile);
    }
    if (request->timing.mode == TIMING_ONLY)
        result->outputs = NULL;
    mlu_close(frame.project.mlu);
    return succeeded;
}
