/* Stands in for the part of BANG C that the virtual MLU has. Every built-in is a call to the board, which checks it.
 * Operands are not const, as in the vendor's older headers, so code that compiles here compiles with those too. */
#ifndef BOARD_BANG_H
#define BOARD_BANG_H

#include <cnrt.h>
#include <intrinsic.h>
#include <mlu_codes.h>
#include <stdint.h>

#define __mlu_global__
#define __mlu_entry__
#define __mlu_device__
#define __mlu_host__
#define __mlu_const__
#define __mlu_func__   __inline__
#define __nram__       static __attribute__((section("nram")))
#define __wram__       static __attribute__((section("wram")))
#define __mlu_shared__ static __attribute__((section("sram")))

extern "C" {
int __mlu_index(int index);
int __mlu_space(const void *pointer);
void __mlu_begin(void);
void __mlu_end(void);
void __mlu_wait(int streams);
void __mlu_barrier(int kind);
void __mlu_argument(const void *pointer, int is_constant);
void __mlu_launch(void (*task)(const void *), const void *closure, size_t bytes, const char *name, unsigned x,
                  unsigned y, unsigned z, int type, cnrtQueue_t queue);
void __mlu_copy(int is_async, int dimensions, void *dst, const void *src, int size, int direction, int dst_stride0,
                int dst_segnum1, int dst_stride1, int dst_segnum2, int src_stride0, int src_segnum1, int src_stride1,
                int src_segnum2);
void __mlu_fill(void *dst, int element, uint32_t bits, int count, int is_strided, int stride0, int iter1, int stride1,
                int iter2);
void __mlu_map(int op, int form, int element, void *dst, void *a, void *b, float scalar, int count, int b_count);
void __mlu_fuse(int op, int element, void *dst, void *a, void *b, float b_scalar, void *c, float c_scalar, int count,
                int cycle);
void __mlu_search(int largest, int element, void *dst, void *src, int count);
void __mlu_convert(int dst_type, int src_type, void *dst, void *src, int count, int position);
void __mlu_transpose(int element, void *dst, void *src, int height, int width);
void __mlu_pool(int kind, int element, void *dst, void *src, int channels, int height, int width, int window_height,
                int window_width, int stride_width, int stride_height);
void __mlu_conv(int src_type, int filter_type, float *dst, void *src, void *filters, float *partial, int inputs,
                int height, int width, int window_height, int window_width, int stride_width, int stride_height,
                int outputs, int dilation_width, int dilation_height, int spread_width, int spread_height,
                int position);
uint32_t __mlu_to_half(float value);
float __mlu_from_half(uint32_t bits);
}

#define taskIdX    __mlu_index(MLU_TASK_X)
#define taskIdY    __mlu_index(MLU_TASK_Y)
#define taskIdZ    __mlu_index(MLU_TASK_Z)
#define taskId     __mlu_index(MLU_TASK)
#define taskDimX   __mlu_index(MLU_TASKS_X)
#define taskDimY   __mlu_index(MLU_TASKS_Y)
#define taskDimZ   __mlu_index(MLU_TASKS_Z)
#define taskDim    __mlu_index(MLU_TASKS)
#define coreId     __mlu_index(MLU_CORE)
#define coreDim    __mlu_index(MLU_CORES)
#define clusterId  __mlu_index(MLU_CLUSTER_ID)
#define clusterDim __mlu_index(MLU_CLUSTERS)

#define __is_mpu()         (coreId == MLU_MEMORY_CORE)
#define __is_ipu()         (coreId != MLU_MEMORY_CORE)
#define __is_nram(pointer) (__mlu_space(pointer) == MLU_NRAM)
#define __is_wram(pointer) (__mlu_space(pointer) == MLU_WRAM)
#define __is_sram(pointer) (__mlu_space(pointer) == MLU_SRAM)
#define __sync()           __mlu_wait(MLU_ALL_STREAMS)
#define __sync_io()        __mlu_wait(MLU_IO)
#define __sync_move()      __mlu_wait(MLU_MOVE)
#define __sync_compute()   __mlu_wait(MLU_COMPUTE)
#define __sync_cluster()   __mlu_barrier(MLU_CLUSTER)
#define __sync_all()       __mlu_barrier(MLU_ALL)
#define __sync_all_ipu()   __mlu_barrier(MLU_ALL_IPU)
#define __sync_all_mpu()   __mlu_barrier(MLU_ALL_MPU)

