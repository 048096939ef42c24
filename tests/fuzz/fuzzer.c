/* libFuzzer's entry points. READER=NAME chooses the reader; without it, their names are printed. */
#include "tests/fuzz/readers.h"

#include "support/files.h"
#include "support/integers.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static const struct fuzzed_reader *reader = fuzzed_readers;
static struct arena lasting, per_input;
static FILE *messages;
static const char *folder;
static long accepted;

enum { KEPT_INPUTS = 256, LONGEST_KEPT = 1 << 14 };
static struct kept_input {
    size_t size;
    uint8_t bytes[LONGEST_KEPT];
} kept[KEPT_INPUTS]; /* the latest that were accepted */

/* tilec keeps some JSON until it exits, which here is the end of an input. */
static void *allocate_json(size_t size)
{
    return arena_alloc(&per_input, size, 1);
}

static void keep_json(void *memory)
{
    (void)memory;
}

static void print_accepted(void)
{
    fprintf(stderr, "stat::accepted: %ld\n", accepted);
}

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    const char *name = getenv("READER");

    (void)count, (void)words;
    for (; reader->name && !(name && strcmp(name, reader->name) == 0); reader++)
        if (!name)
            puts(reader->name);
    if (!reader->name)
        exit(name != NULL);
    messages = fopen("/dev/null", "w");
    folder = folder_create_temporary(&lasting, &(struct diag){stderr});
    json_set_alloc_funcs(allocate_json, keep_json);
    return atexit(print_accepted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct diag diag = {messages};
    const struct fuzz_input input = {&per_input,
                                     &diag,
                                     folder,
                                     path_join(&per_input, folder, "plan.json"),
                                     arena_copy_text(&per_input, (const char *)data, size),
                                     size};

    if (!file_write(&diag, input.path, data, size))
        abort();
    const bool read = reader->read(&input);
    if (read && diag.errors > 0) /* an error must be a refusal */
        abort();
    if (read && size <= LONGEST_KEPT) {
        struct kept_input *slot = &kept[accepted++ % KEPT_INPUTS];

        slot->size = size;
        memcpy(slot->bytes, data, size);
    }
    arena_free(&per_input);
    return 0;
}

/* The first run of `letters` from `start` on; it is empty if there is none. */
static size_t find_run(const uint8_t *data, size_t size, const char *letters, size_t *start)
{
    size_t end;

    while (*start < size && !(data[*start] && strchr(letters, data[*start])))
        ++*start;
    for (end = *start; end < size && data[end] && strchr(letters, data[end]);)
        end++;
    return end - *start;
}

/* Random bytes seldom keep a text's syntax, so most mutations give one of its numbers an awkward value, or put one of
 * its words in another's place. */
static size_t mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const char *const values[] = {
        "0",        "1",          "2",          "3",          "7",          "64",
        "255",      "1024",       "4096",       "32768",      "65535",      "1048576",
        "16777216", "1073741824", "2147483647", "2147483648", "4294967297", "9223372036854775807",
        "-1",       "0.5",        "1e38",       "1e308",      "1e-320",     "null",
        "[]",       "{}",         "-2147483648"};
    static const char word_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    const uint64_t random = splitmix64(seed);
    const bool is_word = random % 4 == 2;
    size_t at = splitmix64(random) % (size + 1), from = splitmix64(random + 1) % (size + 1);
    const size_t old_length = find_run(data, size, is_word ? word_letters : "0123456789", &at);
    const size_t word_length = find_run(data, size, word_letters, &from);
    char value[64];
    const size_t length =
        (size_t)(is_word ? snprintf(value, sizeof value, "%s",
                                    arena_copy_text(&per_input, (char *)data + from, word_length))
                         : snprintf(value, sizeof value, "%s", values[random / 4 % COUNT_OF(values)]));

    if (random % 4 == 3 || old_length == 0 || length >= sizeof value || size - old_length + length > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + at + length, data + at + old_length, size - at - old_length);
    memcpy(data + at, value, length);
    return size - old_length + length;
}

/* The corpus fills up with refusals, so half of the inputs start from one that was accepted. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const struct kept_input *start = accepted > 0 ? &kept[seed / 2 % min_i64(accepted, KEPT_INPUTS)] : NULL;

    if (start && seed % 2 && start->size <= capacity) {
        size = start->size;
        memcpy(data, start->bytes, size);
    }
    return mutate(data, size, capacity, seed);
}
