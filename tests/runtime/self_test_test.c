/* What a project checks on its own: its weights, and its results. */
#include "runtime/blob.h"
#include "runtime/self_test.h"
#include "tests/harness.h"

#include <math.h>

static uint32_t checksum_of(const uint32_t *words, uint32_t count)
{
    struct rt_checksum checksum = {0};

    rt_checksum_add(&checksum, words, count);
    return rt_checksum_value(&checksum);
}

/* As when a loader writes two blocks in each other's places. */
TEST(the_checksum_notices_words_that_change_places)
{
    CU_ASSERT(checksum_of((const uint32_t[]){1, 2, 3, 4}, 4) != checksum_of((const uint32_t[]){3, 4, 1, 2}, 4));
}

static bool passes_with(float value)
{
    const struct rt_expected expected = {.count = 1, .samples = {{.value = 2, .tolerance = 0.5F}}};
    struct rt_record record = {.expected = &expected};
    char text[RT_RECORD_BYTES(0)];

    rt_record_open(&record, text, sizeof text, 0, "ns");
    rt_record_check(&record, 0, &value);
    return rt_record_finish(&record);
}

TEST(a_self_test_fails_on_either_side_of_its_tolerance)
{
    CU_ASSERT(passes_with(1.5F) && passes_with(2.5F));
    CU_ASSERT(!passes_with(1.4F) && !passes_with(2.6F) && !passes_with(NAN));
}
