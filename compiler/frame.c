#include "compiler/frame.h"

#include "frontend/darknet/darknet.h"
#include "ir/layout.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum { MOST_SCENE_BOXES = 1 << 20 };

struct input_file {
    const char *path, *bytes;
    size_t size;
};

static bool read_tensor(const struct session *session, struct input_file file, struct shape shape, struct frame *frame)
{
    const struct location where = {.source = &(struct source){.path = file.path}};
    const float *planar = (const float *)file.bytes;
    const int64_t count = shape_elements(shape);

    if (file.size != (size_t)count * sizeof *planar) {
        diag_error(session->diag, where, "the file has %zu bytes, and a %dx%dx%d input needs %zu", file.size,
                   shape.cols, shape.rows, shape.channels, (size_t)count * sizeof *planar);
        diag_hint(session->diag, "a .f32 file is bare float32, channel by channel, at the network's own size");
        return false;
    }
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(planar[i]))
            return DIAG_FAIL(session->diag, where, "number %" PRId64 ", counted from 0, is not finite", i);
    frame->input = layout_from_planar(session->arena, planar, shape);
    return true;
}

/* Resizing is linear, so the high and the low bytes of deep samples can be resized apart and then added. */
static void add_resized_bytes(struct arena *arena, const struct frame *frame, int byte, float *input)
{
    const struct rt_scene_format *format = &frame->image.format;
    const struct rt_placement *place = &frame->placement;
    const size_t count = (size_t)place->rows * (size_t)place->cols * (size_t)format->channels;
    const float weight = (float)(UINT8_MAX << byte * CHAR_BIT) / (float)format->white;
    struct rt_image image = {frame->image.samples, format->width, format->height, format->channels,
                             format->width * format->channels};
    float *resized = ARENA_NEW(arena, float, count);

    if (format->sample_bytes > 1) {
        uint8_t *bytes = ARENA_NEW(arena, uint8_t, image_sample_count(format));

        for (size_t i = 0; i < image_sample_count(format); i++)
            bytes[i] = (uint8_t)(image_sample(&frame->image, i) >> byte * CHAR_BIT);
        image.pixels = bytes;
    }
    rt_resize(&image, place, 0, place->rows, resized,
              ARENA_NEW(arena, float, (size_t)RT_RESIZE_SCRATCH_FLOATS(place->cols, format->channels)));
    for (size_t i = 0; i < count; i++) {
        const int row = (int)(i / (size_t)format->channels / (size_t)place->cols) - place->top;
        const int col = (int)(i / (size_t)format->channels % (size_t)place->cols) - place->left;
        const bool inside = row >= 0 && row < place->height && col >= 0 && col < place->width;

        input[i] = inside ? input[i] + resized[i] * weight : resized[i];
    }
}

static void resize(const struct manifest *manifest, const char *fit, struct frame *frame, float *input)
{
    const struct rt_image size = {.width = frame->image.format.width, .height = frame->image.format.height};

    frame->placement = rt_place_image(&size, manifest->input.cols, manifest->input.rows,
                                      fit ? strcmp(fit, "letterbox") == 0 : manifest->letterbox);
    for (int byte = 0; byte < frame->image.format.sample_bytes; byte++) {
        struct arena scratch = {0};

        add_resized_bytes(&scratch, frame, byte, input);
        arena_free(&scratch);
    }
}

/* Feeds a scene from the image until it has a frame. */
static void feed_scene(struct rt_scene *scene, const struct image *image)
{
    const int row_bytes = image_row_bytes(image);

    rt_scene_feed(scene, (const char *)image->samples + (size_t)scene->next_row * (size_t)row_bytes,
                  image->format.height - scene->next_row, row_bytes);
}

static bool start_scene(const struct session *session, struct location where, struct shape shape, struct frame *frame,
                        float *input)
{
    const struct options *options = session->options;
    const struct rt_scene_format *format = &frame->image.format;
    const bool windows = strcmp(options->fit, "windows") == 0;
    const int side = min_int(shape.rows, shape.cols), capacity = windows ? MOST_SCENE_BOXES : 1;
    const struct rt_scene_plan plan = {shape.cols, shape.rows, shape.channels,
                                       windows ? RT_SCENE_WINDOWS : RT_SCENE_DECIMATE,
                                       options->overlap >= 0 ? options->overlap : side / 3};
    struct rt_scene *scene = ARENA_NEW(session->arena, struct rt_scene, 1);

    if (plan.overlap >= side)
        return DIAG_FAIL(session->diag, NOWHERE, "--overlap must be less than the network's %d pixels", side);
    if (!rt_scene_start(scene, format, &plan, input,
                        arena_alloc(session->arena, (size_t)min_int(plan.rows, format->height),
                                    windows ? (size_t)image_row_bytes(&frame->image) : 0),
                        ARENA_NEW(session->arena, struct rt_detection, capacity), capacity))
        return DIAG_FAIL(session->diag, where,
                         "--fit %s takes a scene of up to %d pixels a side, and a network of 1 or 3 channels; these "
                         "are %dx%d and %d",
                         options->fit, RT_SCENE_LARGEST, format->width, format->height, shape.channels);
    feed_scene(scene, &frame->image);
    frame->windows = windows ? scene : NULL;
    return true;
}

bool frame_next_window(const struct frame *frame, const struct rt_detection *boxes, int count)
{
    if (!frame->windows)
        return false;
    rt_scene_add(frame->windows, boxes, count);
    feed_scene(frame->windows, &frame->image);
    return !rt_scene_is_done(frame->windows);
}

static bool read_image(const struct session *session, const struct manifest *manifest, struct frame *frame)
{
    const char *path = session->options->frame_path, *fit = session->options->fit;
    const struct location where = {.source = &(struct source){.path = path}};
    const bool is_scene = fit && (strcmp(fit, "decimate") == 0 || strcmp(fit, "windows") == 0);

    if (manifest->input.channels > MOST_IMAGE_CHANNELS) {
        diag_error(session->diag, where, "the network takes %d channels, which no image has", manifest->input.channels);
        diag_hint(session->diag, "give it raw float32 in a file whose name ends in .f32");
        return false;
    }
    if (!image_read(session->arena, session->diag, path, is_scene ? GREY_OR_RGB : manifest->input.channels,
                    &frame->image))
        return false;
    float *input = ARENA_NEW(session->arena, float, (size_t)shape_elements(manifest->input));
    frame->input = input;
    if (is_scene)
        return start_scene(session, where, manifest->input, frame, input);
    resize(manifest, fit, frame, input);
    return true;
}

bool frame_read(const struct session *session, const struct manifest *manifest, struct frame *frame)
{
    const struct shape shape = manifest->input;
    struct input_file file = {.path = session->options->frame_path};

    *frame = (struct frame){.placement = {shape.cols, shape.rows, 0, 0, shape.cols, shape.rows}};
    if (!file.path) {
        frame->input = darknet_random_input(session->arena, shape);
        return true;
    }
    if (!has_extension(file.path, ".f32"))
        return read_image(session, manifest, frame);
    file.bytes = file_read(session->arena, session->diag, file.path, INT32_MAX, &file.size);
    return file.bytes && read_tensor(session, file, shape, frame);
}
