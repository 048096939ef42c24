#include "runtime/scene.h"
#include "support/integers.h"
#include "tests/harness.h"

#include <math.h>

enum { MOST_BOXES = 4096 };

struct trial {
    struct rt_scene_format format;
    struct rt_scene_plan plan;
    uint16_t *levels;
    uint8_t *samples;
    float *input;
    struct rt_scene scene;
    uint64_t state;
};

static void start(struct trial *trial)
{
    const struct rt_scene_format *format = &trial->format;
    const size_t count = (size_t)format->width * format->height * format->channels;

    trial->samples = format->sample_bytes == 2 ? (uint8_t *)trial->levels : ARENA_NEW(test_arena, uint8_t, count);
    for (size_t i = 0; format->sample_bytes == 1 && i < count; i++)
        trial->samples[i] = (uint8_t)trial->levels[i];
    trial->input = ARENA_NEW(test_arena, float, (size_t)trial->plan.rows * trial->plan.cols * trial->plan.channels);
    REQUIRE(rt_scene_start(&trial->scene, format, &trial->plan, trial->input,
                           arena_alloc(test_arena, (size_t)RT_SCENE_BAND_BYTES(format, &trial->plan), 1),
                           ARENA_NEW(test_arena, struct rt_detection, MOST_BOXES), MOST_BOXES),
            "it was refused");
}

/* In strips of random heights. */
static bool next_frame(struct trial *trial)
{
    const int row_bytes = trial->format.width * trial->format.channels * trial->format.sample_bytes;

    while (!rt_scene_is_done(&trial->scene) && !rt_scene_has_frame(&trial->scene))
        rt_scene_feed(&trial->scene, trial->samples + (size_t)trial->scene.next_row * row_bytes,
                      min_int(random_between(&trial->state, 1, 9), trial->format.height - trial->scene.next_row),
                      row_bytes);
    return rt_scene_has_frame(&trial->scene);
}

/* The mean of a picture in which every pixel is repeated rows x cols times, so that areas are whole numbers of them. */
static double mean_of_area(const struct trial *trial, int row, int col, int channel)
{
    const struct rt_scene_format *format = &trial->format;
    double sum = 0;

    for (int y = row * format->height; y < (row + 1) * format->height; y++) {
        for (int x = col * format->width; x < (col + 1) * format->width; x++) {
            const int pixel = y / trial->plan.rows * format->width + x / trial->plan.cols;

            sum += trial->levels[pixel * format->channels + channel % format->channels];
        }
    }
    return sum / format->width / format->height / format->white;
}

TEST(decimation_gives_the_mean_of_each_area)
{
    for (int seed = 0; seed < 60; seed++) {
        struct trial trial = {.state = (uint64_t)seed << 20};

        trial.format =
            (struct rt_scene_format){random_between(&trial.state, 1, 50), random_between(&trial.state, 1, 50),
                                     seed % 3 ? 1 : 3, 1 + seed % 2, seed % 2 ? 65535 : 255};
        trial.plan = (struct rt_scene_plan){random_between(&trial.state, 1, seed % 5 ? 9 : 150),
                                            random_between(&trial.state, 1, 9), 3, RT_SCENE_DECIMATE};
        trial.levels = ARENA_NEW(test_arena, uint16_t, 50 * 50 * 3);
        for (int i = 0; i < 50 * 50 * 3; i++)
            trial.levels[i] = (uint16_t)random_between(&trial.state, 0, trial.format.white);
        start(&trial);
        REQUIRE(next_frame(&trial), "seed %d gave no frame", seed);
        for (int i = 0; i < trial.plan.rows * trial.plan.cols * 3; i++)
            CHECK(fabs(trial.input[i] - mean_of_area(&trial, i / 3 / trial.plan.cols, i / 3 % trial.plan.cols, i % 3)) <
                      1e-5,
                  "seed %d, number %d", seed, i);
        rt_scene_add(&trial.scene, NULL, 0);
        CU_ASSERT(rt_scene_is_done(&trial.scene));
    }
}

