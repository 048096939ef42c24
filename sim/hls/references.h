/* What can be told about an access to memory without running the kernel: its array, its bank, and what it may touch. */
#ifndef SIM_HLS_REFERENCES_H
#define SIM_HLS_REFERENCES_H

#include "sim/hls/kernel.h"

enum { MOST_TERMS = 8 };

enum storage_kind { STORAGE_REGISTERS, STORAGE_RAM, STORAGE_FIFO, STORAGE_PORT };

struct storage {
    enum storage_kind kind;
    const char *name;
    const struct kernel_array *array; /* NULL unless a pragma names it */
    int64_t bytes;
};

/* The byte at `constant` plus the sum of each term's factor times its value. */
struct reference {
    const struct storage *storage;
    int64_t constant, bytes;
    struct term {
        LLVMValueRef value;
        int64_t factor;
    } terms[MOST_TERMS];
    int term_count;
};

/* For the whole kernel, unrolled and linked. */
struct storages {
    const struct hls_kernel *kernel;
    LLVMTargetDataRef layout;
    struct map by_variable;
};

struct storages storages_find(const struct hls_kernel *kernel, LLVMModuleRef module);
struct reference reference_to(struct storages *storages, LLVMValueRef pointer, int64_t bytes);

/* Whether two references can ever share a byte; and whether they can when their terms have the values of one trip. */
bool references_may_meet(const struct reference *a, const struct reference *b);
bool references_may_meet_at_once(const struct reference *a, const struct reference *b);
bool references_have_same_terms(const struct reference *a, const struct reference *b);
/* Whether they are certain to be in one word of a memory. */
bool references_share_word(const struct reference *a, const struct reference *b);
/* Whether it may be in this bank of its array. */
bool reference_may_use_bank(const struct reference *reference, int64_t bank);
/* How many registers or banks, and places in a word, a load must choose among. */
int64_t reference_choices(const struct reference *reference);

#endif
