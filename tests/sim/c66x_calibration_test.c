/* The C66x's cycle model against figures that others published. docs/cycle-model.md has the table. */
#include "codegen/c66x/firmware.h"
#include "frontend/chip_file.h"
#include "sim/c66x/machine.h"
#include "support/files.h"
#include "support/integers.h"
#include "tests/harness.h"
#include "tests/sim/device/figures.h"

#include <math.h>

#define STEP_LIMIT 100000000000
enum { PEAK_MACS_PER_CYCLE = 64 };

static struct c66x_machine *open_program(const char *name)
{
    const char *const files[] = {name, "figures.h", "sgemm_kernel.h"};
    struct project project = {.arena = test_arena, .prefix = "rt"};
    struct chip *chip = ARENA_NEW(test_arena, struct chip, 1);

    for (size_t i = 0; i < COUNT_OF(files); i++)
        project_add_text(&project, files[i], read_text(path_join(test_arena, "tests/sim/device", files[i])));
    REQUIRE(chip_load(test_arena, test_diag, "c6678", NULL, 0, chip), "%s", test_messages());
    c66x_add_firmware(&project, chip, STEP_LIMIT);
    REQUIRE(project_write(&project, test_diag, scratch_path("program"), false), "%s", test_messages());
    struct c66x_machine *machine =
        c66x_open(test_arena, test_diag, chip, scratch_path("program"), (struct timing_request){.mode = TIMING_FULL});

    REQUIRE(machine != NULL, "%s", test_messages());
    return machine;
}

static void run(struct c66x_machine *machine)
{
    int status = -1;

    REQUIRE(c66x_run(machine, STEP_LIMIT, &status) && status == 0, "status %d: %s", status, test_messages());
}

static const uint32_t *read_figures(struct c66x_machine *machine, size_t count)
{
    const uint32_t *figures = c66x_read(machine, "figures", 0, count * sizeof *figures);

    REQUIRE(figures != NULL, "%s", test_messages());
    return figures;
}

/* Small whole numbers, whose sums are exact. */
static const float *write_floats(struct c66x_machine *machine, const char *variable, size_t count)
{
    float *values = ARENA_NEW(test_arena, float, count);
    uint64_t seed = count;

    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_between(&seed, -3, 3);
    REQUIRE(c66x_write(machine, variable, values, count * sizeof *values, true), "%s", test_messages());
    return values;
}

static void report(const char *what, double modelled, double published)
{
    printf("        %-44s published %8.2f, modelled %8.2f (%+.0f%%)\n", what, published, modelled,
           100 * (modelled / published - 1));
}

static void compare(const char *what, double modelled, double published, double tolerance)
{
    report(what, modelled, published);
    CHECK(fabs(modelled / published - 1) <= tolerance, "%s is more than %.0f%% out", what, 100 * tolerance);
}

TEST(c66x_model_matches_published_kernels)
{
    struct c66x_machine *machine = open_program("c66x_kernels.c");
    const double n = DGEMM_SIZE, width = ROW_WIDTH;

    run(machine);
    const uint32_t *cycles = read_figures(machine, FIGURE_COUNT);

    compare("4x8 SGEMM kernel, II", (double)(cycles[SGEMM_LONG] - cycles[SGEMM_SHORT]) / SGEMM_TERMS, 4, 0);
    CHECK(cycles[SGEMM_LONG_ONCE] > cycles[SGEMM_LONG] + SGEMM_TERMS, "loading A once must lengthen the II");
    compare("DSPF_dp_mat_mul_gemm", cycles[DGEMM], n * n * n / 2 + 6 * n * n + 10 * n + 23, 0.2);
    compare("IMG_conv_3x3_i16s_c16s", cycles[SHORTS_3X3], 2 * width + 28, 0.2);
    compare("IMG_conv_5x5_i16s_c16s", cycles[SHORTS_5X5], 5.5 * width + 55, 0.2);
    compare("IMG_conv_7x7_i16s_c16s", cycles[SHORTS_7X7], 10.5 * width + 22, 0.2);
    compare("IMG_conv_5x5_i8_c8s", cycles[BYTES_5X5], 3.25 * width + 38, 0.2);
    compare("IMG_conv_7x7_i8_c8s", cycles[BYTES_7X7], 7 * width + 45, 0.2);
    compare("one word by EDMA, the middle of 250 to 500", cycles[ONE_WORD_COPY], 375, 1.0 / 3);
    compare("memset within L2's cache, GB/s", (double)FILL_BYTES / cycles[CACHED_FILL], 6.1, 0.2);
    compare("memset through it to DDR, GB/s", (double)LONG_FILL_BYTES / cycles[LONG_FILL], 0.94, 0.2);
}

TEST(c66x_model_matches_the_published_sgemm)
{
    struct c66x_machine *machine = open_program("c66x_sgemm.c");
    const float *a = write_floats(machine, "a", (size_t)GEMM_DEPTH * GEMM_LEADING);
    const float *b = write_floats(machine, "b", (size_t)GEMM_COLS * GEMM_DEPTH);

    c66x_time(machine, "timed", (const char *[]){"sgemm"}, 1);
    run(machine);
    for (size_t col = 0; col < GEMM_COLS; col += 333) {
        const float *c = c66x_read(machine, "c", col * GEMM_LEADING * sizeof *c, GEMM_ROWS * sizeof *c);
        float sum = 0;

        for (size_t k = 0; k < GEMM_DEPTH; k++)
            sum += a[k * GEMM_LEADING + col % GEMM_ROWS] * b[col * GEMM_DEPTH + k];
        CHECK(c && c[col % GEMM_ROWS] == sum, "column %zu is wrong", col);
    }
    const double macs = (double)GEMM_ROWS * GEMM_COLS * GEMM_DEPTH,
                 cycles = (double)c66x_profile(machine)->phases[0].cycles;

    compare("SGEMM on 8 cores, % of peak", 100 * macs / PEAK_MACS_PER_CYCLE / cycles, 62, 0.1);
}

/* The port is known only by its method, so the model need only agree that it takes seconds and not tenths. */
SLOW_TEST(c66x_model_times_the_published_yolo_port)
{
    struct c66x_machine *machine = open_program("c66x_yolo_port.c");

    write_floats(machine, "weights", 1024 * 9 * 512);
    write_floats(machine, "image", 16 * 418 * 418);
    run(machine);
    const double seconds = *read_figures(machine, 1) / 1e6;

    report("the YOLO port's method, s", seconds, 1);
    CHECK(seconds > 0.5 && seconds < 5, "%.2f s", seconds);
}
