#include "compiler/printing.h"

#include "support/text.h"

#include <math.h>
#include <stdlib.h>

const char *json_as_text(struct arena *arena, json_t *value)
{
    char *dumped = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    const char *text = arena_printf(arena, "%s\n", dumped);

    free(dumped);
    json_decref(value);
    return text;
}

void print_json(json_t *value)
{
    struct arena arena = {0};

    fputs(json_as_text(&arena, value), stdout);
    arena_free(&arena);
}

double cycles_to_milliseconds(const struct chip *chip, int64_t cycles)
{
    return (double)cycles / (1e3 * chip->clock_mhz);
}

json_t *time_json(double milliseconds, enum time_kind kind, const struct chip *chip)
{
    static const char *const kinds[] = {
        [TIME_ESTIMATED] = "estimated", [TIME_MODELLED] = "modelled", [TIME_MEASURED] = "measured"};

    return json_pack("{sf ss so*}", "ms", milliseconds, "kind", kinds[kind], "cycles",
                     kind == TIME_MEASURED ? NULL : json_integer(llround(milliseconds * 1e3 * chip->clock_mhz)));
}

void print_time(const json_t *time)
{
    const double milliseconds = json_real_value(json_object_get(time, "ms"));
    const char *kind = json_string_value(json_object_get(time, "kind"));

    if (milliseconds < 0.1)
        printf("time: %.3g us (%s)\n", 1e3 * milliseconds, kind);
    else
        printf(milliseconds < 1 ? "time: %.3g ms (%s)\n" : "time: %.2f ms (%s)\n", milliseconds, kind);
}

static const char *amount(struct arena *arena, const json_t *resource, const char *key)
{
    const json_int_t value = json_integer_value(json_object_get(resource, key));

    return json_object_get(resource, "unit") ? arena_printf(arena, "%" JSON_INTEGER_FORMAT, value)
                                             : as_size(arena, value);
}

void print_traffic(struct arena *arena, const json_t *traffic)
{
    if (traffic)
        printf("off-chip traffic: %s of weights, %s of activations\n", amount(arena, traffic, "weight_bytes"),
               amount(arena, traffic, "activation_bytes"));
}

void print_memory(struct arena *arena, json_t *memory)
{
    for (void *at = json_object_iter(memory); at; at = json_object_iter_next(memory, at)) {
        const json_t *resource = json_object_iter_value(at);
        const double used = json_number_value(json_object_get(resource, "used"));
        const double size = json_number_value(json_object_get(resource, "size"));
        const char *unit = json_string_value(json_object_get(resource, "unit"));

        printf("%-8s %10s of %-10s %3.0f%%%s%s\n", json_object_iter_key(at), amount(arena, resource, "used"),
               amount(arena, resource, "size"), size > 0 ? 100 * used / size : 0, unit ? "  " : "", unit ? unit : "");
    }
}
