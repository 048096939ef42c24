#include "frontend/chip_file.h"
#include "sim/c66x/machine.h"
#include "support/files.h"
#include "support/text.h"
#include "tests/harness.h"

#include <string.h>

#define SHIPS "examples/sar/ships.cfg", "examples/sar/ships.weights", "--size", "32x32"

TEST(a_c6678_project_keeps_to_its_cores_channels_and_memory)
{
    const char *folder = scratch_path("guest");

    TILEC_JSON("compile", SHIPS, "-t", "c6678", "-o", folder, "--set", "cores=3", "--set", "units.first_core=5",
               "--set", "units.edma_first_channel=48", "--set", "memories.L2.reserved=448K");
    CHECK_CONTAINS(read_text(path_join(test_arena, folder, "linker.cmd")),
                   "L2_RESERVED : origin = 0x00810000, length = 0x00070000");
    CU_ASSERT(json_is_true(json_object_get(TILEC_JSON("simulate", folder, "--self-test", "--no-timing"), "passed")));

    CHECK_CONTAINS(TILEC("compile", SHIPS, "-t", "c6678", "-o", folder, "--set", "units.edma_first_channel=40").log,
                   "edma_first_channel");
}

static const char *run_script(const char *script, const char *first, const char *second)
{
    struct process_result result;

    REQUIRE(process_run(test_arena, test_diag,
                        (const char *const[]){"bash", "-euo", "pipefail", "-c", script, "bash", first, second, NULL},
                        &result),
            "no bash");
    CHECK(result.status == 0, "%s%s", result.output, result.log);
    return result.output;
}

TEST(every_symbol_of_a_c6678_project_has_its_prefix)
{
    const char *folder = scratch_path("radar");

    TILEC_JSON("compile", SHIPS, "-t", "c6678", "--prefix", "radar", "-o", folder);
    const char *symbols =
        run_script("for file in \"$1\"/*.c \"$1\"/runtime/*.c; do"
                   " clang --target=wasm32 -ffreestanding -w -S -emit-llvm -I\"$1/runtime\" -Isim/c66x/device "
                   "-Isim/engine/device -o - \"$file\";"
                   "done | grep -E '^(define|@)' | grep -Ev ' (internal|private|external) ' | grep -o '@\\w*' | grep "
                   "-v '@llvm\\|@__main'",
                   folder, NULL);

    CHECK_CONTAINS(symbols, "@radar_run\n");
    for (const char *at = symbols; *at; at += strcspn(at, "\n") + 1)
        CHECK(starts_with(at, "@radar_") || starts_with(at, "@main\n"), "%.*s", (int)strcspn(at, "\n"), at);
}

