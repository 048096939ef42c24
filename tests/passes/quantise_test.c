#include "passes/quantise/quantise.h"

#include "frontend/darknet/darknet.h"
#include "passes/build_graph.h"
#include "passes/quantise/calibrate.h"
#include "passes/quantise/types.h"
#include "sim/integer_reference.h"
#include "sim/reference.h"
#include "support/command_line.h"
#include "support/integers.h"
#include "tests/harness.h"
#include "tests/random_network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CONVOLUTION(filters, size, rest) "[convolutional]\nfilters=" #filters "\nsize=" #size "\npad=1\n" rest "\n"

static const char long_sum[] = "[net]\nwidth=6\nheight=6\nchannels=512\n" CONVOLUTION(16, 3, "activation=linear");

struct subject {
    struct network *network;
    struct graph *graph;
    const float *input;
};

static struct subject read_subject(const char *cfg_path)
{
    struct network *network = darknet_read(test_arena, test_diag, cfg_path, 0, 0);

    REQUIRE(network != NULL, "%s", test_messages());
    darknet_random_weights(test_arena, network);
    return (struct subject){network, .input = darknet_random_input(test_arena, network->input)};
}

static const struct ranges *calibrate(struct subject *subject, const float *const *inputs, int count)
{
    subject->graph = build_graph(test_arena, test_diag, subject->network, TYPE_I16, true);
    insert_conversions(test_arena, subject->graph);

    struct calibration calibration = {test_arena, subject->graph};
    for (int i = 0; i < count; i++)
        REQUIRE(calibration_add(&calibration, test_diag, inputs[i]), "%s", test_messages());
    return calibration_finish(&calibration);
}

static int64_t quantise_in(const struct subject *subject, const struct ranges *ranges, enum element_type type)
{
    bool *wide = ARENA_NEW(test_arena, bool, subject->graph->node_count);

    memset(wide, type == TYPE_I16, (size_t)subject->graph->node_count);
    choose_types(test_arena, subject->graph, wide);
    return quantise(test_arena, subject->graph, ranges);
}

/* The worst output's error against float, as a share of its root mean square; `offset` gets its mean error likewise. */
static double output_error(const struct subject *subject, double *offset)
{
    const struct graph *graph = subject->graph;
    const float **layers = reference_run(test_arena, subject->network, subject->input);
    const float **tensors = integer_reference_run(test_arena, graph, subject->input);
    double worst = 0;

    for (const struct graph_output *output = graph->outputs; output < graph->outputs + graph->output_count; output++) {
        const int64_t count = shape_elements(graph->tensors[output->tensor].shape);
        double sum = 0, noise = 0, signal = 1e-30;

        for (int64_t i = 0; i < count; i++) {
            const double expected = layers[output->layer][i], error = tensors[output->tensor][i] - expected;

            sum += error;
            noise += error * error;
            signal += expected * expected;
        }
        worst = sqrt(noise / signal) <= worst ? worst : sqrt(noise / signal);
        if (offset)
            *offset = fabs(sum) / sqrt(signal * (double)count);
    }
    return worst;
}

TEST(a_sum_of_4608_terms_keeps_its_accuracy)
{
    struct subject subject = read_subject(scratch_file("long.cfg", long_sum));
    const struct ranges *ranges = calibrate(&subject, &subject.input, 1);

    /* Scaled to fit 32 bits whole, the weights would have 5 bits, and the error would be 2%. */
    quantise_in(&subject, ranges, TYPE_I16);
    CHECK(output_error(&subject, NULL) < 1e-3, "i16 is off by %g", output_error(&subject, NULL));
    quantise_in(&subject, ranges, TYPE_I8);
    CHECK(output_error(&subject, NULL) < 1.5e-2, "i8 is off by %g", output_error(&subject, NULL));
}

