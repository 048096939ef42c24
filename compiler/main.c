#include "compiler/commands.h"
#include "compiler/option_parser.h"
#include "compiler/session.h"
#include "support/integers.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define VERSION "0.1.0"

static const struct command *const commands[] = {&compile_command, &run_command,     &verify_command,
                                                 &plan_command,    &explore_command, &simulate_command,
                                                 &place_command,   &targets_command};

static void print_overview(FILE *stream)
{
    fputs("tilec compiles Darknet networks and two-player games for DSPs, FPGAs, MLUs and the host.\n\n"
          "Usage: tilec COMMAND [INPUT]... [OPTION]...\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nINPUT is NET.cfg [NET.weights], or game files. `tilec COMMAND --help` lists a command's options.\n"
          "Exit status: 0 done; 1 refused, does not fit or failed a check; 2 wrong usage.\n",
          stream);
}

static const struct command *find_command(const struct session *session, const char *name)
{
    const char *names[COUNT_OF(commands)];

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) == 0)
            return commands[i];
    }
    usage_error(session, "there is no command '%s'", name);
    const char *near = nearest_name(name, names, COUNT_OF(names));
    diag_hint(session->diag, near ? "did you mean `tilec %s`?" : "`tilec %s` lists them", near ? near : "--help");
    return NULL;
}

/* `words` start with the command's name. */
static bool run_words(const struct session *session, int count, char **words, struct options *options)
{
    const bool asks_help =
        strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0;

    if (strcmp(words[0], "--version") == 0)
        return puts("tilec " VERSION) >= 0;
    if (asks_help && count == 1) {
        print_overview(stdout);
        return true;
    }
    const struct command *command = find_command(session, words[asks_help]);
    if (!command || (!asks_help && !options_parse(session, count, words, options)))
        return false;
    if (!asks_help && !options->help)
        return command->run(session);
    options_print_help(command);
    return true;
}

int main(int argc, char **argv)
{
    static struct arena arena; /* it lasts until exit, when temporary folders are removed */
    struct diag diag = {.stream = stderr, .files_read = &(struct file_log){.arena = &arena}};
    struct options options = {0};
    enum exit_status failure = EXIT_REFUSED;

    process_prepare();
    json_set_alloc_funcs(checked_malloc, free);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (!run_words(&(struct session){&arena, &diag, &options, &failure}, argc - 1, argv + 1, &options))
        return (int)failure;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        diag_error(&diag, NOWHERE, "cannot write to standard output: %s", strerror(errno));
        return EXIT_REFUSED;
    }
    return EXIT_DONE;
}
