#include "compiler/session.h"

#include "compiler/targets.h"
#include "frontend/chip_file.h"

#include <string.h>

bool usage_error(const struct session *session, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    diag_error(session->diag, NOWHERE, "%s", arena_vprintf(session->arena, format, arguments));
    va_end(arguments);
    *session->failure = EXIT_USAGE;
    return false;
}

bool check_host_options(const struct session *session, const struct chip *chip)
{
    const char *option = session->options->first_option[FOR_HOST];

    return !option || (chip && strcmp(chip->family, "host") == 0) ||
           usage_error(session, "--%s is only for -t host", option);
}

bool session_chip(const struct session *session, struct chip *chip)
{
    const struct options *options = session->options;
    const char **settings = NULL;
    int count = 0;

    if (strcmp(options->target, "reference") == 0)
        return usage_error(session, "the reference is an interpreter, so only `tilec run` takes it");
    if (!chip_load(session->arena, session->diag, options->target, NULL, 0, chip) || !check_host_options(session, chip))
        return false;
    for (int i = 0; i < options->setting_count; i++)
        *ARENA_APPEND(session->arena, settings, count) = options->settings[i];
    if (options->threads)
        *ARENA_APPEND(session->arena, settings, count) = arena_printf(session->arena, "cores=%d", options->threads);
    if (options->cpu)
        *ARENA_APPEND(session->arena, settings, count) = arena_printf(session->arena, "units.cpu=%s", options->cpu);
    if (options->triple)
        *ARENA_APPEND(session->arena, settings, count) =
            arena_printf(session->arena, "units.triple=%s", options->triple);
    if (count > 0 && !chip_load(session->arena, session->diag, options->target, settings, count, chip))
        return false;

    const struct target *target = target_for(chip);
    /* A plan file was made for the chip as it is written, and must still fit it. */
    const bool runs_here =
        !options->plan_path && (strcmp(options->command, "run") == 0 || strcmp(options->command, "verify") == 0);
    if (!target_accepts(session->diag, chip))
        return false;
    return !target || !target->resolve || target->resolve(session->arena, session->diag, chip, runs_here);
}
