#include "frontend/chip_fields.h"

#include "frontend/json_file.h"
#include "support/integers.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1, LONGEST_WORD = 63, MOST_CORES = 1024 };
#define MOST_BYTES   ((int64_t)1 << 40)
#define MOST_ADDRESS ((int64_t)1 << 48)
#define MOST_RATE    100000000
#define MOST_CYCLES  10000000
#define MOST_UNIT    ((int64_t)1 << 30)

enum field_kind { FIELD_INT, FIELD_NUMBER, FIELD_SIZE, FIELD_ADDRESS, FIELD_OTHER };

/* A numeric field is stored at `offset`, and is `least` when left out. The others have code of their own. */
struct field {
    const char *name;
    enum field_kind kind;
    bool required;
    int64_t least, most;
    size_t offset;
};

static const struct field chip_fields[] = {
    {.name = "format", .kind = FIELD_OTHER, .required = true},
    {.name = "name", .kind = FIELD_OTHER, .required = true},
    {.name = "description", .kind = FIELD_OTHER},
    {.name = "family", .kind = FIELD_OTHER, .required = true},
    {.name = "inherits", .kind = FIELD_OTHER},
    {"cores", FIELD_INT, true, 1, MOST_CORES, offsetof(struct chip, cores)},
    {"cluster_cores", FIELD_INT, false, 1, MOST_CORES, offsetof(struct chip, cluster_cores)},
    {"clock_mhz", FIELD_INT, true, 1, 100000, offsetof(struct chip, clock_mhz)},
    {"barrier_cycles", FIELD_NUMBER, false, 0, MOST_CYCLES, offsetof(struct chip, barrier_cycles)},
    {.name = "memories", .kind = FIELD_OTHER, .required = true},
    {.name = "dma", .kind = FIELD_OTHER},
    {.name = "units", .kind = FIELD_OTHER},
    {.name = "assumed", .kind = FIELD_OTHER},
};

static const struct field memory_fields[] = {
    {.name = "scope", .kind = FIELD_OTHER, .required = true},
    {.name = "roles", .kind = FIELD_OTHER},
    {"address", FIELD_ADDRESS, false, 0, MOST_ADDRESS, offsetof(struct memory, address)},
    {"size", FIELD_SIZE, true, 0, MOST_BYTES, offsetof(struct memory, size)},
    {"reserved", FIELD_SIZE, false, 0, MOST_BYTES, offsetof(struct memory, reserved)},
    {"runtime", FIELD_SIZE, false, 0, MOST_BYTES, offsetof(struct memory, runtime)},
    {"runtime_per_op", FIELD_SIZE, false, 0, 1 << 20, offsetof(struct memory, runtime_per_op)},
    {"alignment", FIELD_SIZE, false, 4, 1 << 16, offsetof(struct memory, alignment)},
    {"mb_per_s", FIELD_NUMBER, false, 1, MOST_RATE, offsetof(struct memory, mb_per_s)},
};

static const struct field dma_fields[] = {
    {"mb_per_s", FIELD_NUMBER, true, 1, MOST_RATE, offsetof(struct dma, mb_per_s)},
    {"latency_cycles", FIELD_NUMBER, true, 0, MOST_CYCLES, offsetof(struct dma, latency_cycles)},
    {"issue_cycles", FIELD_NUMBER, true, 0, MOST_CYCLES, offsetof(struct dma, issue_cycles)},
    {"burst_bytes", FIELD_SIZE, true, 1, 1 << 16, offsetof(struct dma, burst_bytes)},
    {"run_cycles", FIELD_NUMBER, false, 0, 1 << 16, offsetof(struct dma, run_cycles)},
    {"first_cycles", FIELD_NUMBER, false, 0, MOST_CYCLES, offsetof(struct dma, first_cycles)},
    {"store_percent", FIELD_NUMBER, false, 0, 1000, offsetof(struct dma, store_percent)},
    {"most_stride", FIELD_SIZE, false, 0, MOST_BYTES, offsetof(struct dma, most_stride)},
};

