#include "support/files.h"
#include "tests/networks.h"
#include "tests/random_network.h"

#include <math.h>
#include <string.h>

static void check_same_dumps(const char *found_folder, const char *expected_folder)
{
    size_t file_count, count, found_count;
    const char **paths = folder_list(test_arena, expected_folder, "*.f32", &file_count);

    CU_ASSERT(file_count > 0);
    for (size_t file = 0; file < file_count; file++) {
        const float *expected = read_floats(paths[file], &count);
        const float *found = read_floats(path_join(test_arena, found_folder, path_name(paths[file])), &found_count);
        float largest = 0, error = 0;

        REQUIRE(count == found_count, "%s has another size", paths[file]);
        for (size_t i = 0; i < count; i++) {
            largest = fmaxf(largest, fabsf(expected[i]));
            error = isnan(found[i]) ? INFINITY : fmaxf(error, fabsf(found[i] - expected[i]));
        }
        CHECK(error <= 1e-4F * largest, "%s differs by %g of %g", paths[file], error, largest);
    }
}

static void check_network_set(const char *target)
{
    const char *cfgs[] = {random_network(3), random_network(6)}, *names[] = {"0", "random6"},
               *folder = scratch_path("both");

    TILEC_JSON("compile", cfgs[0], cfgs[1], "--random-weights", "-t", target, "-o", folder);
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, "net_ids.h")), "#define NET_ID_RANDOM6 1\n");
    for (int id = 0; id < 2; id++) {
        const char *found = scratch_path(names[id]), *expected = arena_printf(test_arena, "%s-reference", found);

        TILEC_JSON("simulate", folder, "--network", names[id], "--no-timing", "--threshold", "1", "--dump", found);
        TILEC_JSON("run", cfgs[id], "--random-weights", "-t", "reference", "--threshold", "1", "--dump", expected);
        check_same_dumps(found, expected);
    }
    CHECK_CONTAINS(TILEC("simulate", folder).log, "several networks: random3, random6");
    TILEC_JSON("compile", cfgs[0], cfgs[1], "--random-weights", "-t", target, "-o", folder, "--check", "--plan",
               path_join(test_arena, folder, "plan.json"));
}

TEST(networks_share_a_c6678_project)
{
    check_network_set("c6678");
}

SLOW_TEST(networks_share_an_fpga_project)
{
    check_network_set("kcu116");
}

TEST(networks_share_a_host_project)
{
    check_network_set("host");
}

TEST(retraining_changes_only_the_weights)
{
    static const char *const targets[] = {"c6678", "mlu370-s4", "host"};

    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        const char *folder = scratch_path(targets[i]);

        TILEC_JSON("compile", "examples/sar/ships.cfg", "--random-weights", "--size", "32x32", "-t", targets[i], "-o",
                   folder);
        const char *log = TILEC("compile", "examples/sar/ships.cfg", "examples/sar/ships.weights", "--size", "32x32",
                                "-t", targets[i], "-o", folder, "--check")
                              .log;
        CHECK_CONTAINS(log, "weights.bin is stale");
        CHECK(strstr(log, "error:") && !strstr(strstr(log, "error:") + 1, "error:"), "%s", log);
    }
}

TEST(networks_share_an_mlu_project)
{
    check_network_set("mlu370-s4");
}

/* A detector of one convolution, in a file called `name`. */
static const char *detector(const char *name, int channels, const char *anchors)
{
    return scratch_file(name, arena_printf(test_arena,
                                           "[net]\nwidth=4\nheight=4\nchannels=%d\n[convolutional]\nfilters=96\n"
                                           "activation=linear\n[yolo]\nclasses=91\nnum=1\nanchors=%s\n",
                                           channels, anchors));
}

static json_int_t layout_of(const char *cfg, const char *cpu)
{
    const char *pins =
        scratch_file("pins.json", "{\"groups\": [{\"layer\": 0, \"tile\": {\"channels\": 96, \"depth\": 16}}]}");

    return json_integer_value(
        json_object_get(TILEC_JSON("plan", cfg, "-t", "host", "--cpu", cpu, "--plan", pins), "layout"));
}

TEST(weights_belong_to_one_instruction_set_and_to_their_anchors)
{
    const json_int_t layout = layout_of(detector("a.cfg", 16, "1,2"), "haswell");

    CU_ASSERT(layout == layout_of(detector("renamed.cfg", 16, "1,2"), "haswell"));
    CU_ASSERT(layout != layout_of(scratch_path("a.cfg"), "skylake-avx512"));
    CU_ASSERT(layout != layout_of(detector("b.cfg", 16, "2,1"), "haswell"));
}

TEST(the_chosen_network_has_its_own_names_and_report)
{
    const char *page = scratch_path("page.html");

    scratch_file("ships.names", "ship\n");
    scratch_file("aircraft.names", "aircraft\n");
    const struct process_result run =
        TILEC("run", detector("ships.cfg", 1, "1,1"), detector("aircraft.cfg", 3, "1,1"), "--random-weights", "-t",
              "host", "--network", "aircraft", "--threshold", "0", "--json", "--report", page);
    CHECK_CONTAINS(run.output, "\"name\": \"aircraft\"");
    CU_ASSERT(strstr(read_text(page), "aircraft_conv0") && !strstr(read_text(page), "ships_conv0"));
}

TEST(a_memory_budget_counts_the_weights_of_every_network)
{
    const char *cfg = detector("wide.cfg", 2048, "1,1"), *folder = scratch_path("out"); /* 768 KiB of weights */

    TILEC_JSON("compile", cfg, "--random-weights", "-t", "c6678", "-o", folder, "--max-memory", "DDR=1500K");
    CHECK_CONTAINS(
        TILEC("compile", cfg, cfg, "--random-weights", "-t", "c6678", "-o", folder, "--max-memory", "DDR=1500K").log,
        "over the budget");
}

TEST(networks_that_fit_only_one_at_a_time_are_refused)
{
    const char *cfg = "examples/sar/ships.cfg", *room = "memories.GDRAM.size=2200K";

    TILEC_JSON("compile", cfg, "--random-weights", "-t", "mlu370-s4", "--set", room, "-o", scratch_path("one"));
    CHECK_CONTAINS(TILEC("compile", cfg, cfg, cfg, "--random-weights", "-t", "mlu370-s4", "--set", room, "-o",
                         scratch_path("three"))
                       .log,
                   "together, the networks need");
}

TEST(networks_named_in_another_script_stay_apart_and_can_be_chosen)
{
    const char *first = detector("船.cfg", 8, "1,1"), *second = detector("车.cfg", 8, "1,1"),
               *folder = scratch_path("out");

    TILEC_JSON("compile", first, second, "--random-weights", "-t", "host", "-o", folder);
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, "net_ids.h")), "NET_ID_N_XE8_XBD_XA6");
    TILEC_JSON("simulate", folder, "--network", "车");
}
