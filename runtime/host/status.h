/* What every call that can fail returns. */
#ifndef RT_STATUS_H
#define RT_STATUS_H

enum rt_status {
    RT_OK,
    RT_ERROR_ARGUMENT,
    RT_ERROR_MACHINE, /* the CPU lacks instructions that the code uses, or the card holds another bitstream */
    RT_ERROR_MEMORY,
    RT_ERROR_THREADS,
    RT_ERROR_FILE, /* errno says why */
    RT_ERROR_NOT_A_BLOB,
    RT_ERROR_OTHER_BLOB,
    RT_ERROR_DAMAGED_BLOB,
    RT_ERROR_CARD, /* errno says why */
    RT_ERROR_BUSY,
    RT_ERROR_TIMEOUT
};

/* A sentence for people. */
const char *rt_status_text(enum rt_status status);
/* RT_ERROR_MACHINE's, which says what this project needs. */
extern const char rt_machine_complaint[];

#endif