static const char *const scope_names[] = {"core", "cluster", "chip", "external"};
static const char *const role_names[ROLE_COUNT] = {"inner", "tiles", "filters", "staging", "shared", "external"};
static const enum memory_scope role_scopes[ROLE_COUNT] = {SCOPE_CORE,    SCOPE_CORE, SCOPE_CORE,
                                                          SCOPE_CLUSTER, SCOPE_CHIP, SCOPE_EXTERNAL};

const char *as_chip_name(struct arena *arena, const char *string)
{
    char *name = arena_printf(arena, "%.*s", LONGEST_WORD, as_comment(arena, string));

    while (!is_utf8(name))
        name[strlen(name) - 1] = '\0';
    return name;
}

/* A letter, then letters, digits and any of `punctuation`: safe in C, Make, Tcl and commands. */
static bool is_word(const char *string, const char *punctuation)
{
    if (!string || !isalpha((unsigned char)string[0]) || strlen(string) > LONGEST_WORD)
        return false;
    while (*string && (isalnum((unsigned char)*string) || strchr(punctuation, *string)))
        string++;
    return *string == '\0';
}

static const char *child_path(const struct chip_reader *reader, const char *path, const char *key)
{
    return *path ? arena_printf(reader->arena, "%s.%s", path, key) : key;
}

/* Reports "PATH must be EXPECTED, not VALUE". */
static bool refuse(const struct chip_reader *reader, const char *path, const char *expected, const json_t *value)
{
    diag_error(reader->diag, chip_locate(reader, path), "%s must be %s, not %.60s", path, expected,
               json_spelling(reader->arena, value));
    diag_hint_decimal_comma(reader->diag, json_string_value(value));
    return false;
}

static bool parse_number(const json_t *value, enum field_kind kind, int64_t *number)
{
    const char *string = json_string_value(value);
    char *end;

    if (!string) { /* scripts write 1000.0 for 1000, and a double holds every number that is in range */
        const double real = json_number_value(value);

        *number = fabs(real) < 0x1p53 ? (int64_t)real : 0;
        return json_is_number(value) && (double)*number == real;
    }
    if (kind == FIELD_SIZE)
        return parse_size(string, number);
    /* Without its prefix, an address could be decimal or hexadecimal. */
    if (kind == FIELD_ADDRESS && strncasecmp(string, "0x", 2) != 0)
        return false;
    *number = strtoimax(string, &end, kind == FIELD_ADDRESS ? 16 : 10);
    return end != string && *end == '\0';
}

static bool read_number(const struct chip_reader *reader, const char *path, const struct field *field,
                        const json_t *value, int64_t *number)
{
    struct arena *arena = reader->arena;

    if (parse_number(value, field->kind, number) && *number >= field->least && *number <= field->most)
        return true;
    if (field->kind == FIELD_ADDRESS)
        return refuse(reader, path, "an address below 2^48, such as \"0x0C000000\"", value);
    refuse(reader, path, arena_printf(arena, "a whole number from %" PRId64 " to %" PRId64, field->least, field->most),
           value);
    if (field->kind == FIELD_SIZE)
        diag_hint(reader->diag, "sizes are whole numbers with an optional K, M or G, such as 4096 or \"1536K\"");
    return false;
}

static bool require(const struct chip_reader *reader, const json_t *object, const char *path, const char *key)
{
    return json_object_get(object, key) ||
           DIAG_FAIL(reader->diag, chip_locate(reader, path), "%s is missing", child_path(reader, path, key));
}

static bool refuse_unknown(const struct chip_reader *reader, const char *path, const char *key)
{
    const char *unknown = child_path(reader, path, key);

    return DIAG_FAIL(reader->diag, chip_locate(reader, unknown), "this chip has no field `%.100s`", unknown);
}