TEST(a_wide_window_of_a_colour_scene_holds_its_luma)
{
    enum { WIDTH = 150, HEIGHT = 3 };
    struct trial trial = {{WIDTH, HEIGHT, 3, 1, 255},
                          {WIDTH, HEIGHT, 1, RT_SCENE_WINDOWS},
                          ARENA_NEW(test_arena, uint16_t, WIDTH * HEIGHT * 3)};

    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        trial.levels[i] = (uint16_t)random_between(&trial.state, 0, 255);
    start(&trial);
    REQUIRE(next_frame(&trial), "there is no frame");
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const uint16_t *rgb = trial.levels + 3 * i;

        CHECK(fabs(trial.input[i] - (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / 255) < 1e-6, "pixel %d", i);
    }
}

/* Reports each run of lit pixels on a row, however much of it is in view. */
static void detect_dashes(struct trial *trial)
{
    const int cols = trial->plan.cols, rows = trial->plan.rows;
    struct rt_detection boxes[MOST_BOXES];
    int count = 0;

    for (int row = 0; row < rows; row++) {
        for (int col = 0, length = 0; col <= cols; col++) {
            const bool lit = col < cols && trial->input[row * cols + col] > 0.5F;

            if (!lit && length > 0)
                boxes[count++] = (struct rt_detection){0,
                                                       0.9F,
                                                       ((float)col - (float)length / 2) / (float)cols,
                                                       ((float)row + 0.5F) / (float)rows,
                                                       (float)length / (float)cols,
                                                       1 / (float)rows};
            length = lit ? length + 1 : 0;
        }
    }
    rt_scene_add(&trial->scene, boxes, count);
}

TEST(windows_find_each_target_once_and_whole)
{
    enum { LENGTH = 16 };

    for (int seed = 0; seed < 30; seed++) {
        struct trial trial = {.state = (uint64_t)seed << 20, .plan = {64, 48, 1, RT_SCENE_WINDOWS, 2 * LENGTH}};
        const int width = random_between(&trial.state, LENGTH, 300), height = random_between(&trial.state, 1, 200);
        int *starts = ARENA_NEW(test_arena, int, height);

        trial.format = (struct rt_scene_format){width, height, 1, 1 + seed % 2, 255};
        trial.levels = ARENA_NEW(test_arena, uint16_t, (size_t)width * height);
        for (int row = 0; row < height; row++) {
            starts[row] = random_between(&trial.state, 0, width - LENGTH);
            for (int i = 0; i < LENGTH; i++)
                trial.levels[row * width + starts[row] + i] = 255;
        }
        start(&trial);
        while (next_frame(&trial))
            detect_dashes(&trial);
        rt_suppress(&trial.scene.found, NULL, 0.45F);
        CHECK(trial.scene.found.count == height, "seed %d: %d boxes for %d targets", seed, trial.scene.found.count,
              height);
        for (const struct rt_detection *box = trial.scene.found.items;
             box < trial.scene.found.items + trial.scene.found.count; box++)
            CHECK(fabsf(box->width * (float)width - LENGTH) < 0.01F &&
                      fabsf(box->x * (float)width - (float)starts[(int)(box->y * (float)height)] - LENGTH / 2.0F) <
                          0.01F,
                  "seed %d", seed);
    }
}

TEST(the_largest_scene_overflows_nothing)
{
    static uint16_t row[RT_SCENE_LARGEST];
    const struct rt_scene_format format = {RT_SCENE_LARGEST, RT_SCENE_LARGEST, 1, 2, UINT16_MAX};
    struct rt_scene scene;
    struct rt_detection box;
    float input[3 * 5];

    for (int i = 0; i < RT_SCENE_LARGEST; i++)
        row[i] = UINT16_MAX;
    CU_ASSERT(
        rt_scene_start(&scene, &format, &(struct rt_scene_plan){3, 5, 1, RT_SCENE_DECIMATE}, input, NULL, &box, 1));
    CU_ASSERT(rt_scene_feed(&scene, row, RT_SCENE_LARGEST, 0) == RT_SCENE_LARGEST);
    for (size_t i = 0; i < COUNT_OF(input); i++)
        CU_ASSERT_DOUBLE_EQUAL(input[i], 1, 1e-3);
}
