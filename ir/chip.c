#include "ir/chip.h"

#include "support/integers.h"

#include <assert.h>
#include <strings.h>

static const json_t *find_unit(const struct chip *chip, const char *key)
{
    return json_object_get(json_object_get(chip->description_file, "units"), key);
}

int64_t chip_figure(const struct chip *chip, const char *key)
{
    const json_t *unit = find_unit(chip, key);

    assert(json_is_integer(unit));
    return json_integer_value(unit);
}

const char *chip_word(const struct chip *chip, const char *key)
{
    const json_t *unit = find_unit(chip, key);

    assert(json_is_string(unit));
    return json_string_value(unit);
}

int chip_find_memory(const struct chip *chip, const char *name)
{
    for (int i = 0; i < chip->memory_count; i++)
        if (strcasecmp(chip->memories[i].name, name) == 0)
            return i;
    return NO_MEMORY;
}

int64_t memory_capacity(const struct memory *memory, int op_count)
{
    return max_i64(0, memory->size - memory->reserved - memory->runtime - memory->runtime_per_op * op_count);
}
