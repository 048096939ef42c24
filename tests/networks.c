#include "tests/networks.h"

#include "support/cleanup.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/darknet_data.h"
#include "tests/random_network.h"

#include <string.h>

#define DETECTION_TOLERANCE 0.002

struct run {
    const char *command; /* for messages */
    const char *dump;
    struct process_result process;
};

const float *read_floats(const char *path, size_t *count)
{
    const float *values = (const float *)file_read(test_arena, test_diag, path, SIZE_MAX / 4, count);

    REQUIRE(values != NULL, "cannot read %s", path);
    *count /= sizeof *values;
    return values;
}

static struct run run_network(struct subject subject, const char *const *words)
{
    static int runs;
    struct run run = {.dump = scratch_path(arena_printf(test_arena, "dump%d", runs++))};
    struct command_line line = {.arena = test_arena};
    struct text command = {.arena = test_arena};

    command_line_add(&line, WORDS("run"));
    command_line_add(&line, words);
    command_line_add(&line, subject.options);
    command_line_add(&line, WORDS("--json", "--dump", run.dump));
    text_puts(&command, "tilec");
    for (const char **word = line.words; *word; word++)
        text_printf(&command, " %s", *word);
    run.command = text_string(&command);
    run.process = run_tilec(line.words);
    return run;
}

/* Random weights put about half of all boxes over the usual threshold, so none is asked for. */
static struct run run_synthetic(struct subject subject, const char *cfg_path, const char *size)
{
    return run_network(subject, WORDS(cfg_path, "--random-weights", "--threshold", "1", size ? "--size" : NULL, size));
}

static bool succeeded(struct run run)
{
    CHECK(run.process.status == 0, "%s: status %d\n%s", run.command, run.process.status, run.process.log);
    return run.process.status == 0;
}

static double tolerance_or(struct subject subject, double usual)
{
    return subject.tolerance > 0 ? subject.tolerance : usual;
}

static const char *dumped_path(struct run run, const json_t *tensor)
{
    return arena_printf(test_arena, "%s/layer%d.f32", run.dump, json_int(tensor, "layer"));
}

/* ---- Against Darknet ---- */

void check_against_darknet(struct subject subject, const char *name)
{
    const json_t *expected = darknet_expected("synthetic", name), *tensors = json_object_get(expected, "tensors");
    const struct run run = run_synthetic(subject, darknet_file(expected, "cfg"), NULL);
    size_t count;

    if (!succeeded(run))
        return;
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);
        const float *values = read_floats(dumped_path(run, tensor), &count);

        check_sampled_tensor(run.command, tensor, values, count, tolerance_or(subject, darknet_tolerance(expected)));
    }
    folder_remove(run.dump);
}

void check_micro_networks(struct subject subject)
{
    for (const char **name = darknet_names("micro"); *name; name++)
        check_against_darknet(subject, *name);
}

void check_corpus(struct subject subject, int part, int parts)
{
    const char **folders[] = {darknet_names("cfg"), darknet_names("trained")};
    int position = 0;

    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (const char **name = folders[i]; *name; name++)
            if (position++ % parts == part)
                check_against_darknet(subject, *name);
}

