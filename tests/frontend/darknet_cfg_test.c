#include "frontend/darknet/darknet.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/harness.h"

#include <string.h>

/* Four lines, so the first layer starts on line 5. */
#define NET  "[net]\nwidth=8\nheight=6\nchannels=4\n"
#define CONV "[convolutional]\n"

struct message_case {
    const char *cfg, *place, *words, *hint;
};

static struct network *try_cfg(const char *cfg)
{
    return darknet_read(test_arena, test_diag, scratch_file("net.cfg", cfg), 0, 0);
}

static const struct network *read_quietly(const char *cfg)
{
    const struct network *network = try_cfg(cfg);
    const char *messages = test_messages();

    REQUIRE(network && !messages[0], "%s\ngave:\n%s", cfg, messages);
    return network;
}

static void check_message(const struct message_case *expected, const char *severity)
{
    const char *messages = test_messages();

    CHECK_CONTAINS(messages, arena_printf(test_arena, "net.cfg%s: %s: ", expected->place, severity));
    CHECK_CONTAINS(messages, expected->words);
    if (expected->hint)
        CHECK_CONTAINS(strstr(messages, "hint: ") ? strstr(messages, "hint: ") : "", expected->hint);
}

static void check_refusals(const struct message_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int errors = test_diag->errors;

        CHECK(!try_cfg(cases[i].cfg) && test_diag->errors == errors + 1, "not one error for:\n%.200s", cases[i].cfg);
        check_message(&cases[i], "error");
    }
}

static const struct layer *last_layer(const struct network *network)
{
    return &network->layers[network->layer_count - 1];
}

static const struct layer *read_with_warning(const char *cfg, const char *place, const char *words, const char *hint)
{
    const struct network *network = try_cfg(cfg);

    REQUIRE(network != NULL, "refused:\n%s", cfg);
    check_message(&(struct message_case){cfg, place, words, hint}, "warning");
    return last_layer(network);
}

TEST(defaults_are_darknets)
{
    const struct layer *layers = read_quietly(NET CONV "[upsample]\n[maxpool]\nstride=3\n[connected]\n")->layers;

    CU_ASSERT(layers[0].activation == RT_LOGISTIC && !layers[0].batch_normalize && layers[0].window.rows == 1);
    CU_ASSERT(shape_equal(layers[0].out, (struct shape){6, 8, 1}));
    CU_ASSERT(shape_equal(layers[1].out, (struct shape){12, 16, 1}));
    CU_ASSERT(shape_equal(layers[2].out, (struct shape){4, 6, 1}) && layers[2].window.pad_left == 1);
    CU_ASSERT(layers[3].activation == RT_LOGISTIC && layers[3].is_output && !layers[2].is_output);
}

TEST(files_as_people_save_them_read_the_same)
{
    static const char *const cfgs[] = {
        "[net]\nwidth=16\nheight=6\nchannels=3\n[convolutional]\nfilters=10\nactivation=leaky\n",
        "\xEF\xBB\xBF[net]\r\nwidth=16\r\nheight=6\r\nchannels=3\r\n[convolutional]\r\nfilters=10\r\nactivation=leaky",
        "[NET]\nWIDTH=16\nHeight=6\nchannels=3\n[Convolutional]\nFilters=10\nACTIVATION=Leaky\n",
        "[net]\rwidth=16\rheight=6\rchannels=3\r[convolutional]\rfilters=10\ractivation=leaky\r",
        "# caf\xE9\n\n [ network ] \n\twidth = 1 6\nheight=6 # rows\n;x\nchannels=3\n[conv]\nfilters=+10\nactivation= "
        "leaky \n",
        "[Net]\nwidth=16.0\nheight=06\nchannels=3\nbatch=64\n[CONV] # "
        "first\nfilters=10\nfilters=10\nactivation=leaky\n\n",
    };

    for (size_t i = 0; i < COUNT_OF(cfgs); i++) {
        const struct layer *layer = last_layer(read_quietly(cfgs[i]));

        CHECK(shape_equal(layer->out, (struct shape){6, 16, 10}) && layer->activation == RT_LEAKY, "cfg %zu", i);
    }
}

