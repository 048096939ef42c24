/* Seeded chips of every family, from tiny to generous, each with a precision that it has and a kind of fusion. */
#ifndef TESTS_RANDOM_CHIP_H
#define TESTS_RANDOM_CHIP_H

#include "tests/networks.h"

struct random_chip {
    struct subject subject;
    bool on_integers;
};

/* The families take turns, so any eight seeds in a row give them all. The FPGA, the slowest to build, has the fewest.
 */
struct random_chip random_chip(int seed);

#endif
