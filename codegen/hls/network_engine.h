/* The size of the engine, and what it takes of the part. An engine for integers runs both widths. */
#ifndef CODEGEN_HLS_NETWORK_ENGINE_H
#define CODEGEN_HLS_NETWORK_ENGINE_H

#include "codegen/hls/fabric.h"
#include "ir/graph.h"

enum { PAIR = 2 }; /* pixels in the array at once, except in 16 bits */

struct engine_size {
    bool on_floats;
    int filters, chunk; /* the array's two sides */
    int lanes;          /* results that are finished in a cycle */
    int patch_cols;     /* of the patch that the line buffers give a filter */
    int stripe_bytes;   /* across all the banks of a tile */
    int64_t tile_bytes; /* for a tile's input, and again for its results */
};

/* Makes the engine as large as fits, and records that in the chip: `units.engine_filters`, unless it is set already,
 * and the size of the tile memory. Fails if even the smallest does not fit. */
bool engine_fit(struct arena *arena, struct diag *diag, struct chip *chip, enum element_type type);

/* These take a chip that has been through engine_fit, for operands of this kind. */
struct engine_size engine_size_of(const struct chip *chip, enum element_type type);
/* Where the sums and the line buffers are. */
enum ram engine_sums_ram(const struct chip *chip, enum element_type type);
json_t *engine_resources_json(const struct chip *chip, enum element_type type);

#endif
