/* A tile's part of the weights, in the order in which the engine streams it: its activation's table, its channels'
 * records, and its chunks. */
#ifndef CODEGEN_HLS_NETWORK_WEIGHTS_H
#define CODEGEN_HLS_NETWORK_WEIGHTS_H

#include "codegen/hls/network_job.h"

int64_t engine_weight_bytes(const struct engine_job *job);
/* Into zeroed memory of that size. */
void engine_pack(struct engine_size size, enum engine_method method, const struct node *node, struct weight_block block,
                 char *weights);

#endif
