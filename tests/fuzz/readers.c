/* What is accepted goes on to its first use, since a reader's job is to let through only what that can take. */
#include "tests/fuzz/readers.h"

#include "compiler/game_project.h"
#include "compiler/names.h"
#include "compiler/option_parser.h"
#include "compiler/pipeline.h"
#include "compiler/test_record.h"
#include "frontend/buffer_table.h"
#include "frontend/chip_file.h"
#include "frontend/darknet/darknet.h"
#include "frontend/image.h"
#include "frontend/labels.h"
#include "frontend/plan_file.h"
#include "passes/allocate.h"
#include "passes/build_graph.h"
#include "runtime/blob.h"
#include "support/files.h"
#include "support/text.h"

#include <getopt.h>
#include <string.h>

/* The network and the game that the other files belong to. */
#define NETWORK "tests/fuzz/seeds/cfg/small.cfg"
#define GAME    "tests/fuzz/seeds/lrsnash/small.txt"

#define SESSION(input, ...) session_of(input, (const char *[]){__VA_ARGS__, NULL})

/* NULL if the command line is refused. */
static const struct session *session_of(const struct fuzz_input *input, const char **words)
{
    struct session *session = ARENA_NEW(input->arena, struct session, 1);
    struct options *options = ARENA_NEW(input->arena, struct options, 1);
    int count = 0;

    while (words[count])
        count++;
    *session = (struct session){input->arena, input->diag, options, ARENA_NEW(input->arena, enum exit_status, 1)};
    optind = 0;
    return options_parse(session, count, (char **)words, options) ? session : NULL;
}

static const char *chip_named_in(const struct fuzz_input *input)
{
    for (const char *const *name = (const char *const[]){"kcu116", "mlu370-s4", "host", NULL}; *name; name++)
        if (strstr(input->bytes, *name))
            return *name;
    return "c6678";
}

static bool plans_network(const struct session *session)
{
    struct build build;

    return session && build_network(session, false, &build);
}

static bool plans_game(const struct session *session)
{
    struct game_project project;

    return session && game_project_start(session, &project) && game_project_plan(session, &project);
}

static bool read_cfg(const struct fuzz_input *input)
{
    const struct network *network = darknet_read(input->arena, input->diag, input->path, 0, 0);

    return network && build_graph(input->arena, input->diag, network, TYPE_F32, input->size % 2);
}

static bool read_weights(const struct fuzz_input *input)
{
    struct network *network = darknet_read(input->arena, input->diag, NETWORK, 0, 0);

    return darknet_load_weights(input->arena, input->diag, network, input->path) &&
           build_graph(input->arena, input->diag, network, TYPE_F32, true);
}

static bool read_names(const struct fuzz_input *input)
{
    struct manifest_output scores = {.tensor.shape = {1, 1, 3}, .is_result = true};
    struct class_names names;

    return names_read(SESSION(input, "run", "--names", input->path), NETWORK,
                      &(struct manifest){.outputs = &scores, .output_count = 1}, &names);
}

static bool read_labels(const struct fuzz_input *input)
{
    const struct rt_detection *labels;
    int count;

    return labels_read(input->arena, input->diag, input->path, &labels, &count);
}

static bool read_games(const struct fuzz_input *input)
{
    struct game_set set;

    return game_set_read(input->arena, input->diag, &input->path, 1, &set) &&
           game_set_choose_batch(input->arena, input->diag, NULL, &set);
}

static bool read_chip(const struct fuzz_input *input)
{
    return input->size % 2 ? plans_network(SESSION(input, "plan", NETWORK, "-t", input->path))
                           : plans_game(SESSION(input, "plan", GAME, "-t", input->path));
}

/* A word to a line. */
static bool read_command_line(const struct fuzz_input *input)
{
    char *rest = arena_printf(input->arena, "%s", input->bytes);
    const char **words = NULL;
    struct chip chip;
    int count = 0;

    while (rest)
        *ARENA_APPEND(input->arena, words, count) = strsep(&rest, "\n");
    *ARENA_APPEND(input->arena, words, count) = NULL;
    const struct session *session = session_of(input, words);
    return session && chip_load(input->arena, input->diag, chip_named_in(input), session->options->settings,
                                session->options->setting_count, &chip);
}

