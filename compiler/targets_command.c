/* tilec targets: the built-in chips, or all of one chip's file. */
#include "compiler/commands.h"
#include "compiler/printing.h"
#include "compiler/session.h"
#include "compiler/targets.h"
#include "frontend/chip_file.h"
#include "support/text.h"

static bool load(const struct session *session, const char *name, struct chip *chip)
{
    return chip_load(session->arena, session->diag, name, session->options->settings, session->options->setting_count,
                     chip) &&
           target_accepts(session->diag, chip);
}

static void print_row(struct arena *arena, const struct chip *chip)
{
    printf("%-12s %-7s %5d %6d  %s\n%35s", chip->name, chip->family, chip->cores, chip->clock_mhz, chip->description,
           "");
    for (int i = 0; i < chip->memory_count; i++)
        printf("%s%s %s", i ? ", " : "", chip->memories[i].name, as_size(arena, chip->memories[i].size));
    putchar('\n');
}

static bool list_chips(const struct session *session)
{
    size_t count;
    const char **names = chip_builtin_names(session->arena, &count);
    struct chip *chips = ARENA_NEW(session->arena, struct chip, count);

    for (size_t i = 0; i < count; i++)
        if (!load(session, names[i], &chips[i]))
            return false;
    if (session->options->json) {
        json_t *list = json_array();

        for (size_t i = 0; i < count; i++)
            json_array_append_new(list, chips[i].description_file);
        print_json(json_pack("{so}", "targets", list));
        return true;
    }
    printf("%-12s %-7s %5s %6s  %s\n", "TARGET", "FAMILY", "CORES", "MHZ", "DESCRIPTION AND MEMORIES");
    for (size_t i = 0; i < count; i++)
        print_row(session->arena, &chips[i]);
    puts("\n`tilec targets NAME` prints a chip's file, to copy and change; -t also takes the path of one.");
    return true;
}

static bool run_targets(const struct session *session)
{
    const struct options *options = session->options;
    struct chip chip;

    if (options->input_count > 1)
        return usage_error(session, "targets prints one chip at a time");
    if (options->input_count == 0 && !options->target)
        return list_chips(session);
    if (!load(session, options->input_count ? options->inputs[0] : options->target, &chip))
        return false;
    print_json(chip.description_file);
    return true;
}

const struct command targets_command = {
    .name = "targets",
    .usage = "[CHIP] [--set KEY=VALUE]... [--json]",
    .summary = "lists the built-in chips, or prints one chip's complete file",
    .example = "tilec targets c6678 --set cores=4 > my-board.json",
    .run = run_targets,
};
