#include "sim/scoring.h"
#include "support/files.h"
#include "tests/darknet_data.h"
#include "tests/integers.h"
#include "tests/random_network.h"

#include <string.h>

#define DETECTOR(filters)                                                                                              \
    "[net]\nwidth=8\nheight=8\nchannels=3\n[convolutional]\nfilters=" #filters "\nsize=3\npad=1\nactivation=leaky\n"   \
    "[maxpool]\nsize=4\nstride=4\n[convolutional]\nfilters=6\nsize=1\nactivation=linear\n"                             \
    "[yolo]\nmask=0\nanchors=4,4\nclasses=1\nnum=1\n"
#define IN_I8(cfg) cfg, "--random-weights", "-t", "host", "--precision", "i8"

static const char *noise_folder(const char *name, int count, int brightest)
{
    const char *folder = scratch_path(name);
    uint64_t state = 1;

    REQUIRE(folder_create(test_diag, folder), "%s", test_messages());
    for (int i = 0; i < count; i++) {
        char image[] = "P6 4 4 255\n................................................";

        for (char *at = strchr(image, '.'); *at; at++)
            *at = (char)random_between(&state, 1, brightest);
        scratch_file(arena_printf(test_arena, "%s/%d.ppm", name, i), image);
    }
    return folder;
}

static const char *image_folder(void)
{
    return noise_folder("images", 3, 255);
}

static const json_t *widened_of(const json_t *report)
{
    return json_object_get(json_object_get(report, "quantisation"), "widened");
}

static void check_refused(struct process_result result, int status, const char *message)
{
    CHECK(result.status == status, "status %d: %s", result.status, result.log);
    CHECK_CONTAINS(result.log, message);
}

TEST(saved_ranges_give_the_same_project_with_no_images)
{
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *ranges = scratch_path("ranges.json");
    const char *project = scratch_path("project");

    TILEC_JSON("compile", IN_I8(cfg), "--calibrate", image_folder(), "--save-ranges", ranges, "-o", project);
    CU_ASSERT_EQUAL(TILEC("compile", IN_I8(cfg), "--calibrate", ranges, "-o", project, "--check").status, 0);
    CU_ASSERT_EQUAL(TILEC("compile", IN_I8(cfg), "-o", project, "--check").status, 1);
    CU_ASSERT_EQUAL(TILEC("plan", IN_I8(cfg), "--calibrate", ranges, "--size", "16x16").status, 0);

    edit_file(ranges, "\"widened\": {", "\"widened\": {\"conv2\": 0.25");
    edit_file(ranges, "\"weights\": \"", "\"weights\": \"other");
    const struct process_result result = TILEC("compile", IN_I8(cfg), "--calibrate", ranges, "-o", project);
    CHECK_CONTAINS(result.output, "layer 2 is widened to i16: i8 would add noise of 25.0%");
    CHECK_CONTAINS(result.log, "measured with other weights");

    const char *plan = path_join(test_arena, project, "plan.json");
    CU_ASSERT_EQUAL(json_array_size(widened_of(TILEC_JSON("plan", IN_I8(cfg), "--plan", plan))), 1);
    CU_ASSERT_EQUAL(
        json_array_size(widened_of(TILEC_JSON("plan", IN_I8(cfg), "--calibrate", ranges, "--widen", "none"))), 0);
    CU_ASSERT_EQUAL(json_array_size(widened_of(TILEC_JSON("plan", IN_I8(cfg), "--widen", "0,2"))), 2);
}

TEST(a_plan_never_turns_widening_off_in_silence)
{
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *ranges = scratch_path("ranges.json");
    const char *open = scratch_file("open.json", TILEC("plan", IN_I8(cfg), "--json").output);
    const char *none = scratch_file("none.json", TILEC("plan", IN_I8(cfg), "--widen", "none", "--json").output);

    CU_ASSERT_PTR_NULL(widened_of(json_load_file(open, 0, NULL)));
    TILEC_JSON("plan", IN_I8(cfg), "--save-ranges", ranges);
    edit_file(ranges, "\"widened\": {", "\"widened\": {\"conv2\": 0.5");
    CHECK_CONTAINS(TILEC("plan", IN_I8(cfg), "--calibrate", ranges, "--plan", open).log, "plan it again");
    CHECK_CONTAINS(TILEC("plan", IN_I8(cfg), "--calibrate", ranges, "--plan", none).log, "keeps layer 2 in i8");
}

