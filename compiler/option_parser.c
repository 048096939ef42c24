#include "compiler/option_parser.h"

#include "frontend/plan_file.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_COUNT = 1000000, FIRST_LONG_CODE = 256 };

enum value_kind {
    FLAG,
    WORD,
    ONE_OF,
    PREFIX,
    COUNT,
    FRACTION,
    BYTES,
    DIMENSIONS,
    SETTING,
    DURATION,
    BUDGET,
    SWEEP,
    INDEX,
    TILE,
    NEW_FILE
};

struct option_row {
    const char *name;
    char letter;
    enum value_kind kind;
    const char *value; /* its name in the help; for ONE_OF, the words */
    size_t field;
    enum option_scope scope;
    const char *commands, *help;
};

#define AT(field) offsetof(struct options, field)
#define BUILDING  "compile run verify plan explore"
#define RUNNING   "run verify simulate"

static const struct option_row rows[] = {
    {"target", 't', WORD, "TARGET", AT(target), FOR_ALL, BUILDING " targets",
     "a chip from `tilec targets`, a chip file or, to run, reference"},
    {"output", 'o', WORD, "DIR", AT(output_folder), FOR_ALL, "compile", "the project's folder"},
    {"input", 'i', WORD, "FILE", AT(frame_path), FOR_ALL, RUNNING " explore",
     "an image, CHW floats in a .f32 file, or a folder of them; for games, the batch"},
    {"json", 0, FLAG, NULL, AT(json), FOR_ALL, BUILDING " simulate targets place",
     "print one JSON object and nothing else"},
    {"precision", 0, ONE_OF, "f32|f64|f16|i16|i8", AT(precision), FOR_ALL, BUILDING,
     "f32 by default; f16 is for networks on an MLU, f64 for games"},
    {"set", 0, SETTING, "KEY=VALUE", AT(settings), FOR_ALL, BUILDING " targets",
     "override a field of the chip: cores=4, memories.L2.size=256K"},
    {"plan", 0, WORD, "FILE", AT(plan_path), FOR_ALL, BUILDING, "keep the choices in FILE, and search the rest"},
    {"prefix", 0, PREFIX, "NAME", AT(prefix), FOR_ALL, BUILDING,
     "begin the project's C names with NAME, not net or nash"},
    {"force", 0, FLAG, NULL, AT(force), FOR_ALL, "compile",
     "replace files in DIR that were edited, or that tilec did not write"},
    {"check", 0, FLAG, NULL, AT(check), FOR_ALL, "compile",
     "write nothing, and fail with a short diff if DIR is stale"},
    {"depfile", 0, WORD, "FILE", AT(depfile_path), FOR_ALL, "compile",
     "write the files that DIR/plan.json depends on, for Make or Ninja"},
    {"max-time", 0, DURATION, "MS", AT(most_milliseconds), FOR_ALL, "compile run plan simulate",
     "fail if the time is longer; it also takes us, ms and s"},
    {"max-memory", 0, BUDGET, "[NAME=]SIZE", AT(memory_budgets), FOR_ALL, "compile run plan simulate",
     "fail if more is used of that memory, or of all together"},
    {"self-test", 0, FLAG, NULL, AT(self_test), FOR_ALL, "simulate",
     "run the project's own test, and print its times beside the model's"},
    {"profile", 0, WORD, "FILE", AT(profile_path), FOR_ALL, "simulate",
     "the same for the record of a test on real hardware"},
    {"capacity", 0, BYTES, "BYTES", AT(capacity), FOR_ALL, "place", "the memory's size; it takes K, M and G"},
    {"no-timing", 0, FLAG, NULL, AT(no_timing), FOR_ALL, "run simulate", "skip the virtual board's clock"},
    {"timing-only", 0, FLAG, NULL, AT(timing_only), FOR_NETWORKS, "run simulate",
     "skip the results, and time identical tiles once"},
    {"trace", 0, NEW_FILE, "FILE.json", AT(trace_path), FOR_ALL, "run simulate",
     "write the modelled timeline, for Perfetto"},
    {"diff", 0, WORD, "OLD.json", AT(diff_path), FOR_ALL, "plan",
     "show what changed since that plan, and what it costs"},
    {"report", 0, NEW_FILE, "FILE.html", AT(report_path), FOR_ALL, "plan run explore",
     "write a page of charts, which needs no network"},
    {"sweep", 0, SWEEP, "KEY=VALUES", AT(sweeps), FOR_ALL, "explore",
     "vary a chip's field, target, size, precision, fusion or choices.NAME: 1,2 or 64K:1M:x2"},
    {"smallest", 0, WORD, "MEMORY", AT(smallest), FOR_ALL, "explore",
     "find the least size of it that fits, and that costs little time"},
    {"pareto", 0, FLAG, NULL, AT(pareto), FOR_ALL, "explore", "list only a sweep's Pareto front"},
    {"time", 0, COUNT, "N", AT(timed), FOR_ALL, "explore", "run the N best points on the cycle model, or on the host"},
    {"save", 0, NEW_FILE, "FILE.json", AT(save_path), FOR_ALL, "explore", "write a point's plan, for --plan"},
    {"point", 0, COUNT, "N", AT(point), FOR_ALL, "explore", "the point to save or report; the best by default"},
    {"csv", 0, FLAG, NULL, AT(csv), FOR_ALL, "explore", "print the points as CSV"},
    {"jobs", 'j', COUNT, "N", AT(jobs), FOR_ALL, "explore", "work on N points at once; one for each core by default"},
    {"help", 'h', FLAG, NULL, AT(help), FOR_ALL, BUILDING " simulate targets place", "print this"},
    {"size", 0, DIMENSIONS, "WxH", AT(width), FOR_NETWORKS, BUILDING, "another input size than the cfg's"},
    {"random-weights", 0, FLAG, NULL, AT(random_weights), FOR_NETWORKS, BUILDING,
     "seeded stand-ins, in place of a weights file"},
    {"calibrate", 0, WORD, "DIR|FILE", AT(calibration_path), FOR_NETWORKS, "compile run verify plan",
     "for i16 and i8: a folder of typical images, or saved ranges"},
    {"save-ranges", 0, WORD, "FILE", AT(ranges_path), FOR_NETWORKS, "compile run verify plan",
     "write what calibration measured, so that later builds need no images"},
    {"widen", 0, WORD, "auto|none|N,...", AT(widen), FOR_NETWORKS, BUILDING,
     "the layers that i8 leaves in i16; by default those that lose too much"},
    {"fusion", 0, ONE_OF, "none|neighbours|depth-first", AT(fusion), FOR_NETWORKS, BUILDING,
     "how far layers may be fused; depth-first by default"},
    {"layer", 0, INDEX, "N", AT(layer), FOR_NETWORKS, "explore",
     "rank other ways to run this layer, and say why each loses"},
    {"tile", 0, TILE, "WxHxC[/DEPTH]", AT(tile), FOR_NETWORKS, "explore", "add a tile of your own to them"},
    {"random", 0, COUNT, "N", AT(random_points), FOR_NETWORKS, "explore",
     "add N tilings drawn at random, from a fixed seed"},
    {"threshold", 0, FRACTION, "P", AT(threshold), FOR_NETWORKS, RUNNING,
     "the least probability of a detection; 0.25 by default"},
    {"nms", 0, FRACTION, "P", AT(nms), FOR_NETWORKS, RUNNING,
     "the overlap above which the weaker box goes; 0.45 by default"},
    {"fit", 0, ONE_OF, "stretch|letterbox|decimate|windows", AT(fit), FOR_NETWORKS, RUNNING " compile plan",
     "how an image becomes frames; by default as the cfg's letter_box says"},
    {"network", 0, WORD, "NAME|ID", AT(network), FOR_NETWORKS, "run simulate",
     "which of a project's several networks to run"},
    {"overlap", 0, INDEX, "N", AT(overlap), FOR_NETWORKS, RUNNING,
     "the pixels that windows share; a third of the input by default"},
    {"draw", 0, WORD, "FILE.png", AT(draw_path), FOR_NETWORKS, "run simulate",
     "write the image with its boxes; a folder, if -i names one"},
    {"names", 0, WORD, "FILE", AT(names_path), FOR_NETWORKS, RUNNING, "class names, one a line; NET.names by default"},
    {"dump", 0, WORD, "DIR", AT(dump_folder), FOR_NETWORKS, "run simulate", "write each output as DIR/layerN.f32"},
    {"label", 0, COUNT, "K", AT(label), FOR_GAMES, BUILDING,
     "follow the textbook's one path from label K, counting from 1"},
    {"exact", 0, FLAG, NULL, AT(exact), FOR_GAMES, RUNNING,
     "confirm each answer in exact arithmetic, and print fractions"},
    {"gambit", 0, FLAG, NULL, AT(gambit_format), FOR_GAMES, RUNNING, "print NE,... lines, as gambit-lcp does"},
    {"threads", 0, COUNT, "N", AT(threads), FOR_HOST, BUILDING, "how many threads share the work"},
    {"repeat", 0, COUNT, "N", AT(repeat), FOR_HOST, RUNNING " explore", "run N times, and print the median time"},
    {"cpu", 0, WORD, "NAME", AT(cpu), FOR_HOST, BUILDING, "the processor to generate code for, by LLVM's name"},
    {"triple", 0, WORD, "TRIPLE", AT(triple), FOR_HOST, BUILDING, "another architecture, such as aarch64-linux-gnu"},
    {"emit-llvm", 0, FLAG, NULL, AT(emit_llvm), FOR_HOST, "compile", "keep the LLVM IR in the project"},
};

