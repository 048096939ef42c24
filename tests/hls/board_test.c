/* Each of the virtual FPGA's checks, on a project that has been broken for it. */
#include "tests/hls/projects.h"

#include "support/integers.h"

#include <string.h>

struct breakage {
    const char *file, *before, *after;
    const char *complaint;
};

#define KERNEL "src/nash_kernel.c"
#define TOP    "src/nash_top.cpp"
#define HOST   "src/nash_host.c"

/* A statement where the solver starts. */
#define IN_SOLVER(statement) KERNEL, "= *loaded;", "= *loaded; " statement

static const char *compile_project(void)
{
    const char *project = scratch_path("project");
    const char *plan =
        pins("\"form\": \"reduced\", \"row_lanes\": 8, \"column_lanes\": 2, \"racers\": 2, \"buffers\": 2");

    TILEC_JSON("compile", uniform_games_file(1, 3, 9, 10), "-t", "kcu116", "--plan", plan, "-o", project);
    return project;
}

static void check_breakages(const struct breakage *breakages, size_t count)
{
    const char *project = compile_project();

    for (const struct breakage *breakage = breakages; breakage < breakages + count; breakage++) {
        const char *path = within(project, breakage->file), *original = read_text(path);

        edit_file(path, breakage->before, breakage->after);
        const struct process_result result = TILEC("simulate", project, "--no-timing");

        CHECK(result.status == 1, "status %d with `%s`", result.status, breakage->after);
        CHECK_CONTAINS(result.log, breakage->complaint);
        REQUIRE(file_write(test_diag, path, original, strlen(original)), "cannot restore %s", path);
    }
}

TEST(fpga_refuses_what_does_not_synthesise)
{
    static const struct breakage breakages[] = {
        {IN_SOLVER("if (game.rows == 0) nash_solve(loaded, payoffs, spill, reply);"), "recursion does not synthesise"},
        {IN_SOLVER("volatile short sized[game.rows]; sized[0] = 0;"), "size is not a constant"},
        {IN_SOLVER("int (*volatile first)(unsigned) = nash_first_racer; first(1);"), "through a function pointer"},
        {IN_SOLVER("if (game.rows == 0) *(short *)game.tag = 0;"), "a pointer made from an integer"},
        {KERNEL, "HLS dataflow", "HLS data_flow", "did you mean `dataflow`?"},
        {TOP, "axis port=h2c", "axis port=h2c bundle=input", "would call the port input_r"},
        {"src/pivot.h", "II=1", "IO=1", "has no option `IO`"},
        {"src/pivot.h", "lane < NASH_COLUMN_LANES", "lane <= move->slots", "its bound is not a constant"},
    };

    check_breakages(breakages, COUNT_OF(breakages));
}

TEST(fpga_checks_dependences_ports_and_depths)
{
    static const struct breakage breakages[] = {
        {"src/combination.h", "distance=12", "distance=13", "which it wrote 12 trips earlier; the dependence pragma"},
        {KERNEL, "#pragma HLS array_partition variable=nash_tableaux complete dim=2", "",
         "runs out of ports at nash_tableaux["},
        /* The transmitter now waits for the kernel to finish, so the FIFO would have to hold a whole reply. */
        {TOP, "    nash_kernel(request, reply);\n    nash_transmit(reply, c2h);",
         "#pragma HLS stream variable=reply depth=2\n"
         "    struct late {\n"
         "        static void solve(nash_beat *in, nash_beat *out, int *done) { nash_kernel(in, out); *done = 1; }\n"
         "        static void send(nash_beat *in, hls::stream<nash_axis> &out, int *) { nash_transmit(in, out); }\n"
         "    };\n"
         "    int done;\n"
         "    late::solve(request, reply, &done);\n"
         "    late::send(reply, c2h, &done);",
         "would deadlock: the FIFO reply is full at its depth of 2"},
    };

    check_breakages(breakages, COUNT_OF(breakages));
}

