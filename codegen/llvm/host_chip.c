#include "codegen/llvm/host_chip.h"

#include "codegen/llvm/isa.h"
#include "support/integers.h"
#include "support/text.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

/* One frame seldom has work for more. */
enum { MOST_DEFAULT_THREADS = 16 };

static bool is_native(const char *word)
{
    return strcmp(word, "native") == 0;
}

static bool is_for_architecture(const char *triple, const struct isa *isa)
{
    const size_t length = strcspn(triple, "-");

    return length == strlen(isa->architecture) && starts_with(triple, isa->architecture);
}

static const struct isa *named_isa(struct arena *arena, struct diag *diag, const char *cpu)
{
    const struct isa *isa = isa_find(cpu);
    struct text names = {.arena = arena};

    if (isa)
        return isa;
    for (isa = isas; isa->name; isa++)
        text_printf(&names, ", %s", isa->name);
    diag_error(diag, NOWHERE, "there is no CPU named `%s`", cpu);
    diag_hint(diag, "--cpu takes native%s, or a model such as znver4, skylake or cortex-a72", text_string(&names));
    return NULL;
}

/* This machine's set if the triple allows it; otherwise the usual one of the triple's architecture. */
static const struct isa *native_isa(struct diag *diag, const char *triple)
{
    const struct isa *isa = isa_of_this_machine();

    if (isa && (is_native(triple) || is_for_architecture(triple, isa)))
        return isa;
    for (isa = isas; isa->name; isa++)
        if (isa->is_usual && is_for_architecture(triple, isa))
            return isa;
    diag_error(diag, NOWHERE, "host code is generated for x86_64 and aarch64, not for %s",
               is_native(triple) ? "this machine" : triple);
    diag_hint(diag, "try --triple x86_64-linux-gnu or --triple aarch64-linux-gnu");
    return NULL;
}

static bool check_triple(struct diag *diag, const char *triple, const struct isa *isa)
{
    if (!is_for_architecture(triple, isa))
        return DIAG_FAIL(diag, NOWHERE, "the CPU is %s, which does not go with the triple %s", isa->title, triple);
    if (strstr(triple, "-linux") && !ends_with(triple, "32"))
        return true;
    diag_error(diag, NOWHERE, "host projects are for 64-bit Linux, which %s is not", triple);
    diag_hint(diag, "try --triple %s-linux-gnu", isa->architecture);
    return false;
}

static bool check_memories(struct diag *diag, const struct chip *chip)
{
    if (chip->dma.present || chip->roles[ROLE_SHARED] != NO_MEMORY || chip->roles[ROLE_STAGING] != NO_MEMORY)
        return DIAG_FAIL(diag, NOWHERE, "a host has caches, so it takes no dma and no shared or staging memory");
    return chip->roles[ROLE_INNER] != NO_MEMORY ||
           DIAG_FAIL(diag, NOWHERE, "a host needs a memory with the role `inner`: the cache that a core has to itself");
}

/* Whether the field was assumed; it no longer is. */
static bool take_assumption(struct chip *chip, const char *path)
{
    json_t *assumed = json_object_get(chip->description_file, "assumed");

    for (size_t i = 0; i < json_array_size(assumed); i++)
        if (strcmp(json_string_value(json_array_get(assumed, i)), path) == 0)
            return json_array_remove(assumed, i) == 0;
    return false;
}

static void measure_machine(struct arena *arena, struct chip *chip)
{
    struct memory *cache = &chip->memories[chip->roles[ROLE_INNER]];
    json_t *memories = json_object_get(chip->description_file, "memories");
    const long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && take_assumption(chip, "cores")) {
        chip->cores = chip->cluster_cores = min_int(CPU_COUNT(&allowed), MOST_DEFAULT_THREADS);
        json_object_set_new(chip->description_file, "cores", json_integer(chip->cores));
    }
    if (cache_bytes > cache->reserved && take_assumption(chip, arena_printf(arena, "memories.%s.size", cache->name))) {
        cache->size = cache_bytes;
        json_object_set_new(json_object_get(memories, cache->name), "size", json_integer(cache->size));
    }
}

bool host_chip_resolve(struct arena *arena, struct diag *diag, struct chip *chip, bool runs_here)
{
    const char *cpu = chip_word(chip, "cpu"), *triple = chip_word(chip, "triple");
    const struct isa *isa = is_native(cpu) ? native_isa(diag, triple) : named_isa(arena, diag, cpu);
    json_t *units = json_object_get(chip->description_file, "units");

    if (!isa)
        return false;
    if (is_native(triple) || strcmp(triple, isa->architecture) == 0)
        triple = arena_printf(arena, "%s-linux-gnu", isa->architecture);
    if (!check_triple(diag, triple, isa) || !check_memories(diag, chip))
        return false;
    if (runs_here)
        measure_machine(arena, chip);
    json_object_set_new(units, "triple", json_string(triple));
    json_object_set_new(units, "cpu", json_string(isa->name));
    chip->resolved = isa;
    return true;
}