/* As docs/c6678.md says: each takes half of every memory, and the linker file is that of a whole chip. */
TEST(two_c6678_projects_run_side_by_side_in_one_program)
{
    static const char *const names[] = {"sea", "air"};
    static const char program[] =
        "#include \"sea/sea.h\"\n#include \"sea/runtime/team.h\"\n#include \"sea/runtime/core.h\"\n#include "
        "\"air/air.h\"\n"
        "#pragma DATA_SECTION(sea_blob, \".in_DDR\")\n#pragma DATA_SECTION(air_blob, \".in_DDR\")\n"
        "#pragma DATA_SECTION(inputs, \".in_DDR\")\n#pragma DATA_ALIGN(inputs, 128)\n"
        "uint32_t sea_blob[SEA_BLOB_BYTES / 4], air_blob[AIR_BLOB_BYTES / 4];\n"
        "float inputs[2][SEA_LARGEST_INPUT];\n"
        "volatile int verdict; char text[1000]; int passed;\n"
        "int main(void) {\n"
        "    if (DNUM == 2) {\n"
        "        air_start() || air_load(0, air_blob) || air_self_test(0, inputs[1], text, sizeof text, &passed);\n"
        "        sea_fence();\n"
        "        return *(volatile int *)sea_global_pointer(&verdict, 0) = 1 + passed;\n"
        "    }\n"
        "    if (DNUM != 0) return DNUM < 2 ? sea_serve() : air_serve();\n"
        "    if (sea_start()) return -1;\n"
        "    sea_wake_core(2);\n"
        "    sea_load(0, sea_blob) || sea_self_test(0, inputs[0], text, sizeof text, &passed);\n"
        "    while (!verdict) {}\n"
        "    return 10 * passed + verdict - 1;\n"
        "}\n";
    const char *setting = "cores=4";
    struct chip chip;
    int status;

    for (int i = 0; i < 2; i++)
        TILEC_JSON("compile", "examples/sar/ships.cfg", i ? "--random-weights" : "examples/sar/ships.weights", "--size",
                   i ? "16x24" : "32x32", "-t", "c6678", "--prefix", names[i], "-o", scratch_path(names[i]), "--set",
                   "cores=2", "--set", i ? "units.first_core=2" : "units.first_core=0", "--set",
                   i ? "units.edma_first_channel=32" : "units.edma_first_channel=0", "--set",
                   "memories.L1D.reserved=8K", "--set", "memories.L2.reserved=256K", "--set",
                   "memories.MSMC.reserved=2M");
    scratch_file("main.c", program);
    /* The board builds one folder's files, so each of the projects' comes in through an #include. */
    run_script("cd \"$1\"; sed '/_RESERVED/d; /L1D/s/0x00002000/0x4000/; /L2/s/0x00040000/0x80000/;"
               " /MSMC/s/0x00200000/0x400000/' sea/linker.cmd >linker.cmd;"
               "for name in sea air; do mv $name/{chip,schedule}.c $name/runtime; for file in $name/runtime/*.c; do"
               " echo \"#include \\\"$file\\\"\" >$name-${file##*/}; done; done",
               scratch_path(""), NULL);
    REQUIRE(chip_load(test_arena, test_diag, "c6678", &setting, 1, &chip), "%s", test_messages());
    struct c66x_machine *machine =
        c66x_open(test_arena, test_diag, &chip, scratch_path("."), (struct timing_request){.mode = TIMING_OFF});

    REQUIRE(machine != NULL, "%s", test_messages());
    for (int i = 0; i < 2; i++) {
        size_t bytes;
        const char *blob = file_read(test_arena, test_diag,
                                     path_join(test_arena, scratch_path(names[i]), "weights.bin"), 1 << 24, &bytes);

        REQUIRE(blob && c66x_write(machine, i ? "air_blob" : "sea_blob", blob, bytes, true), "%s", test_messages());
    }
    REQUIRE(c66x_run(machine, INT32_MAX, &status), "%s", test_messages());
    CHECK(status == 11, "the two self-tests gave %02d", status);
    c66x_close(machine);
}

TEST(two_host_projects_link_into_one_program)
{
    TILEC_JSON("compile", SHIPS, "-t", "host", "--prefix", "sea", "-o", scratch_path("sea"));
    TILEC_JSON("compile", "examples/sar/ships.cfg", "--random-weights", "--size", "16x24", "-t", "host", "--prefix",
               "air", "-o", scratch_path("air"));
    const char *program = scratch_file(
        "both.c", "#include \"sea/sea.h\"\n#include \"air/air.h\"\n"
                  "int main(void) { struct sea_network *sea; struct air_network *air;\n"
                  "return sea_open(0, \"sea/weights.bin\", 1, &sea) || air_open(0, \"air/weights.bin\", 1, &air) ||\n"
                  "!sea_self_test(sea, stdout) || !air_self_test(air, stdout); }\n");

    run_script("cd \"$1\"; unset MAKEFLAGS; for name in sea air; do make -sC $name CFLAGS=-O0 lib$name.a; done;"
               "cc -pthread \"$2\" sea/libsea.a air/libair.a; ./a.out",
               scratch_path(""), program);
}