/* Whether `word` is one of those in `list`, which spaces or bars separate. */
static bool is_listed(const char *list, const char *word)
{
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, " |");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

/* Reads a count up to `end`, which must follow it. Returns what comes after that, or NULL. */
static const char *parse_count(const char *text, const char *ends, int *count)
{
    char *end;
    const long value = strtol(text, &end, 10);

    *count = (int)value;
    return value >= 1 && value <= LARGEST_COUNT && (*end ? strchr(ends, *end) != NULL : !*ends) ? end + (*end != '\0')
                                                                                                : NULL;
}

/* 0 if it is no time. */
static double parse_milliseconds(const char *text)
{
    char *unit;
    const double number = strtod(text, &unit);

    unit += *unit == ' ';
    return !*unit || strcmp(unit, "ms") == 0 ? number
           : strcmp(unit, "us") == 0         ? number / 1e3
           : strcmp(unit, "s") == 0          ? number * 1e3
                                             : 0;
}

static bool parse_tile(const char *text, int sizes[4])
{
    const bool has_depth = strchr(text, '/') != NULL;
    const char *const ends[] = {"xX", "xX", has_depth ? "/" : "", ""};

    sizes[3] = 0;
    for (int i = 0; text && i < 3 + has_depth; i++)
        text = parse_count(text, ends[i], &sizes[i]);
    return text != NULL;
}