TEST(slips_mean_what_they_mean_to_darknet_and_draw_a_warning)
{
    const struct layer *layer;

    layer = read_with_warning(NET CONV "activation=leaky # note\n", ":6:12", "relu is used", "a line of its own");
    CU_ASSERT(layer->activation == RT_RELU);
    layer = read_with_warning(NET CONV "activation=Mish\n", ":6:12", "relu is used", "did you mean `mish`");
    CU_ASSERT(layer->activation == RT_RELU);
    layer = read_with_warning(NET CONV "filters=2\nfilters=3\n", ":7:1", "already given on line 6", "remove one");
    CU_ASSERT(layer->out.channels == 2);
    layer = read_with_warning(NET CONV "filters=\nfilters=3\n", ":6:1", "has no value", "remove the line");
    CU_ASSERT(layer->out.channels == 3);
    layer = read_with_warning(NET CONV "filters=2e1\n", ":6:9", "is read as 2", "plain digits");
    CU_ASSERT(layer->out.channels == 2);
    layer = read_with_warning(NET CONV "fliters=2\n", ":6:1", "no key `fliters`", "did you mean `filters`");
    CU_ASSERT(layer->out.channels == 1);
    layer = read_with_warning(NET CONV "filters: 2\n", ":6:1", "has no `=`", "key=value");
    CU_ASSERT(layer->out.channels == 1);
    layer = read_with_warning(NET CONV "size=3\npad=1\npadding=2\n", ":8:9", "`padding` is ignored", "remove `pad`");
    CU_ASSERT(layer->window.pad_top == 1);
    layer = read_with_warning(NET "[upsample]\nscale=1,5\n", ":6:7", "is read as 1,", "decimal comma");
    CU_ASSERT(layer->scale == 1);
    layer = read_with_warning(NET CONV CONV "[route]\nlayers=-1,\n", ":8:8", "adds a 0", "remove the comma");
    CU_ASSERT(layer->source_count == 2 && layer->sources[0] == 1 && layer->sources[1] == 0);
    layer = read_with_warning(NET CONV CONV "[route]\nlayers=-1 # was -1,1\n", ":8:8", "adds an item", "own");
    CU_ASSERT(layer->source_count == 2 && layer->sources[1] == 1);
    layer = read_with_warning(NET CONV "filters=6\n[yolo]\nclasses=1\nanchors=4\n", ":9:9", "1 of 2", "a height");
    CU_ASSERT(layer->head.anchors[0] == 4 / 8.f && layer->head.anchors[1] == 0.5f / 6);
}

TEST(malformed_files_are_refused)
{
    static const struct message_case cases[] = {
        {"", "", "no sections", "starts with [net]"},
        {"width=3\n[net]\n", ":1:1", "before any section", "starts with [net]"},
        {"[net\n", ":1:1", "no closing ]", "[section]"},
        {NET "=3\n", ":5:1", "unexpected =", "key=value"},
        {NET "[maxpool] size=2\n", ":5:11", "unexpected text", "each line"},
        {CONV, ":1:1", "must be [net]", "width, height and channels"},
        {"[net]\nwidth=8\nchannels=3\n" CONV, ":1:1", "needs `height`", "height=416"},
        {NET, ":1:1", "no layers", "add a section"},
        {NET "[cost]\n", ":5:1", "no layers", "add a section"},
        {NET CONV NET, ":6:1", "only be the first", "one network"},
        {NET "[convolutionl]\n", ":5:1", "unknown section", "did you mean [convolutional]"},
        {"[net]\r\nwidth=8\r\nheight=6\r\nchannels=4\r\n\r\n[transformer]\r\n", ":6:1", "unknown section", "docs/"},
    };

    check_refusals(cases, COUNT_OF(cases));
}

TEST(what_cannot_be_compiled_is_refused)
{
    static const struct message_case cases[] = {
        {NET "[lstm]\n", ":5:1", "recurrent", "feed-forward"},
        {NET "[local]\n", ":5:1", "rare layer", "feed-forward"},
        {NET CONV "xnor=1\n", ":6:6", "binarised", "train the network without it"},
        {NET "[softmax]\ntree=9k.tree\n", ":6:6", "hierarchy", "flat list"},
        {NET "[reorg]\nreverse=1\n", ":6:9", "rare form", NULL},
        {NET "[activation]\nactivation=mish\n", ":6:12", "cannot compute mish", "[convolutional]"},
        {NET CONV "[shortcut]\nfrom=0\nalpha=2\n", ":8:7", "`alpha`", "remove it"},
    };

    check_refusals(cases, COUNT_OF(cases));
}

TEST(layers_that_do_not_fit_together_are_refused)
{
    static const struct message_case cases[] = {
        {NET "[route]\nlayers=-1\n", ":6:8", "names layer -1", "count from 0"},
        {NET CONV "[route]\nlayers=1\n", ":7:8", "does not come before", "count from 0"},
        {NET CONV "[shortcut]\n", ":6:1", "needs `from`", "from=-2"},
        {NET CONV "[upsample]\n[route]\nlayers=0,1\n", ":8:8", "8x6x1 and layer 1 is 16x12x1", "layer numbers"},
        {NET CONV "[route]\nlayers=0\ngroups=2\n", ":8:8", "do not divide", NULL},
        {NET CONV "[route]\nlayers=0\ngroup_id=1\n", ":8:10", "from 0 to 0", NULL},
        {NET CONV CONV "size=2\n[shortcut]\nfrom=0\n", ":9:6", "whole ratio", "layer number"},
        {NET CONV "[shortcut]\nfrom=0\nweights_type=per_channel\n", ":6:1", "normalised", "=relu"},
        {NET CONV CONV "[scale_channels]\nfrom=0\n", ":8:6", "must be 1x1x1", "layer number"},
        {NET CONV "size=7\n", ":5:1", "7x7 window does not fit", "pad it"},
        {NET CONV "filters=3\ngroups=2\n", ":7:8", "do not divide", "divides both"},
        {NET CONV "size=3\ndilation=2\n", ":7:10", "output size is wrong", "pad=1"},
        {NET CONV CONV "share_index=0\n", ":7:13", "no weights of this layer's shape", "same filters"},
        {NET "[reorg3d]\nstride=4\n", ":6:8", "does not divide", "input size"},
        {NET "[crop]\ncrop_width=9\n", ":5:1", "does not fit", "larger input"},
        {NET CONV "filters=255\n[yolo]\nclasses=2\nnum=3\nanchors=1,1,2,2,3,3\n", ":7:1", "8x6x21", "filters to 21"},
        {NET CONV "filters=6\n[yolo]\nclasses=1\nmask=1\n", ":9:6", "names anchor 1", "count from 0"},
        {NET CONV "filters=6\n[yolo]\nclasses=1\nanchors=1,1\n" CONV, ":10:1", "ends its branch", "[route]"},
    };

    check_refusals(cases, COUNT_OF(cases));
}

