/* The record that a project's self-test leaves (runtime/self_test.h). */
#ifndef COMPILER_TEST_RECORD_H
#define COMPILER_TEST_RECORD_H

#include "compiler/session.h"
#include "sim/run.h"

struct test_record {
    const json_t *groups; /* the ticks of each */
    bool in_cycles;       /* or else in nanoseconds */
    int checked, wrong;
    enum time_kind kind;
};

/* What a record of the project at hand says of itself. */
struct test_identity {
    int64_t layout;
    int group_count;
};

/* That of --profile FILE. */
bool test_record_read(const struct session *session, struct test_identity identity, struct test_record *record);
/* That of a run here, whose time was of `kind`; `text` may be NULL. */
bool test_record_take(const struct session *session, struct test_identity identity, const char *text,
                      enum time_kind kind, struct test_record *record);
double test_record_milliseconds(const struct test_record *record, const struct chip *chip, int group);

#endif
