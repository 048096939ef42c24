#include "compiler/quantisation.h"

#include "compiler/frame.h"
#include "compiler/saturation.h"
#include "compiler/session.h"
#include "frontend/ranges_file.h"
#include "passes/build_graph.h"
#include "passes/quantise/calibrate.h"
#include "passes/quantise/quantise.h"
#include "passes/quantise/scales.h"
#include "passes/quantise/types.h"
#include "passes/quantise/widen.h"
#include "support/files.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With fewer, later images often go past the ranges. */
enum { FEWEST_IMAGES = 16 };

bool calibrates_on_images(const struct options *options)
{
    return options->calibration_path ? is_folder(options->calibration_path) : options->ranges_path != NULL;
}

/* A null path is the seeded input. */
static bool read_sample(struct arena *arena, const struct session *outer, const struct network *network,
                        const char *path, struct frame *frame)
{
    const struct manifest manifest = {.input = network->input, .letterbox = network->letterbox};
    struct options options = *outer->options;
    const struct session session = {arena, outer->diag, &options, outer->failure};

    options.frame_path = path;
    return frame_read(&session, &manifest, frame);
}

static bool add_samples(const struct session *session, const struct network *network, const char *path,
                        struct calibration *calibration)
{
    struct arena arena = {0};
    struct frame frame;
    const int first = calibration->sample_count;
    bool added = read_sample(&arena, session, network, path, &frame);

    for (bool more = added; more; more = added && frame_next_window(&frame, NULL, 0))
        added = calibration_add(calibration, session->diag, frame.input);
    if (added)
        calibration_join(calibration, first);
    arena_free(&arena);
    return added;
}

static bool measure(const struct session *session, const struct network *network, struct graph *graph,
                    struct quantisation *quantisation)
{
    const struct options *options = session->options;
    struct calibration calibration = {session->arena, graph};
    const char **sources = NULL; /* of each sample */
    int count = 1, named = 0;
    const char *const *paths = options->calibration_path
                                   ? images_in_folder(session->arena, session->diag, options->calibration_path, &count)
                                   : (const char *const[]){NULL};

    if (!paths)
        return false;
    if (options->calibration_path) /* a new image changes only the folder's time */
        note_read(session->diag, options->calibration_path);
    for (int i = 0; i < count; i++) {
        if (!add_samples(session, network, paths[i], &calibration))
            return false;
        while (named < calibration.sample_count)
            *ARENA_APPEND(session->arena, sources, named) = paths[i];
    }
    quantisation->ranges = calibration_finish(&calibration);

    const int outlier = calibration_outlier(&calibration, quantisation->ranges);
    quantisation->outlier = outlier >= 0 && outlier < named ? sources[outlier] : NULL;
    return !options->ranges_path ||
           ranges_file_write(session->arena, session->diag, options->ranges_path, graph, quantisation->ranges);
}

static bool find_ranges(const struct session *session, const struct network *network, struct graph *graph,
                        bool needs_numbers, struct quantisation *quantisation)
{
    const struct options *options = session->options;

    if (options->calibration_path && !calibrates_on_images(options)) {
        quantisation->ranges =
            ranges_file_read(session->arena, session->diag, options->calibration_path, graph, needs_numbers);
        return quantisation->ranges &&
               (!options->ranges_path || usage_error(session, "--save-ranges needs --calibrate to name a "
                                                              "folder of images, not a file"));
    }
    if (!needs_numbers && !calibrates_on_images(options))
        return true;
    if (!options->calibration_path && !options->random_weights) {
        usage_error(session, "--precision %s needs the ranges of the network's tensors", options->precision);
        diag_hint(session->diag, "add --calibrate DIR, with a few dozen images like those that it will see");
        return false;
    }
    return measure(session, network, graph, quantisation);
}

