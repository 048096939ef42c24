/* The host's clock, which has moved on by a millisecond each time that it is read. */
#ifndef BOARD_TIME_H
#define BOARD_TIME_H

#define CLOCK_MONOTONIC 1

struct timespec {
    long tv_sec, tv_nsec;
};

#ifdef __cplusplus
extern "C"
#endif
    int
    clock_gettime(int clock, struct timespec *now);

#endif
