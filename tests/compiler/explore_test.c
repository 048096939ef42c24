/* tilec explore and tilec plan --diff, checked against what tilec plan says of the same point. */
#include "compiler/report/fields.h"
#include "support/files.h"
#include "tests/harness.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define GAMES "examples/lane-merge.gspec"

static const char *small_network(void)
{
    return scratch_file("small.cfg", "[net]\nwidth=48\nheight=40\nchannels=16\n"
                                     "[convolutional]\nfilters=32\nsize=3\npad=1\nactivation=leaky\n"
                                     "[maxpool]\nsize=2\nstride=2\n"
                                     "[convolutional]\nfilters=96\nsize=3\npad=1\nactivation=leaky\n"
                                     "[route]\nlayers=-1,-2\n"
                                     "[convolutional]\nfilters=24\nsize=1\nactivation=linear\n");
}

#define EXPLORE(...) TILEC("explore", small_network(), "-t", "c6678", __VA_ARGS__)
#define POINTS(...)  field_at(TILEC_JSON("explore", small_network(), "-t", "c6678", __VA_ARGS__), "points")
#define PLAN(...)    TILEC_JSON("plan", small_network(), "-t", "c6678", __VA_ARGS__)

static const json_t *find_point(const json_t *points, const char *tried)
{
    for (size_t i = 0; i < json_array_size(points); i++)
        if (strcmp(text_at(json_array_get(points, i), "tried"), tried) == 0)
            return json_array_get(points, i);
    CHECK(false, "no point is \"%s\"", tried);
    test_abandon();
}

static double swept(const json_t *point, const char *key)
{
    return json_number_value(json_object_get(field_at(point, "settings"), key));
}

static const char *setting(const char *key, double value)
{
    return arena_printf(test_arena, "%s=%.0f", key, value);
}

TEST(each_point_of_a_sweep_is_the_plan_for_its_settings)
{
    static const int sizes[] = {8192, 32768, 131072}, cores[] = {2, 5, 8};
    const json_t *points = POINTS("--sweep", "memories.L2.size=8K:200K:x4", "--sweep", "cores = 2:8:3");

    REQUIRE(json_array_size(points) == 9, "%zu points", json_array_size(points));
    for (size_t i = 0; i < 9; i++) {
        const json_t *point = json_array_get(points, i);
        const int size = sizes[i / 3];

        CU_ASSERT(swept(point, "memories.L2.size") == size && swept(point, "cores") == cores[i % 3]);
        CU_ASSERT(json_is_true(field_at(point, "fits")) == (i >= 3));
        if (i < 3) {
            CHECK_CONTAINS(text_at(point, "reason"), "L2");
            continue;
        }
        const json_t *plan = PLAN("--set", setting("memories.L2.size", size), "--set", setting("cores", cores[i % 3]));
        CU_ASSERT(json_equal(field_at(point, "time"), field_at(plan, "time")));
        CU_ASSERT(json_equal(field_at(point, "traffic"), field_at(plan, "traffic")));
        CU_ASSERT(number_at(point, "on_chip_bytes") ==
                  cores[i % 3] * (number_at(plan, "memory.L1D.used") + number_at(plan, "memory.L2.used")) +
                      number_at(plan, "memory.MSMC.used"));
    }
    CU_ASSERT(
        json_equal(points, POINTS("--sweep", "memories.L2.size=8K,32K,128K", "--sweep", "cores=2,5,8", "-j", "1")));
}

static bool dominates(const json_t *a, const json_t *b)
{
    const double gains[] = {number_at(b, "time.ms") - number_at(a, "time.ms"),
                            number_at(b, "on_chip_bytes") - number_at(a, "on_chip_bytes"),
                            number_at(b, "traffic.weight_bytes") + number_at(b, "traffic.activation_bytes") -
                                number_at(a, "traffic.weight_bytes") - number_at(a, "traffic.activation_bytes")};

    return swept(a, "size") == swept(b, "size") && fmin(fmin(gains[0], gains[1]), gains[2]) >= 0 &&
           gains[0] + gains[1] + gains[2] > 0;
}

