/* A network's API, wherever its groups run. */
#define _POSIX_C_SOURCE 200809L

#include "runtime/host/network/network.h"

#include "runtime/blob.h"
#include "runtime/self_test.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

uint64_t rt_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static enum rt_status read_blob(const struct rt_outline *outline, char *blob, const char *path)
{
    static const enum rt_status statuses[] = {[RT_BLOB_GOOD] = RT_OK,
                                              [RT_BLOB_NOT_A_BLOB] = RT_ERROR_NOT_A_BLOB,
                                              [RT_BLOB_OTHER_LAYOUT] = RT_ERROR_OTHER_BLOB,
                                              [RT_BLOB_DAMAGED] = RT_ERROR_DAMAGED_BLOB};
    const int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return RT_ERROR_FILE;
    const ssize_t bytes = pread(file, blob, outline->blob_bytes, (off_t)outline->blob_offset);
    const int reason = bytes < 0 ? errno : 0;

    close(file);
    errno = reason;
    if (bytes < 0)
        return RT_ERROR_FILE;
    memset(blob + bytes, 0, outline->blob_bytes - (size_t)bytes);

    const enum rt_status status = statuses[rt_blob_check(blob, outline->blob_layout, outline->blob_bytes)];
    return status == RT_OK && (size_t)bytes < outline->blob_bytes ? RT_ERROR_DAMAGED_BLOB : status;
}

enum rt_status rt_open(int id, const char *weights_path, int option, struct rt_network **network)
{
    struct rt_network *opened = NULL;

    if (!network)
        return RT_ERROR_ARGUMENT;
    *network = NULL;
    if (id < 0 || id >= rt_model_count || !weights_path || option < 0)
        return RT_ERROR_ARGUMENT;

    enum rt_status status = rt_runner_create(rt_models[id], option, &opened);
    if (status == RT_OK && !(opened->record = malloc(RT_RECORD_BYTES(opened->outline->group_count))))
        status = RT_ERROR_MEMORY;
    if (status == RT_OK)
        status = read_blob(opened->outline, opened->blob, weights_path);
    if (status == RT_OK)
        status = rt_runner_start(opened, option);
    if (status == RT_OK)
        *network = opened;
    else
        rt_close(opened);
    return status;
}

void rt_close(struct rt_network *network)
{
    if (!network)
        return;
    rt_runner_stop(network);
    free(network->record);
    free(network->blob);
    free(network);
}

struct rt_tensor rt_input(struct rt_network *network)
{
    if (!network)
        return (struct rt_tensor){0};
    network->placement = (struct rt_placement){0};
    return (struct rt_tensor){network->input, network->outline->rows, network->outline->cols,
                              network->outline->channels};
}

enum rt_status rt_set_image(struct rt_network *network, const struct rt_image *image)
{
    if (!network || !image || !image->pixels || image->width < 1 || image->height < 1 ||
        image->channels != network->outline->channels || image->row_bytes / image->channels < image->width)
        return RT_ERROR_ARGUMENT;
    network->placement =
        rt_place_image(image, network->outline->cols, network->outline->rows, network->outline->letterbox);
    rt_runner_resize(network, image);
    return RT_OK;
}

static int has_group(const struct rt_network *network, int group)
{
    return network && group >= 0 && group < network->outline->group_count;
}

enum rt_status rt_run_group(struct rt_network *network, int group)
{
    return has_group(network, group) ? rt_runner_run(network, group) : RT_ERROR_ARGUMENT;
}

enum rt_status rt_fetch_result(struct rt_network *network, int group)
{
    return has_group(network, group) ? rt_runner_fetch(network, group) : RT_ERROR_ARGUMENT;
}

const void *rt_arena(const struct rt_network *network)
{
    return network ? network->arena : NULL;
}

enum rt_status rt_run(struct rt_network *network)
{
    enum rt_status status = network ? RT_OK : RT_ERROR_ARGUMENT;

    for (int group = 0; status == RT_OK && group < network->outline->group_count; group++)
        status = rt_run_group(network, group);
    return status;
}

struct rt_tensor rt_output(const struct rt_network *network, int index)
{
    if (!network || index < 0 || index >= network->outline->output_count)
        return (struct rt_tensor){0};

    const struct rt_output *output = &network->outline->outputs[index];
    return (struct rt_tensor){(float *)(network->arena + output->offset), output->rows, output->cols, output->channels};
}

enum rt_status rt_detect(const struct rt_network *network, float threshold, float nms, struct rt_candidates *found)
{
    if (!network || !found || !found->items || found->capacity < 1 || !(threshold >= 0 && nms >= 0))
        return RT_ERROR_ARGUMENT;
    const struct rt_outline *outline = network->outline;

    rt_candidates_start(found, found->items, found->capacity);
    rt_decode_outputs(outline->outputs, outline->output_count, network->arena, 0, 1, threshold, found);
    rt_suppress(found, rt_last_head(outline->outputs, outline->output_count), nms);
    if (network->placement.cols > 0)
        rt_boxes_to_image(&network->placement, found->items, found->count);
    return RT_OK;
}

int rt_self_test(struct rt_network *network, FILE *record)
{
    if (!network || !record)
        return 0;
    const struct rt_tensor input = rt_input(network);
    struct rt_record line;

    rt_test_input(input.values, input.rows, input.cols, input.channels);
    rt_runner_warm_up(network);
    rt_record_start(&line, network->record, RT_RECORD_BYTES(network->outline->group_count), network->blob, "ns");
    for (int group = 0; group < network->outline->group_count; group++) {
        const uint64_t start = rt_nanoseconds();
        const enum rt_status status = rt_run_group(network, group);

        if (status != RT_OK) {
            fprintf(record, "%s\n", rt_status_text(status));
            return 0;
        }
        rt_record_time(&line, rt_nanoseconds() - start);
    }
    for (int index = 0; index < network->outline->output_count; index++)
        rt_record_check(&line, index, rt_output(network, index).values);
    const int passed = rt_record_finish(&line);

    fprintf(record, "%s", network->record);
    return passed;
}