TEST(calibration_and_verify_take_every_window_of_a_scene)
{
    enum { WIDTH = 160, ROWS = 8 };
    char image[32 + WIDTH * ROWS] = "P5 160 8 255\n";
    char *pixels = image + strlen(image);
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *folder = scratch_path("scenes");

    memset(pixels, 5, (size_t)WIDTH * ROWS);
    memset(pixels + WIDTH * ROWS - 4, 250, 4); /* in the last of 20 windows */
    REQUIRE(folder_create(test_diag, folder), "%s", test_messages());
    scratch_file("scenes/0.pgm", image);

    const json_t *report =
        TILEC_JSON("verify", IN_I8(cfg), "--fit", "windows", "--overlap", "0", "--calibrate", folder, "-i", folder);
    CU_ASSERT_EQUAL(json_int(json_object_get(report, "quantisation"), "images"), 20);
    CU_ASSERT_PTR_NULL(json_object_get(report, "saturation"));
    report = TILEC_JSON("verify", IN_I8(cfg), "--fit", "windows", "--overlap", "0", "--calibrate",
                        noise_folder("dark", 3, 5), "-i", folder);
    CU_ASSERT_EQUAL(json_int(json_object_get(report, "saturation"), "frames"), 20);
}

TEST(verify_takes_every_image_for_a_network_with_no_head)
{
    const char *cfg =
        scratch_file("net.cfg", "[net]\nwidth=4\nheight=4\nchannels=3\n[connected]\noutput=5\nactivation=linear\n");
    const char *folder = image_folder();
    const json_t *report = TILEC_JSON("verify", cfg, "--random-weights", "-t", "mlu370-s4", "--precision", "i16",
                                      "--calibrate", folder, "-i", folder);
    const json_t *top = json_object_get(json_object_get(report, "agreement"), "top");

    CHECK(json_int(top, "of") == 3 && json_int(top, "found") == 3, "the classes differ");
}

TEST(the_depfile_names_the_calibration_folder)
{
    const char *folder = image_folder();

    TILEC_JSON("compile", IN_I8(scratch_file("net.cfg", DETECTOR(8))), "--calibrate", folder, "-o", scratch_path("out"),
               "--depfile", scratch_path("out.d"));
    CHECK_CONTAINS(read_text(scratch_path("out.d")), arena_printf(test_arena, "\n%s:\n", folder));
}

#define SHIPS_IN_I8 "examples/sar/ships.cfg", "examples/sar/ships.weights", "--size", "64x64", "--precision", "i8"

static const char *calibration_warnings(const char *folder)
{
    const struct process_result result =
        TILEC("compile", SHIPS_IN_I8, "-t", "c6678", "--calibrate", folder, "-o", scratch_path("out"));

    CHECK(result.status == 0, "%s", result.log);
    return result.log;
}

TEST(compile_warns_of_calibration_that_cannot_be_representative)
{
    CU_ASSERT_STRING_EQUAL(calibration_warnings(noise_folder("usual", 20, 255)), "");
    CHECK_CONTAINS(calibration_warnings(image_folder()), "only 3 images");
    CHECK_CONTAINS(calibration_warnings(noise_folder("dark", 20, 30)), "images are dark");
    scratch_file("dark/odd.pgm", "P5 2 1 255\n\xF0\xFF");
    CHECK_CONTAINS(calibration_warnings(scratch_path("dark")), "odd.pgm goes past the calibrated ranges");
}

