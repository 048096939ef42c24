/* What the C66x kernels take. Cycles are counted from each loop's busiest unit, its pipeline's length and L1D's misses,
 * with overheads fitted to the cycle model; none is measured. */
#ifndef CODEGEN_C66X_ESTIMATES_H
#define CODEGEN_C66X_ESTIMATES_H

#include "ir/kernel.h"

/* The value of rt_inner_floats. */
int c66x_inner_floats(const struct chip *chip);

struct kernel_needs c66x_direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_winograd2_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_winograd4_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_depthwise_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_maxpool_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_combine_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);

struct kernel_needs c66x_integer_direct_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_integer_depthwise_needs(const struct chip *chip, const struct node *node,
                                                 struct tile_shape tile);
struct kernel_needs c66x_integer_add_needs(const struct chip *chip, const struct node *node, struct tile_shape tile);
struct kernel_needs c66x_integer_convert_needs(const struct chip *chip, const struct node *node,
                                               struct tile_shape tile);

#endif
