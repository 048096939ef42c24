/* Calls a network's API rightly and wrongly. main returns 0, or the line of the check that failed. */
#include "api.h"

#include <c6x.h>

#define EXPECT(condition)                                                                                              \
    if (!(condition))                                                                                                  \
    return __LINE__

#define BLOB_WORDS   8192
#define INPUT_FLOATS (16 * 16 * 3)
#define ALL_BOXES    (16 * 16 * 2)
#define FEW_BOXES    5

/* The test writes these two. */
#pragma DATA_SECTION(blob, ".in_DDR")
uint32_t blob[BLOB_WORDS];

#pragma DATA_SECTION(blob_words, ".in_DDR")
int blob_words;

#pragma DATA_SECTION(input, ".in_DDR")
float input[INPUT_FLOATS];

#pragma DATA_SECTION(boxes, ".in_DDR")
struct rt_detection boxes[ALL_BOXES];

static int load_with_flipped(int network, int word)
{
    int status;

    blob[word] ^= 1;
    status = rt_load(network, blob);
    blob[word] ^= 1;
    return status;
}

static int check_loading(void)
{
    EXPECT(rt_load(0, blob) == RT_ERROR_STATE);
    EXPECT(rt_serve() == RT_ERROR_STATE);
    EXPECT(rt_start() == RT_OK);
    EXPECT(rt_start() == RT_ERROR_STATE);
    EXPECT(rt_run(0, input) == RT_ERROR_STATE);
    EXPECT(rt_load(2, blob) == RT_ERROR_ARGUMENT);
    EXPECT(rt_load(0, 0) == RT_ERROR_ARGUMENT);
    EXPECT(rt_load(0, (const char *)blob + 2) == RT_ERROR_ARGUMENT);
    EXPECT(load_with_flipped(0, 0) == RT_ERROR_NOT_A_BLOB);
    EXPECT(load_with_flipped(0, 2) == RT_ERROR_OTHER_BLOB);
    EXPECT(rt_load(0, blob) == RT_OK);
    EXPECT(load_with_flipped(1, blob_words - 1) == RT_ERROR_DAMAGED_BLOB);
    EXPECT(rt_run(0, input) == RT_ERROR_STATE);
    EXPECT(rt_load(0, blob) == RT_OK);
    EXPECT(rt_run(1, input) == RT_ERROR_STATE);
    return 0;
}

/* The sum of the output for a frame of one value, which core 0 writes and reads through its cache. */
static int run_frame(float value, float *sum)
{
    struct rt_tensor output;
    int i;

    for (i = 0; i < INPUT_FLOATS; i++)
        input[i] = value;
    EXPECT(rt_run(0, input) == RT_OK);
    EXPECT(rt_get_output(0, 1, &output) == RT_ERROR_ARGUMENT);
    EXPECT(rt_get_output(0, 0, &output) == RT_OK);
    EXPECT(output.rows == 16 && output.cols == 16 && output.channels == 12);
    for (*sum = 0, i = 0; i < 16 * 16 * 12; i++)
        *sum += output.values[i];
    return 0;
}

static int check_frames(void)
{
    float first, second, again;
    int count, truncated, line;

    EXPECT(rt_detect(0, 0.0f, 1.0f, boxes, ALL_BOXES, &count, &truncated) == RT_ERROR_STATE);
    line = run_frame(0.25f, &first);
    line = line ? line : run_frame(1.0f, &second);
    line = line ? line : run_frame(0.25f, &again);
    if (line)
        return line;
    EXPECT(first != second && first == again);
    return 0;
}

static int check_boxes(void)
{
    float fifth;
    int count, truncated;

    EXPECT(rt_detect(0, 0.0f, -1.0f, boxes, ALL_BOXES, &count, &truncated) == RT_ERROR_ARGUMENT);
    EXPECT(rt_detect(0, 0.0f, 1.0f, boxes, 0, &count, &truncated) == RT_ERROR_ARGUMENT);
    EXPECT(rt_detect(0, 0.0f, 2.0f, boxes, ALL_BOXES, &count, &truncated) == RT_OK);
    EXPECT(count == ALL_BOXES && !truncated);
    fifth = boxes[FEW_BOXES - 1].probability;
    boxes[FEW_BOXES].class_index = -1;
    EXPECT(rt_detect(0, 0.0f, 2.0f, boxes, FEW_BOXES, &count, &truncated) == RT_OK);
    EXPECT(count == FEW_BOXES && truncated);
    EXPECT(boxes[FEW_BOXES - 1].probability == fifth && boxes[FEW_BOXES].class_index == -1);
    /* Few enough for L2, but still one more than the caller has room for. */
    EXPECT(rt_detect(0, fifth * 0.999999f, 2.0f, boxes, FEW_BOXES - 1, &count, &truncated) == RT_OK);
    EXPECT(count == FEW_BOXES - 1 && truncated);
    return 0;
}

int main(void)
{
    int line;

    if (DNUM != 0)
        return rt_serve();
    line = check_loading();
    line = line ? line : check_frames();
    return line ? line : check_boxes();
}