struct half {
    uint16_t __bits;

    half() = default;
    __attribute__((always_inline, nodebug)) half(float value) : __bits((uint16_t)__mlu_to_half(value))
    {
    }
    __attribute__((always_inline, nodebug)) operator float() const
    {
        return __mlu_from_half(__bits);
    }
};

/* `kernel<<<...>>>(arguments)` becomes `__mlu_launcher(name, caller, ...)(arguments)`. */
template <typename T> __GLUE void __mlu_note(T)
{
}

template <typename T> __GLUE void __mlu_note(T *pointer)
{
    __mlu_argument(pointer, __is_const(T));
}

template <typename Task> static __attribute__((nodebug)) void __mlu_run(const void *closure)
{
    const Task task = *(const Task *)closure;

    __mlu_begin();
    task();
    __mlu_end();
}

template <typename Caller>
__GLUE auto __mlu_launcher(const char *name, Caller caller, cnrtDim3_t tasks, cnrtFunctionType_t type,
                           cnrtQueue_t queue)
{
    return [=](auto... arguments) __attribute__((always_inline, nodebug))
    {
        const auto task = [=]() __attribute__((always_inline, nodebug))
        {
            caller(arguments...);
        };

        (__mlu_note(arguments), ...);
        __mlu_launch(__mlu_run<decltype(task)>, &task, sizeof task, name, tasks.x, tasks.y, tasks.z, type, queue);
    };
}

#define __MLU_COPIES(name, is_async)                                                                                   \
    __GLUE void name(void *dst, const void *src, int size, mluMemcpyDirection_t direction)                             \
    {                                                                                                                  \
        __mlu_copy(is_async, 1, dst, src, size, direction, 0, 0, 0, 0, 0, 0, 0, 0);                                    \
    }                                                                                                                  \
    __GLUE void name(void *dst, const void *src, int size, mluMemcpyDirection_t direction, int dst_stride,             \
                     int src_stride, int segnum)                                                                       \
    {                                                                                                                  \
        __mlu_copy(is_async, 2, dst, src, size, direction, dst_stride, segnum, 0, 0, src_stride, segnum, 0, 0);        \
    }                                                                                                                  \
    __GLUE void name(void *dst, const void *src, int size, mluMemcpyDirection_t direction, int dst_stride0,            \
                     int dst_segnum1, int dst_stride1, int dst_segnum2, int src_stride0, int src_segnum1,              \
                     int src_stride1, int src_segnum2)                                                                 \
    {                                                                                                                  \
        __mlu_copy(is_async, 3, dst, src, size, direction, dst_stride0, dst_segnum1, dst_stride1, dst_segnum2,         \
                   src_stride0, src_segnum1, src_stride1, src_segnum2);                                                \
    }
__MLU_COPIES(__memcpy, 0)
__MLU_COPIES(__memcpy_async, 1)

#define __MLU_FILLS(T, bits)                                                                                           \
    __GLUE void __bang_write_value(void *dst, int count, T value)                                                      \
    {                                                                                                                  \
        __mlu_fill(dst, sizeof(T), bits, count, 0, 0, 0, 0, 0);                                                        \
    }                                                                                                                  \
    __GLUE void __bang_write_value(void *dst, int count, T value, int stride0, int iter1, int stride1, int iter2)      \
    {                                                                                                                  \
        __mlu_fill(dst, sizeof(T), bits, count, 1, stride0, iter1, stride1, iter2);                                    \
    }
__MLU_FILLS(float, __builtin_bit_cast(uint32_t, value))
__MLU_FILLS(half, value.__bits)
__MLU_FILLS(int32_t, (uint32_t)value)
__MLU_FILLS(int16_t, (uint16_t)value)
__MLU_FILLS(int8_t, (uint8_t)value)

/* The element type of a built-in; no other type has one. It is deduced from the pointers alone. */
template <typename T> struct __mlu_element;
template <> struct __mlu_element<float> {
    typedef float type;
    enum { bytes = 4, code = MLU_FLOAT };
};
template <> struct __mlu_element<half> {
    typedef half type;
    enum { bytes = 2, code = MLU_HALF };
};
#define __MLU_BUILT_IN template <typename T> __GLUE void
#define __MLU_BYTES    __mlu_element<T>::bytes
#define __MLU_SCALAR   typename __mlu_element<T>::type

