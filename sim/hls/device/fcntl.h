/* Opening XDMA's device files. xdma.c knows these numbers. */
#ifndef BOARD_FCNTL_H
#define BOARD_FCNTL_H

#define O_RDONLY   0
#define O_WRONLY   1
#define O_RDWR     2
#define O_TRUNC    01000
#define O_CLOEXEC  02000000
#define O_NONBLOCK 04000

#define F_GETFL 3
#define F_SETFL 4

__C_FUNCTION int open(const char *path, int flags);

/* Standard input never keeps its reader waiting, so its flags make no difference. */
static inline int fcntl(int file, int command, int flags)
{
    (void)flags;
    return file == 0 && (command == F_GETFL || command == F_SETFL) ? 0 : -1;
}

#endif
