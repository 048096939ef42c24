#include "runtime/resize.h"

#include <stddef.h>

#define MARGIN_GREY 0.5f

enum { BLEND_LANES = 8 };

/* Whether each lane of a vector can be shifted by its own amount, without which a fourth lane is only more work. */
#if defined __AVX2__ || defined __ARM_NEON
#define SHIFTS_LANES 1
#else
#define SHIFTS_LANES 0
#endif

/* A point between two neighbouring source pixels. */
struct tap {
    int before, after;
    float weight; /* of `after` */
};

static int scaled_side(int side, int numerator, int denominator)
{
    const int scaled = (int)((int64_t)side * numerator / denominator);

    return scaled > 0 ? scaled : 1;
}

struct rt_placement rt_place_image(const struct rt_image *image, int cols, int rows, int letterbox)
{
    struct rt_placement placement;

    placement.cols = placement.width = cols;
    placement.rows = placement.height = rows;
    if (letterbox && (int64_t)cols * image->height < (int64_t)rows * image->width)
        placement.height = scaled_side(image->height, cols, image->width);
    else if (letterbox)
        placement.width = scaled_side(image->width, rows, image->height);
    placement.left = (cols - placement.width) / 2;
    placement.top = (rows - placement.height) / 2;
    return placement;
}

static float source_step(int source_size, int size)
{
    return size > 1 ? (float)(source_size - 1) / (float)(size - 1) : 0;
}

static inline struct tap tap_at(int index, float step, int source_size)
{
    const float position = (float)index * step;
    struct tap tap;

    tap.before = (int)position < source_size ? (int)position : source_size - 1;
    tap.after = tap.before + 1 < source_size ? tap.before + 1 : tap.before;
    tap.weight = position - (float)tap.before;
    return tap;
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Works three channels as one vector of four, for as long as the next pixel leaves room to overrun.
 * Yields the columns that are done. */
static int resize_triples(const uint8_t *restrict source, int source_width, float step, float *restrict out, int width)
{
    static const int shifts[4] = {0, 8, 16, 24};
    int col, lane;

    for (col = 0; col < width - 1; col++, out += 3) {
        const float position = (float)col * step;
        const int left = (int)position;
        uint32_t befores, afters;

        if (left + 2 >= source_width)
            break;
        befores = word_at(source + 3 * left);
        afters = word_at(source + 3 * left + 3);
        for (lane = 0; lane < 4; lane++) {
            const float before = (float)(int)(befores >> shifts[lane] & 255);
            const float after = (float)(int)(afters >> shifts[lane] & 255);

            out[lane] = before + (position - (float)left) * (after - before);
        }
    }
    return col;
}

static inline void resize_pixels(const uint8_t *restrict source, int source_width, int channels, float *restrict out,
                                 int width)
{
    const float step = source_step(source_width, width);
    int col = SHIFTS_LANES && channels == 3 ? resize_triples(source, source_width, step, out, width) : 0, channel;

    for (; col < width; col++) {
        const struct tap tap = tap_at(col, step, source_width);

        for (channel = 0; channel < channels; channel++) {
            const float before = source[tap.before * channels + channel];
            const float after = source[tap.after * channels + channel];

            out[col * channels + channel] = before + tap.weight * (after - before);
        }
    }
}

/* The usual channel counts are constants, so that the compiler unrolls them. */
static void resize_row(const struct rt_image *image, int row, float *out, int width)
{
    const uint8_t *source = image->pixels + (size_t)row * (size_t)image->row_bytes;

    if (image->channels == 3)
        resize_pixels(source, image->width, 3, out, width);
    else if (image->channels == 1)
        resize_pixels(source, image->width, 1, out, width);
    else
        resize_pixels(source, image->width, image->channels, out, width);
}

/* Dividing would take a DSP ten times as long as all the rest. White still comes out as exactly 1. */
static inline float blend(float upper, float lower, float weight)
{
    return (upper + weight * (lower - upper)) * (1.0f / 255);
}

/* In runs of fixed length, which compilers vectorise even at their most cautious. */
static void blend_rows(const float *restrict upper, const float *restrict lower, float weight, float *restrict out,
                       int count)
{
    int i, lane;

    for (i = 0; i + BLEND_LANES <= count; i += BLEND_LANES)
        for (lane = 0; lane < BLEND_LANES; lane++)
            out[i + lane] = blend(upper[i + lane], lower[i + lane], weight);
    for (; i < count; i++)
        out[i] = blend(upper[i], lower[i], weight);
}

static void fill_margin(float *out, int count)
{
    int i;

    for (i = 0; i < count; i++)
        out[i] = MARGIN_GREY;
}

/* The scratch holds the latest even and the latest odd source row, each resized once. */
static const float *resized_row(const struct rt_image *image, int row, int width, float *scratch, int *held)
{
    float *slot = scratch + (row & 1) * width * image->channels;

    if (held[row & 1] != row)
        resize_row(image, row, slot, width);
    held[row & 1] = row;
    return slot;
}

void rt_resize(const struct rt_image *image, const struct rt_placement *placement, int first_row, int end_row,
               float *input, float *scratch)
{
    const int total = placement->cols * image->channels, left = placement->left * image->channels;
    const int inside = placement->width * image->channels;
    const float step = source_step(image->height, placement->height);
    int held[2] = {-1, -1}, row;

    for (row = first_row; row < end_row; row++) {
        float *out = input + row * total;

        if (row >= placement->top && row < placement->top + placement->height) {
            const struct tap tap = tap_at(row - placement->top, step, image->height);
            const float *upper = resized_row(image, tap.before, placement->width, scratch, held);
            const float *lower = resized_row(image, tap.after, placement->width, scratch, held);

            fill_margin(out, left);
            blend_rows(upper, lower, tap.weight, out + left, inside);
            fill_margin(out + left + inside, total - left - inside);
        } else {
            fill_margin(out, total);
        }
    }
}

void rt_boxes_to_image(const struct rt_placement *placement, struct rt_detection *boxes, int count)
{
    const float zoom_x = (float)placement->cols / (float)placement->width;
    const float zoom_y = (float)placement->rows / (float)placement->height;
    int i;

    /* As in Darknet, the margin here is exactly half of what is left over, although the image lies on whole pixels. */
    for (i = 0; i < count; i++) {
        boxes[i].x = boxes[i].x * zoom_x - 0.5f * (zoom_x - 1);
        boxes[i].y = boxes[i].y * zoom_y - 0.5f * (zoom_y - 1);
        boxes[i].width *= zoom_x;
        boxes[i].height *= zoom_y;
    }
}