#define __MLU_BINARY(op)                                                                                               \
    __MLU_BUILT_IN __bang_##op(T *dst, T *a, T *b, int count)                                                          \
    {                                                                                                                  \
        __mlu_map(MLU_OP_##op, MLU_VECTOR, __MLU_BYTES, dst, a, b, 0, count, count);                                   \
    }                                                                                                                  \
    __MLU_BUILT_IN __bang_cycle_##op(T *dst, T *a, T *b, int count, int b_count)                                       \
    {                                                                                                                  \
        __mlu_map(MLU_OP_##op, MLU_CYCLE, __MLU_BYTES, dst, a, b, 0, count, b_count);                                  \
    }
#define __MLU_WITH_SCALAR(name, op)                                                                                    \
    __MLU_BUILT_IN __bang_##name(T *dst, T *a, __MLU_SCALAR value, int count)                                          \
    {                                                                                                                  \
        __mlu_map(MLU_OP_##op, MLU_SCALAR, __MLU_BYTES, dst, a, 0, value, count, 1);                                   \
    }
#define __MLU_UNARY(op)                                                                                                \
    __MLU_BUILT_IN __bang_##op(T *dst, T *a, int count)                                                                \
    {                                                                                                                  \
        __mlu_map(MLU_OP_##op, MLU_UNARY, __MLU_BYTES, dst, a, 0, 0, count, 1);                                        \
    }
#define __MLU_FLOAT_ONLY(op)                                                                                           \
    __GLUE void __bang_##op(float *dst, float *a, int count)                                                           \
    {                                                                                                                  \
        __mlu_map(MLU_OP_##op, MLU_UNARY, sizeof(float), dst, a, 0, 0, count, 1);                                      \
    }
#define __MLU_POOL(name, kind)                                                                                         \
    __MLU_BUILT_IN __bang_##name(T *dst, T *src, int channels, int height, int width, int window_height,               \
                                 int window_width, int stride_width, int stride_height)                                \
    {                                                                                                                  \
        __mlu_pool(kind, __MLU_BYTES, dst, src, channels, height, width, window_height, window_width, stride_width,    \
                   stride_height);                                                                                     \
    }

MLU_BINARY_OPS(__MLU_BINARY)
MLU_UNARY_OPS(__MLU_UNARY)
MLU_ACTIVE_OPS(__MLU_UNARY)
MLU_FLOAT_OPS(__MLU_FLOAT_ONLY)
__MLU_WITH_SCALAR(add_scalar, add)
__MLU_WITH_SCALAR(sub_scalar, sub)
__MLU_WITH_SCALAR(mul_scalar, mul)
__MLU_WITH_SCALAR(maxeq_scalar, maxequal)
__MLU_WITH_SCALAR(mineq_scalar, minequal)
__MLU_WITH_SCALAR(eq_scalar, eq)
__MLU_WITH_SCALAR(ne_scalar, ne)
__MLU_WITH_SCALAR(gt_scalar, gt)
__MLU_WITH_SCALAR(ge_scalar, ge)
__MLU_WITH_SCALAR(lt_scalar, lt)
__MLU_WITH_SCALAR(le_scalar, le)
__MLU_POOL(maxpool, MLU_MAXPOOL)
__MLU_POOL(minpool, MLU_MINPOOL)
__MLU_POOL(sumpool, MLU_SUMPOOL)
__MLU_POOL(avgpool, MLU_AVGPOOL)

#if __BANG_ARCH__ >= 500
__MLU_WITH_SCALAR(div, div)
__MLU_BUILT_IN __bang_div(T *dst, T *a, T *b, int count)
{
    __mlu_map(MLU_OP_div, MLU_VECTOR, __MLU_BYTES, dst, a, b, 0, count, count);
}
#endif

__MLU_BUILT_IN __bang_fusion(mluFusionOpCode op, T *dst, T *a, T *b, T *c, int count, int cycle)
{
    __mlu_fuse(op, __MLU_BYTES, dst, a, b, 0, c, 0, count, cycle);
}

__MLU_BUILT_IN __bang_fusion(mluFusionOpCode op, T *dst, T *a, T *b, __MLU_SCALAR c, int count, int cycle)
{
    __mlu_fuse(op, __MLU_BYTES, dst, a, b, 0, 0, c, count, cycle);
}

__MLU_BUILT_IN __bang_fusion(mluFusionOpCode op, T *dst, T *a, __MLU_SCALAR b, T *c, int count, int cycle)
{
    __mlu_fuse(op, __MLU_BYTES, dst, a, 0, b, c, 0, count, cycle);
}

__MLU_BUILT_IN __bang_fusion(mluFusionOpCode op, T *dst, T *a, __MLU_SCALAR b, __MLU_SCALAR c, int count)
{
    __mlu_fuse(op, __MLU_BYTES, dst, a, 0, b, 0, c, count, count);
}

__MLU_BUILT_IN __bang_argmax(T *dst, T *src, int count)
{
    __mlu_search(1, __MLU_BYTES, dst, src, count);
}

__MLU_BUILT_IN __bang_argmin(T *dst, T *src, int count)
{
    __mlu_search(0, __MLU_BYTES, dst, src, count);
}

__MLU_BUILT_IN __bang_transpose(T *dst, T *src, int height, int width)
{
    static_assert(sizeof(T) <= 4, "__bang_transpose takes elements of 1, 2 or 4 bytes");
    __mlu_transpose(sizeof(T), dst, src, height, width);
}

__GLUE void __bang_half2float(float *dst, half *src, int count)
{
    __mlu_convert(MLU_FLOAT, MLU_HALF, dst, src, count, 0);
}

__GLUE void __bang_int82half(half *dst, int8_t *src, int count, int position)
{
    __mlu_convert(MLU_HALF, MLU_INT8, dst, src, count, position);
}

__GLUE void __bang_half2int8_rn(int8_t *dst, half *src, int count, int position)
{
    __mlu_convert(MLU_INT8, MLU_HALF, dst, src, count, position);
}

__GLUE void __bang_float2half_rn(half *dst, float *src, int count)
{
    __mlu_convert(MLU_HALF, MLU_FLOAT, dst, src, count, 0);
}

template <typename S, typename T>
__GLUE auto __bang_conv_partial(float *dst, S *src, T *filters, float *partial, int inputs, int height, int width,
                                int window_height, int window_width, int stride_width, int stride_height, int outputs,
                                int dilation_width = 1, int dilation_height = 1, int spread_width = 1,
                                int spread_height = 1) -> decltype(void(__MLU_BYTES))
{
    __mlu_conv(__mlu_element<S>::code, __mlu_element<T>::code, dst, src, filters, partial, inputs, height, width,
               window_height, window_width, stride_width, stride_height, outputs, dilation_width, dilation_height,
               spread_width, spread_height, 0);
}

/* A stored integer q stands for q * 2^position. */
#define __MLU_FIXED_POINT(bits)                                                                                        \
    __GLUE void __bang_int##bits##2float(float *dst, int##bits##_t *src, int count, int position)                      \
    {                                                                                                                  \
        __mlu_convert(MLU_FLOAT, MLU_INT##bits, dst, src, count, position);                                            \
    }                                                                                                                  \
    __GLUE void __bang_float2int##bits##_rn(int##bits##_t *dst, float *src, int count, int position)                   \
    {                                                                                                                  \
        __mlu_convert(MLU_INT##bits, MLU_FLOAT, dst, src, count, position);                                            \
    }                                                                                                                  \
    __GLUE void __bang_conv_partial(float *dst, int##bits##_t *src, int##bits##_t *filters, float *partial,            \
                                    int inputs, int height, int width, int window_height, int window_width,            \
                                    int stride_width, int stride_height, int outputs, int position,                    \
                                    int dilation_width = 1, int dilation_height = 1)                                   \
    {                                                                                                                  \
        __mlu_conv(MLU_INT##bits, MLU_INT##bits, dst, src, filters, partial, inputs, height, width, window_height,     \
                   window_width, stride_width, stride_height, outputs, dilation_width, dilation_height, 1, 1,          \
                   position);                                                                                          \
    }
__MLU_FIXED_POINT(8)
__MLU_FIXED_POINT(16)

template <typename S, typename T, typename... Sizes>
__GLUE void __bang_conv(float *dst, S *src, T *filters, Sizes... sizes)
{
    __bang_conv_partial(dst, src, filters, nullptr, sizes...);
}

__MLU_BUILT_IN __bang_matmul(float *dst, T *a, T *b, int rows, int depth, int cols)
{
    __bang_conv(dst, a, b, depth, rows, 1, 1, 1, 1, 1, cols);
}

#endif
