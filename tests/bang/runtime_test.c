/* The host runtime of emitted MLU projects, called as its users call it. */
#include "runtime/bang/mlu_api.h"
#include "support/files.h"
#include "support/integers.h"
#include "tests/bang/kernel_bench.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_FLOATS = 6 * 8 * 3, OUTPUT_FLOATS = 6 * 8 * 5, FRAMES = 7, CARDS = 3 };

struct client {
    struct mlu *mlu;
    device_pointer weights, handle, inputs, outputs;
    size_t weight_bytes;
    uint32_t *weight_words;
    const device_pointer *context;
    float *input_values, *output_values;
    int launches[CARDS];
};

static void count_launch(void *context, const struct mlu_launch *launch)
{
    ((struct client *)context)->launches[launch->card]++;
}

static const char *compile_network(const char *precision)
{
    const char *cfg = scratch_file("net.cfg", "[net]\nwidth=8\nheight=6\nchannels=3\n"
                                              "[convolutional]\nfilters=5\nsize=3\npad=1\nactivation=leaky\n");

    TILEC_JSON("compile", cfg, "--random-weights", "-t", "mlu370-s4", "--precision", precision, "--set", "cores=2",
               "-o", scratch_path("net"));
    return scratch_path("net");
}

static struct client *open_client(const char *folder)
{
    struct client *client = ARENA_NEW(test_arena, struct client, 1);
    const struct mlu_setup setup = {bench_chip("mlu370-s4", "cores=2"), folder, .cards = CARDS,
                                    .observer = {client, .starting = count_launch}};

    client->mlu = mlu_open(test_arena, test_diag, &setup);
    REQUIRE(client->mlu, "%s", test_messages());
    return client;
}

static struct client *open_network(const char *precision)
{
    const char *folder = compile_network(precision);
    struct client *client = open_client(folder);
    const char *weights =
        file_read(test_arena, test_diag, path_join(test_arena, folder, "weights.bin"), 1 << 20, &client->weight_bytes);
    uint64_t seed = 5;

    client->weight_words = mlu_host_memory(client->mlu, client->weight_bytes, false, &client->weights);
    memcpy(client->weight_words, weights, client->weight_bytes);
    client->context = mlu_host_memory(client->mlu, sizeof *client->context, false, &client->handle);
    client->input_values = mlu_host_memory(client->mlu, sizeof(float[FRAMES][INPUT_FLOATS]), false, &client->inputs);
    client->output_values = mlu_host_memory(client->mlu, sizeof(float[FRAMES][OUTPUT_FLOATS]), false, &client->outputs);
    for (int i = 0; i < FRAMES * INPUT_FLOATS; i++)
        client->input_values[i] = random_float(&seed);
    return client;
}

static int call(const struct client *client, const char *function, const union value *arguments)
{
    int status;

    REQUIRE(mlu_call(client->mlu, function, arguments, 5, &status), "%s", test_messages());
    return status;
}
#define CALL(client, function, ...) call(client, function, (const union value[5]){__VA_ARGS__})

/* The last `cards` cards. */
static device_pointer settings_for(const struct client *client, int cards, int batch)
{
    device_pointer settings, list;
    int *ordinals = mlu_host_memory(client->mlu, sizeof(int[CARDS + 1]), false, &list);
    struct rt_settings *fields = mlu_host_memory(client->mlu, sizeof *fields, false, &settings);

    for (int i = 0; i < cards; i++)
        ordinals[i] = CARDS - 1 - i;
    *fields = (struct rt_settings){.card_count = cards, .batch = batch};
    memcpy(&fields->cards, &list, sizeof list);
    return settings;
}

static int create(const struct client *client, device_pointer settings)
{
    return CALL(client, "net_create", {client->handle}, {0}, {client->weights}, {client->weight_bytes}, {settings});
}

static int run(const struct client *client, int frames)
{
    return CALL(client, "net_run", {*client->context}, {client->inputs}, {client->outputs}, {(uint64_t)frames});
}

static int destroy(const struct client *client)
{
    return CALL(client, "net_destroy", {*client->context});
}

