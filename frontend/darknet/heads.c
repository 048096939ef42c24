/* The detection heads. */
#include "frontend/darknet/layers.h"

#include "ir/head.h"
#include "support/integers.h"

#define DEFAULT_ANCHOR 0.5f
#define GREEDY_BETA    0.6f

static void check_input(struct reader *reader, const struct layer *layer)
{
    const struct rt_head *head = &layer->head;
    const char *key = head->kind == RT_HEAD_DETECTION ? "[connected] layer's output" : "convolution's filters";
    struct shape needed;

    if (!head_input_shape(head, &needed))
        reader_fail(reader, layer->where, NULL, "this head has too many boxes and classes");
    else if (!shape_equal(needed, layer->in))
        reader_fail(
            reader, layer->where,
            arena_printf(reader->arena, "set the previous %s to %d, or correct `classes`", key, needed.channels),
            "%d boxes a cell with %d classes need an input of %s, but the previous layer gives %s", head->slots,
            head->classes, shape_text(reader, needed), shape_text(reader, layer->in));
}

/* Keeps the pairs that `mask` names, or all if it is NULL, as fractions of `unit`. */
static void read_anchors(struct reader *reader, struct rt_head *head, const int *mask, int pairs, struct shape unit)
{
    int count;
    const float *stated = section_floats(reader, "anchors", &count);
    float *anchors = ARENA_NEW(reader->arena, float, 2 * (size_t)head->slots);
    bool complete = true;

    for (int i = 0; i < 2 * head->slots; i++) {
        const int pair = mask ? mask[i / 2] : i / 2;

        if (pair < 0 || pair >= pairs) {
            reader_fail(reader, section_where(reader, "mask"), "anchors count from 0, and `num` is how many there are",
                        "`mask` names anchor %d, but `num` is %d", pair, pairs);
            return;
        }
        const int index = 2 * pair + i % 2;
        anchors[i] = (index < count ? stated[index] : DEFAULT_ANCHOR) / (float)(i % 2 ? unit.rows : unit.cols);
        complete = complete && index < count;
    }
    if (!complete)
        reader_warn(reader, section_where(reader, "anchors"), "give a width and a height for each anchor",
                    "`anchors` has %d of %d numbers, and the rest are 0.5, as in Darknet", count, 2 * pairs);
    if (count > 2 * pairs)
        reader_warn(reader, section_where(reader, "anchors"),
                    "raise `num` or, if these have decimal commas, write points",
                    "`anchors` has %d numbers, and only the first %d are used, as in Darknet", count, 2 * pairs);
    head->anchors = anchors;
}

/* A choice that falls back on the first name. */
static int read_choice(struct reader *reader, const char *key, const char *const *names, size_t count)
{
    const int choice = section_choice(reader, key, names, count, 0);

    if (choice < 0)
        reader_warn(reader, section_where(reader, key), section_choice_hint(reader, key, names, count),
                    "unknown %s, so `%s` is used, as in Darknet", key, names[0]);
    return max_int(choice, 0);
}

static void read_overlap(struct reader *reader, struct rt_head *head)
{
    enum { PLAIN, GREEDY, DISTANCE, CORNERS };
    static const char *const kinds[] = {
        [PLAIN] = "default", [GREEDY] = "greedynms", [DISTANCE] = "diounms", [CORNERS] = "cornersnms"};
    const int kind = read_choice(reader, "nms_kind", kinds, COUNT_OF(kinds));
    const float beta = section_float(reader, "beta_nms", GREEDY_BETA);

    head->overlap = kind == GREEDY || kind == DISTANCE ? RT_OVERLAP_DISTANCE_IOU : RT_OVERLAP_IOU;
    head->nms_beta = kind == DISTANCE ? beta : GREEDY_BETA;
}

static struct rt_head grid_head(struct reader *reader, const struct layer *layer, enum rt_head_kind kind)
{
    struct rt_head head = {.kind = kind, .rows = layer->in.rows, .cols = layer->in.cols, .scale_xy = 1};

    head.classes = section_int(reader, "classes", kind == RT_HEAD_DETECTION ? 1 : 20, 1, MOST_CHANNELS);
    head.slots = section_int(reader, "num", 1, 1, MOST_LIST_ITEMS / 2);
    return head;
}

static void read_masked_head(struct reader *reader, struct layer *layer, enum rt_head_kind kind)
{
    struct rt_head *head = &layer->head;
    int masked;

    *head = grid_head(reader, layer, kind);
    const int pairs = head->slots, *mask = section_ints(reader, "mask", LIST_ENDS_AT_COMMENT, &masked);
    head->slots = masked ? masked : pairs;
    head->scale_xy = section_float(reader, "scale_x_y", 1);
    read_anchors(reader, head, masked ? mask : NULL, pairs, reader->network->input);
    read_overlap(reader, head);
    check_input(reader, layer);
}

void read_yolo(struct reader *reader, struct layer *layer)
{
    read_masked_head(reader, layer, RT_HEAD_YOLO);
    layer->head.squared = section_flag(reader, "new_coords");
}

void read_gaussian_yolo(struct reader *reader, struct layer *layer)
{
    static const char *const points[] = {"center", "left_top", "right_bottom"};
    static const float corners[] = {0, 0.5f, -0.5f};

    read_masked_head(reader, layer, RT_HEAD_GAUSSIAN);
    layer->head.corner = corners[read_choice(reader, "yolo_point", points, COUNT_OF(points))];
}

static void read_early_head(struct reader *reader, struct layer *layer, enum rt_head_kind kind)
{
    const int coords = section_int(reader, "coords", 4, 0, MOST_CHANNELS);

    if (coords != 4)
        reader_fail(reader, section_where(reader, "coords"), "write coords=4", "a box has 4 coordinates, not %d",
                    coords);
    layer->head = grid_head(reader, layer, kind);
    layer->head.softmax = section_flag(reader, "softmax");
}

void read_region(struct reader *reader, struct layer *layer)
{
    refuse_tree(reader);
    section_refuse(reader, (const char *const[]){"background", "classfix", NULL}, "a rare form of region head", NULL);
    read_early_head(reader, layer, RT_HEAD_REGION);
    read_anchors(reader, &layer->head, NULL, layer->head.slots, layer->in);
    check_input(reader, layer);
}

void read_detection(struct reader *reader, struct layer *layer)
{
    read_early_head(reader, layer, RT_HEAD_DETECTION);
    layer->head.rows = layer->head.cols = section_int(reader, "side", 7, 1, MOST_SIDE);
    layer->head.squared = section_flag(reader, "sqrt");
    check_input(reader, layer);
}