TEST(run_and_verify_say_which_frames_saturate)
{
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *dark = noise_folder("dark", 12, 30);
    const char *mixed = noise_folder("mixed", 3, 30),
               *bright = scratch_file("mixed/bright.pgm", "P5 2 1 255\n\xF0\xFF");
    const struct process_result run = TILEC("run", cfg, "--random-weights", "-t", "reference", "--precision", "i8",
                                            "--calibrate", dark, "-i", bright);

    CHECK(run.status == 0, "%s", run.log);
    CHECK_CONTAINS(run.log, "bright.pgm goes past the calibrated ranges");
    CHECK_CONTAINS(
        TILEC("run", cfg, "--random-weights", "-t", "reference", "--precision", "i16", "--calibrate", dark, "-i", mixed)
            .log,
        "1 of 4 frames saturate");

    const json_t *found =
        json_object_get(TILEC_JSON("verify", IN_I8(cfg), "--calibrate", dark, "-i", mixed), "saturation");
    CHECK(json_int(found, "frames") == 4 && json_int(found, "saturated") == 1, "the wrong frames saturate");
    CU_ASSERT(json_double(found, "share") > 0.5);
}

TEST(wrong_ranges_and_quantising_options_are_refused)
{
    static const char *const edits[][3] = {{"\"format\": 1", "\"format\": 2", "\"format\" is 1"},
                                           {"\"peaks\": [", "\"peaks\": [1, ", "needs 3 \"peaks\""},
                                           {"\"peaks\": [", "\"peaks\": [-", "needs 3 \"peaks\""},
                                           {"\"widened\": {", "\"widened\": {\"conv9\": 0.1", "\"widened\" gives"},
                                           {"\"reach\": 0", "\"reach\": -1", "needs a \"reach\""},
                                           {"\"ranges\"", "\"network\"", "no ranges file"}};
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *ranges = scratch_path("ranges.json");

    TILEC_JSON("plan", IN_I8(cfg), "--save-ranges", ranges);
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        const char *edited = scratch_file("edited.json", read_text(ranges));

        edit_file(edited, edits[i][0], edits[i][1]);
        check_refused(TILEC("plan", IN_I8(cfg), "--calibrate", edited), 1, edits[i][2]);
    }
    check_refused(TILEC("plan", IN_I8(scratch_file("other.cfg", DETECTOR(9))), "--calibrate", ranges), 1,
                  "another network");
    check_refused(TILEC("plan", IN_I8(cfg), "--save-ranges", cfg), 1, "will not replace");
    CU_ASSERT_STRING_EQUAL(read_text(cfg), DETECTOR(8));
    check_refused(TILEC("plan", IN_I8(cfg), "--widen", "1"), 2, "layer 1");
    check_refused(TILEC("plan", IN_I8(cfg), "--widen", "0,"), 2, "--widen takes");
    check_refused(TILEC("plan", cfg, "-t", "host", "--calibrate", ranges), 2, "only for --precision");
}

TEST(verify_scores_a_folder_against_float_and_labels)
{
    const char *cfg = scratch_file("net.cfg", DETECTOR(8)), *folder = image_folder();
    const json_t *run = TILEC_JSON("run", cfg, "--random-weights", "-t", "reference", "--precision", "i16",
                                   "--calibrate", folder, "--threshold", "0.01", "-i", scratch_path("images/1.ppm"));
    const json_t *box = json_object_get(json_array_get(json_object_get(run, "detections"), 0), "box");

    /* The best detection is one of two objects, and the other is of a class that the network lacks. */
    scratch_file("images/1.txt",
                 arena_printf(test_arena, "0 %f %f %f %f\r\n\r\n7\t0.5 0.5 0.1 0.1",
                              json_real_value(json_array_get(box, 0)), json_real_value(json_array_get(box, 1)),
                              json_real_value(json_array_get(box, 2)), json_real_value(json_array_get(box, 3))));
    const json_t *report = TILEC_JSON("verify", IN_I8(cfg), "--calibrate", folder, "-i", folder);
    const json_t *agreement = json_object_get(report, "agreement"), *map = json_object_get(agreement, "map");

    CU_ASSERT_EQUAL(json_int(agreement, "images"), 3);
    CU_ASSERT_EQUAL(json_int(map, "images"), 1);
    CU_ASSERT_DOUBLE_EQUAL(json_double(map, "float"), 0.5, 1e-6);
    scratch_file("images/1.txt", "0 0.5 0.5 0.1 0.1\n0 120 80 30 30\n");
    check_refused(TILEC("verify", IN_I8(cfg), "-i", folder), 1, "1.txt:2:1: error: a label is");
}

