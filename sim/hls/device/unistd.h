/* Using XDMA's device files. */
#ifndef BOARD_UNISTD_H
#define BOARD_UNISTD_H

#include <stddef.h>

#define STDIN_FILENO 0

typedef long ssize_t, off_t;

__C_FUNCTION ssize_t read(int file, void *buffer, size_t bytes);
__C_FUNCTION ssize_t write(int file, const void *buffer, size_t bytes);
__C_FUNCTION ssize_t pread(int file, void *buffer, size_t bytes, off_t offset);
__C_FUNCTION ssize_t pwrite(int file, const void *buffer, size_t bytes, off_t offset);
__C_FUNCTION int close(int file);

#endif
