/* Whether this CPU has the instructions that the project was compiled for. */
#ifndef RT_CPU_H
#define RT_CPU_H

int rt_cpu_is_supported(void);

#endif