TEST(mlu_batches_are_asynchronous_and_spread_over_cards)
{
    struct client *client = open_network("f32");
    float one_by_one[FRAMES * OUTPUT_FLOATS];
    int differences = 0;

    CHECK(create(client, 0) == RT_OK && run(client, FRAMES) == RT_OK && destroy(client) == RT_OK, "frames one by one");
    memcpy(one_by_one, client->output_values, sizeof one_by_one);
    memset(client->output_values, 0, sizeof one_by_one);
    memset(client->launches, 0, sizeof client->launches);

    CHECK(create(client, settings_for(client, 2, FRAMES)) == RT_OK, "two cards");
    CHECK(CALL(client, "net_collect", {*client->context}, {client->outputs}) == RT_BAD_ARGUMENT, "nothing to collect");
    CHECK(CALL(client, "net_submit", {*client->context}, {client->inputs}, {FRAMES + 1}) == RT_BAD_ARGUMENT,
          "too many");
    CHECK(CALL(client, "net_submit", {*client->context}, {client->inputs}, {FRAMES}) == RT_OK, "a batch");
    CHECK(client->launches[1] + client->launches[2] == 0, "submitting must not wait");
    CHECK(CALL(client, "net_submit", {*client->context}, {client->inputs}, {1}) == RT_BUSY, "a second batch");
    memset(client->input_values, 0, sizeof(float[FRAMES][INPUT_FLOATS]));
    CHECK(CALL(client, "net_collect", {*client->context}, {client->outputs}) == RT_OK, "collecting");
    CHECK(client->launches[0] == 0 && client->launches[1] == 3 && client->launches[2] == 4, "the cards' shares");
    for (int i = 0; i < FRAMES * OUTPUT_FLOATS; i++)
        differences += one_by_one[i] != client->output_values[i];
    CHECK(differences == 0 && one_by_one[0] != one_by_one[OUTPUT_FLOATS], "each frame should get its own outputs");
    CHECK(CALL(client, "net_submit", {*client->context}, {client->inputs}, {2}) == RT_OK && destroy(client) == RT_OK,
          "destroying a context that is busy");
    CHECK(mlu_leaks(client->mlu) == 0, "something leaked");

    CHECK(create(client, settings_for(client, CARDS + 1, FRAMES)) > 0 && !*client->context, "a card that is not there");
    client->weight_bytes -= 4;
    CHECK(create(client, 0) == RT_DAMAGED_WEIGHTS, "short weights");
    client->weight_bytes += 4;
    client->weight_words[40]++;
    CHECK(create(client, 0) == RT_DAMAGED_WEIGHTS, "a changed weight");
    client->weight_words[2]++;
    CHECK(create(client, 0) == RT_OTHER_WEIGHTS, "another layout");
    client->weight_words[0]++;
    CHECK(create(client, 0) == RT_NOT_WEIGHTS && mlu_leaks(client->mlu) == 0, "not weights at all");
}

TEST(mlu_runtime_gives_up_on_a_card_that_hangs)
{
    struct client *client = open_network("f32");

    CHECK(create(client, settings_for(client, 2, FRAMES)) == RT_OK && run(client, 1) == RT_OK, "a sound card");
    mlu_hang(client->mlu);
    CHECK(run(client, FRAMES) == RT_TIMEOUT, "the batch that hangs");
    /* The board faults if either of these touches or frees what the queues still hold. */
    CHECK(run(client, 1) == RT_TIMEOUT, "the next batch");
    CHECK(destroy(client) == RT_TIMEOUT, "the end");
}

/* Fails each call of `session` in turn, until one runs through. */
static void check_every_failure(const struct client *client, int (*session)(const struct client *, device_pointer))
{
    const device_pointer settings = settings_for(client, 2, 3);
    int ordinal = 0;

    for (bool failed = true; failed;) {
        mlu_fail_call(client->mlu, ++ordinal);
        const int status = session(client, settings);

        failed = mlu_fail_call(client->mlu, 0);
        CHECK(failed == (status != RT_OK), "with call %d failing, the status is %d", ordinal, status);
        REQUIRE(mlu_leaks(client->mlu) == 0, "something leaks when call %d fails", ordinal);
    }
    CHECK(ordinal > 40, "only %d calls could fail", ordinal);
}

static int network_session(const struct client *client, device_pointer settings)
{
    int status = create(client, settings);

    if (status == RT_OK)
        status = run(client, 4);
    if (status == RT_OK)
        status = CALL(client, "net_self_test", {*client->context}, {client->weights}, {client->outputs}, {1000});
    const int closing = destroy(client);
    return status != RT_OK ? status : closing;
}