TEST(the_front_holds_the_points_that_none_of_their_size_beats)
{
#define SWEEPS "--sweep", "size=16,32", "--sweep", "clock_mhz=800,1000", "--sweep", "memories.L2.size=32K,256K"
    const json_t *points = POINTS(SWEEPS);
    size_t on_front = 0;

    for (size_t i = 0; i < json_array_size(points); i++) {
        bool is_beaten = false;

        for (size_t rival = 0; rival < json_array_size(points); rival++)
            is_beaten |= dominates(json_array_get(points, rival), json_array_get(points, i));
        CHECK(json_is_true(field_at(json_array_get(points, i), "pareto")) != is_beaten, "point %zu", i + 1);
        on_front += !is_beaten;
    }
    CHECK(on_front >= 2 && on_front < 8, "%zu on the front", on_front);
    CU_ASSERT(json_array_size(POINTS(SWEEPS, "--pareto")) == on_front);
}

TEST(other_chips_are_compared_with_the_target)
{
    const json_t *points = POINTS("--sweep", "target=c6657");

    CU_ASSERT_STRING_EQUAL(text_at(json_array_get(points, 0), "settings.target"), "c6678");
    CU_ASSERT(json_equal(field_at(json_array_get(points, 1), "time"),
                         field_at(TILEC_JSON("plan", small_network(), "-t", "c6657"), "time")));
    CU_ASSERT(json_array_size(POINTS("--size", "8x8")) > 10);
}

TEST(the_smallest_memory_fits_and_one_kib_less_does_not)
{
    const json_t *points = POINTS("--smallest", "L2");
    const double least = swept(find_point(points, "smallest"), "memories.L2.size");
    const json_t *near = find_point(points, "within 5%");

    PLAN("--set", setting("memories.L2.size", least));
    CU_ASSERT(
        TILEC("plan", small_network(), "-t", "c6678", "--set", setting("memories.L2.size", least - 1024)).status == 1);
    CU_ASSERT(swept(near, "memories.L2.size") < 512 << 10);
    CU_ASSERT(number_at(near, "time.ms") <= 1.05 * number_at(find_point(points, "as it is"), "time.ms"));
    /* From a chip that is too small, the search goes up. */
    CU_ASSERT(swept(find_point(POINTS("--smallest", "L2", "--set", "memories.L2.size=3K"), "smallest"),
                    "memories.L2.size") == least);
}

TEST(a_layers_alternatives_are_ranked_distinct_and_explained)
{
    const json_t *points = POINTS("--layer", "2", "--random", "5"), *chosen = find_point(points, "chosen");

    CU_ASSERT(json_equal(field_at(chosen, "time"), field_at(PLAN("--precision", "f32"), "time")));
    CU_ASSERT(json_array_size(points) >= 20);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);

        CHECK((point == chosen) == !*text_at(point, "reason"), "the reason of point %zu", i + 1);
        for (size_t before = 0; before < i && field_at(point, "group"); before++) {
            const json_t *other = json_array_get(points, before);

            CU_ASSERT(number_at(other, "time.ms") <= number_at(point, "time.ms") && field_at(other, "group"));
            CU_ASSERT(!json_equal(field_at(other, "group"), field_at(point, "group")) ||
                      !json_equal(field_at(other, "time"), field_at(point, "time")));
        }
    }
    CU_ASSERT(json_is_true(field_at(find_point(points, "random"), "fits")));
    CU_ASSERT_STRING_EQUAL(text_at(find_point(points, "direct"), "algorithm"), "direct");
    CHECK_CONTAINS(text_at(find_point(points, "direct"), "reason"), "direct, not winograd");
}

