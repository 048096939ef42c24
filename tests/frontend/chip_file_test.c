#include "frontend/chip_file.h"
#include "support/integers.h"
#include "tests/harness.h"

#include <string.h>

static struct chip load(const char *name, const char *setting)
{
    struct chip chip;
    const bool loaded = chip_load(test_arena, test_diag, name, &setting, setting != NULL, &chip);

    REQUIRE(loaded, "%s", test_messages());
    return chip;
}

static const char *refusal(const char *name, const char *setting)
{
    struct chip chip;

    CHECK(!chip_load(test_arena, test_diag, name, &setting, setting != NULL, &chip), "%s %s was accepted", name,
          setting ? setting : "");
    return test_messages();
}

static bool is_assumed(const struct chip *chip, const char *path)
{
    const json_t *assumed = json_object_get(chip->description_file, "assumed");

    for (size_t i = 0; i < json_array_size(assumed); i++)
        if (strcmp(json_string_value(json_array_get(assumed, i)), path) == 0)
            return true;
    return false;
}

TEST(builtin_chips_load_and_survive_a_round_trip)
{
    size_t count;
    const char **names = chip_builtin_names(test_arena, &count);

    CU_ASSERT(count >= 3);
    for (size_t i = 0; i < count; i++) {
        const struct chip chip = load(names[i], NULL);
        const char *copy = scratch_path("copy.json");
        struct chip again;

        CU_ASSERT_STRING_EQUAL(chip.name, names[i]);
        CU_ASSERT(chip_from_json(test_arena, test_diag, chip.description_file, &again));
        CU_ASSERT(json_equal(chip.description_file, again.description_file));
        json_dump_file(chip.description_file, copy, 0);
        CU_ASSERT(json_equal(chip.description_file, load(copy, NULL).description_file));
    }
}

TEST(any_number_of_cores_gives_equal_clusters)
{
    const char *path = scratch_file("four.json", "{\"inherits\": \"c6678\", \"cluster_cores\": 4}");
    static const int expected[] = {1, 2, 3, 4, 1, 3, 1, 4};

    for (int cores = 1; cores <= 8; cores++) {
        const char *setting = arena_printf(test_arena, "cores=%d", cores);

        CU_ASSERT_EQUAL(load("c6678", setting).cluster_cores, cores);
        CU_ASSERT_EQUAL(load(path, setting).cluster_cores, expected[cores - 1]);
    }
}

TEST(a_file_changes_what_it_inherits)
{
    scratch_file("base.json", "\xEF\xBB\xBF{\"inherits\": \"c6657\",\r\n\"memories\": {\"MSMC\": null}}");
    const char *path = scratch_file("radar.json", "{\"inherits\": \"base.json\", \"clock_mhz\": 1250.0,"
                                                  "\"memories\": {\"L2\": {\"reserved\": \"64K\"}},"
                                                  "\"dma\": {\"mb_per_s\": 4000}, \"assumed\": [\"clock_mhz\"]}");
    const struct chip chip = load(path, "memories.L2.runtime=+1k");
    const struct memory *l2 = &chip.memories[chip.roles[ROLE_TILES]];

    CU_ASSERT_STRING_EQUAL(chip.name, "radar");
    CU_ASSERT(chip.cores == 2 && chip.clock_mhz == 1250 && chip.dma.present && chip.dma.mb_per_s == 4000);
    CU_ASSERT(chip.roles[ROLE_SHARED] == NO_MEMORY && chip_find_memory(&chip, "MSMC") == NO_MEMORY);
    CU_ASSERT(l2->address == 0x800000 && l2->scope == SCOPE_CORE);
    CU_ASSERT_EQUAL(memory_capacity(l2, 0), (1024 - 64 - 1) * 1024);
    CU_ASSERT(is_assumed(&chip, "clock_mhz") && is_assumed(&chip, "memories.DDR.size"));
    CU_ASSERT(!is_assumed(&chip, "dma.mb_per_s"));
}