static size_t find_name(const char *word, const char *const *names, size_t count)
{
    size_t index = 0;

    while (index < count && strcmp(names[index], word) != 0)
        index++;
    return index;
}

static bool check_keys(const struct chip_reader *reader, json_t *object, const char *path, const struct field *fields,
                       size_t count)
{
    const char **names = ARENA_NEW(reader->arena, const char *, count);
    const char *key;
    json_t *value;

    if (!json_is_object(object))
        return refuse(reader, path, "an object", object);
    for (size_t i = 0; i < count; i++)
        names[i] = fields[i].name;
    json_object_foreach (object, key, value) {
        if (find_name(key, names, count) == count) {
            refuse_unknown(reader, path, key);
            chip_hint_names(reader, key, names, count);
            return false;
        }
    }
    return true;
}

/* Refuses unknown and missing keys, and stores the numeric fields in `record`. */
static bool read_record(const struct chip_reader *reader, json_t *object, const char *path, const struct field *fields,
                        size_t count, void *record)
{
    if (!check_keys(reader, object, path, fields, count))
        return false;
    for (const struct field *field = fields; field < fields + count; field++) {
        const json_t *value = json_object_get(object, field->name);
        void *member = (char *)record + field->offset;
        int64_t number = field->least;

        if (field->required && !require(reader, object, path, field->name))
            return false;
        if (field->kind == FIELD_OTHER)
            continue;
        if (value && !read_number(reader, child_path(reader, path, field->name), field, value, &number))
            return false;
        /* So that a plan holds the same chip, however the number was spelt. */
        if (json_is_real(value) || (value && field->kind != FIELD_SIZE && field->kind != FIELD_ADDRESS))
            json_object_set_new(object, field->name, json_integer(number));
        if (field->kind == FIELD_INT)
            *(int *)member = (int)number;
        else
            *(int64_t *)member = number;
    }
    return true;
}

static bool read_choice(const struct chip_reader *reader, const char *path, json_t *value, const char *const *names,
                        size_t count, size_t *index)
{
    const char *word = json_is_string(value) ? json_string_value(value) : "";

    *index = find_name(as_lower_case(reader->arena, word), names, count);
    if (*index < count) {
        json_string_set(value, names[*index]);
        return true;
    }
    refuse(reader, path, "a known word", value);
    chip_hint_names(reader, word, names, count);
    return false;
}

static bool read_roles(const struct chip_reader *reader, json_t *object, const char *memory_path, struct chip *chip)
{
    const char *path = child_path(reader, memory_path, "roles");
    const json_t *roles = json_object_get(object, "roles");
    size_t role;

    if (roles && !json_is_array(roles))
        return refuse(reader, path, "a list such as [\"tiles\"]", roles);
    for (size_t i = 0; i < json_array_size(roles); i++) {
        if (!read_choice(reader, path, json_array_get(roles, i), role_names, ROLE_COUNT, &role) ||
            !require(reader, object, memory_path, "alignment") || !require(reader, object, memory_path, "mb_per_s"))
            return false;
        if (chip->roles[role] != NO_MEMORY)
            return DIAG_FAIL(reader->diag, chip_locate(reader, path), "%s: the role `%s` already belongs to %s", path,
                             role_names[role], chip->memories[chip->roles[role]].name);
        if (chip->memories[chip->memory_count].scope != role_scopes[role])
            return DIAG_FAIL(reader->diag, chip_locate(reader, path), "%s: the role `%s` needs the scope `%s`", path,
                             role_names[role], scope_names[role_scopes[role]]);
        chip->roles[role] = chip->memory_count;
    }
    return true;
}