TEST(a_tile_of_ones_own_is_judged_and_saved_as_a_plan)
{
    const char *path = scratch_path("mine.json");
    const json_t *yours = find_point(POINTS("--layer", "4", "--tile", "24x20x24/16", "--save", path), "yours");
    const json_t *plan = PLAN("--plan", path), *groups = field_at(plan, "groups");
    const json_t *group = json_array_get(groups, json_array_size(groups) - 1);

    CU_ASSERT(number_at(group, "tile.cols") == 24 && number_at(group, "tile.rows") == 20 &&
              number_at(group, "tile.depth") == 16);
    CU_ASSERT(json_equal(field_at(yours, "time"), field_at(plan, "time")));
    CHECK_CONTAINS(text_at(yours, "reason"), "1 busy cores, not 8");

    const json_t *points = POINTS("--layer", "4", "--plan", path);
    CU_ASSERT(json_equal(field_at(find_point(points, "as pinned"), "time"), field_at(plan, "time")));
    CU_ASSERT_STRING_EQUAL(text_at(find_point(points, "unpinned"), "reason"), "faster");

    const struct process_result refused = EXPLORE("--layer", "4", "--tile", "99x1x8", "--save", path);
    CU_ASSERT(refused.status == 1);
    CHECK_CONTAINS(refused.output, "a tile cannot be larger than the group's output");
    CU_ASSERT(json_equal(field_at(PLAN("--plan", path), "time"), field_at(plan, "time")));
}

TEST(any_point_of_a_sweep_can_be_saved)
{
    const char *path = scratch_path("point.json");
    const json_t *points = POINTS("--sweep", "cores=8,3", "--save", path, "--point", "2");

    CU_ASSERT(json_equal(field_at(json_array_get(points, 1), "time"),
                         field_at(PLAN("--set", "cores=3", "--plan", path), "time")));
}

TEST(a_saved_plan_or_a_trace_replaces_only_its_own_kind)
{
    static const char text[] = "{\"inherits\": \"c6678\", \"cores\": 4}\n";
    const char *chip = scratch_file("chip.json", text), *plan = scratch_path("plan.json");

    CHECK_CONTAINS(TILEC("explore", small_network(), "-t", chip, "--save", chip).log, "will not replace it");
    CU_ASSERT_STRING_EQUAL(read_text(chip), text);
    POINTS("--size", "8x8", "--sweep", "cores=1", "--save", plan);
    POINTS("--size", "8x8", "--sweep", "cores=2", "--save", plan);
    CHECK_CONTAINS(TILEC("run", small_network(), "--random-weights", "-t", chip, "--plan", plan, "--trace", plan).log,
                   "will not replace it");
    CHECK_CONTAINS(read_text(plan), "\"cores\": 2");
}

TEST(a_report_replaces_only_a_report)
{
    const char *notes = scratch_file("notes.html", "<p>Mine.</p>\n"), *page = scratch_path("page.html");

    CHECK_CONTAINS(TILEC("plan", small_network(), "-t", "c6678", "--report", notes).log, "will not replace it");
    CHECK_CONTAINS(read_text(notes), "Mine.");
    PLAN("--report", page);
    PLAN("--report", page);
}

TEST(csv_holds_no_formulas_and_tables_no_control_characters)
{
    const char *sweep = "description==1+1,@SUM(A1),-\"x\",\033[2J";
    const char *csv = EXPLORE("--size", "8x8", "--sweep", sweep, "--csv").output;

    CHECK_CONTAINS(csv, "point,settings.description,fits,pareto,time.ms,");
    CHECK_CONTAINS(csv, "\n1,'=1+1,true,");
    CHECK_CONTAINS(csv, "\n2,'@SUM(A1),true,");
    CHECK_CONTAINS(csv, "\n3,\"'-\"\"x\"\"\",");
    const char *table = EXPLORE("--size", "8x8", "--sweep", sweep).output;
    CHECK_CONTAINS(table, "[2J");
    CU_ASSERT(!strchr(table, '\033'));
}

TEST(a_network_may_come_through_a_pipe)
{
    const char *text = read_text(small_network());
    int ends[2];

    REQUIRE(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0, "no pipe");
    const json_t *piped = TILEC_JSON("explore", arena_printf(test_arena, "/dev/fd/%d", ends[0]), "-t", "c6678",
                                     "--size", "8x8", "--sweep", "cores=1,2");
    CU_ASSERT(json_equal(field_at(piped, "points"), POINTS("--size", "8x8", "--sweep", "cores=1,2")));
}

