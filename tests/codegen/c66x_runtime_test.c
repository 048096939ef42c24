/* The C66x's drivers and API, called by the programs in device/ on the virtual board. */
#include "codegen/c66x/firmware.h"
#include "frontend/chip_file.h"
#include "sim/c66x/machine.h"
#include "support/files.h"
#include "tests/harness.h"

#include <string.h>

enum { STEP_LIMIT = 1000000000, SOURCE_BYTES = 3 << 20, BLOB_ROOM = 32768 };

static struct chip c6678_with(const char *setting)
{
    struct chip chip;

    REQUIRE(chip_load(test_arena, test_diag, "c6678", &setting, 1, &chip), "%s", test_messages());
    return chip;
}

static struct c66x_machine *open_with_main(const struct chip *chip, const char *folder, const char *program)
{
    const char *text = read_text(program);

    REQUIRE(file_write(test_diag, path_join(test_arena, folder, "main.c"), text, strlen(text)), "%s", test_messages());
    struct c66x_machine *machine =
        c66x_open(test_arena, test_diag, chip, folder, (struct timing_request){.mode = TIMING_OFF});
    REQUIRE(machine, "%s", test_messages());
    return machine;
}

/* The drivers, and these files of the runtime, under their own names. */
static const char *write_firmware(const struct chip *chip, const char *const *files)
{
    struct project project = {.arena = test_arena, .prefix = "rt"};
    const char *folder = scratch_path("firmware");

    project_add_runtime(&project, files);
    c66x_add_firmware(&project, chip, STEP_LIMIT);
    REQUIRE(project_write(&project, test_diag, folder, false), "%s", test_messages());
    return folder;
}

static void expect_success(struct c66x_machine *machine)
{
    int line;

    REQUIRE(c66x_run(machine, STEP_LIMIT, &line), "%s", test_messages());
    CHECK(line == 0, "the check on line %d of the device's program failed", line);
    c66x_close(machine);
}

/* With one controller, four of the cores have their channels in the registers' high words. */
TEST(c66x_drivers_copy_past_every_limit_of_edma_and_spread_a_failure)
{
    const struct chip chip = c6678_with("units.edma_controllers=1");
    const char *folder = write_firmware(&chip, (const char *const[]){NULL});
    uint8_t *source = ARENA_NEW(test_arena, uint8_t, SOURCE_BYTES);

    for (int i = 0; i < SOURCE_BYTES; i++)
        source[i] = (uint8_t)(i % 251);
    struct c66x_machine *machine = open_with_main(&chip, folder, "tests/codegen/device/c66x_drivers.c");
    REQUIRE(c66x_write(machine, "source", source, SOURCE_BYTES, true), "%s", test_messages());
    expect_success(machine);
}

TEST(c66x_finishes_sums_as_the_integer_arithmetic_defines)
{
    static const char *const files[] = {"runtime/c66x/integers.c", "runtime/c66x/integers.h", "runtime/c66x/windows.h",
                                        "runtime/c66x/blocking.h", "runtime/c66x/kernels.h",  "runtime/integer.h",
                                        "runtime/maths.h",         "runtime/tile.h",          NULL};
    const struct chip chip = c6678_with("cores=1");
    const char *folder = write_firmware(&chip, files);

    expect_success(open_with_main(&chip, folder, "tests/codegen/device/c66x_finish.c"));
}

TEST(c66x_takes_a_scene_strip_by_strip)
{
    const struct chip chip = c6678_with("cores=1");
    const char *folder = write_firmware(&chip, WORDS("runtime/scene.c", "runtime/scene.h", "runtime/detect.c",
                                                     "runtime/detect.h", "runtime/maths.h", "runtime/tile.h"));

    expect_success(open_with_main(&chip, folder, "tests/codegen/device/c66x_scene.c"));
}

/* L2 is so small that it cannot hold all the candidate boxes. */
TEST(c66x_api_refuses_misuse_and_runs_frame_after_frame)
{
    const char *setting = "memories.L2.size=16K", *folder = scratch_path("network");
    const char *cfg = scratch_file("head.cfg", "[net]\nwidth=16\nheight=16\nchannels=3\n"
                                               "[convolutional]\nfilters=12\nsize=3\npad=1\nactivation=linear\n"
                                               "[yolo]\nclasses=1\nnum=2\nanchors=2,3,4,5\n");
    const struct chip chip = c6678_with(setting);
    const struct process_result compiled =
        TILEC("compile", cfg, cfg, "--random-weights", "-t", "c6678", "--set", setting, "--prefix", "rt", "-o", folder);
    size_t bytes;

    REQUIRE(compiled.status == 0, "%s", compiled.log);
    const char *blob =
        file_read(test_arena, test_diag, path_join(test_arena, folder, "weights.bin"), BLOB_ROOM, &bytes);
    REQUIRE(blob, "%s", test_messages());
    const int32_t words = (int32_t)(bytes / 4);
    struct c66x_machine *machine = open_with_main(&chip, folder, "tests/codegen/device/c66x_api.c");
    REQUIRE(c66x_write(machine, "blob", blob, bytes, false) &&
                c66x_write(machine, "blob_words", &words, sizeof words, true),
            "%s", test_messages());
    expect_success(machine);
}

TEST(c66x_chips_that_the_drivers_cannot_run_are_refused)
{
    static const char *const cases[][2] = {
        {"cores=9", "room for 8"},
        {"units.edma_controllers=3", "EDMA3 controller 1, 2 or both"},
        {"memories.L2.runtime=4K", "the stack and the variables need 12288 bytes of L2"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK_CONTAINS(TILEC("plan", "examples/tiny3.cfg", "-t", "c6678", "--set", cases[i][0]).log, cases[i][1]);
        CHECK_CONTAINS(TILEC("plan", "examples/route-choice.gspec", "-t", "c6678", "--set", cases[i][0]).log,
                       cases[i][1]);
    }
}