SLOW_TEST(fpga_checks_the_rest_of_the_kernel)
{
    static const struct breakage breakages[] = {
        {IN_SOLVER("void *malloc(unsigned long); malloc(4);"), "a call of malloc does not synthesise"},
        {"src/combination.h", "RAW distance=12 true", "false", "the dependence pragma on line"},
        {"src/pivot.h", "inter RAW false", "intra WAR false", "which it read in the same trip"},
        {KERNEL, "nash_tableaux type=ram_s2p", "nash_tableaux type=ram_1p", "runs out of ports at nash_tableaux["},
        {KERNEL, "#pragma HLS aggregate variable=payoffs", "", "runs out of ports at payoffs["},
        {KERNEL, "nash_row_labels cyclic", "nash_row_labels block", "runs out of ports at nash_row_labels["},
        {KERNEL, "reply[1 + n] = beat", "reply[count - n] = beat", "writes the FIFO reply out of order"},
        {TOP, "reply[1 + n], ends", "reply[1], ends", "reads the FIFO reply out of order"},
        {TOP, "(int)header.at[NASH_FIELD_SUPPORT]", "(int)header.at[NASH_FIELD_SUPPORT] - 1",
         "leaves 1 elements in the FIFO reply"},
        {TOP, "(int)header.at[NASH_FIELD_SUPPORT]", "(int)header.at[NASH_FIELD_SUPPORT] + 1",
         "reads more from the FIFO reply"},
        {TOP, "nash_transmit(reply, c2h);", "nash_transmit(reply, c2h); nash_transmit(reply, c2h);", "a third process"},
        {"src/storage.h", "return payoffs[address]", "return payoffs[address + 1000]", "overruns"},
    };

    check_breakages(breakages, COUNT_OF(breakages));
}

SLOW_TEST(fpga_holds_both_ends_to_xdmas_rules)
{
    static const struct breakage breakages[] = {
        {TOP, "transfer.last = ends_packet", "transfer.last = 0", "waits in read() for TLAST"},
        {TOP, "transfer.keep = 0xFFFFFFFFU", "transfer.keep = 0xFFFFU", "sends TKEEP 0x0000FFFF without TLAST"},
        {TOP, "transfer.keep = 0xFFFFFFFFU;", "", "nothing has written"},
        {HOST, "O_RDWR | O_TRUNC", "O_RDWR", "having opened without O_TRUNC"},
        {HOST, "reply.bytes = REPLY_BYTES", "reply.bytes = REPLY_BYTES - 32", "whole units of 64 bytes"},
        {HOST, "    const ssize_t got =", "    pthread_join(2, NULL);\n    const ssize_t got =",
         "waits for the host to read"},
        {"src/packet.h", "{{NASH_SIGNATURE,", "{{NASH_SIGNATURE + 1,",
         "Protocol error; load this project's bitstream again"},
    };

    check_breakages(breakages, COUNT_OF(breakages));
}

static const char *solver_of(const json_t *report, size_t game)
{
    return json_string_value(json_object_get(json_array_get(json_object_get(report, "equilibria"), game), "solved_on"));
}

/* With flushing, the factor of every elimination is zero, and the card solves nothing. */
TEST(fpga_flushes_to_zero_and_its_host_steps_in)
{
    const char *project = compile_project();

    edit_file(within(project, "src/normalisation.h"), "* racer->reciprocal;",
              "* racer->reciprocal * (racer->pivot * 1e-30f * 1e-11f != 0);");
    CU_ASSERT_STRING_EQUAL(solver_of(TILEC_JSON("simulate", project, "--no-timing"), 0), "host");
}

SLOW_TEST(fpga_leaves_the_rest_of_a_slow_batch_to_its_host)
{
    const char *project = compile_project();
    const json_t *report = TILEC_JSON("simulate", project, "--no-timing");
    const json_t *first = json_array_get(json_object_get(report, "equilibria"), 0);
    const int pivots = (int)json_integer_value(json_object_get(first, "pivots"));

    CU_ASSERT_STRING_EQUAL(solver_of(report, 2), "device");
    edit_file(within(project, "src/nash_config.h"), "#define NASH_BATCH_PIVOTS",
              arena_printf(test_arena, "#define NASH_BATCH_PIVOTS %d //", pivots));
    report = TILEC_JSON("simulate", project, "--no-timing");
    CU_ASSERT_STRING_EQUAL(solver_of(report, 0), "device");
    CU_ASSERT_STRING_EQUAL(solver_of(report, 2), "host");
}

SLOW_TEST(fpga_times_no_kernel_that_the_chip_cannot_hold)
{
    const char *project = compile_project();

    edit_file(within(project, "plan.json"), "\"dsp\": 1824", "\"dsp\": 50");
    CHECK_CONTAINS(TILEC("simulate", project).log, "has 50 DSP beside XDMA");
}
