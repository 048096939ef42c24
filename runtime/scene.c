#include "runtime/scene.h"

#include "runtime/maths.h"

#include <string.h>

/* Two windows may place one centre a little apart. Both then keep it, and suppression drops one. */
#define CENTRE_SLACK 4.0f

enum { RUN_PIXELS = 64 };

/* The windows along one axis. The last is moved back to end with the scene. */
struct axis {
    int scene, window, stride;
};

static struct axis axis_of(const struct rt_scene *scene, int down)
{
    struct axis axis;

    axis.scene = down ? scene->format.height : scene->format.width;
    axis.window = scene->plan.method == RT_SCENE_DECIMATE ? axis.scene : down ? scene->plan.rows : scene->plan.cols;
    axis.stride = scene->plan.method == RT_SCENE_DECIMATE ? axis.scene : axis.window - scene->plan.overlap;
    return axis;
}

static int window_count(struct axis axis)
{
    return 1 + (rt_max(axis.scene - axis.window, 0) + axis.stride - 1) / axis.stride;
}

static int window_start(struct axis axis, int index)
{
    return rt_min(index * axis.stride, rt_max(axis.scene - axis.window, 0));
}

static int row_bytes_of(const struct rt_scene_format *format)
{
    return format->width * format->channels * format->sample_bytes;
}

/* Of one channel, over the pixels [first, end) of a row. */
RT_INLINE uint32_t sum_samples(const struct rt_scene_format *format, const void *row, int channel, int first, int end)
{
    const int step = format->channels;
    uint32_t sum = 0;
    int i;

    if (format->sample_bytes == 1)
        for (i = first; i < end; i++)
            sum += ((const uint8_t *)row)[i * step + channel];
    else
        for (i = first; i < end; i++)
            sum += ((const uint16_t *)row)[i * step + channel];
    return sum;
}

RT_INLINE uint32_t sample_at(const struct rt_scene_format *format, const void *row, int channel, int pixel)
{
    const int index = pixel * format->channels + channel;

    return format->sample_bytes == 1 ? ((const uint8_t *)row)[index] : ((const uint16_t *)row)[index];
}

/* Up to RUN_PIXELS of one of the scene's channels, on their way to the input's columns from `col` on. */
struct run {
    int channel, col, count;
    float levels[RUN_PIXELS];
};

static void add_run(const struct rt_scene *scene, const struct run *run, int row, float weight)
{
    static const float luma[3] = {0.299f, 0.587f, 0.114f};
    const int step = scene->plan.channels, is_alike = scene->format.channels == step, count = run->count;
    const float factor = scene->format.channels > step ? luma[run->channel] * weight : weight;
    const float *restrict levels = run->levels;
    int channel, i;

    for (channel = is_alike ? run->channel : 0; channel < (is_alike ? run->channel + 1 : step); channel++) {
        float *restrict out = scene->input + (row * scene->plan.cols + run->col) * step + channel;

        for (i = 0; i < count; i++)
            out[i * step] += levels[i] * factor;
    }
}

/* On a grid of width x cols units, a scene's pixel is `cols` units wide and the input's is `width`. The edge between
 * two of the input's pixels is stepped along, since a DSP divides slowly. */
static void sum_areas(const struct rt_scene *scene, const void *row, struct run *run)
{
    const struct rt_scene_format format = scene->format;
    const int cols = scene->plan.cols, whole_step = format.width / cols, part_step = format.width % cols;
    const int channel = run->channel, count = run->count;
    int pixel = run->col * format.width / cols, part = run->col * format.width % cols, i;
    uint32_t before_edge = sample_at(&format, row, channel, pixel) * (uint32_t)part;

    for (i = 0; i < count; i++) {
        const int carry = part + part_step >= cols, end = pixel + whole_step + carry;
        const uint32_t area = sum_samples(&format, row, channel, pixel, end) * (uint32_t)cols - before_edge;

        pixel = end;
        part += part_step - (carry ? cols : 0);
        before_edge = sample_at(&format, row, channel, rt_min(pixel, format.width - 1)) * (uint32_t)part;
        run->levels[i] = (float)(int32_t)(area + before_edge);
    }
}

/* Down the scene, the grid is of height x rows units. */
static void decimate_row(struct rt_scene *scene, const void *row)
{
    const struct rt_scene_format *format = &scene->format;
    const int top = scene->next_row * scene->plan.rows, bottom = top + scene->plan.rows,
              first_out = top / format->height;
    const float unit = 1.0f / ((float)format->width * (float)format->height * (float)format->white);
    struct run run;
    int out;

    for (run.col = 0; run.col < scene->plan.cols; run.col += RUN_PIXELS) {
        run.count = rt_min(RUN_PIXELS, scene->plan.cols - run.col);
        for (run.channel = 0; run.channel < format->channels; run.channel++) {
            sum_areas(scene, row, &run);
            for (out = first_out; out * format->height < bottom; out++)
                add_run(scene, &run, out,
                        (float)(rt_min((out + 1) * format->height, bottom) - rt_max(out * format->height, top)) * unit);
        }
    }
}

/* The band is a ring of rows. */
static uint8_t *band_row(const struct rt_scene *scene, int row)
{
    return scene->band + row % scene->plan.rows * row_bytes_of(&scene->format);
}

