/* What the interfaces for networks and for games have in common. */
#ifndef RT_MLU_API_H
#define RT_MLU_API_H

#ifdef __cplusplus
extern "C" {
#endif

/* Every call returns one of these or, as a positive number, the first cnrtRet_t that was not cnrtSuccess. */
enum rt_status {
    RT_OK = 0,
    RT_BAD_ARGUMENT = -1,
    RT_NO_MEMORY = -2,     /* on the host */
    RT_BUSY = -3,          /* a batch has been submitted and not yet collected */
    RT_NOT_WEIGHTS = -4,   /* this is not a weights.bin */
    RT_OTHER_WEIGHTS = -5, /* it was packed for another network, plan or chip */
    RT_DAMAGED_WEIGHTS = -6,
    RT_OUT_OF_RANGE = -7, /* a value does not fit in f16 */
    RT_TEST_FAILED = -8,
    RT_TIMEOUT = -9 /* a card did not finish; the context is then good only for rt_destroy */
};

enum { RT_MOST_CARDS = 16 };

/* Zeros, or a null pointer in place of the whole, mean card 0 and batches of one. */
struct rt_settings {
    const int *cards; /* the CNRT ordinals of the cards that share each batch */
    int card_count;
    int batch;      /* the most that one rt_submit takes */
    int timeout_ms; /* for a batch to finish, once it is waited for; 0 is a minute, and a second for each of `batch` */
};

/* For one thread at a time. Calls change that thread's current CNRT device. */
struct rt_context;

/* Waits for a batch that is still running, and releases everything even if a step fails. Null is allowed.
 * After RT_TIMEOUT, the buffers that a card may still be using are left until the process ends. */
int rt_destroy(struct rt_context *context);

/* Words for any status, and for one that is not CNRT's. */
const char *rt_status_text(int status);

static inline const char *rt_own_status_text(int status)
{
    switch (status) {
    case RT_OK:
        return "no error";
    case RT_BAD_ARGUMENT:
        return "an argument is not valid";
    case RT_NO_MEMORY:
        return "the host is out of memory";
    case RT_BUSY:
        return "the last batch has not been collected";
    case RT_NOT_WEIGHTS:
        return "this is not a file of packed weights";
    case RT_OTHER_WEIGHTS:
        return "the weights were packed for another network, plan or chip";
    case RT_DAMAGED_WEIGHTS:
        return "the weights are damaged: their checksum is wrong";
    case RT_OUT_OF_RANGE:
        return "a value does not fit in f16";
    case RT_TEST_FAILED:
        return "the self-test gave wrong results";
    case RT_TIMEOUT:
        return "a card did not finish in time";
    default:
        return "an unknown error";
    }
}

#ifdef __cplusplus
}
#endif

#endif
