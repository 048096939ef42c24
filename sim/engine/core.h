/* Cores: coroutines with a view of memory, a call stack and a virtual clock. The one furthest behind runs next, so
 * every run is repeatable. Time counts steps, which are roughly instructions. Floats flush to zero on a core. */
#ifndef SIM_ENGINE_CORE_H
#define SIM_ENGINE_CORE_H

#include "sim/engine/memory.h"

enum { PAGE_BYTES = 4096, MOST_CALL_ARGUMENTS = 6, RECENT_LINE_BYTES = 64, RECENT_LINES = 256 };

/* `name` starts its faults ("core 3"); `context` is the board's. */
struct core *core_create(struct engine *engine, const char *name, void *context);
void *core_context(const struct core *core);
/* Lets the core reach `data` at `address` quickly, without the board; NULL takes that back. `address`, and the
 * offset of `data` in its memory, are multiples of PAGE_BYTES. */
void core_map(struct core *core, uint32_t address, uint32_t bytes, uint8_t *data);
/* Likewise, but reads are told to the board's `line_read`, unless their line's number is in core_recent_lines(), at
 * that number modulo RECENT_LINES. The board keeps that table. */
void core_map_cached(struct core *core, uint32_t address, uint32_t bytes, uint8_t *data);
uint32_t *core_recent_lines(struct core *core);
/* Where its frames go. The board marks these bytes allocated and written. */
void core_set_stack(struct core *core, uint32_t address, uint32_t bytes);
/* The live buffers of the plan, until the next call; NULL when the core is outside the plan. A pointer into one of
 * them that a function outside the schedule receives or loads is tied to it from then on. */
void core_bind(struct core *core, const struct object *const *buffers, int count);
bool core_is_bound(const struct core *core);

/* Makes an idle core ready to call `function`, at the time of the core that is running. The arguments, at most
 * MOST_CALL_ARGUMENTS, are integers and pointers. */
void core_start(struct core *core, const struct function *function, const union value *arguments, int count);
/* Whether it has yet to start or has returned, and the integer that it returned. */
bool core_is_idle(const struct core *core);
union value core_result(const struct core *core);
/* Runs the cores until `awaited` is idle. False after a fault, which includes a deadlock and a core that runs more
 * than `step_limit` further steps of code; the engine then runs no more. */
bool engine_run(struct engine *engine, struct core *awaited, int64_t step_limit);

/* Lets a blocked core go on, no earlier than the running core's time. Does nothing to any other. */
void core_wake(struct core *core);
int64_t core_time(const struct core *core);
/* The part of that in which it ran code. */
int64_t core_work(const struct core *core);

/* ---- Only for the running core, from a service or a hook. ---- */

/* Reports "<core's name> <message>" at the source line that it has reached, with the calls that led there. */
_Noreturn void core_fault(struct core *core, const char *format, ...) PRINTF_LIKE(2, 3);
/* Sleeps until core_wake(). If every core sleeps, each one's `reason` ("waits at a barrier") is reported. */
void core_block(struct core *core, const char *reason);
/* Sleeps until the core `other` is idle. */
void core_join(struct core *core, struct core *other);
/* Whether any other core is ready to run. */
bool core_has_company(const struct core *core);
/* Advances its clock; other cores may run meanwhile. */
void core_spend(struct core *core, int64_t steps);
/* Likewise, but none does, so that an access is not cut in two. */
void core_stall(struct core *core, int64_t steps);
/* Returns when no ready core is behind it, so that what it does next happens in order. */
void core_synchronise(struct core *core);
/* Keeps the others from running until it next synchronises. */
void core_run_ahead(struct core *core);
/* Calls device code, with arguments as for core_start(). */
union value core_call(struct core *core, const struct function *function, const union value *arguments, int count);
/* Calls host code with the host's own floating-point rules. */
void core_call_host(void (*function)(void *context), void *context);

/* Checks an access to `bytes` of memory, at least one, as if the code had made it, and returns where they are.
 * ACCESS_WRITE marks them written. */
uint8_t *core_access(struct core *core, device_pointer pointer, uint64_t bytes, enum access_kind kind);
/* The bound buffer that holds `address`, or NULL. */
const struct object *core_buffer_at(const struct core *core, uint32_t address);
/* That buffer, or else the variable that holds it, or NULL. */
const struct object *core_object_at(const struct core *core, uint32_t address);
/* An address for people: "0x00800040 (byte 64 of conv3_in)". */
const char *core_describe(struct core *core, uint32_t address);
/* "file:line" of where any core is, followed by the calls that led there. */
const char *core_whereabouts(const struct core *core);

#endif