/* NULL, or what the value should have been. */
static const char *store_value(struct arena *arena, const struct option_row *row, const char *text,
                               struct options *options)
{
    void *field = (char *)options + row->field;
    char *end;

    switch (row->kind) {
    case FLAG:
        *(bool *)field = true;
        return NULL;
    case COUNT:
        return parse_count(text, "", field) ? NULL : "a whole number from 1 to 1000000";
    case FRACTION:
        *(float *)field = strtof(text, &end);
        return *text && !*end && *(float *)field >= 0 && *(float *)field <= 1 ? NULL : "a number from 0 to 1";
    case BYTES:
        return parse_size(text, field) && *(int64_t *)field > 0 ? NULL : "a size, such as 1048576 or 1M";
    case DIMENSIONS:
        text = parse_count(text, "xX", &options->width);
        return text && parse_count(text, "", &options->height) ? NULL : "a width and a height, such as 608x416";
    case DURATION:
        *(double *)field = parse_milliseconds(text);
        return *(double *)field > 0 ? NULL : "a time, such as 50, 50ms or 20us";
    case BUDGET:
        *ARENA_APPEND(arena, options->memory_budgets, options->memory_budget_count) = text;
        return NULL;
    case SETTING:
        *ARENA_APPEND(arena, options->settings, options->setting_count) = text;
        return strchr(text, '=') ? NULL : "a field and its value, such as cores=4";
    case SWEEP:
        *ARENA_APPEND(arena, options->sweeps, options->sweep_count) = text;
        return strchr(text, '=') ? NULL : "a key and its values, such as cores=2,4,8";
    case INDEX:
        *(int *)field = 0;
        return strcmp(text, "0") == 0 || parse_count(text, "", field) ? NULL : "a whole number from 0 to 1000000";
    case TILE:
        return parse_tile(text, field) ? NULL : "a width, a height, channels and perhaps a depth, such as 13x8x32/64";
    case NEW_FILE: /* if its name was forgotten, an input must not be overwritten in its place */
        *(const char **)field = text;
        return has_extension(text, strchr(row->value, '.')) ? NULL : row->value;
    default:
        text = row->kind == ONE_OF ? as_lower_case(arena, text) : text;
        *(const char **)field = text;
        if (row->kind == PREFIX && !is_valid_prefix(text))
            return "a lower-case C identifier of at most 24 characters";
        return !*text || (row->kind == ONE_OF && !is_listed(row->value, text)) ? row->value : NULL;
    }
}

static bool take_option(const struct session *session, const struct option_row *row, const char *text,
                        struct options *options)
{
    if (!is_listed(row->commands, options->command))
        return usage_error(session, "`tilec %s` has no --%s; it belongs to: %s", options->command, row->name,
                           row->commands);
    const char *expected = store_value(session->arena, row, text, options);
    if (expected) {
        usage_error(session, "--%s takes %s, not '%s'", row->name, expected, text);
        diag_hint_decimal_comma(session->diag, text);
        return false;
    }
    if (!options->first_option[row->scope])
        options->first_option[row->scope] = row->name;
    return true;
}

