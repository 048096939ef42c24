/* Files as people save and type them give what the clean ones give. The cfg and CSV readers have their own such tests.
 */
#include "frontend/labels.h"
#include "support/command_line.h"
#include "support/files.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/harness.h"

#include <stb/stb_image_write.h>
#include <string.h>

#define MARK       "\xEF\xBB\xBF"
#define CLASSIFIER "[net]\nwidth=4\nheight=4\nchannels=3\n[conv]\nfilters=3\nsize=3\npad=1\n[avgpool]\n[softmax]\n"

/* Each form is saved under `name` in turn, and must give the first one's JSON, but for the time, and no message. */
static void check_alike(const char *name, const char *const *forms, const char *const *arguments)
{
    json_t *clean = NULL;

    for (; *forms; forms++) {
        scratch_file(name, *forms);
        const struct process_result result = run_tilec(arguments);
        json_t *json = json_loads(result.output, 0, NULL);

        json_object_del(json, "time");
        clean = clean ? clean : json;
        CHECK(json_equal(json, clean) && !*result.log, "%s\ngave:\n%s%s", *forms, result.log, result.output);
    }
}

TEST(chip_files_as_people_write_them)
{
    const char *name = "ma carte é.json";

    check_alike(
        name,
        WORDS("{\"inherits\": \"c6678\", \"clock_mhz\": 1200, \"description\": \"a + 1, b\","
              " \"memories\": {\"L2\": {\"size\": \"256K\"}}}",
              MARK "// ours\r\n{\r\n\t\"inherits\": \"c6678\", # base\r\n\t\"clock_mhz\": +1200, /* \"fast\"\r\n*/"
                   " \"description\": \"a + 1, b\",\r\n\t\"memories\": {\"L2\": {\"size\": \"256K\",},},\r\n} // end",
              "{\"Inherits\": \"C6678\", \"CLOCK_MHZ\": 1.2e+3, \"cores\": \"8\", \"description\": \"a + 1, b\", "
              "\"Family\": \"C66X\","
              " \"Memories\": {\"l2\": {\"Size\": \"256K\", \"Scope\": \"Core\", \"Roles\": [\"TILES\"]}}}"),
        WORDS("targets", scratch_path(name), "--json"));
    CHECK_CONTAINS(TILEC("targets", scratch_path(name)).output, "\"ma carte é\"");
    scratch_file(name, "{\"inherits\": \"c6678\", \"description\": \"a\\\" // b #1,] :+1\"}");
    CHECK_CONTAINS(TILEC("targets", scratch_path(name)).output, "a\\\" // b #1,] :+1");
}

TEST(plans_as_people_write_them)
{
    check_alike(
        "my pins.json",
        WORDS("{\"groups\": [{\"ops\": [\"conv0\"], \"tile\": {\"rows\": 1}, \"memory\": \"DDR\"}]}", MARK
              "{\"Groups\": [ # mine\r{\"OPS\": [\"Conv0\",], \"Tile\": {\"Rows\": +1e+0}, \"memory\": \"ddr\"},\r]}"),
        WORDS("plan", scratch_file("net.cfg", CLASSIFIER), "-t", "c6678", "--plan", scratch_path("my pins.json"),
              "--json"));
}

TEST(names_as_people_write_them)
{
    const char *const *run =
        WORDS("run", scratch_file("MY NET.CFG", CLASSIFIER), "--random-weights", "-t", "reference", "--json");

    check_alike("MY NET.NAMES",
                WORDS("C#\nship #2\n犬 é\n", "\uFEFFC#\r\nship #2\r\n犬 é", "C#\rship #2\r犬 é\r\r",
                      "# classes\n\n\tC# \n\nship #2\t# the other\n犬 é # last\n"),
                run);
    for (const char *const *name = WORDS("\"C#\"", "\"ship #2\"", "\"犬 é\""); *name; name++)
        CHECK_CONTAINS(run_tilec(run).output, *name);
}

TEST(labels_as_people_write_them)
{
    const char *const forms[] = {"1 0.5 0.25 0.1 1\n0 0 0 1 1\n",
                                 MARK "# boxes\r\n+1\t.5 2.5e-1 0.10 1e+0 # é\r\n\r\n0 0 0 1 1",
                                 "1.0 0.5 0.25 0.1 1\r0 0 0 1 1\r"};
    const struct rt_detection expected = {1, 1, 0.5F, 0.25F, 0.1F, 1}, *labels;
    int count;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        REQUIRE(labels_read(test_arena, test_diag, scratch_file("A.TXT", forms[i]), &labels, &count), "%s", forms[i]);
        CU_ASSERT(count == 2 && labels->class_index == expected.class_index && labels->x == expected.x &&
                  labels->y == expected.y && labels->width == expected.width && labels->height == expected.height);
    }
    CU_ASSERT(labels_beside(test_arena, scratch_path("A.JPG")) != NULL);
    CU_ASSERT(!labels_read(test_arena, test_diag, scratch_file("a.txt", "1 0,5 0,25 0,1 1"), &labels, &count));
    CHECK_CONTAINS(test_messages(), "a decimal comma must be a point");
}

