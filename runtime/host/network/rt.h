/* @NAME@ for @CPU@.
 *
 *     struct rt_network *network;
 *     struct rt_detection boxes[100];
 *     struct rt_candidates found = {boxes, 0, 100, 0};
 *
 *     if (rt_open(RT_NETWORK, "weights.bin", 0, &network) == RT_OK) {
 *         rt_set_image(network, &image);
 *         if (rt_run(network) == RT_OK)
 *             rt_detect(network, 0.25f, 0.45f, &found);
 *         rt_close(network);
 *     }
 *
 * Only rt_open allocates. Several networks may be open at once. One thread at a time may use a network, or a card. */
#ifndef RT_H
#define RT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "runtime/host/status.h"
#include "runtime/resize.h"

#include <stddef.h>
#include <stdio.h>

enum { RT_NETWORK }; /* the first network's id; in a project of several, rt_ids.h has the others */

struct rt_network;

/* Stored rows, then columns, then channels. */
struct rt_tensor {
    float *values;
    int rows, cols, channels;
};

/* Reads and checks the weights, and checks that the CPU or the card is one that the project was compiled for.
 * On a CPU, `option` is the most threads to start; 0 means as many as were planned, if there are CPUs for them.
 * On an FPGA it is the card's number: 0 for /dev/xdma0_*. A card serves one project in one program at a time, and
 * holds each of its networks once. */
enum rt_status rt_open(int id, const char *weights_path, int option, struct rt_network **network);
/* Takes NULL too. */
void rt_close(struct rt_network *network);

/* Either fill the input with values from 0 to 1, or give an image of any size with the input's channels. */
struct rt_tensor rt_input(struct rt_network *network);
enum rt_status rt_set_image(struct rt_network *network, const struct rt_image *image);

/* Computes every output. The input is left as it was. */
enum rt_status rt_run(struct rt_network *network);

/* The outputs of the last run, in the order of plan.json. Past the last one, `values` is NULL. */
struct rt_tensor rt_output(const struct rt_network *network, int index);
/* Fills `found`, whose `items` and `capacity` the caller has set, with the boxes of the last run, best first. They are
 * fractions of the image if one was set since the last rt_input. The capacity also bounds the boxes before
 * suppression: `truncated` says that the weakest were left out. */
enum rt_status rt_detect(const struct rt_network *network, float threshold, float nms, struct rt_candidates *found);

/* Runs a frame of seeded noise in place of the input, and compares the outputs with the reference's. Prints the verdict
 * and each group's time to `record`, for `tilec simulate --profile`, and returns 1 if the test passed. */
int rt_self_test(struct rt_network *network, FILE *record);

/* For profiling and debugging: one group of a run, and the memory in which plan.json places the tensors. A result that
 * a card has just made is there once it has been fetched. */
enum rt_status rt_run_group(struct rt_network *network, int group);
enum rt_status rt_fetch_result(struct rt_network *network, int group);
const void *rt_arena(const struct rt_network *network);

#ifdef __cplusplus
}
#endif

#endif
