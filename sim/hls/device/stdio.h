/* The part of stdio.h that a host program may use. Standard input holds numbers, which scanf takes with %lf. */
#ifndef BOARD_STDIO_H
#define BOARD_STDIO_H

#include <stddef.h>

typedef struct __file FILE;

#define EOF    (-1)
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)
#define stdin  ((FILE *)3)

#define printf(...) fprintf(stdout, __VA_ARGS__)

__C_FUNCTION int fprintf(FILE *stream, const char *format, ...);
__C_FUNCTION int snprintf(char *text, size_t size, const char *format, ...);
__C_FUNCTION int scanf(const char *format, ...);

/* No stream here fails. */
#define ferror(stream)   0
#define clearerr(stream) ((void)0)

static inline int fflush(FILE *stream)
{
    return stream ? 0 : EOF;
}

#endif