/* `memory` follows those that `chip` already has. An address of zero means none. */
static bool check_extent(const struct chip_reader *reader, const char *path, const struct chip *chip,
                         const struct memory *memory)
{
    const struct location where = chip_locate(reader, path);

    if (memory->alignment & (memory->alignment - 1))
        return DIAG_FAIL(reader->diag, where, "%s.alignment must be a power of two", path);
    if (memory->address % memory->alignment != 0)
        return DIAG_FAIL(reader->diag, where, "%s.address must be a multiple of its alignment", path);
    if (memory->reserved > memory->size)
        return DIAG_FAIL(reader->diag, where, "%s reserves %" PRId64 " bytes, but its size is %" PRId64, path,
                         memory->reserved, memory->size);
    for (const struct memory *other = chip->memories; other < memory; other++)
        if (memory->address && other->address && memory->address < other->address + other->size &&
            other->address < memory->address + memory->size)
            return DIAG_FAIL(reader->diag, where, "the addresses of %s and %s overlap", other->name, memory->name);
    return true;
}

static bool read_memory(const struct chip_reader *reader, json_t *memories, const char *name, struct chip *chip)
{
    const char *path = child_path(reader, "memories", name);
    json_t *object = json_object_get(memories, name);
    struct memory *memory = &chip->memories[chip->memory_count];
    size_t scope;

    if (!is_word(name, "_"))
        return DIAG_FAIL(reader->diag, chip_locate(reader, path),
                         "a memory's name must be a letter, then letters, digits and `_`, not `%.100s`", name);
    memory->name = name;
    if (!read_record(reader, object, path, memory_fields, COUNT_OF(memory_fields), memory)) {
        if (chip->memory_count > 0 && !json_object_get(object, "scope"))
            diag_hint(reader->diag, "to change an inherited memory, spell its name as `tilec targets` does");
        return false;
    }
    if (!read_choice(reader, child_path(reader, path, "scope"), json_object_get(object, "scope"), scope_names,
                     COUNT_OF(scope_names), &scope))
        return false;
    memory->scope = (enum memory_scope)scope;
    return check_extent(reader, path, chip, memory) && read_roles(reader, object, path, chip);
}

static bool family_has_roles(json_t *family)
{
    const char *name;
    json_t *memory;

    json_object_foreach (json_object_get(family, "memories"), name, memory)
        if (json_array_size(json_object_get(memory, "roles")) > 0)
            return true;
    return false;
}