static int larger_first(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

TEST(no_run_of_products_can_overflow_and_little_room_is_wasted)
{
    enum { TERMS = 4608 };
    struct subject subject = read_subject(scratch_file("long.cfg", long_sum));
    const int64_t reported = quantise_in(&subject, calibrate(&subject, &subject.input, 1), TYPE_I16);
    const struct node *node = &subject.graph->nodes[1];
    int64_t worst = 0;
    int magnitudes[TERMS];

    for (int filter = 0; filter < node->shape.channels; filter++) {
        int64_t run = 0;

        for (int i = 0; i < TERMS; i++)
            magnitudes[i] = abs(node->quantised.kernel[filter * TERMS + i]);
        qsort(magnitudes, TERMS, sizeof *magnitudes, larger_first);
        for (int i = 0; i < RT_RUN_I16; i++)
            run += (int64_t)magnitudes[i] * -INT16_MIN;
        CHECK(run <= INT32_MAX && run > INT32_MAX / 100 * 99, "filter %d can reach %lld", filter, (long long)run);
        worst = max_i64(worst, run);
    }
    CU_ASSERT_EQUAL(reported, worst);
}

TEST(the_bias_takes_back_the_mean_error_of_rounded_weights)
{
    enum { DEPTH = 64 };
    struct subject subject = read_subject(
        scratch_file("mean.cfg", "[net]\nwidth=16\nheight=16\nchannels=64\n" CONVOLUTION(1, 1, "activation=linear")));
    float kernel[DEPTH] = {1};
    double offset = 1;

    for (int i = 1; i < DEPTH; i++)
        kernel[i] = 0.3F / INT8_MAX; /* each rounds to nothing, and together they are an eighth of the sum */
    subject.network->layers[0].weights.kernel = kernel;
    subject.network->layers[0].weights.bias = &(const float){0};
    quantise_in(&subject, calibrate(&subject, &subject.input, 1), TYPE_I8);
    CU_ASSERT_EQUAL(quantised_weight(&subject.graph->nodes[1], 0, 0, 0, 0), INT8_MAX);
    output_error(&subject, &offset);
    CHECK(offset < 2e-3, "the mean is off by %g", offset);
}

TEST(one_wild_sample_does_not_spoil_the_ranges)
{
    enum { SAMPLES = 16 };
    struct subject subject = read_subject(scratch_file("long.cfg", long_sum));
    const size_t count = (size_t)shape_elements(subject.network->input);
    float *wild = ARENA_NEW(test_arena, float, count);
    const float *inputs[SAMPLES];

    for (size_t i = 0; i < count; i++)
        wild[i] = 1000 * subject.input[i];
    for (int i = 0; i < SAMPLES; i++)
        inputs[i] = i == 3 ? wild : subject.input;
    quantise_in(&subject, calibrate(&subject, inputs, SAMPLES), TYPE_I8);
    CHECK(output_error(&subject, NULL) < 2e-2, "it is off by %g", output_error(&subject, NULL));
}

TEST(a_layer_that_cancels_its_inputs_is_found_lossy)
{
    struct subject subject =
        read_subject(scratch_file("cancel.cfg", "[net]\nwidth=16\nheight=16\nchannels=2\n" CONVOLUTION(
                                                    2, 1, "activation=linear") CONVOLUTION(1, 1, "activation=linear")));

    subject.network->layers[0].weights.kernel = (const float[]){1, 0.02F, 1, -0.02F};
    subject.network->layers[1].weights.kernel = (const float[]){1, -1};

    const struct ranges *ranges = calibrate(&subject, &subject.input, 1);
    CHECK(ranges->losses[1] == 0 && ranges->losses[2] > 0.25F, "%g, %g", ranges->losses[1], ranges->losses[2]);
}

TEST(only_what_dense_convolutions_read_is_i8)
{
    struct subject subject = read_subject(scratch_file(
        "types.cfg", "[net]\nwidth=8\nheight=8\nchannels=3\n" CONVOLUTION(4, 3, "") CONVOLUTION(4, 3, "groups=4")
                         CONVOLUTION(4, 1, "activation=leaky") "[maxpool]\nsize=2\nstride=2\n" CONVOLUTION(4, 1, "")));
    static const enum element_type outputs[] = {TYPE_I8, TYPE_I16, TYPE_I8, TYPE_I8, TYPE_I8, TYPE_I16, TYPE_F32};

    quantise_in(&subject, calibrate(&subject, &subject.input, 1), TYPE_I8);
    REQUIRE(subject.graph->node_count == COUNT_OF(outputs), "%d ops", subject.graph->node_count);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        CHECK(subject.graph->nodes[i].output_type == outputs[i], "%s", subject.graph->nodes[i].name);
    CU_ASSERT_EQUAL(subject.graph->nodes[3].parameters.activation, RT_LEAKY);
}

/* Of one activation in i16, whose inputs run from minus `reach` to `reach`. */
static double activation_error(const char *name, float reach)
{
    struct subject subject = read_subject(scratch_file(
        "one.cfg",
        arena_printf(test_arena, "[net]\nwidth=32\nheight=32\nchannels=1\n" CONVOLUTION(1, 1, "activation=%s"), name)));

    subject.network->layers[0].weights.kernel = &(const float){2 * reach};
    subject.network->layers[0].weights.bias = &(const float){-reach};
    quantise_in(&subject, calibrate(&subject, &subject.input, 1), TYPE_I16);
    return output_error(&subject, NULL);
}

TEST(tables_are_accurate_for_tensors_of_any_size)
{
    static const char *const names[] = {"ramp", "hardtan", "lhtan", "plse",  "stair", "logistic",  "loggy",
                                        "tanh", "elu",     "selu",  "swish", "mish",  "hard_mish", "gelu"};
    static const float reaches[] = {0.002F, 0.05F, 0.7F, 3, 12, 60};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t k = 0; k < COUNT_OF(reaches); k++) {
            const double error = activation_error(names[i], reaches[k]);

            CHECK(error < 1e-3, "%s up to %g is off by %g", names[i], reaches[k], error);
        }
    }
    for (const char *const *name = WORDS("ramp", "stair", "elu", "selu", "swish", "mish", "hard_mish", "gelu"); *name;
         name++)
        CHECK(activation_error(*name, 50000) < 1e-3, "a huge %s is off by %g", *name, activation_error(*name, 50000));
    CHECK(activation_error("stair", 250) < 1e-3, "a stair is off by %g", activation_error("stair", 250));
    CHECK(activation_error("stair", 3000) < 1e-3, "a long stair is off by %g", activation_error("stair", 3000));
}