TEST(explore_refuses_what_it_cannot_answer)
{
    static const struct {
        const char *options[5];
        int status;
        const char *message;
    } cases[] = {
        {{"--sweep", "cores"}, 2, "a key and its values"},
        {{"--sweep", "cores=8:2"}, 2, "a range rises"},
        {{"--sweep", "cores=1:8:x1"}, 2, "a range rises"},
        {{"--sweep", "cores=1,,2"}, 2, "empty value"},
        {{"--sweep", "memories.L2.size=64K:512K"}, 2, "more than 10000 values"},
        {{"--sweep", "cores=1:200", "--sweep", "clock_mhz=1:200"}, 2, "more than 10000 points"},
        {{"--sweep", "cores=1", "--sweep", "cores=2"}, 2, "swept twice"},
        {{"--sweep", "fusion=all"}, 2, "--fusion takes"},
        {{"--sweep", "choices.form=full"}, 2, "only a game solver"},
        {{"--sweep", "coers=1,2"}, 1, "did you mean `cores`"},
        {{"--sweep", "target=c6679"}, 1, "neither a built-in chip nor a file"},
        {{"--sweep", "cores=1", "--layer", "0"}, 2, "different questions"},
        {{"--sweep", "cores=1", "--point=2", "--save=/dev/null/x.json"}, 2, "no point 2"},
        {{"--smallest", "L22"}, 2, "no memory named"},
        {{"--layer", "5"}, 1, "layers 0 to 4"},
        {{"--layer", "3"}, 1, "no op to tile"},
        {{"--tile", "4x4x8"}, 2, "name it with --layer"},
        {{"--layer", "0", "--tile", "4x4"}, 2, "such as 13x8x32/64"},
        {{"--report", "net.cfg"}, 2, "FILE.html"},
        {{"--csv", "--json"}, 2, "not both"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const *options = cases[i].options;
        const struct process_result result = EXPLORE(options[0], options[1], options[2], options[3]);

        CHECK(result.status == cases[i].status, "%s %s: status %d", options[0], options[1], result.status);
        CHECK_CONTAINS(result.log, cases[i].message);
    }
}

TEST(a_solvers_choices_are_swept_against_resources_and_size)
{
    const char *path = scratch_path("solver.json");
    const json_t *points =
        field_at(TILEC_JSON("explore", GAMES, "-t", "c6678", "--save", path, "--point", "6"), "points");
    const json_t *plan = TILEC_JSON("plan", GAMES, "-t", "c6678", "--plan", path);
    const double largest = number_at(json_array_get(points, 1), "largest_game");

    CU_ASSERT_STRING_EQUAL(text_at(plan, "choices.tableaux"), "MSMC");
    CU_ASSERT(json_equal(field_at(json_array_get(points, 5), "memory"), field_at(plan, "memory")));
    CU_ASSERT(number_at(json_array_get(points, 9), "largest_game") > largest);
    CU_ASSERT(json_equal(field_at(find_point(points, "chosen"), "settings"),
                         field_at(json_array_get(points, 1), "settings")));
    CU_ASSERT(number_at(find_point(points, "chosen"), "largest_game") == largest);
    points = field_at(TILEC_JSON("explore", GAMES, "-t", "c6678", "--sweep", "choices.tableaux=L2", "--sweep",
                                 "choices.payoffs=L2", "--sweep",
                                 arena_printf(test_arena, "size=%.0f,%.0f", largest, largest + 1)),
                      "points");
    CU_ASSERT(json_is_true(field_at(json_array_get(points, 0), "fits")));
    CU_ASSERT(json_is_false(field_at(json_array_get(points, 1), "fits")));
}

TEST(the_best_points_are_timed)
{
    const json_t *points = field_at(TILEC_JSON("explore", small_network(), "-t", "host", "--threads", "1", "--sweep",
                                               "size=8,32,16", "--time", "2"),
                                    "points");

    CU_ASSERT_STRING_EQUAL(text_at(json_array_get(points, 0), "timed.kind"), "measured");
    CU_ASSERT(!field_at(json_array_get(points, 1), "timed"));
    CU_ASSERT(number_at(json_array_get(points, 2), "timed.ms") > 0);
}

TEST(trained_weights_are_timed_on_integers_with_no_calibration)
{
    const struct {
        int32_t header[5];
        float bias, weight;
    } file = {{0, 2, 0, 0, 0}, 0, 1};
    const char *cfg = scratch_file("one.cfg", "[net]\nwidth=8\nheight=8\nchannels=1\n"
                                              "[convolutional]\nfilters=1\nsize=1\nactivation=leaky\n");

    REQUIRE(file_write(test_diag, scratch_path("one.weights"), &file, sizeof file), "cannot write the weights");
    const json_t *points = field_at(
        TILEC_JSON("explore", cfg, scratch_path("one.weights"), "-t", "host", "--sweep", "precision=i8", "--time", "1"),
        "points");
    CU_ASSERT(number_at(json_array_get(points, 0), "timed.ms") > 0);
}

TEST(plan_marks_its_slowest_group_and_what_bounds_it)
{
    const char *slow_bus = TILEC("plan", small_network(), "-t", "c6678", "--set", "memories.DDR.mb_per_s=10").output;

    CHECK_CONTAINS(slow_bus, "DDR <<");
    CHECK_CONTAINS(slow_bus, "Bound by DDR");
    CHECK_CONTAINS(TILEC("plan", small_network(), "-t", "c6678", "--set", "clock_mhz=10").output, "compute <<");
    CHECK_CONTAINS(TILEC("plan", small_network(), "-t", "c6678", "--set", "dma.mb_per_s=10").output, "DMA <<");
    CHECK_CONTAINS(TILEC("plan", small_network(), "-t", "c6678", "--set", "barrier_cycles=9000000").output,
                   "barrier <<");
}

TEST(a_diff_accounts_for_the_whole_change_in_time)
{
    const char *old = scratch_file("old.json", TILEC("plan", small_network(), "-t", "c6678", "--json").output);
    const json_t *diff = PLAN("--diff", old, "--fusion", "none", "--set", "cores=4"),
                 *groups = field_at(diff, "groups");
    double change = 0;

    for (size_t i = 0; i < json_array_size(groups); i++)
        change += number_at(json_array_get(groups, i), "ms.new") - number_at(json_array_get(groups, i), "ms.old");
    CU_ASSERT_DOUBLE_EQUAL(change,
                           number_at(PLAN("--fusion", "none", "--set", "cores=4"), "time.ms") -
                               number_at(PLAN("--precision", "f32"), "time.ms"),
                           1e-6);
    CU_ASSERT(number_at(json_object_get(field_at(diff, "settings"), "chip.cores"), "old") == 8);
    CHECK_CONTAINS(text_at(json_array_get(groups, 0), "changes.groups.new"), "(conv0)(maxpool1)");
    CHECK_CONTAINS(TILEC("plan", "examples/sar/ships.cfg", "-t", "c6678", "--diff", old).log, "another network");
    CU_ASSERT(!*TILEC("plan", small_network(), "-t", "c6678", "--size", "32x32", "--diff", old).log);
    /* Of a chip of another family, only the name is worth listing. */
    CU_ASSERT(json_object_size(
                  field_at(TILEC_JSON("plan", small_network(), "-t", "mlu590", "--diff", old), "settings")) == 1);
    CHECK_CONTAINS(TILEC("plan", small_network(), "-t", "c6678", "--diff", old).output, "the same choices");
    CHECK_CONTAINS(TILEC("plan", "examples/tiny3.cfg", "--size", "32x32", "-t", "c6657", "--diff", old).output,
                   "input.width");
    CHECK_CONTAINS(
        TILEC("plan", small_network(), "-t", "c6678", "--diff", scratch_file("pins.json", "{\"groups\": []}")).log,
        "not a complete plan");
    CHECK_CONTAINS(TILEC("plan", GAMES, "-t", "c6678", "--diff", old).log, "\"kind\" is \"network\"");
}

TEST(a_diff_shows_a_solvers_choices)
{
    const char *old = scratch_file("old.json", TILEC("plan", GAMES, "-t", "c6678", "--json").output);
    const char *pins = scratch_file("pins.json", "{\"choices\": {\"tableaux\": \"DDR\"}}");
    const json_t *diff = TILEC_JSON("plan", GAMES, "-t", "c6678", "--plan", pins, "--diff", old);

    CU_ASSERT_STRING_EQUAL(text_at(json_object_get(field_at(diff, "settings"), "choices.tableaux"), "new"), "DDR");
}
