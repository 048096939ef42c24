/* The kernel's static timing. A tick is put wherever the hardware's state machine can go more than one way in time: at
 * the head of each loop that stays a loop, after each pipeline, and around each call. The code between any two is
 * scheduled once, so the clock has only to add up the steps from tick to tick. */
#ifndef SIM_HLS_TIMETABLE_H
#define SIM_HLS_TIMETABLE_H

#include "codegen/hls/fabric.h"
#include "sim/hls/kernel.h"
#include "sim/profile.h"

#define MARK_TICK "__hls_tick"

struct step {
    int to, cycles;
};

struct tick {
    struct step *steps;
    int step_count;
    const struct scope *scope;
    struct profile_loop *loop;       /* the innermost that it is in, or NULL; the clock adds trips and cycles */
    bool is_head, is_entry;          /* of that loop; of its function */
    const struct pipeline *pipeline; /* that it is the head of */
};

struct timetable {
    struct tick *ticks;
    int tick_count;
    LLVMModuleRef unrolled; /* the sources so far, linked */
    struct resources used;  /* by the floating-point cores and by the arrays that are bound to memories */
};

/* Puts ticks into a function whose loops have their marks. */
void timetable_add_ticks(struct hls_kernel *kernel, struct engine *engine, LLVMValueRef function);
/* Schedules the whole kernel at a usable period, and disposes of `unrolled`. */
void timetable_fill(const struct hls_kernel *kernel, int period);

#endif