TEST(scores_match_a_worked_example)
{
    static const struct rt_detection labels[] = {
        {0, 1, 0.2F, 0.2F, 0.2F, 0.2F}, {0, 1, 0.7F, 0.7F, 0.2F, 0.2F}, {0, 1, 0.2F, 0.7F, 0.2F, 0.2F}};
    /* A hit, the same again, another class, a hit of IoU 0.82, and a miss of IoU 0.33. */
    static const struct rt_detection found[] = {{0, 0.9F, 0.2F, 0.2F, 0.2F, 0.2F},
                                                {0, 0.8F, 0.2F, 0.2F, 0.2F, 0.2F},
                                                {1, 0.75F, 0.2F, 0.7F, 0.2F, 0.2F},
                                                {0, 0.7F, 0.72F, 0.7F, 0.2F, 0.2F},
                                                {0, 0.6F, 0.3F, 0.7F, 0.2F, 0.2F}};
    static const struct {
        struct likeness likeness;
        float threshold;
        int found;
    } cases[] = {
        {{0.5F, 0.7F, 1}, 0, 2}, {{0.5F, 0.9F, 1}, 0, 1}, {{0.5F, 0.7F, 0.15F}, 0, 1}, {{0.5F, 0.7F, 1}, 0.72F, 1}};
    struct scores scores = {.arena = test_arena};

    scores_add(&scores, (struct boxes){labels, 3}, (struct boxes){found, 5});
    CU_ASSERT_DOUBLE_EQUAL(mean_precision(&scores), (1 + 2.0 / 3) / 3, 1e-9);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct agreement agreement = {0};

        agreement_add(&agreement, cases[i].likeness, (struct boxes){labels, 3}, (struct boxes){found, 5},
                      cases[i].threshold);
        CHECK(agreement.of == 3 && agreement.found == cases[i].found, "case %zu finds %d", i, agreement.found);
    }
}

/* Pins every op to its portable kernel, in small tiles. */
static void check_portable(const char *target, const char *precision, const char *cfg)
{
    const json_t *plan = TILEC_JSON("plan", cfg, "-t", target, "--precision", precision, "--fusion", "none");
    const json_t *groups = json_object_get(plan, "groups");
    const char *path = scratch_path("pins.json");
    json_t *pins = json_array();

    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *ops = json_object_get(json_array_get(groups, i), "ops");
        json_t *pin = json_pack("{sO s[s]}", "ops", ops, "algorithms", "portable");

        if (strncmp(json_string_value(json_array_get(ops, 0)), "conv", strlen("conv")) == 0)
            json_object_set_new(pin, "tile", json_pack("{si si}", "rows", 1, "depth", 1));
        json_array_append_new(pins, pin);
    }
    json_dump_file(json_pack("{so}", "groups", pins), path, 0);
    const json_t *report =
        check_integer_network(SUBJECT("-t", target, "--precision", precision, "--plan", path), cfg, NULL);
    CU_ASSERT_EQUAL(json_double(report, "tolerance"), 0);
}

static void check_portable_seeds(int first_seed, int count)
{
    for (int seed = first_seed; seed < first_seed + count; seed++)
        check_portable(seed % 4 == 3 ? "c6678" : "host", seed % 3 ? "i8" : "i16", random_network(seed));
}

TEST(portable_integer_kernels_match_the_reference)
{
    check_portable_seeds(0, 2);
}

SLOW_TEST(portable_integer_kernels_match_the_reference_on_many_networks)
{
    check_portable_seeds(2, 14);
    for (const char **name = darknet_names("micro"); *name; name++)
        check_portable("host", "i8", darknet_file(darknet_expected("synthetic", *name), "cfg"));
}

SLOW_TEST(trained_models_keep_their_detections_in_i16)
{
    for (const char **name = darknet_names("trained"); *name; name++)
        check_kept_detections("host", *name, "i16");
}

SLOW_TEST(trained_models_keep_their_detections_in_i8)
{
    for (const char **name = darknet_names("trained"); *name; name++)
        check_kept_detections("host", *name, "i8");
}