TEST(games_as_people_write_them)
{
    const char *const *run = WORDS("run", scratch_path("игра 1.txt"), "-t", "reference", "--json");

    check_alike("игра 1.txt",
                WORDS("2 2\n100 0\n0 1\n0 1\n1 0\n", "(100, 0) (0, 1)\r(0, 1) (1, 0)\r", "2\r2 2\r1e+2 0 0 +1\r0 1 1 0",
                      "\uFEFF[1 1] :\t[1E2 0] # é\r\n[1 2]:[0 1]\r\n[2 1]:[0 1]\r\n[2 2]:[1.0 0]",
                      "nfg 1 r \"\" {\"\" \"\"} {2 2}\r\n100 0 0 1 0 1 1 0 # end"),
                run);
    check_alike(
        "игра 1.txt",
        WORDS("gspec 1 player é up to 2 player b up to 2 payoff é = i == j payoff b = i != j instance \"a\" {}", MARK
              "# ours\rGSPEC 1\rPlayer é Up To +2 # first\rPLAYER b up\tto 2e+0\rPayoff é = i == j\rpayoff b = i != j\r"
              "Instance \"a\" {}"),
        run);
}

TEST(tables_as_people_write_them)
{
    check_alike("buffers é.csv",
                WORDS("id,lower,upper,size\na # 1,0,100,256\n#2,0,1,1500\n",
                      "ID,Lower,Upper,Size # bytes\ra # 1,+0,1e+2,2.56e+02 # in, out\r# none\r#2,0,1,1.5e3",
                      "id;lower;upper;size\n\"a # 1\";0;100,0;256\n#2;0;1;1500\t#\tlast",
                      "id,lower,upper,size\na # 1,0,100,256 #in\n#2,0,1,1500\t#\tout"),
                WORDS("place", scratch_path("buffers é.csv"), "--json"));
    CHECK_CONTAINS(TILEC("place", scratch_file("a.csv", "lower;upper;size\n0;1;1,5K")).log, "decimal comma");
    CHECK_CONTAINS(TILEC("place", scratch_file("a.csv", "lower,upper,size\n0,1,1,5K")).log, "decimal comma");
}

TEST(grey_and_alpha_images_give_what_their_colours_give)
{
    const char *cfg = scratch_file("net.cfg", CLASSIFIER), *path = scratch_path("снимок 1.PNG");
    const json_t *grey = NULL;

    for (int channels = 1; channels <= 4; channels++) {
        unsigned char pixels[6 * 4];

        for (int i = 0; i < 6 * channels; i++)
            pixels[i] = (unsigned char)(channels % 2 == 0 && (i + 1) % channels == 0 ? 128 : 40 * (i / channels));
        CU_ASSERT(stbi_write_png(path, 3, 2, channels, pixels, 0));
        const json_t *classes =
            json_object_get(TILEC_JSON("run", cfg, "--random-weights", "-t", "reference", "-i", path), "classes");

        grey = grey ? grey : classes;
        CHECK(json_equal(classes, grey), "%d channels", channels);
    }
}

TEST(a_decimal_comma_is_named_in_options_and_anchors)
{
    const char *cfg =
        scratch_file("net.cfg", "[net]\nwidth=4\nheight=4\nchannels=6\n[region]\nclasses=1\nanchors=1,08, 1,19\n");

    CHECK_CONTAINS(TILEC("run", cfg, "--random-weights", "-t", "reference").log, "decimal commas");
    CHECK_CONTAINS(TILEC("run", cfg, "-t", "reference", "--nms", "0,5").log, "a decimal comma must be a point");
}

TEST(words_and_sizes_are_read_in_any_case)
{
    const char *pins = scratch_file("pins.json", "{\"choices\": {\"Tableaux\": \"msmc\"}}");
    const json_t *plan = TILEC_JSON("plan", "examples/route-choice.gspec", "-t", "C6678", "--precision", "F64",
                                    "--plan", pins, "--set", "memories.l2.size=256 KB", "--max-memory", "l2=256kb");

    CU_ASSERT_STRING_EQUAL(json_string_value(json_object_get(json_object_get(plan, "choices"), "tableaux")), "MSMC");
    CU_ASSERT(json_integer_value(json_object_get(json_object_get(json_object_get(plan, "memory"), "L2"), "size")) ==
              256 << 10);
    CHECK_CONTAINS(TILEC("targets", scratch_file("Bob's board.json", "{\"inherits\": \"c6678\"}")).output,
                   "\"Bob_s board\"");
}