TEST(mlu_network_runtime_returns_every_error_and_leaks_nothing)
{
    struct client *client = open_network("f16");

    check_every_failure(client, network_session);
    CHECK(create(client, 0) == RT_OK, "a context");
    client->input_values[9] = 1e5f;
    CHECK(run(client, 1) == RT_OUT_OF_RANGE && CALL(client, "net_overflowing_layer", {*client->context}) == -1,
          "an input that is too large");
    for (int i = 0; i < INPUT_FLOATS; i++)
        client->input_values[i] = client->input_values[INPUT_FLOATS + i] > 0 ? 65000 : -65000;
    CHECK(run(client, 1) == RT_OUT_OF_RANGE && CALL(client, "net_overflowing_layer", {*client->context}) == 0,
          "sums that are too large");
    memset(client->input_values, 0, sizeof(float[INPUT_FLOATS]));
    CHECK(run(client, 1) == RT_OK, "the next frame should be unharmed");
}

static int game_session(const struct client *client, device_pointer settings)
{
    return CALL(client, "session", {settings});
}

static const char *compile_game(void)
{
    const char *game = scratch_file("pennies.nfg", "NFG 1 R \"\" { \"a\" \"b\" } { 2 2 }\n1 -1 -1 1 -1 1 1 -1\n");

    TILEC_JSON("compile", game, "-t", "mlu370-s4", "-o", scratch_path("game"));
    return scratch_path("game");
}

SLOW_TEST(mlu_game_runtime_returns_every_error_and_leaks_nothing)
{
    const char *folder = compile_game();

    /* In game i the column player's indifference needs the first row (i + 1) times in (i + 2). */
    scratch_file("game/main.c", "#include \"nash.h\"\n"
                                "int session(const struct nash_settings *settings) {\n"
                                "    double a[4] = {1, 0, 0, 1}, b[5][4] = {0}, x[5][2], y[5][2];\n"
                                "    struct nash_game games[5];\n"
                                "    struct nash_context *context;\n"
                                "    for (int i = 0; i < 5; i++) {\n"
                                "        b[i][1] = 1, b[i][2] = i + 1;\n"
                                "        games[i] = (struct nash_game){2, 2, {a, b[i]}, 0, {x[i], y[i]}};\n"
                                "    }\n"
                                "    int status = nash_create(&context, settings);\n"
                                "    if (!status) status = nash_run(context, games, 5);\n"
                                "    for (int i = 0; i < 5 && !status; i++)\n"
                                "        status = !games[i].solved || games[i].on_host ||\n"
                                "                 __builtin_fabs(x[i][0] * (i + 2) - (i + 1)) > 1e-3;\n"
                                "    const int closing = nash_destroy(context);\n"
                                "    return status ? status : closing;\n"
                                "}\n");
    check_every_failure(open_client(folder), game_session);
}

/* The stand-in for cncc checks that the file, less its launches, is C++11 without a warning. */
TEST(mlu_makefiles_build_without_a_warning)
{
    const char *folders[] = {compile_network("f16"), compile_game()};
    const char *root = realpath(".", ARENA_NEW(test_arena, char, PATH_MAX));
    const char *cncc = scratch_file(
        "cncc.sh", "root=$1; shift; case $1 in --bang-mlu-arch=mtp_372) ;; *) exit 1;; esac\n"
                   "while [ \"$1\" != -o ]; do shift; done\n"
                   "sed 's/<<<tasks\\(.*\\)>>>\\(.*\\);/\\2; (void)tasks; (void)queue;/' \"$3\" |\n"
                   "clang -x c++ -std=gnu++17 -Wpre-c++14-compat -Wpre-c++17-compat -Wall -Wextra -Werror \\\n"
                   "    -Wno-unknown-pragmas -Wno-duplicate-decl-specifier -Iruntime \\\n"
                   "    -isystem \"$root/sim/bang/device\" -idirafter \"$root/sim/engine/device\" -c -o \"$2\" -\n");

    folder_create(test_diag, scratch_path("neuware/include"));
    scratch_file("neuware/include/cnrt.h", read_text("sim/bang/device/cnrt.h"));
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *const command[] = {"make",
                                       "-C",
                                       folders[i],
                                       "CFLAGS=-Wall -Wextra -Wpedantic -Werror",
                                       arena_printf(test_arena, "NEUWARE_HOME=%s", scratch_path("neuware")),
                                       arena_printf(test_arena, "CNCC=sh '%s' '%s'", cncc, root),
                                       NULL};

        CHECK(process_check(test_arena, test_diag, command), "%s", test_messages());
    }
    CHECK(file_exists(scratch_path("net/libnet.a")) && file_exists(scratch_path("game/libnash.a")), "the libraries");
}
