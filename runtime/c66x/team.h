/* The cores as a team: core 0 wakes the others and hands out tasks, which all of them run.
 *
 *     int main(void)
 *     {
 *         if (rt_core() != 0)
 *             return rt_team_serve();
 *         status = rt_team_start();
 *         status = rt_team_run(task, &arguments, sizeof arguments);
 *
 * Each returns an enum rt_status. One core's failure reaches all of them at their next barrier, and stays. */
#ifndef RT_TEAM_H
#define RT_TEAM_H

#define RT_ARGUMENT_BYTES 64

/* rt_core() says which of rt_chip.cores it is running on. */
typedef void rt_task(const void *arguments);

/* Sends a core from the boot ROM to `main`. `number` is its DNUM, so it may be another project's first core. */
void rt_wake_core(int number);

/* On core 0, once: starts its drivers, and wakes the other cores from the boot ROM. */
int rt_team_start(void);
/* On every other core: runs tasks, and returns only after a failure. The wait for a task has no bound. */
int rt_team_serve(void);

/* On core 0. Each core gets a copy of the arguments, at most RT_ARGUMENT_BYTES; pointers in them must be global.
 * The task sees all that core 0 has written, and afterwards core 0 sees all that the task wrote or copied. */
int rt_team_run(rt_task *task, const void *arguments, int bytes);

/* Within a task: waits for this core's copies, and then for all the cores. It flushes no cache. */
int rt_barrier(void);
/* The same in the middle of a phase, whose last barrier reports any failure. */
#define rt_sync_team() ((void)rt_barrier())

#endif
