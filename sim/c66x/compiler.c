/* cl6x's pragmas and assembly, and the services behind the stand-ins in device/. */
#include "sim/c66x/chip.h"

#include "sim/c66x/timing/clock.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PRAGMA_ARGUMENTS = 3 };

/* NAME(first, second, third), in which each argument may be missing, and is then NULL. */
struct pragma {
    const char *name, *arguments[MOST_PRAGMA_ARGUMENTS];
};

static const char *trimmed(struct arena *arena, const char *start, const char *end)
{
    start += strspn(start, " \t\"");
    while (end > start && strchr(" \t\"", end[-1]))
        end--;
    return end > start ? arena_copy_text(arena, start, (size_t)(end - start)) : NULL;
}

static struct pragma split_pragma(struct arena *arena, const char *text)
{
    struct pragma pragma = {.name = arena_copy_text(arena, text, strcspn(text, " \t("))};
    const char *start = strchr(text, '(');
    int count = 0, depth = 0;

    for (const char *at = start; at && *at && count < MOST_PRAGMA_ARGUMENTS; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 || (depth == 1 && *at == ',')) {
            pragma.arguments[count++] = trimmed(arena, start + 1, at);
            start = at;
        }
        if (depth == 0)
            break;
    }
    return pragma;
}

static const char *or_else(const char *argument, const char *otherwise)
{
    return argument ? argument : otherwise;
}

/* The outer `for` only declares the counter. It leaves by a goto, so that the optimiser never sees a loop in it. */
static struct rewrite count_trips(struct arena *arena, const char *const *arguments, int label)
{
    return (struct rewrite){.loop_head = arena_printf(arena,
                                                      "if (0) { __counted%d:; } else for (unsigned __trips = 0;; "
                                                      "({ __check_trips(__trips, %s, %s, %s); goto __counted%d; }))",
                                                      label, or_else(arguments[0], "0"), or_else(arguments[1], "~0u"),
                                                      or_else(arguments[2], "1"), label),
                            .loop_trip = "__trips++"};
}

static struct rewrite rewrite_pragma(void *context, struct arena *arena, const char *text)
{
    struct c66x_machine *machine = context;
    const struct pragma pragma = split_pragma(arena, text);
    const char *const *arguments = pragma.arguments;

    if (strcmp(pragma.name, "MUST_ITERATE") == 0)
        return count_trips(arena, arguments, machine->counted_loops++);
    if (strcmp(pragma.name, "UNROLL") == 0 && arguments[0])
        return (struct rewrite){.loop_hint = arena_printf(arena, "unroll %s", arguments[0])};
    if (!arguments[0] || !arguments[1])
        return (struct rewrite){0};
    if (strcmp(pragma.name, "DATA_SECTION") == 0)
        *ARENA_APPEND(arena, machine->placements, machine->placement_count) =
            (struct placement){.variable = arguments[0], .section = arguments[1]};
    if (strcmp(pragma.name, "DATA_ALIGN") != 0)
        return (struct rewrite){0};
    const unsigned long alignment = strtoul(arguments[1] + strspn(arguments[1], "( "), NULL, 0);

    *ARENA_APPEND(arena, machine->placements, machine->placement_count) =
        (struct placement){.variable = arguments[0], .alignment = (uint32_t)alignment};
    return (struct rewrite){.text =
                                arena_printf(arena,
                                             "_Static_assert((%s) == %lu && __builtin_popcount(%s) == 1 && (%s) <= "
                                             "32768, \"DATA_ALIGN takes a number that is a power of two, to 32768\");",
                                             arguments[1], alignment, arguments[1], arguments[1])};
}

/* `NAME .usect "SECTION", BYTES, ALIGNMENT` defines an array that C has declared. */
static const char *reserve_space(struct c66x_machine *machine, struct arena *arena, const char *text)
{
    const size_t length = strcspn(text, " \t");
    const char *name = arena_copy_text(arena, text, length), *section = strchr(text, '"');
    const char *section_end = section ? strstr(section, "\\\",") : NULL;
    char *end;

    if (length == 0 || !starts_with(text + length + strspn(text + length, " \t"), ".usect") || !section_end)
        return NULL;
    const unsigned long bytes = strtoul(section_end + strlen("\\\","), &end, 0);
    const unsigned long alignment = *end == ',' ? strtoul(end + 1, &end, 0) : 1;

    if (*end)
        return NULL;
    *ARENA_APPEND(arena, machine->placements, machine->placement_count) =
        (struct placement){.variable = name,
                           .section = trimmed(arena, section, section_end),
                           .alignment = (uint32_t)alignment,
                           .is_by_assembler = true};
    return arena_printf(arena, "__typeof__(*%1$s) %1$s[%2$lu / sizeof *%1$s]", name, bytes);
}

static const char *rewrite_assembly(void *context, struct arena *arena, const char *text)
{
    const char *word = text + strspn(text, " \t");

    if (word == text)
        return reserve_space(context, arena, text);
    if (starts_with(word, ".global "))
        return "";
    return strncasecmp(word, "NOP", 3) == 0 && word[3 + strspn(word + 3, " \t0123456789")] == '\0' ? "(void)0" : NULL;
}

static union value fence(struct core *core, const union value *arguments, int count)
{
    (void)arguments;
    (void)count;
    clock_fence(cpu_of(core));
    cpu_of(core)->fences_owed -= cpu_of(core)->fences_owed > 0;
    return (union value){0};
}

/* The board raises no interrupts, so these only keep the optimiser from moving accesses. */
static union value mask_interrupts(struct core *core, const union value *arguments, int count)
{
    (void)core;
    (void)arguments;
    (void)count;
    return (union value){0};
}

static union value start_up(struct core *core, const union value *arguments, int count)
{
    (void)arguments;
    (void)count;
    initialise_variables(cpu_of(core));
    return (union value){0};
}

static union value leave_main(struct core *core, const union value *arguments, int count)
{
    struct cpu *cpu = cpu_of(core);

    (void)count;
    if (cpu->number == 0)
        cpu->machine->exit_status = arguments[0].i32;
    /* The others may be waiting for this one, and must get on to their deadlines. */
    for (int i = 0; i < cpu->machine->chip->cores; i++)
        core_wake(cpu->machine->cpus[i].core);
    return (union value){0};
}

static union value break_assertion(struct core *core, const union value *arguments, int count)
{
    (void)arguments;
    (void)count;
    core_fault(core, "breaks the promise of an _nassert");
}

static union value break_trips(struct core *core, const union value *arguments, int count)
{
    (void)count;
    core_fault(core, "breaks the promise of a MUST_ITERATE: the loop ran %u times", arguments[0].u32);
}

void describe_compiler(struct board *board)
{
    static const char *const flags[] = {"-include", "cl6x.h", NULL};
    static const struct service services[] = {
        {"_mfence", fence},
        {"_disable_interrupts", mask_interrupts},
        {"_restore_interrupts", mask_interrupts},
        {"__start_up", start_up},
        {"__exit", leave_main},
        {"__break_assertion", break_assertion},
        {"__break_trips", break_trips},
        {0},
    };

    board->stand_ins = "sim/c66x/device/";
    board->entry = "_c_int00";
    board->flags = flags;
    board->services = services;
    board->pragma = rewrite_pragma;
    board->assembly = rewrite_assembly;
}
