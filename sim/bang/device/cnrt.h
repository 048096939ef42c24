/* Stands in for the part of CNRT that the virtual MLU has. The board itself includes this for the numbers. */
#ifndef BOARD_CNRT_H
#define BOARD_CNRT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    cnrtSuccess = 0,
    cnrtErrorNotReady = 1,
    cnrtErrorNoDevice = 100004,
    cnrtErrorDeviceInvalid = 100005,
    cnrtErrorArgsInvalid = 100006,
    cnrtErrorNoMem = 100100,
    cnrtErrorCndrvFuncCall = 632015
} cnrtRet_t;

typedef enum { cnrtMemcpyHostToDev, cnrtMemcpyDevToDev, cnrtMemcpyDevToHost } cnrtMemTransDir_t;

typedef enum {
    cnrtFuncTypeBlock = 1,
    cnrtFuncTypeUnion1 = 4,
    cnrtFuncTypeUnion2 = 8,
    cnrtFuncTypeUnion4 = 16,
    cnrtFuncTypeUnion8 = 32,
    cnrtFuncTypeUnion16 = 64
} cnrtFunctionType_t;

typedef enum { cnrtAttrClusterCount = 0x205, cnrtAttrMcorePerCluster = 0x206 } cnrtDeviceAttr_t;

typedef struct {
    unsigned int x, y, z;
} cnrtDim3_t;

typedef struct cnrtQueue *cnrtQueue_t;
typedef struct cnrtNotifier *cnrtNotifier_t;

cnrtRet_t cnrtGetDeviceCount(unsigned int *count);
cnrtRet_t cnrtSetDevice(int ordinal);
cnrtRet_t cnrtDeviceGetAttribute(int *value, cnrtDeviceAttr_t attribute, int device);
cnrtRet_t cnrtQueueCreate(cnrtQueue_t *queue);
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue);
cnrtRet_t cnrtQueueSync(cnrtQueue_t queue);
cnrtRet_t cnrtQueueDestroy(cnrtQueue_t queue);
cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t *notifier);
cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t queue);
cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float *microseconds);
cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier);
cnrtRet_t cnrtMalloc(void **memory, size_t bytes);
cnrtRet_t cnrtFree(void *memory);
cnrtRet_t cnrtHostMalloc(void **memory, size_t bytes);
cnrtRet_t cnrtFreeHost(void *memory);
cnrtRet_t cnrtMemcpy(void *dst, void *src, size_t bytes, cnrtMemTransDir_t direction);
cnrtRet_t cnrtMemcpyAsync(void *dst, void *src, size_t bytes, cnrtQueue_t queue, cnrtMemTransDir_t direction);
cnrtRet_t cnrtGetLastError(void);
cnrtRet_t cnrtPeekAtLastError(void);

static inline const char *cnrtGetErrorStr(cnrtRet_t status)
{
    switch (status) {
    case cnrtSuccess:
        return "no error";
    case cnrtErrorNoDevice:
    case cnrtErrorDeviceInvalid:
        return "there is no such card";
    case cnrtErrorArgsInvalid:
        return "an argument of a CNRT call is not valid";
    case cnrtErrorNoMem:
        return "the card is out of memory";
    default:
        return "the driver failed";
    }
}

#ifdef __cplusplus
}
#endif

#endif
