/* The C66x's cycle model, on loops whose bounds can be worked out by hand and on a network. */
#include "frontend/chip_file.h"
#include "sim/c66x/machine.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/estimates.h"
#include "tests/harness.h"

#include <math.h>

enum { STEP_LIMIT = 100000000, FIRST_LOOP_LINE = 3 };

static const struct profile_loop *loop_on_line(const struct profile *profile, size_t line)
{
    for (int i = 0; i < profile->loop_count; i++)
        if (strcmp(profile->loops[i].where, arena_printf(test_arena, "main.c:%zu", line)) == 0)
            return &profile->loops[i];
    return NULL;
}

TEST(c66x_model_finds_what_bounds_plain_loops)
{
    static const struct {
        const char *declarations, *statement;
        int ii;
        const char *bound;
    } loops[] = {
        {"", "sum += x[i] * y[i]", 3, "a result that the next trip needs"},
        /* The load, the product and the store: 5 + 4 + 1. */
        {"", "x[i] = 3 * y[i]", 10, "a store that may overlap"},
        {"float *restrict to = x;", "to[i] = 3 * y[i]", 1, "nothing"},
        {"", "x[i] *= 3", 1, "nothing"},
        {"", "x[i + 2] = 3 * x[i]", 5, "a store that may overlap"},
        {"float *restrict to = x;", "to[i] = y[i] + y[2 * i] + y[3 * i] + y[4 * i] + y[5 * i]", 3, ".D units"},
        {"", "x[i] = x[i] * x[i] * x[i] * x[i] * x[i] * x[i] * x[i] * x[i] * x[i]", 4, ".M units"},
        {"", "x[i] = 1 / x[i]", 0, "a call or a division"},
        {"struct line by = {3, total};", "x[i] = by_pointer(&by, x[i])", 1, "nothing"},
        {"struct line by = {3, total};", "x[i] = by_value(by, x[i])", 0, "a call or a division"},
        {"", "if (x[i] < 0) break; else sum++", 0, "control flow"},
    };
    struct text program = {.arena = test_arena}, calls = {.arena = test_arena};
    struct chip chip;
    int status;

    text_puts(&program,
              "#define ALONE __attribute__((noinline))\nfloat a[512], b[512], total; volatile int count = 100;"
              "struct line { float slope, offset; };"
              "static inline float by_pointer(const struct line *by, float x) { return by->slope * x + by->offset; }"
              "static inline float by_value(struct line by, float x) { return by_pointer(&by, x); }\n");
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        text_printf(&program,
                    "ALONE float f%zu(float *x, float *y, int n) { float sum = 0; %s for (int i = 0; i < n; i++) %s; "
                    "return sum; }\n",
                    i, loops[i].declarations, loops[i].statement);
        text_printf(&calls, "total += f%zu(a, b, count);", i);
    }
    text_printf(&program, "int main(void) { %s return 0; }\n", text_string(&calls));
    scratch_file("main.c", text_string(&program));
    scratch_file("linker.cmd",
                 "MEMORY { L2 o = 0x800000 l = 0x10000 } SECTIONS { .stack > L2 .far > L2 .fardata > L2 }");
    REQUIRE(chip_load(test_arena, test_diag, "c6678", NULL, 0, &chip), "%s", test_messages());
    struct c66x_machine *machine =
        c66x_open(test_arena, test_diag, &chip, scratch_path("."), (struct timing_request){0});

    REQUIRE(machine != NULL, "%s", test_messages());
    c66x_time(machine, "main", (const char *[]){"all"}, 1);
    REQUIRE(c66x_run(machine, STEP_LIMIT, &status), "%s", test_messages());
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        const struct profile_loop *loop = loop_on_line(c66x_profile(machine), FIRST_LOOP_LINE + i);

        REQUIRE(loop != NULL, "`%s` is not in the profile", loops[i].statement);
        CHECK(loop->ii == loops[i].ii && loop->trips >= 99 &&
                  loop->cycles >= loop->trips * max_int(loop->ii, 6 * !loop->ii),
              "`%s` has an II of %d, and takes %d cycles", loops[i].statement, loop->ii, (int)loop->cycles);
        CHECK_CONTAINS(loop->bound, loops[i].bound);
    }
}

static double number_at(const json_t *object, const char *outer, const char *key)
{
    return json_number_value(json_object_get(outer ? json_object_get(object, outer) : object, key));
}

#define SMALL_TINY3 "examples/tiny3.cfg", "--random-weights", "-t", "c6678", "--size", "64x32"

TEST(c66x_profile_accounts_for_the_whole_frame)
{
    json_t *run = TILEC_JSON("run", SMALL_TINY3, "--trace", scratch_path("trace.json")), *each;
    json_t *events = json_object_get(json_load_file(scratch_path("trace.json"), 0, NULL), "traceEvents");
    const double cycles = number_at(run, "time", "cycles");
    double total = 0, end = 0;
    size_t i;

    CU_ASSERT_STRING_EQUAL(json_string_value(json_object_get(json_object_get(run, "time"), "kind")), "modelled");
    json_array_foreach (json_object_get(json_object_get(run, "profile"), "phases"), i, each) {
        CU_ASSERT(number_at(each, NULL, "compute") > 0 && number_at(each, NULL, "data_wait") > 0);
        total +=
            number_at(each, NULL, "compute") + number_at(each, NULL, "data_wait") + number_at(each, NULL, "core_wait");
    }
    CHECK(fabs(total - cycles) <= 1, "the phases have %.0f of %.0f cycles", total, cycles);
    /* DDR gives 10 bytes a cycle. */
    CU_ASSERT(cycles > number_at(run, "traffic", "weight_bytes") / 10);

    json_array_foreach (events, i, each)
        end = fmax(end, number_at(each, NULL, "ts") + number_at(each, NULL, "dur"));
    CHECK(fabs(end * 1000 / cycles - 1) < 0.001, "the trace ends at %f us", end);

    json_t *quick = TILEC_JSON("run", SMALL_TINY3, "--timing-only");

    CHECK(fabs(number_at(quick, "time", "cycles") / cycles - 1) < 0.02, "%.0f cycles, against %.0f",
          number_at(quick, "time", "cycles"), cycles);
    CU_ASSERT(json_equal(json_object_get(quick, "traffic"), json_object_get(run, "traffic")));
    CU_ASSERT_PTR_NULL(json_object_get(quick, "detections"));
}

TEST(timing_alone_works_on_integers)
{
    const json_t *report = TILEC_JSON("run", "examples/sar/ships.cfg", "--random-weights", "--size", "32x32", "-t",
                                      "c6678", "--precision", "i16", "--timing-only");

    CU_ASSERT_STRING_EQUAL(json_string_value(json_object_get(json_object_get(report, "time"), "kind")), "modelled");
}

SLOW_TEST(c6678_estimates_are_near_the_clock)
{
    check_corpus_estimates("c6678", "f32");
}
