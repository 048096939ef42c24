/* Each of the virtual C6678's main checks, proved by breaking an emitted project. */
#include "support/files.h"
#include "tests/harness.h"

#include <string.h>

#define NETWORK                                                                                                        \
    "[net]\nwidth=16\nheight=16\nchannels=8\n"                                                                         \
    "[convolutional]\nfilters=16\nsize=1\nactivation=leaky\n"                                                          \
    "[convolutional]\nfilters=12\nsize=1\nactivation=linear\n"                                                         \
    "[yolo]\nclasses=1\nnum=2\nanchors=2,3,4,5\n"

static void compile_project(void)
{
    const struct process_result compiled = TILEC("compile", scratch_file("two.cfg", NETWORK), "--random-weights", "-t",
                                                 "c6678", "--fusion", "none", "-o", scratch_path("project"));

    REQUIRE(compiled.status == 0, "%s", compiled.log);
}

static void edit(const char *file, const char *before, const char *after)
{
    edit_file(path_join(test_arena, scratch_path("project"), file), before, after);
}

static const char *fault(void)
{
    const struct process_result run = TILEC("simulate", scratch_path("project"), "--no-timing");

    CHECK(run.status == 1, "status %d: %s", run.status, run.log);
    return run.log;
}

static const char *fault_after(const char *file, const char *before, const char *after)
{
    compile_project();
    edit(file, before, after);
    return fault();
}

TEST(c66x_board_catches_a_dropped_wait)
{
    const char *log =
        fault_after("schedule.c", "#include \"dma.h\"", "#include \"dma.h\"\n#define net_wait net_copy_start");

    CHECK_CONTAINS(log, "error: core ");
    CHECK_CONTAINS(log, " of conv0_");
    CHECK_CONTAINS(log, "which a transfer in flight will write; a wait is missing");
    CHECK_CONTAINS(log, "schedule.c:");
}

TEST(c66x_board_catches_a_kernel_that_overruns_its_buffer)
{
    CHECK_CONTAINS(fault_after("schedule.c", "tile.rows = ", "tile.rows = 1 + "), "overruns conv0_");
}

TEST(c66x_board_catches_a_copy_that_overruns_its_buffer)
{
    const char *log =
        fault_after("schedule.c", "#include \"dma.h\"",
                    "#include \"dma.h\"\n#define net_copy(to, from, bytes) net_copy(to, from, 2 * (bytes))");

    CHECK_CONTAINS(log, "core 0 overruns ");
    CHECK_CONTAINS(log, "it copies");
}

TEST(c66x_board_catches_a_local_address_given_to_edma)
{
    const char *log =
        fault_after("runtime/dma.c", "to = net_global_address(", "to = (uint32_t)dst + 0 * net_global_address(");

    CHECK_CONTAINS(log, "dma.c:");
    CHECK_CONTAINS(log, "core 0 gives EDMA the local address 0x008");
    CHECK_CONTAINS(log, "needs the global address 0x108");
}

/* The second frame's outputs arrive behind the lines that decoding the first one left. */
TEST(c66x_board_catches_a_stale_cache_line)
{
    compile_project();
    edit("main.c", "run_frame();", "run_frame() | run_frame();");
    edit("runtime/cache.c", "L1DWBINV     0x01845044U", "L1DWBINV     0x01845040U");
    const char *log = fault();

    CHECK_CONTAINS(log, "detect.c:");
    CHECK_CONTAINS(log, "of net_arena_DDR) from a stale cache line");
}

TEST(c66x_board_catches_a_missed_barrier)
{
    CHECK_CONTAINS(fault_after("runtime/api.c", "net_barrier() != NET_OK", "DNUM != 3 && net_barrier() != NET_OK"),
                   "a barrier is missing");
}

TEST(c66x_board_catches_a_race)
{
    const char *log = fault_after("runtime/api.c", "    net_candidates_start(&found, (struct",
                                  "    *(float *)network->output_arena = 0;\n    net_candidates_start(&found, (struct");

    CHECK_CONTAINS(log, "api.c:");
    CHECK_CONTAINS(log, "races with core");
}

TEST(c66x_board_catches_cores_that_lack_their_initial_values)
{
    CHECK_CONTAINS(fault_after("linker.cmd", "--rom_model", "--ram_model"), "which nothing has written");
}

TEST(c66x_board_catches_start_up_code_that_clears_a_buffer)
{
    CHECK_CONTAINS(fault_after("linker.cmd", "load = DDR, type = NOINIT", "load = DDR"), "net_blob");
}

TEST(c66x_arrays_too_large_for_cl6x_are_left_to_its_assembler)
{
    const char *game = scratch_file("wide.gspec", "gspec 1\ngame \"Wide\"\nplayer a up to 2048\nplayer b up to 2048\n"
                                                  "payoff a = input\npayoff b = input\n");

    TILEC_JSON("compile", game, "-t", "c6678", "--set", "memories.DDR.size=400M", "-o", scratch_path("project"));
    CHECK_CONTAINS(read_text(scratch_path("project/memory.c")), "nash_in_DDR .usect");
    CU_ASSERT(json_is_true(
        json_object_get(TILEC_JSON("simulate", scratch_path("project"), "--self-test", "--no-timing"), "passed")));
    edit("main.c", "int main(", "char large[256 << 20];\nint main(");
    CHECK_CONTAINS(TILEC("simulate", scratch_path("project"), "--self-test").log, "cl6x would silently shorten large");
}

TEST(c66x_board_catches_a_stack_overflow)
{
    CHECK_CONTAINS(fault_after("linker.cmd", "--stack_size=", "--stack_size=768 //"),
                   "overflows its stack of 768 bytes");
}

TEST(c66x_board_catches_a_misaligned_pair)
{
    CHECK_CONTAINS(fault_after("schedule.c", "tile.inner = ", "tile.inner = 4 + "), "which is not aligned to 8");
}

TEST(c66x_board_says_who_a_wait_timed_out_on)
{
    const char *log = fault_after("runtime/team.c", "(IPCGR(number)) = 1", "(IPCGR(number)) = number != 5");

    CHECK_CONTAINS(log, "core 5 was never woken");
    CHECK_CONTAINS(log, "core 0 waits at team.c:");
    CHECK_CONTAINS(log, "a core did not reach a barrier in time");
}