bool options_override(const struct session *session, struct options *options, const char *name, const char *text)
{
    const struct option_row *row = rows;

    while (strcmp(row->name, name) != 0)
        row++;
    return take_option(session, row, text, options);
}

static bool refuse_unknown(const struct session *session, const char *word)
{
    const char *names[COUNT_OF(rows)], *name = word + strspn(word, "-");
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (is_listed(rows[i].commands, session->options->command))
            names[count++] = rows[i].name;
    usage_error(session, "there is no option %s", word);
    const char *near = nearest_name(arena_copy_text(session->arena, name, strcspn(name, "=")), names, count);
    if (near)
        diag_hint(session->diag, "did you mean --%s?", near);
    else
        diag_hint(session->diag, "`tilec %s --help` lists them", session->options->command);
    return false;
}

/* Whether `path` is free, empty, or a file that has `mark` near its start. */
static bool is_free_or_marked(const char *path, const char *mark)
{
    char start[64] = {0};
    FILE *file = path && is_regular_file(path) ? fopen(path, "rb") : NULL;

    if (!file)
        return true;
    const size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return length == 0 || strstr(start, mark);
}

/* Other files end in .json or .html too, so an output replaces only an earlier one of its own kind. */
static bool check_outputs(const struct session *session, const struct options *options)
{
    if (!is_free_or_marked(options->report_path, "A report by tilec"))
        return usage_error(session, "%s is no report, so --report will not replace it", options->report_path);
    if (!is_free_or_marked(options->trace_path, "\"traceEvents\""))
        return usage_error(session, "%s is no trace, so --trace will not replace it", options->trace_path);
    return is_free_or_marked(options->save_path, "\"kind\": \"network\"") ||
           is_free_or_marked(options->save_path, "\"kind\": \"games\"") ||
           usage_error(session, "%s is no plan that tilec saved, so --save will not replace it", options->save_path);
}

static int code_of(size_t row)
{
    return rows[row].letter ? rows[row].letter : FIRST_LONG_CODE + (int)row;
}

bool options_parse(const struct session *session, int count, char **words, struct options *options)
{
    struct option table[COUNT_OF(rows) + 1] = {0};
    struct text letters = {.arena = session->arena};

    *options = (struct options){
        .command = words[0], .precision = "f32", .threshold = 0.25F, .nms = 0.45F, .layer = -1, .overlap = -1};
    text_puts(&letters, ":");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        table[i] =
            (struct option){rows[i].name, rows[i].kind == FLAG ? no_argument : required_argument, NULL, code_of(i)};
        if (rows[i].letter)
            text_printf(&letters, "%c%s", rows[i].letter, rows[i].kind == FLAG ? "" : ":");
    }
    for (int code; (code = getopt_long(count, words, letters.data, table, NULL)) != -1;) {
        size_t row = 0;

        if (code == ':')
            return usage_error(session, "%s needs a value", words[optind - 1]);
        while (row < COUNT_OF(rows) && code_of(row) != code)
            row++;
        if (row == COUNT_OF(rows))
            return refuse_unknown(session, optopt > 0 && optopt < FIRST_LONG_CODE
                                               ? arena_printf(session->arena, "-%c", optopt)
                                               : words[optind - 1]);
        if (!take_option(session, &rows[row], optarg, options))
            return false;
    }
    options->inputs = (const char *const *)words + optind;
    options->input_count = count - optind;
    if (options->no_timing && (options->timing_only || options->trace_path))
        return usage_error(session, "--no-timing leaves nothing for --timing-only or --trace");
    if (options->timing_only && (options->dump_folder || options->draw_path))
        return usage_error(session, "--timing-only leaves nothing for --dump or --draw");
    if (options->overlap >= 0 && !(options->fit && strcmp(options->fit, "windows") == 0))
        return usage_error(session, "--overlap is only for --fit windows");
    return check_outputs(session, options);
}

void options_print_help(const struct command *command)
{
    static const char *const headings[SCOPE_COUNT] = {"Options", "For networks", "For games", "For -t host"};
    enum { HELP_COLUMN = 28 };
    enum option_scope scope = SCOPE_COUNT;

    printf("Usage: tilec %s %s\n\ntilec %s %s.\n", command->name, command->usage, command->name, command->summary);
    for (const struct option_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!is_listed(row->commands, command->name))
            continue;
        if (row->scope != scope)
            printf("\n%s:\n", headings[scope = row->scope]);
        int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
        width += printf("--%s %s", row->name, row->value ? row->value : "");
        printf("%s%*s%s\n", width >= HELP_COLUMN ? "\n" : "", width >= HELP_COLUMN ? HELP_COLUMN : HELP_COLUMN - width,
               "", row->help);
    }
    printf("\nExample:\n  %s\n", command->example);
}