static const char *repeated(const char *start, const char *piece, int count)
{
    struct text text = {.arena = test_arena};

    text_puts(&text, start);
    for (int i = 0; i < count; i++)
        text_puts(&text, piece);
    return text_string(&text);
}

TEST(limits_are_reached_but_not_passed)
{
    const struct message_case cases[] = {
        {NET CONV "stride=0\n", ":6:8", "from 1 to 1024", NULL},
        {NET CONV "filters=-4\n", ":6:9", "is -4", NULL},
        {NET CONV "filters=99999999999999999999\n", ":6:9", "too large", NULL},
        {NET "[upsample]\nscale=nan\n", ":6:7", "not a number", NULL},
        {NET "[upsample]\nstride=0\n", ":6:8", "cannot be 0", "doubles"},
        {NET "[softmax]\ntemperature=0\n", ":6:13", "above 0", NULL},
        {"[net]\nwidth=65536\nheight=4097\nchannels=1\n" CONV, ":1:1", "too large", "268435456 elements"},
        {NET "[upsample]\nstride=1024\n[upsample]\nstride=1024\n", ":7:1", "too large", "65536 on a side"},
        {NET "[connected]\noutput=16777216\n", ":5:1", "more than 536870912 weights", NULL},
        {repeated(NET CONV "[route]\nlayers=0", ",0", 1024), ":7:8", "more than 1024 items", NULL},
        {repeated(NET, "[dropout]\n", 65537), ":65541:1", "at most 65536 layers", NULL},
    };

    check_refusals(cases, COUNT_OF(cases));
    CU_ASSERT(read_quietly(repeated(NET, "[dropout]\n", 65536))->layer_count == 65536);
    CU_ASSERT(last_layer(read_quietly(repeated(NET CONV "[route]\nlayers=0", ",0", 1023)))->out.channels == 1024);
    CU_ASSERT(read_quietly("[net]\nwidth=65536\nheight=4096\nchannels=1\n" CONV)->input.cols == 65536);
}

TEST(a_flood_of_warnings_is_cut_short)
{
    CU_ASSERT(try_cfg(repeated(NET, CONV "colour=blue\n", 1000)) != NULL);
    CU_ASSERT(test_diag->warnings == 31);
    CHECK_CONTAINS(test_messages(), "further warnings are left out");
}

TEST(another_size_keeps_anchors_in_pixels)
{
    const struct network *network = darknet_read(test_arena, test_diag, "examples/tiny3.cfg", 0, 0);
    const struct network *resized = darknet_read(test_arena, test_diag, "examples/tiny3.cfg", 208 + 16, 832);

    REQUIRE(network && resized && test_diag->warnings == 0, "the example is not clean");
    CU_ASSERT(network->layer_count == 31 && !network->resized && resized->resized);
    CU_ASSERT(last_layer(resized)->head.cols == 28 && last_layer(resized)->head.rows == 104);
    CU_ASSERT(2 * last_layer(resized)->head.anchors[1] == last_layer(network)->head.anchors[1]);
    CU_ASSERT(darknet_read(test_arena, test_diag, "examples/tiny3.cfg", 100, 100) == NULL);
    CHECK_CONTAINS(test_messages(), "--size 100x100 may not suit this network");
}

TEST(any_damage_to_a_cfg_gives_a_network_or_one_error)
{
    static const char letters[] = "0123456789-,=[]#. \n";
    const char *original = read_text("examples/tiny3.cfg");
    const int length = (int)strlen(original);
    uint64_t state = 1;

    for (int round = 0; round < 500; round++) {
        char *cfg = arena_copy_text(test_arena, original, (size_t)length);
        const int errors = test_diag->errors;

        for (int edits = random_between(&state, 1, 4); edits > 0; edits--) {
            const int at = random_between(&state, 0, length - 1);

            cfg[at] = letters[random_between(&state, 0, sizeof letters - 2)];
        }
        const bool refused = !try_cfg(cfg);
        CHECK(test_diag->errors == errors + refused, "round %d:\n%s", round, test_messages());
    }
}
