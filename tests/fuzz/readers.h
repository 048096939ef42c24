/* Every reader of tilec's own, as a function from a file to whether it was accepted. */
#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include "support/diag.h"

struct fuzz_input {
    struct arena *arena;
    struct diag *diag;
    const char *folder, *path; /* the file is `folder`/plan.json, whatever it holds, so that it can be a project's */
    const char *bytes;         /* followed by a zero */
    size_t size;
};

struct fuzzed_reader {
    const char *name; /* also that of its seeds' folder */
    bool (*read)(const struct fuzz_input *input);
};

/* Ends with a null name. They run from the root of the source tree. */
extern const struct fuzzed_reader fuzzed_readers[];

bool read_pragmas(const struct fuzz_input *input);
bool read_linker_file(const struct fuzz_input *input);

#endif