TEST(bad_settings_are_refused)
{
    static const char *const cases[][2] = {
        {"cores", "expected KEY=VALUE"},
        {"coers=4", "did you mean `cores`?"},
        {"cores=0", "cores must be a whole number from 1 to 1024, not 0"},
        {"cores=2.5", "not 2.5"},
        {"cores=99999999999999999999", "cores must be"},
        {"cores=1e300", "cores must be"},
        {"cores=null", "cores is missing"},
        {"dma=null", "dma is missing"},
        {"cores.x=1", "no group of fields named `cores`"},
        {"memories.MSCM.size=1M", "did you mean `MSMC`?"},
        {"clock_mhz=1250,5", "a decimal comma must be a point"},
        {"memories.L2.sise=1M", "did you mean `size`?"},
        {"memories.L2.size=1.5M", "\"1536K\""},
        {"memories.L2.size=-1", "whole number from 0"},
        {"memories.L2.size=8M", "the addresses of L1D and L2 overlap"},
        {"memories.L2.reserved=1M", "reserves 1048576 bytes"},
        {"memories.L2.alignment=48", "power of two"},
        {"memories.L2.alignment=2", "whole number from 4"},
        {"memories.L2.address=00800000", "such as \"0x"},
        {"memories.L2.scope=chip", "needs the scope `core`"},
        {"memories.L2.roles=[\"inner\"]", "already belongs to L1D"},
        {"memories.L2=null", "must have the role `tiles`"},
        {"memories.L3=null", "memories.L3 must be an object"},
        {"memories.a;b={}", "a memory's name"},
        {"name=a$(b)", "name must be"},
        {"name=\xFF", "expected KEY=VALUE"},
        {"family=c67x", "did you mean `c66x`?"},
        {"format=2", "for this version"},
        {"inherits=c6657", "only a chip file"},
        {"units={\"warp\": 9}", "no field `units.warp`"},
        {"assumed=[\"dma.speed\"]", "dma.speed"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_CONTAINS(refusal("c6678", cases[i][0]), cases[i][1]);
}

TEST(bad_files_are_refused_at_their_line)
{
    static const char *const cases[][2] = {
        {"{\"inherits\": \"c6678\",\n \"memories\": {\n  \"L2\": {\"sixe\": 4}}}",
         "bad.json:3:10: error: this chip has"},
        {"{\n\"inherits\": \"c6687\"}", "bad.json:2:1: error"},
        {"{\"inherits\": \"bad.json\"}", "inherits from itself"},
        {"{\"inherits\": 6678}", "a name or a path"},
        {"{\"cores\": 1,\n\"cores\": 2}", "bad.json:2:7: error: duplicate"},
        {"{\"cores\": 1, \"Cores\": 2}", "given twice"},
        {"{\"clock_mhz\": 1250,5}", "a decimal comma must be a point"},
        {"{\"assumed\": [0,1], cores: 1}", "go in double quotes"},
        {"{\"inherits\": \"c6678\", // \"cores\": 2,\n\"cores\": 4000}", "bad.json:2:1: error"},
        {"", "the file is empty"},
        {"[]", "must be a JSON object"},
        {"{}", "format is missing"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_CONTAINS(refusal(scratch_file("bad.json", cases[i][0]), NULL), cases[i][1]);
    CHECK_CONTAINS(refusal("c66788", NULL), "did you mean `c6678`?");
}

TEST(derivatives_of_the_c6678_run_a_network_within_their_memories)
{
    const char *network = scratch_file("net.cfg", "[net]\nwidth=16\nheight=16\nchannels=3\n"
                                                  "[convolutional]\nfilters=8\nsize=3\npad=1\nactivation=leaky\n"
                                                  "[maxpool]\nsize=2\nstride=2\n");
    const char *const targets[] = {"c6657", "ft-m6678",
                                   scratch_file("small.json",
                                                "{\"inherits\": \"c6657\", \"cores\": 1,"
                                                "\"memories\": {\"MSMC\": null, \"L2\": {\"size\": \"32K\"}}}")};

    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const struct process_result result = TILEC("verify", network, "--random-weights", "-t", targets[i]);

        CHECK(result.status == 0, "%s: %s%s", targets[i], result.output, result.log);
    }
}
