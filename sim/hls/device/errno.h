/* Linux's error numbers. */
#ifndef BOARD_ERRNO_H
#define BOARD_ERRNO_H

#define ENOENT       2
#define EIO          5
#define EWOULDBLOCK  11
#define ENOMEM       12
#define EINVAL       22
#define ENAMETOOLONG 36
#define EPROTO       71

__C_FUNCTION int *__errno_location(void);
#define errno (*__errno_location())

#endif
