#include "codegen/llvm/isa.h"

#include "support/text.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define BASELINE   ((const char *const[]){NULL})

#define AVX512_FEATURES "avx2", "fma", "avx512f", "avx512vl", "avx512dq", "avx512bw"
#define AVX512_FLAGS    NAMES("-mavx512f", "-mavx512vl", "-mavx512dq", "-mavx512bw")

const struct isa isas[] = {
    {"avx512vnni", "x86-64 with AVX-512 and VNNI", "x86_64", "x86-64", NAMES(AVX512_FEATURES, "avx512vnni"),
     NAMES("cascadelake", "cooperlake", "icelake-client", "icelake-server", "tigerlake", "rocketlake", "sapphirerapids",
           "emeraldrapids", "graniterapids", "znver4", "znver5"),
     AVX512_FLAGS, "llvm.x86.avx512.vpdpwssd.512", 16, 32, .has_byte_dot = true},
    {"avx512", "x86-64 with AVX-512", "x86_64", "x86-64", NAMES(AVX512_FEATURES), NAMES("x86-64-v4", "skylake-avx512"),
     AVX512_FLAGS, "llvm.x86.avx512.pmaddw.d.512", 16, .registers = 32},
    {"avx2", "x86-64 with AVX2 and FMA", "x86_64", "x86-64", NAMES("avx2", "fma"),
     NAMES("x86-64-v3", "haswell", "broadwell", "skylake", "alderlake", "raptorlake", "meteorlake", "arrowlake",
           "znver1", "znver2", "znver3"),
     NAMES("-mavx2"), "llvm.x86.avx2.pmadd.wd", 8, 16, .is_usual = true},
    {"sse2", "x86-64", "x86_64", "x86-64", BASELINE,
     NAMES("x86-64", "x86-64-v2", "nehalem", "sandybridge", "ivybridge", "silvermont", "goldmont", "tremont"), BASELINE,
     "llvm.x86.sse2.pmadd.wd", 4, .registers = 16},
    {"dotprod", "AArch64 with NEON and dot products", "aarch64", "generic", NAMES("dotprod"),
     NAMES("cortex-a55", "cortex-a76", "cortex-a78", "neoverse-n1", "neoverse-n2", "neoverse-v1", "neoverse-v2"),
     BASELINE, NULL, 4, 32, .has_byte_dot = true},
    {"neon", "AArch64 with NEON", "aarch64", "generic", BASELINE,
     NAMES("armv8-a", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"), BASELINE, NULL, 4, 32, .is_usual = true},
    {0},
};

const struct isa *isa_find(const char *cpu)
{
    for (const struct isa *isa = isas; isa->name; isa++)
        if (strcmp(cpu, isa->name) == 0)
            return isa;
    for (const struct isa *isa = isas; isa->name; isa++)
        for (const char *const *name = isa->cpus; *name; name++)
            if (strcmp(cpu, *name) == 0)
                return isa;
    return NULL;
}

/* `list` is LLVM's: "+sse2,-avx512f,...". */
static bool has_features(const struct isa *isa, const char *list)
{
    struct arena arena = {0};
    const char *terminated = arena_printf(&arena, "%s,", list);
    bool has_all = true;

    for (const char *const *feature = isa->features; *feature; feature++)
        has_all &= strstr(terminated, arena_printf(&arena, "+%s,", *feature)) != NULL;
    arena_free(&arena);
    return has_all;
}

const struct isa *isa_of_this_machine(void)
{
    char *triple = LLVMGetDefaultTargetTriple(), *features = LLVMGetHostCPUFeatures();
    const struct isa *isa = isas;

    while (isa->name && !(starts_with(triple, isa->architecture) && has_features(isa, features)))
        isa++;
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(features);
    return isa->name ? isa : NULL;
}

const struct isa *isa_of(const struct chip *chip)
{
    return chip->resolved ? chip->resolved : isa_find(chip_word(chip, "cpu")); /* a plan's chip has only the name */
}
