#include "tests/integers.h"

#include "tests/darknet_data.h"
#include "tests/random_network.h"

#include <string.h>

/* The most that a layer's error may be, as a share of its root mean square. Random weights pass errors on undamped, so
 * these are for catching a wrong scale; accuracy is measured on trained models. */
static const double most_i16_error = 0.02, most_i8_error = 0.3;

static struct process_result verify(struct subject subject, const char *cfg_path, const char *size)
{
    struct command_line line = {.arena = test_arena};

    command_line_add(&line, WORDS("verify", cfg_path, "--random-weights", "--threshold", "1", "--json"));
    command_line_add(&line, subject.options);
    command_line_add(&line, WORDS(size ? "--size" : NULL, size));
    return run_tilec(line.words);
}

static const json_t *check_verdict(struct subject subject, const char *cfg_path, struct process_result result)
{
    double most_error = most_i16_error;

    for (const char *const *word = subject.options; *word; word++)
        most_error = strcmp(*word, "i8") == 0 ? most_i8_error : most_error;

    const json_t *report = json_loads(result.output, 0, NULL), *layers = json_object_get(report, "layers");
    REQUIRE(result.status == 0 && json_is_true(json_object_get(report, "verified")) && json_is_array(layers),
            "%s: status %d\n%s\n%.4000s", cfg_path, result.status, result.log, read_text(cfg_path));
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i), *error = json_object_get(layer, "error");

        REQUIRE(json_is_real(error) && json_real_value(error) <= most_error, "%s: layer %d is %g from float\n%.4000s",
                cfg_path, json_int(layer, "layer"), json_real_value(error), read_text(cfg_path));
    }
    return report;
}

const json_t *check_integer_network(struct subject subject, const char *cfg_path, const char *size)
{
    return check_verdict(subject, cfg_path, verify(subject, cfg_path, size));
}

bool check_integer_random_network_if_it_fits(struct subject subject, int seed)
{
    const char *cfg_path = random_network(seed);
    const struct process_result result = verify(subject, cfg_path, NULL);

    return !is_refused_for_size(result, cfg_path) && check_verdict(subject, cfg_path, result);
}

static void check_named(struct subject subject, const char *name)
{
    check_integer_network(subject, darknet_file(darknet_expected("synthetic", name), "cfg"), NULL);
}

void check_integer_micro_networks(struct subject subject)
{
    for (const char **name = darknet_names("micro"); *name; name++)
        check_named(subject, *name);
}

void check_integer_random_networks(struct subject subject, int first_seed, int count)
{
    for (int seed = first_seed; seed < first_seed + count; seed++)
        check_integer_network(subject, random_network(seed), NULL);
}

void check_integer_corpus(struct subject subject, int part, int parts)
{
    int position = 0;

    for (int trained = 0; trained < 2; trained++)
        for (const char **name = darknet_names(trained ? "trained" : "cfg"); *name; name++)
            if (position++ % parts == part)
                check_named(subject, *name);
}

void check_kept_detections(const char *target, const char *name, const char *precision)
{
    const bool narrow = strcmp(precision, "i8") == 0;
    const json_t *report = TILEC_JSON("verify", shared_path("darknet/trained/%s.cfg", name),
                                      shared_path("darknet/trained/%s.weights", name), "-t", target, "--precision",
                                      precision, "--calibrate", shared_path("darknet/images/coco/calibration"), "-i",
                                      shared_path("darknet/images/coco/evaluation"));
    const json_t *agreement = json_object_get(report, "agreement"), *map = json_object_get(agreement, "map");
    const json_t *counts = json_object_get(agreement, narrow ? "near" : "close");
    const int found = json_int(counts, "found"), of = json_int(counts, "of");
    const double fall = 100 * (json_double(map, "float") - json_double(map, "project"));

    CHECK(of > 0 && 100 * found >= (narrow ? 90 : 99) * of, "%s in %s finds %d of %d", name, precision, found, of);
    CHECK(json_integer_value(json_object_get(json_object_get(report, "saturation"), "saturated")) <= (narrow ? 3 : 0),
          "%s in %s is said to saturate too often", name, precision);
    if (narrow)
        CHECK(json_double(json_object_get(report, "quantisation"), "i8_share") >= 0.8, "%s is widened too far", name);
    if (strstr(name, "yolo-fastest")) /* the others have other classes than the labels */
        CHECK(fall <= (narrow ? 1.5 : 0.2), "%s in %s loses %g points of mAP", name, precision, fall);
}