static void clear_input(const struct rt_scene *scene)
{
    memset(scene->input, 0, (size_t)scene->plan.rows * scene->plan.cols * scene->plan.channels * sizeof(float));
}

/* What lies beyond a scene that is smaller than a window is black, as a calm sea is. */
static void cut_window(struct rt_scene *scene)
{
    const struct rt_scene_format format = scene->format;
    const int top = window_start(axis_of(scene, 1), scene->window_row);
    const int left = window_start(axis_of(scene, 0), scene->window_col), cols = rt_min(scene->plan.cols, format.width);
    const float unit = 1.0f / (float)format.white;
    struct run run;
    int row, i;

    clear_input(scene);
    for (row = 0; row < rt_min(scene->plan.rows, format.height); row++) {
        const uint8_t *samples = band_row(scene, top + row);

        for (run.col = 0; run.col < cols; run.col += RUN_PIXELS) {
            run.count = rt_min(RUN_PIXELS, cols - run.col);
            for (run.channel = 0; run.channel < format.channels; run.channel++) {
                for (i = 0; i < run.count; i++)
                    run.levels[i] = (float)(int32_t)sample_at(&format, samples, run.channel, left + run.col + i);
                add_run(scene, &run, row, unit);
            }
        }
    }
}

static int is_within(int value, int low, int high)
{
    return value >= low && value <= high;
}

int rt_scene_start(struct rt_scene *scene, const struct rt_scene_format *format, const struct rt_scene_plan *plan,
                   float *input, void *band, struct rt_detection *boxes, int capacity)
{
    if (!scene || !format || !plan || !input || !boxes || capacity < 1 ||
        !is_within(format->width, 1, RT_SCENE_LARGEST) || !is_within(format->height, 1, RT_SCENE_LARGEST) ||
        !is_within(plan->cols, 1, RT_SCENE_LARGEST) || !is_within(plan->rows, 1, RT_SCENE_LARGEST) ||
        (format->channels != 1 && format->channels != 3) || (plan->channels != 1 && plan->channels != 3) ||
        !is_within(format->sample_bytes, 1, 2) || format->white < 1)
        return 0;
    if (plan->method != RT_SCENE_DECIMATE &&
        (plan->method != RT_SCENE_WINDOWS || !band || !is_within(plan->overlap, 0, rt_min(plan->rows, plan->cols) - 1)))
        return 0;
    scene->next_row = scene->window_row = scene->window_col = 0;
    scene->format = *format;
    scene->plan = *plan;
    scene->input = input;
    scene->band = (uint8_t *)band;
    rt_candidates_start(&scene->found, boxes, capacity);
    clear_input(scene);
    return 1;
}

int rt_scene_is_done(const struct rt_scene *scene)
{
    return scene->window_row == window_count(axis_of(scene, 1));
}

int rt_scene_has_frame(const struct rt_scene *scene)
{
    const struct axis down = axis_of(scene, 1);

    return !rt_scene_is_done(scene) &&
           scene->next_row == rt_min(window_start(down, scene->window_row) + down.window, down.scene);
}

int rt_scene_feed(struct rt_scene *scene, const void *strip, int rows, int row_bytes)
{
    const uint8_t *row = (const uint8_t *)strip;
    int taken;

    for (taken = 0; taken < rows && scene->next_row < scene->format.height && !rt_scene_has_frame(scene); taken++) {
        if (scene->plan.method == RT_SCENE_DECIMATE)
            decimate_row(scene, row);
        else
            memcpy(band_row(scene, scene->next_row), row, (size_t)row_bytes_of(&scene->format));
        row += row_bytes;
        scene->next_row++;
    }
    if (taken > 0 && scene->plan.method == RT_SCENE_WINDOWS && rt_scene_has_frame(scene))
        cut_window(scene);
    return taken;
}

/* Turns a centre and a size into fractions of the scene. Returns whether this window answers for that centre. */
static int place_in_scene(struct axis axis, int index, float *centre, float *size)
{
    const int start = window_start(axis, index);
    const float at = (float)start + *centre * (float)axis.window;
    const float low = 0.5f * (float)(window_start(axis, index - 1) + axis.window + start) - CENTRE_SLACK;
    const float high = 0.5f * (float)(start + axis.window + window_start(axis, index + 1)) + CENTRE_SLACK;

    *centre = at / (float)axis.scene;
    *size *= (float)axis.window / (float)axis.scene;
    if (axis.window > axis.scene)
        return at < (float)axis.scene;
    return (index == 0 || at >= low) && (index + 1 == window_count(axis) || at < high);
}

void rt_scene_add(struct rt_scene *scene, const struct rt_detection *boxes, int count)
{
    const struct axis across = axis_of(scene, 0), down = axis_of(scene, 1);
    int i;

    if (!rt_scene_has_frame(scene))
        return;
    for (i = 0; i < count; i++) {
        struct rt_detection box = boxes[i];

        if (place_in_scene(across, scene->window_col, &box.x, &box.width) &&
            place_in_scene(down, scene->window_row, &box.y, &box.height))
            rt_candidates_add(&scene->found, &box);
    }
    if (++scene->window_col < window_count(across)) {
        cut_window(scene);
    } else {
        scene->window_col = 0;
        scene->window_row++;
    }
}