void check_unsupported_networks(struct subject subject)
{
    static const char *const cases[][2] = {
        {"rnn", "recurrent"}, {"crnn.train", "recurrent"}, {"yolov3-tiny_xnor", "binarised"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct run run = run_synthetic(subject, shared_path("darknet/cfg/%s.cfg", cases[i][0]), NULL);

        CHECK(run.process.status == 1, "%s: status %d", run.command, run.process.status);
        CHECK_CONTAINS(run.process.log, cases[i][1]);
    }
}

/* ---- Against the reference ---- */

static void check_same_tensor(struct run run, const char *expected_path, const char *path, double tolerance)
{
    size_t expected_count, count;
    const float *expected = read_floats(expected_path, &expected_count), *values = read_floats(path, &count);

    REQUIRE(count == expected_count, "%s: %s has %zu numbers, not %zu", run.command, path_name(path), count,
            expected_count);
    check_whole_tensor(arena_printf(test_arena, "%s: %s", run.command, path_name(path)), expected, values, count,
                       tolerance);
}

static void compare_with_reference(struct subject subject, struct run run, const char *cfg_path, const char *size)
{
    const struct run reference = run_synthetic(SUBJECT("-t", "reference"), cfg_path, size);
    size_t count;

    if (!succeeded(run) || !succeeded(reference))
        return;
    const char **paths = folder_list(test_arena, reference.dump, "layer*.f32", &count);
    CHECK(count > 0, "%s dumped nothing", reference.command);
    for (size_t i = 0; i < count; i++)
        check_same_tensor(run, paths[i], path_join(test_arena, run.dump, path_name(paths[i])),
                          tolerance_or(subject, USUAL_TOLERANCE));
}

void check_against_reference(struct subject subject, const char *cfg_path, const char *size)
{
    compare_with_reference(subject, run_synthetic(subject, cfg_path, size), cfg_path, size);
}

void check_small_network(struct subject subject, const char *name)
{
    check_against_reference(subject, darknet_file(darknet_expected("synthetic", name), "cfg"), "96x64");
}

void check_small_networks(struct subject subject)
{
    static const char *const names[] = {"yolov3-tiny-prn", "yolov4-tiny-3l", "yolov7-tiny", "efficientnet_b0",
                                        "resnet18"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_small_network(subject, names[i]);
}

/* The scratch folder goes with the test, so the cfg goes into the message. */
static void compare_random_network(struct subject subject, struct run run, const char *cfg_path)
{
    const unsigned failures = CU_get_number_of_failures();

    compare_with_reference(subject, run, cfg_path, NULL);
    REQUIRE(CU_get_number_of_failures() == failures, "%s is:\n%s", path_name(cfg_path), read_text(cfg_path));
}

void check_random_networks(struct subject subject, int first_seed, int count)
{
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        const char *cfg_path = random_network(seed);

        compare_random_network(subject, run_synthetic(subject, cfg_path, NULL), cfg_path);
    }
}

/* A board's fault has the same status, but blames neither a layer of the cfg nor the network. */
bool is_refused_for_size(struct process_result result, const char *cfg_path)
{
    return result.status == 1 &&
           (starts_with(result.log, cfg_path) || strstr(result.log, "error: the network needs")) &&
           strstr(result.log, " bytes") && strstr(result.log, "hint: ");
}

bool check_random_network_if_it_fits(struct subject subject, int seed)
{
    const char *cfg_path = random_network(seed);
    const struct run run = run_synthetic(subject, cfg_path, NULL);

    if (is_refused_for_size(run.process, cfg_path))
        return false;
    compare_random_network(subject, run, cfg_path);
    return true;
}

/* ---- Trained models ---- */

static void check_photograph(struct subject subject, const json_t *model, const json_t *expected)
{
    const char *image = darknet_file(expected, "image");
    const char *fit = strcmp(json_text(expected, "preprocess"), "letterbox") == 0 ? "letterbox" : "stretch";
    const struct run run = run_network(
        subject, WORDS(darknet_file(model, "cfg"), darknet_file(model, "weights"), "-i", image, "--fit", fit));
    const json_t *tensors = strcmp(image, darknet_file(model, "raw_input")) == 0 ? json_object_get(model, "raw") : NULL;

    if (!succeeded(run))
        return;
    json_t *report = json_loads(run.process.output, 0, NULL);
    check_detections(run.command, json_object_get(expected, "detections"), json_object_get(report, "detections"),
                     tolerance_or(subject, DETECTION_TOLERANCE));
    json_decref(report);
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const json_t *tensor = json_array_get(tensors, i);

        check_same_tensor(run, shared_path("darknet/expected/trained/%s", json_text(tensor, "file")),
                          dumped_path(run, tensor), tolerance_or(subject, USUAL_TOLERANCE));
    }
}

void check_trained_model(struct subject subject, const char *name)
{
    const json_t *model = darknet_expected("trained", name);

    check_photograph(subject, model, json_array_get(json_object_get(model, "runs"), 0));
}

void check_trained_models(struct subject subject)
{
    for (const char **name = darknet_names("trained"); *name; name++) {
        const json_t *model = darknet_expected("trained", *name), *runs = json_object_get(model, "runs");

        for (size_t i = 0; i < json_array_size(runs); i++)
            if (ends_with(json_text(json_array_get(runs, i), "image"), ".ppm"))
                check_photograph(subject, model, json_array_get(runs, i));
    }
}
