#include "compiler/saturation.h"

#include "passes/quantise/scales.h"
#include "sim/reference.h"

#include <math.h>

/* In i8, even images like those of calibration lose their rare peaks, but seldom this much. */
static const double most_share = 0.25;

static double share_cut_off(const struct tensor *tensor, const float *values)
{
    const int channels = tensor->shape.channels;
    const float steps = (float)largest_stored(tensor->type);
    double lost = 0, signal = 0;

    for (const float *end = values + shape_elements(tensor->shape); values < end; values += channels) {
        for (int c = 0; c < channels; c++) {
            const double excess = fabsf(values[c]) - steps * tensor->scales[c];

            lost += excess > 0 ? excess * excess : 0;
            signal += (double)values[c] * values[c];
        }
    }
    return !isfinite(signal) ? 1 : signal > 0 ? sqrt(lost / signal) : 0;
}

static int layer_of(const struct node *node)
{
    return node->op == OP_CONVERT ? NO_LAYER : node->layer;
}

void saturation_add(struct saturation *saturation, const char *path, const float *input, const float *const *layers)
{
    const struct graph *graph = saturation->graph;
    struct arena scratch = {0};
    bool saturates = false;

    if (!graph || !graph->tensors[graph->nodes->output].scales)
        return;
    layers = layers ? layers : reference_run(&scratch, saturation->network, input);
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        const struct tensor *tensor = &graph->tensors[node->output];
        const float *values = node == graph->nodes ? input : tensor->layer != NO_LAYER ? layers[tensor->layer] : NULL;
        const double share = values && tensor->scales ? share_cut_off(tensor, values) : 0;

        saturates |= share > most_share;
        if (share > saturation->share) {
            saturation->node = node;
            saturation->path = path;
            saturation->share = share;
        }
    }
    saturation->frames++;
    saturation->saturated_frames += saturates;
    arena_free(&scratch);
}

void saturation_warn(const struct saturation *saturation, struct arena *arena, struct diag *diag)
{
    if (saturation->saturated_frames == 0)
        return;
    const int layer = layer_of(saturation->node);

    diag_warning(diag, NOWHERE,
                 "%s goes past the calibrated ranges, which cut %.0f%% off %s, so results may be wrong or lost%s",
                 saturation->path ? saturation->path : "the seeded input", 100 * saturation->share,
                 layer == NO_LAYER ? "the input" : arena_printf(arena, "the output of layer %d", layer),
                 saturation->frames > 1 ? arena_printf(arena, "; %d of %d frames saturate",
                                                       saturation->saturated_frames, saturation->frames)
                                        : "");
    diag_hint(diag, "if the network will see such images, make them more than a tenth of those in --calibrate DIR");
}

json_t *saturation_json(const struct saturation *saturation)
{
    if (saturation->saturated_frames == 0)
        return NULL;
    return json_pack("{si si si sf}", "frames", saturation->frames, "saturated", saturation->saturated_frames, "layer",
                     layer_of(saturation->node), "share", saturation->share);
}