static void check_near_float(int first_seed, int count)
{
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        struct subject subject = read_subject(random_network(seed));
        const struct ranges *ranges = calibrate(&subject, &subject.input, 1);

        for (enum element_type type = TYPE_I16; type <= TYPE_I8; type++) {
            CU_ASSERT(quantise_in(&subject, ranges, type) <= INT32_MAX);
            const double most = type == TYPE_I8 ? 0.1 : 3e-3;
            const double error = output_error(&subject, NULL);
            CHECK(error <= most, "seed %d in %s is off by %g", seed, element_name(type), error);
        }
    }
}

TEST(random_networks_on_integers_stay_near_float)
{
    check_near_float(0, 60);
}

SLOW_TEST(many_random_networks_on_integers_stay_near_float)
{
    check_near_float(60, 500);
}

TEST(integer_powers_and_logarithms_match_the_c_librarys)
{
    uint64_t state = 1;

    for (int i = 0; i < 100000; i++) {
        const int logarithm = random_between(&state, -40 * (1 << RT_LOG_BITS), 16 << RT_LOG_BITS);
        const double power = exp2(ldexp(logarithm, -RT_LOG_BITS) + RT_POWER_BITS);
        const int64_t value = 1 + (int64_t)(splitmix64((uint64_t)i) >> random_between(&state, 2, 63));

        REQUIRE(fabs((double)rt_exp2(logarithm) - power) <= ldexp(power, -22) + 1, "2 ^ %d", logarithm);
        REQUIRE(fabs(rt_log2(value) - ldexp(log2((double)value), RT_LOG_BITS)) <= 1.01, "log %lld", (long long)value);
    }
}
