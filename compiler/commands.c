/* The subcommands that take either kind of input, and how the two are told apart. */
#include "compiler/commands.h"

#include "compiler/explore/explore.h"
#include "compiler/game_commands.h"
#include "compiler/network_commands.h"
#include "compiler/session.h"
#include "frontend/plan_file.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

typedef bool subcommand(const struct session *session);

/* GAMUT's games start with a bracket too, but around numbers. */
static bool starts_with_section(const char *path)
{
    enum { LARGEST_CFG = 1 << 20 };
    struct arena arena = {0};
    const struct source *source = source_read(&arena, &(struct diag){0}, path, LARGEST_CFG);
    const char *at = source ? source->text : "";

    for (at += strspn(at, " \t\n"); *at == '#' || *at == ';'; at += strspn(at, " \t\n"))
        at += strcspn(at, "\n");
    const bool found = *at == '[' && isalpha((unsigned char)at[1 + strspn(at + 1, " \t")]);
    arena_free(&arena);
    return found;
}

static bool is_network(const char *path)
{
    return has_extension(path, ".cfg") || has_extension(path, ".weights") ||
           (is_regular_file(path) && starts_with_section(path));
}

static bool run_either(const struct session *session, bool network, subcommand *for_networks, subcommand *for_games)
{
    const char *stray = session->options->first_option[network ? FOR_GAMES : FOR_NETWORKS];

    if (stray)
        return usage_error(session, "--%s is only for %s", stray, network ? "games" : "networks");
    return network ? for_networks(session) : for_games(session);
}

static bool dispatch(const struct session *session, subcommand *for_networks, subcommand *for_games)
{
    const struct options *options = session->options;

    if (options->input_count == 0)
        return usage_error(session, "name a network (NET.cfg NET.weights) or game files; see `tilec %s --help`",
                           options->command);
    if (!options->target)
        return usage_error(session, "name a target with -t; `tilec targets` lists them");
    /* An option for networks settles it for a pipe, which can be read only once. */
    return run_either(session,
                      is_network(options->inputs[0]) ||
                          (options->first_option[FOR_NETWORKS] && !is_regular_file(options->inputs[0])),
                      for_networks, for_games);
}

static bool compile(const struct session *session)
{
    if (!session->options->output_folder)
        return usage_error(session, "name the project's folder with -o");
    return dispatch(session, network_compile, game_compile);
}

static bool run(const struct session *session)
{
    return dispatch(session, network_run, game_run);
}

static bool verify(const struct session *session)
{
    return dispatch(session, network_verify, game_verify);
}

static bool plan(const struct session *session)
{
    return dispatch(session, network_plan, game_plan);
}

static bool explore(const struct session *session)
{
    return dispatch(session, network_explore, game_explore);
}

static bool simulate(const struct session *session)
{
    struct plan_file file;

    if (session->options->input_count != 1)
        return usage_error(session, "name one folder that `tilec compile` wrote");
    if (!plan_file_read(session->arena, session->diag,
                        path_join(session->arena, session->options->inputs[0], "plan.json"), NULL, &file))
        return false;
    return run_either(session, !file.kind || strcmp(file.kind, "games") != 0, network_simulate, game_simulate);
}

const struct command compile_command = {
    .name = "compile",
    .usage = "INPUT... -t TARGET -o DIR [OPTION]...",
    .summary = "writes a project that the chip vendor's compiler builds",
    .example = "tilec compile yolov3-tiny.cfg yolov3-tiny.weights -t c6678 -o firmware",
    .run = compile,
};

const struct command run_command = {
    .name = "run",
    .usage = "INPUT... -t TARGET [-i FILE] [OPTION]...",
    .summary = "compiles, builds and runs on the host or a virtual board, and prints the result",
    .example = "tilec run yolov3-tiny.cfg yolov3-tiny.weights -t c6678 -i dog.jpg --names coco.names",
    .run = run,
};

const struct command verify_command = {
    .name = "verify",
    .usage = "INPUT... -t TARGET [-i FILE] [OPTION]...",
    .summary = "runs the emitted code and checks it against the reference",
    .example = "tilec verify examples/tiny3.cfg --random-weights -t c6678",
    .run = verify,
};

const struct command plan_command = {
    .name = "plan",
    .usage = "INPUT... -t TARGET [OPTION]...",
    .summary = "prints tiles, memory, traffic and estimated time; it needs no weights",
    .example = "tilec plan examples/tiny3.cfg -t c6678 --set cores=4 --json > plan.json",
    .run = plan,
};

const struct command explore_command = {
    .name = "explore",
    .usage = "INPUT... -t TARGET [--layer N | --sweep KEY=VALUES... | --smallest MEMORY] [OPTION]...",
    .summary = "compares plans: other tilings of a layer, other chips, less memory",
    .example = "tilec explore examples/tiny3.cfg -t c6678 --sweep memories.L2.size=64K:512K:x2 --sweep cores=4,8",
    .run = explore,
};

const struct command simulate_command = {
    .name = "simulate",
    .usage = "DIR [-i FILE] [OPTION]...",
    .summary = "builds and runs a project as it is on disk, hand edits included",
    .example = "tilec simulate firmware -i dog.jpg",
    .run = simulate,
};