static bool read_pins(const struct fuzz_input *input)
{
    return plans_network(SESSION(input, "plan", NETWORK, "-t", chip_named_in(input), "--plan", input->path));
}

static bool read_game_pins(const struct fuzz_input *input)
{
    return plans_game(SESSION(input, "plan", GAME, "-t", chip_named_in(input), "--plan", input->path));
}

static bool read_ranges(const struct fuzz_input *input)
{
    struct build build;

    return read_problem(SESSION(input, "compile", NETWORK, "--random-weights", "-t", "c6678", "--precision",
                                input->size % 2 ? "i8" : "i16", "--calibrate", input->path),
                        true, &build);
}

static bool read_csv(const struct fuzz_input *input)
{
    struct buffer_table table;

    if (!buffer_table_read(input->arena, input->diag, input->path, &table))
        return false;
    struct allocation *buffers = ARENA_NEW(input->arena, struct allocation, table.row_count);
    for (size_t i = 0; i < table.row_count; i++)
        buffers[i] = (struct allocation){table.rows[i].lower, table.rows[i].upper, table.rows[i].size};
    return allocate(buffers, table.row_count, INT64_MAX, ALLOCATE_FIT) >= allocation_bound(buffers, table.row_count);
}

static bool read_manifest(const struct fuzz_input *input)
{
    struct plan_file file;

    return plan_file_read(input->arena, input->diag, input->path, "network", &file) &&
           plan_file_select(&file, input->size % 2 ? NULL : "0") && plan_file_manifest(&file);
}

static bool read_game_manifest(const struct fuzz_input *input)
{
    const char *copies = path_join(input->arena, input->folder, "inputs");
    struct game_project project;

    if (!file_exists(copies)) {
        const struct source *game = source_read(input->arena, input->diag, GAME, INT32_MAX);

        folder_create(input->diag, copies);
        file_write(input->diag, path_join(input->arena, copies, path_name(GAME)), game->text, game->length);
    }
    return game_project_open(SESSION(input, "simulate"), input->folder, &project);
}

/* As a runtime does it: the size is that of its own buffer, which holds at least a header. */
static bool read_blob(const struct fuzz_input *input)
{
    const struct rt_blob_header *header = (const struct rt_blob_header *)input->bytes;

    return input->size >= RT_BLOB_HEADER_BYTES &&
           rt_blob_check(header, header->layout, (uint32_t)input->size) == RT_BLOB_GOOD;
}

/* The other formats are stb_image's alone. */
static bool read_image(const struct fuzz_input *input)
{
    struct image image;

    for (const char *const *magic = (const char *const[]){"P5", "P6", "II", "MM", NULL}; *magic; magic++)
        if (starts_with(input->bytes, *magic))
            return image_read(input->arena, input->diag, input->path, (int)(input->size % (MOST_IMAGE_CHANNELS + 1)),
                              &image);
    return false;
}

static bool read_record(const struct fuzz_input *input)
{
    struct test_record record;

    return test_record_read(SESSION(input, "simulate", "--profile", input->path),
                            (struct test_identity){.layout = 7, .group_count = 2}, &record);
}

const struct fuzzed_reader fuzzed_readers[] = {
    {"cfg", read_cfg},           {"weights", read_weights},
    {"names", read_names},       {"labels", read_labels},
    {"nfg", read_games},         {"gamut", read_games},
    {"lrsnash", read_games},     {"gspec", read_games},
    {"chip", read_chip},         {"options", read_command_line},
    {"pins", read_pins},         {"game-pins", read_game_pins},
    {"ranges", read_ranges},     {"csv", read_csv},
    {"manifest", read_manifest}, {"game-manifest", read_game_manifest},
    {"blob", read_blob},         {"image", read_image},
    {"pragmas", read_pragmas},   {"linker", read_linker_file},
    {"record", read_record},     {0},
};
