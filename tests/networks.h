/* What every back end's tests ask of it, through the command line:
 *
 *     check_micro_networks(SUBJECT("-t", "c6678", "--set", "cores=3"));
 *
 * Networks get --random-weights and the default input, which are those that Darknet's expected outputs were made with.
 * A `name` is that of a cfg in ../shared/darknet, without folder or extension; those checks skip without it. */
#ifndef TESTS_NETWORKS_H
#define TESTS_NETWORKS_H

#include "tests/harness.h"

struct subject {
    const char *const *options; /* the target and whatever else it is given; ends with NULL */
    /* Only for precisions below f32: the error allowed, as a share of a tensor's largest magnitude, and in each number
     * of a detection. With 0 they are 1e-4 and 0.002; Darknet's data states 1e-3 for a few deep networks. */
    double tolerance;
};
#define SUBJECT(...) ((struct subject){.options = WORDS(__VA_ARGS__)})

/* Against Darknet's outputs, at the cfg's own size. */
void check_against_darknet(struct subject subject, const char *name);
/* The 16 tiny cfgs, which between them hold nearly every feature. */
void check_micro_networks(struct subject subject);
/* Share `part`, from 0, of `parts` of the 33 real cfgs. In all they are 400 GMAC: for SLOW_TEST. */
void check_corpus(struct subject subject, int part, int parts);
/* The recurrent and binarised cfgs are refused. */
void check_unsupported_networks(struct subject subject);

/* Against `-t reference`, every number of every output. `size` is for --size, or NULL. */
void check_against_reference(struct subject subject, const char *cfg_path, const char *size);
/* The same for a real cfg at 96x64, and for five of them that differ the most. */
void check_small_network(struct subject subject, const char *name);
void check_small_networks(struct subject subject);

/* Darknet's raw tensors and detections for the photograph at the network's size: one run.
 * The names are yolo-lite-voc, yolo-fastest-1.1, yolo-fastest-1.1-xl and mobilenetv2-yolov3-nano-voc. */
void check_trained_model(struct subject subject, const char *name);
/* All four on every PPM image, stretched and letterboxed. */
void check_trained_models(struct subject subject);

/* Networks from tests/random_network.h, against the reference. */
void check_random_networks(struct subject subject, int first_seed, int count);
/* One of them, on a chip that may be too small: true if it matched, false if it was refused with a size and a hint.
 * Anything else fails the test. */
bool check_random_network_if_it_fits(struct subject subject, int seed);
bool is_refused_for_size(struct process_result result, const char *cfg_path);

/* The floats of a file, such as --dump writes. */
const float *read_floats(const char *path, size_t *count);

#endif