/* What can be known with no other images. Stand-in weights have no accuracy to lose. */
static void warn_of_poor_ranges(const struct session *session, const struct network *network, const struct graph *graph,
                                const struct quantisation *quantisation)
{
    const double nearly_white = 0.9;
    const struct tensor *input = &graph->tensors[graph->nodes->output];
    struct saturation saturation = {network, graph};
    struct frame frame;
    double brightest = 0;

    if (session->options->random_weights)
        return;
    for (int c = 0; c < input->shape.channels; c++)
        brightest = fmax(brightest, (double)input->scales[c] * largest_stored(input->type));
    if (brightest < nearly_white) {
        diag_warning(session->diag, NOWHERE,
                     "the calibration images are dark, so inputs above %.2g saturate, where white is 1", brightest);
        diag_hint(session->diag, "calibrate on images as bright as those that the network will see");
    } else if (quantisation->ranges->images < FEWEST_IMAGES) {
        diag_warning(session->diag, NOWHERE, "the ranges come from only %d image%s, so others may go past them",
                     quantisation->ranges->images, quantisation->ranges->images == 1 ? "" : "s");
        diag_hint(session->diag, "calibrate on a few dozen, and check on others with `tilec verify -i DIR`");
    }
    for (bool more =
             quantisation->outlier && read_sample(session->arena, session, network, quantisation->outlier, &frame);
         more; more = frame_next_window(&frame, NULL, 0))
        saturation_add(&saturation, quantisation->outlier, frame.input, NULL);
    saturation_warn(&saturation, session->arena, session->diag);
}

/* False if the layer has no convolution that could be in i8. */
static bool widen_layer(const struct graph *graph, long long layer, bool *wide)
{
    bool found = false;

    for (int i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].layer == layer && is_dense(&graph->nodes[i]))
            found = wide[i] = true;
    return found;
}

static bool widen_listed(const struct session *session, const struct graph *graph, bool *wide)
{
    const char *list = session->options->widen;

    for (const char *at = strcmp(list, "none") == 0 ? NULL : list; at;) {
        char *end;
        const long layer = strtol(at, &end, 10);

        if (!isdigit((unsigned char)*at) || (*end && *end != ','))
            return usage_error(session, "--widen takes auto, none, or layers such as 0,12, not '%s'", list);
        if (!widen_layer(graph, layer, wide))
            return usage_error(session, "--widen names layer %ld, which is no convolution that could be in i8", layer);
        at = *end ? end + 1 : NULL;
    }
    return true;
}

static bool widen_as_planned(const struct session *session, const json_t *list, const struct graph *graph, bool *wide)
{
    bool valid = json_is_array(list);

    for (size_t i = 0; valid && i < json_array_size(list); i++) {
        const json_t *layer = json_object_get(json_array_get(list, i), "layer");

        valid = json_is_integer(layer) && widen_layer(graph, json_integer_value(layer), wide);
    }
    return valid || DIAG_FAIL(session->diag, (struct location){&(struct source){.path = session->options->plan_path}},
                              "\"widened\" lists convolutions of this network that are not depthwise, such as "
                              "[{\"layer\": 0}]");
}

/* The command line comes first, then the plan, then what calibration found. */
static bool choose_widened(const struct session *session, const json_t *plan, const struct graph *graph,
                           struct quantisation *quantisation, bool *wide)
{
    const struct ranges *ranges = quantisation->ranges;
    const char *asked = session->options->widen;
    const json_t *planned = json_object_get(json_object_get(plan, "quantisation"), "widened");

    quantisation->is_open = !ranges && (asked ? strcmp(asked, "auto") == 0 : !planned);
    if (asked && strcmp(asked, "auto") != 0)
        return widen_listed(session, graph, wide);
    if (!asked && planned)
        return widen_as_planned(session, planned, graph, wide);
    for (int i = 0; i < graph->node_count && ranges; i++)
        wide[i] = ranges->losses[i] > 0;
    return true;
}

/* A plan may be older than the ranges, while --widen is asked for now. */
static void warn_of_overruled_losses(const struct session *session, const struct graph *graph,
                                     const struct ranges *ranges)
{
    int worst = NO_NODE;

    for (int i = 0; i < graph->node_count && ranges && !session->options->widen; i++)
        if (graph->nodes[i].type == TYPE_I8 && ranges->losses[i] > (worst == NO_NODE ? 0 : ranges->losses[worst]))
            worst = i;
    if (worst == NO_NODE)
        return;
    diag_warning(session->diag, NOWHERE,
                 "the plan keeps layer %d in i8, which adds noise of %.1f%% of its output's spread",
                 graph->nodes[worst].layer, 100 * ranges->losses[worst]);
    diag_hint(session->diag, "add --widen auto to let calibration choose");
}

