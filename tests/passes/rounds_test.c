/* The planner's estimate of single groups, against the cycle model. Each pin makes one cost large that totals of
 * compute and transfer would miss. */
#include "compiler/report/fields.h"
#include "tests/harness.h"

#include <math.h>
#include <string.h>

#define CONV(keys) "[convolutional]\npad=1\n" keys "\n"
#define PIN(layer, algorithm, cols, rows, channels, depth, pixels, filters)                                            \
    "{\"layer\": " #layer ", \"algorithm\": \"" algorithm "\", \"staging\": \"none\", \"tile\": {\"cols\": " #cols     \
    ", \"rows\": " #rows ", \"channels\": " #channels ", \"depth\": " #depth "}, \"split\": {\"pixels\": " #pixels     \
    ", \"filters\": " #filters "}}"

static void check_groups(const char *target, const char *precision, const char *layers, const char *entries)
{
#define OPTIONS cfg, "-t", target, "--precision", precision, "--fusion", "none", "--plan", pins
    const char *cfg = scratch_file("net.cfg", layers);
    const char *pins = scratch_file("pins.json", arena_printf(test_arena, "{\"groups\": [%s]}", entries));
    const json_t *groups = field_at(TILEC_JSON("plan", OPTIONS), "groups");
    const json_t *phases = field_at(TILEC_JSON("run", OPTIONS, "--random-weights", "--timing-only"), "profile.phases");
    size_t compared = 0;

    for (size_t i = 0; i < json_array_size(phases) && compared < json_array_size(groups); i++) {
        const json_t *phase = json_array_get(phases, i), *group = json_array_get(groups, compared);

        if (!json_equal(field_at(phase, "name"), json_array_get(field_at(group, "ops"), 0)))
            continue;
        CHECK(fabs(number_at(group, "estimate.cycles") / number_at(phase, "cycles") - 1) <= 0.12,
              "%s is estimated at %.0f cycles and modelled at %.0f", text_at(phase, "name"),
              number_at(group, "estimate.cycles"), number_at(phase, "cycles"));
        compared++;
    }
    CU_ASSERT(compared > 0 && compared == json_array_size(groups));
}

TEST(the_mlus_estimate_counts_short_runs_padding_and_a_late_activation)
{
    check_groups("mlu370-s4", "f16",
                 "[net]\nwidth=27\nheight=27\nchannels=48\n" CONV("filters=128\nsize=5\nactivation=leaky")
                     CONV("filters=512\nsize=1\nactivation=mish") "[maxpool]\nsize=9\nstride=1\n",
                 PIN(0, "direct", 27, 5, 64, 32, 6, 2) "," PIN(1, "folded", 27, 9, 64, 64, 3,
                                                               8) "," PIN(2, "vector", 27, 9, 64, 1, 3, 8));
}

TEST(the_c6678s_estimate_counts_each_request_and_the_ends_of_the_pipeline)
{
    check_groups("c6678", "f32",
                 "[net]\nwidth=40\nheight=40\nchannels=64\n[maxpool]\nsize=2\nstride=2\n[upsample]\nstride=2\n"
                 "[maxpool]\nsize=2\nstride=2\n",
                 PIN(0, "pairs", 1, 20, 16, 1, 2, 4) "," PIN(2, "pairs", 20, 10, 16, 1, 2, 4));
}