static bool read_memories(const struct chip_reader *reader, json_t *memories, json_t *family, struct chip *chip)
{
    static const enum memory_role needed[] = {ROLE_TILES, ROLE_EXTERNAL};
    const struct location where = chip_locate(reader, "memories");
    const char *name;
    json_t *memory;

    if (!json_is_object(memories))
        return refuse(reader, "memories", "an object", memories);
    if (json_object_size(memories) > MOST_MEMORIES)
        return DIAG_FAIL(reader->diag, where, "a chip may have at most %d memories", MOST_MEMORIES);
    for (int role = 0; role < ROLE_COUNT; role++)
        chip->roles[role] = NO_MEMORY;
    json_object_foreach (memories, name, memory) {
        if (!read_memory(reader, memories, name, chip))
            return false;
        chip->memory_count++;
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (chip->roles[needed[i]] == NO_MEMORY && family_has_roles(family))
            return DIAG_FAIL(reader->diag, where, "one of the memories must have the role `%s`", role_names[needed[i]]);
    return true;
}

/* The family's own value says whether a unit is a word or a number, and whether it may be zero. */
static bool read_unit(const struct chip_reader *reader, json_t *units, const char *key, const json_t *model)
{
    const char *path = child_path(reader, "units", key);
    const json_t *value = json_object_get(units, key);
    int64_t number;

    if (!parse_number(model, FIELD_SIZE, &number))
        return is_word(json_string_value(value), "_-.:") ||
               refuse(reader, path, "a letter, then letters, digits and `_-.:`", value);
    const struct field field = {.kind = FIELD_SIZE, .least = number > 0, .most = max_i64(MOST_UNIT, 2 * number)};
    if (!read_number(reader, path, &field, value, &number))
        return false;
    json_object_set_new(units, key, json_integer(number));
    return true;
}

static bool read_units(const struct chip_reader *reader, json_t *units, json_t *models)
{
    const char *key;
    json_t *value;

    if (units && !json_is_object(units))
        return refuse(reader, "units", "an object", units);
    json_object_foreach (units, key, value) {
        if (!json_object_get(models, key)) {
            refuse_unknown(reader, "units", key);
            chip_hint_keys(reader, key, models);
            return false;
        }
    }
    json_object_foreach (models, key, value)
        if (!require(reader, units, "units", key) || !read_unit(reader, units, key, value))
            return false;
    return true;
}

static bool check_assumed(const struct chip_reader *reader, json_t *description)
{
    const json_t *assumed = json_object_get(description, "assumed");

    if (assumed && !json_is_array(assumed))
        return refuse(reader, "assumed", "a list such as [\"clock_mhz\"]", assumed);
    for (size_t i = 0; i < json_array_size(assumed); i++) {
        const json_t *path = json_array_get(assumed, i);

        if (!json_is_string(path) || !chip_value_at(description, json_string_value(path)))
            return refuse(reader, "assumed", "a list of this chip's fields", path);
    }
    return true;
}

static bool read_identity(const struct chip_reader *reader, json_t *description, struct chip *chip)
{
    const json_t *name = json_object_get(description, "name"), *text = json_object_get(description, "description");
    json_t *family = json_object_get(description, "family");

    if (json_is_string(family))
        json_string_set(family, as_lower_case(reader->arena, json_string_value(family)));
    chip->name = json_string_value(name);
    chip->description = text ? json_string_value(text) : "";
    chip->family = json_is_string(family) ? json_string_value(family) : "";
    if (!chip->name || !*chip->name || strcmp(chip->name, as_chip_name(reader->arena, chip->name)) != 0)
        return refuse(reader, "name", "up to 63 bytes of letters, digits, spaces and `._-+,()`", name);
    if (!chip->description)
        return refuse(reader, "description", "text", text);
    chip->description = as_comment(reader->arena, chip->description);
    if (json_object_get(reader->families, chip->family))
        return true;
    refuse(reader, "family", "the family of a built-in chip", family);
    chip_hint_keys(reader, chip->family, reader->families);
    return false;
}

/* Clusters are equal, so that any number of cores gives a chip that can be planned. */
static int cores_per_cluster(int cores, int most)
{
    while (cores % most != 0)
        most--;
    return most;
}

bool chip_read_fields(const struct chip_reader *reader, json_t *description, struct chip *chip)
{
    const json_t *format = json_object_get(description, "format");
    json_t *dma = json_object_get(description, "dma");

    *chip = (struct chip){.description_file = description, .dma.present = dma != NULL};
    if (format && json_number_value(format) != FORMAT)
        return refuse(reader, "format", "1 for this version of tilec", format);
    if (!read_record(reader, description, "", chip_fields, COUNT_OF(chip_fields), chip) ||
        !read_identity(reader, description, chip))
        return false;
    if (json_object_get(description, "inherits"))
        return DIAG_FAIL(reader->diag, chip_locate(reader, "inherits"), "only a chip file can inherit");
    const bool clustered = json_object_get(description, "cluster_cores") != NULL;
    chip->cluster_cores = clustered ? cores_per_cluster(chip->cores, chip->cluster_cores) : chip->cores;

    json_t *family = json_object_get(reader->families, chip->family);
    return read_memories(reader, json_object_get(description, "memories"), family, chip) &&
           (!json_object_get(family, "dma") || require(reader, description, "", "dma")) &&
           (!dma || read_record(reader, dma, "dma", dma_fields, COUNT_OF(dma_fields), &chip->dma)) &&
           read_units(reader, json_object_get(description, "units"), json_object_get(family, "units")) &&
           check_assumed(reader, description);
}