bool check_quantising_options(const struct session *session, enum element_type type)
{
    const struct options *options = session->options;

    if (options->check && options->ranges_path)
        return usage_error(session, "--check writes nothing, so it cannot --save-ranges");
    if (options->widen && type != TYPE_I8)
        return usage_error(session, "--widen is only for --precision i8");
    return is_integer(type) || (!options->calibration_path && !options->ranges_path) ||
           usage_error(session, "--calibrate and --save-ranges are only for --precision i16 or i8");
}

struct graph *graph_in_precision(const struct session *session, const struct network *network, enum element_type type,
                                 const json_t *plan, bool needs_numbers, struct quantisation *quantisation)
{
    struct arena *arena = session->arena;

    *quantisation = (struct quantisation){0};
    if (!check_quantising_options(session, type))
        return NULL;
    struct graph *graph = build_graph(arena, session->diag, network, is_integer(type) ? TYPE_I16 : type, true);
    if (!graph || !is_integer(type))
        return graph;
    insert_conversions(arena, graph);

    bool *wide = ARENA_NEW(arena, bool, graph->node_count);
    memset(wide, type == TYPE_I16, (size_t)graph->node_count);
    if (!find_ranges(session, network, graph, needs_numbers, quantisation) ||
        (type == TYPE_I8 && !choose_widened(session, plan, graph, quantisation, wide)))
        return NULL;
    const int *causes = choose_types(arena, graph, wide);
    quantisation->causes = type == TYPE_I8 ? causes : NULL;
    warn_of_overruled_losses(session, graph, quantisation->ranges);
    quantisation->worst_run = needs_numbers ? quantise(arena, graph, quantisation->ranges) : 0;
    if (quantisation->worst_run > INT32_MAX) {
        diag_error(session->diag, NOWHERE,
                   "these ranges are so far from what the weights compute that a sum could overflow");
        diag_hint(session->diag, "measure them again, with --calibrate DIR");
        return NULL;
    }
    if (needs_numbers)
        warn_of_poor_ranges(session, network, graph, quantisation);
    return graph;
}

static json_t *widened_json(struct arena *arena, const struct graph *graph, const struct quantisation *quantisation,
                            int index)
{
    const int cause = quantisation->causes[index];
    const double loss = quantisation->ranges ? quantisation->ranges->losses[index] : 0;
    const char *reason =
        loss > 0 ? arena_printf(arena, "i8 would add noise of %.1f%% of its output's spread", 100 * loss)
        : cause == index
            ? "it was asked for"
            : arena_printf(arena, "its input shares a type with that of layer %d", graph->nodes[cause].layer);

    return json_pack("{ss si ss so*}", "op", graph->nodes[index].name, "layer", graph->nodes[index].layer, "reason",
                     reason, "loss", loss > 0 ? json_real(loss) : NULL);
}

json_t *quantisation_json(struct arena *arena, const struct graph *graph, const struct quantisation *quantisation)
{
    if (graph->nodes[0].op != OP_CONVERT)
        return NULL;
    json_t *json =
        json_pack("{so* so*}", "images", quantisation->ranges ? json_integer(quantisation->ranges->images) : NULL,
                  "worst_run", quantisation->worst_run ? json_integer(quantisation->worst_run) : NULL);
    if (!quantisation->causes)
        return json;

    json_object_set_new(json, "i8_share", json_real(narrow_share(graph)));
    if (quantisation->is_open) /* as a --plan, an empty list would widen nothing */
        return json;

    json_t *widened = json_array();
    for (int i = 0; i < graph->node_count; i++)
        if (quantisation->causes[i] != NO_NODE)
            json_array_append_new(widened, widened_json(arena, graph, quantisation, i));
    json_object_set_new(json, "widened", widened);
    return json;
}

void print_quantisation(const json_t *json)
{
    const json_t *widened = json_object_get(json, "widened");

    if (!json_object_get(json, "i8_share"))
        return;
    printf("in i8: %.1f%% of the multiplications that are not depthwise%s\n",
           100 * json_real_value(json_object_get(json, "i8_share")), widened ? "" : "; calibration may widen some");
    for (size_t i = 0; i < json_array_size(widened); i++)
        printf("layer %d is widened to i16: %s\n",
               (int)json_integer_value(json_object_get(json_array_get(widened, i), "layer")),
               json_string_value(json_object_get(json_array_get(widened, i), "reason")));
}
