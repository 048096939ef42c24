/* Locks on files. */
#ifndef BOARD_SYS_FILE_H
#define BOARD_SYS_FILE_H

#define LOCK_EX 2
#define LOCK_NB 4

__C_FUNCTION int flock(int file, int operation);

#endif
