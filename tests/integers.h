/* What every back end's tests ask of it in i16 and in i8: `tilec verify` passes, which on most targets means that every
 * tensor is the integer reference's bit for bit, and no layer is far from float.
 *
 *     check_integer_micro_networks(SUBJECT("-t", "c6678", "--precision", "i8"));
 *
 * Networks get --random-weights, and are calibrated on the input that they are given. */
#ifndef TESTS_INTEGERS_H
#define TESTS_INTEGERS_H

#include "tests/networks.h"

/* `size` is for --size, or NULL. Returns verify's report. */
const json_t *check_integer_network(struct subject subject, const char *cfg_path, const char *size);

void check_integer_micro_networks(struct subject subject);
void check_integer_random_networks(struct subject subject, int first_seed, int count);
/* As check_random_network_if_it_fits(). */
bool check_integer_random_network_if_it_fits(struct subject subject, int seed);
/* Share `part`, from 0, of `parts` of the real cfgs at their own sizes: for SLOW_TEST. */
void check_integer_corpus(struct subject subject, int part, int parts);

/* A trained model, calibrated on one folder of photographs, finds the float detections of another again. */
void check_kept_detections(const char *target, const char *name, const char *precision);

#endif
