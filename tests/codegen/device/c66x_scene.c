/* Takes a 16-bit scene strip by strip, through a buffer of one strip. main returns 0, or the line that failed. */
#include "runtime/scene.h"

#define WIDTH      61
#define HEIGHT     47
#define SIDE       16
#define STRIP_ROWS 5
#define TARGET_COL 43
#define TARGET_ROW 29
#define MOST_BOXES 8

#pragma DATA_SECTION(strip, ".in_DDR")
uint16_t strip[STRIP_ROWS][WIDTH];

#pragma DATA_SECTION(band, ".in_DDR")
uint16_t band[SIDE][WIDTH];

#pragma DATA_SECTION(input, ".in_DDR")
float input[SIDE * SIDE];

#pragma DATA_SECTION(boxes, ".in_DDR")
struct rt_detection boxes[MOST_BOXES];

static void feed_strip(struct rt_scene *scene)
{
    int rows, col;

    for (rows = 0; rows < STRIP_ROWS && scene->next_row + rows < HEIGHT; rows++)
        for (col = 0; col < WIDTH; col++)
            strip[rows][col] = scene->next_row + rows == TARGET_ROW && col == TARGET_COL ? 65535 : 0;
    rt_scene_feed(scene, strip, rows, sizeof strip[0]);
}

/* Stands for the network: it finds the brightest pixel, if any is lit. */
static void detect(struct rt_scene *scene)
{
    struct rt_detection box = {0, 0.0f, 0.0f, 0.0f, 2.0f / SIDE, 2.0f / SIDE};
    int row, col;

    for (row = 0; row < SIDE; row++) {
        for (col = 0; col < SIDE; col++) {
            if (input[row * SIDE + col] > box.probability) {
                box.probability = input[row * SIDE + col];
                box.x = ((float)col + 0.5f) / SIDE;
                box.y = ((float)row + 0.5f) / SIDE;
            }
        }
    }
    rt_scene_add(scene, &box, box.probability > 0);
}

/* Whether the target is found once, within `reach` pixels. */
static int finds_target(int method, float reach)
{
    const struct rt_scene_format format = {WIDTH, HEIGHT, 1, 2, 65535};
    struct rt_scene_plan plan = {SIDE, SIDE, 1, 0, 6};
    struct rt_scene scene;
    float across, down;

    plan.method = method;
    if (!rt_scene_start(&scene, &format, &plan, input, band, boxes, MOST_BOXES))
        return 0;
    while (!rt_scene_is_done(&scene)) {
        if (rt_scene_has_frame(&scene))
            detect(&scene);
        else
            feed_strip(&scene);
    }
    rt_suppress(&scene.found, 0, 0.45f);
    if (scene.found.count != 1)
        return 0;
    across = boxes[0].x * WIDTH - (TARGET_COL + 0.5f);
    down = boxes[0].y * HEIGHT - (TARGET_ROW + 0.5f);
    return across * across + down * down < reach * reach;
}

int main(void)
{
    if (!finds_target(RT_SCENE_WINDOWS, 0.01f))
        return __LINE__;
    return finds_target(RT_SCENE_DECIMATE, 2.5f) ? 0 : __LINE__;
}
