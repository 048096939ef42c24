/* The C library of the host program: memory, threads, and standard input and output. */
#include "sim/hls/state.h"

#include "support/integers.h"

#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_BYTES = 1 << 20, HEAP_ALIGNMENT = 16, STANDARD_OUTPUT = 1 };

const char *linux_string(struct core *core, device_pointer pointer)
{
    const char *start = (const char *)core_access(core, pointer, 1, ACCESS_READ);

    while (*core_access(core, pointer, 1, ACCESS_READ))
        pointer++;
    return start;
}

uint8_t *linux_pin(struct core *core, device_pointer pointer, uint32_t bytes, enum access_kind kind)
{
    uint8_t *data = core_access(core, pointer, bytes, kind);

    if (memory_find(data, bytes, BYTE_CONSTANT, 0) < bytes)
        core_fault(core, "gives XDMA %s, which is constant; the driver takes only writable pages",
                   core_describe(core, address_of(pointer)));
    return data;
}

static void store(struct core *core, device_pointer pointer, const void *value, size_t bytes)
{
    memcpy(core_access(core, pointer, bytes, ACCESS_WRITE), value, bytes);
}

static device_pointer allocate(struct fpga *fpga, uint64_t bytes, uint32_t alignment, unsigned state)
{
    const uint32_t address = fpga_reserve(fpga, max_i64(1, (int64_t)bytes), alignment);

    if (!address)
        return 0;
    const struct object *object = engine_object(fpga->engine, "memory from the heap", address, (uint32_t)bytes);

    memory_mark(ram_at(fpga, address), bytes, BYTE_ALLOCATED | state, 0);
    map_put(&fpga->allocations, ram_at(fpga, address), (void *)object);
    return object_pointer(object);
}

static SERVICE(allocate_bytes)
{
    (void)count;
    return (union value){.pointer = allocate(core_context(core), arguments[0].u32, HEAP_ALIGNMENT, 0)};
}

/* No memory is used twice, so it is still zero. */
static SERVICE(allocate_zeros)
{
    const uint64_t bytes = (uint64_t)arguments[0].u32 * arguments[1].u32;

    (void)count;
    return (union value){.pointer = allocate(core_context(core), bytes, HEAP_ALIGNMENT, BYTE_WRITTEN)};
}

static SERVICE(allocate_aligned)
{
    const uint32_t alignment = arguments[1].u32;

    (void)count;
    if (__builtin_popcount(alignment) != 1)
        return (union value){.i64 = EINVAL};
    const uint32_t address = address_of(allocate(core_context(core), arguments[2].u32, alignment, 0));

    store(core, arguments[0].pointer, &address, sizeof address);
    return (union value){.i64 = address ? 0 : ENOMEM};
}

static SERVICE(release)
{
    struct fpga *fpga = core_context(core);
    const uint32_t address = address_of(arguments[0].pointer);
    const struct object *object = address ? map_get(&fpga->allocations, ram_at(fpga, address)) : NULL;

    (void)count;
    if (address && !object)
        core_fault(core, "frees %s, which is not allocated", core_describe(core, address));
    if (object) {
        memory_mark(ram_at(fpga, address), object->bytes, 0, BYTE_ALLOCATED);
        map_put(&fpga->allocations, ram_at(fpga, address), NULL);
    }
    return NO_VALUE;
}

/* A thread that is free to start, or NULL. */
static struct thread *take_thread(struct fpga *fpga)
{
    struct thread *thread = fpga->threads;

    while (thread < fpga->threads + MOST_THREADS && thread->is_taken)
        thread++;
    if (thread == fpga->threads + MOST_THREADS)
        return NULL;
    if (!thread->core) {
        const char *name = arena_printf(fpga->arena, "the host's thread %d", (int)(thread - fpga->threads));

        thread->error_address = address_of(allocate(fpga, sizeof(int32_t), HEAP_ALIGNMENT, BYTE_WRITTEN));
        thread->core = fpga_add_core(fpga, thread == fpga->threads ? "the host" : name, STACK_BYTES);
    }
    thread->is_taken = thread->core != NULL;
    return thread->core ? thread : NULL;
}

struct core *linux_start(struct fpga *fpga)
{
    const struct thread *thread = take_thread(fpga);

    if (thread)
        core_start(thread->core, engine_function(fpga->engine, "__host_start"), NULL, 0);
    return thread ? thread->core : NULL;
}

static SERVICE(keep_subnormals)
{
    (void)core, (void)arguments, (void)count;
    fesetenv(FE_DFL_ENV);
    return NO_VALUE;
}

/* Over streams, the host's own work takes no time. */
static SERVICE(tell_time)
{
    const struct fpga *fpga = core_context(core);
    const int64_t cycles = fpga->request->is_mapped ? mapped_host_time(core) : fpga->link.answered;
    const int64_t nanoseconds = cycles * 1000 / fpga->request->chip->clock_mhz;
    const int32_t now[] = {(int32_t)(nanoseconds / 1000000000), (int32_t)(nanoseconds % 1000000000)};

    (void)count;
    memcpy(core_access(core, arguments[1].pointer, sizeof now, ACCESS_WRITE), now, sizeof now);
    return NO_VALUE;
}

static SERVICE(create_thread)
{
    struct fpga *fpga = core_context(core);
    const struct function *function = engine_function_at(fpga->engine, address_of(arguments[2].pointer));

    (void)count;
    if (!function)
        core_fault(core, "starts a thread where there is no function");
    const struct thread *thread = take_thread(fpga);

    if (!thread)
        return (union value){.i64 = EAGAIN};
    store(core, arguments[0].pointer, &(int32_t){(int32_t)(thread - fpga->threads)}, sizeof(int32_t));
    core_start(thread->core, function, &arguments[3], 1);
    return NO_VALUE;
}

static SERVICE(join_thread)
{
    struct fpga *fpga = core_context(core);

    (void)count;
    if (arguments[0].u32 >= MOST_THREADS || !fpga->threads[arguments[0].u32].is_taken || arguments[1].pointer)
        core_fault(core, "joins a thread that is not running, or asks for its result");
    core_join(core, fpga->threads[arguments[0].u32].core);
    fpga->threads[arguments[0].u32].is_taken = false;
    return NO_VALUE;
}

static uint32_t error_address(const struct core *core)
{
    const struct thread *thread = ((const struct fpga *)core_context(core))->threads;

    while (thread->core != core)
        thread++;
    return thread->error_address;
}

union value linux_fail(struct core *core, int error)
{
    store(core, error_address(core), &(int32_t){error}, sizeof(int32_t));
    return (union value){.i64 = -1};
}

static SERVICE(locate_error)
{
    (void)arguments, (void)count;
    return (union value){.pointer = error_address(core)};
}

static SERVICE(describe_error)
{
    const char *words = strerror(arguments[0].i32);
    const device_pointer copy = allocate(core_context(core), strlen(words) + 1, 1, 0);

    (void)count;
    store(core, copy, words, strlen(words) + 1);
    return (union value){.pointer = copy};
}

/* Only a precision may come between the percent sign and the conversion, and a long is as wide as an int. */
static void format(struct core *core, struct text *text, const union value *arguments, int count)
{
    const union value *next = arguments + 1;

    for (const char *at = linux_string(core, arguments[0].pointer); *at; at++) {
        int precision = 6;

        if (*at != '%' || *++at == '%') {
            text_append(text, at, 1);
            continue;
        }
        if (*at == '.')
            precision = (int)min_i64(40, strtol(at + 1, (char **)&at, 10));
        at += *at == 'l' || *at == 'z';
        if (next == arguments + count || !*at || !strchr("sdugf", *at))
            core_fault(core, "prints too few arguments, or with other conversions than %%s, %%d, %%u, %%.Ng and %%.Nf");
        if (*at == 's')
            text_puts(text, linux_string(core, next->pointer));
        else if (*at == 'd' || *at == 'u')
            text_printf(text, "%lld", *at == 'd' ? (long long)next->i32 : (long long)next->u32);
        else
            text_printf(text, *at == 'g' ? "%.*g" : "%.*f", precision, next->f64);
        next++;
    }
}

static SERVICE(print_to_stream)
{
    struct fpga *fpga = core_context(core);
    struct text *text = address_of(arguments[0].pointer) == STANDARD_OUTPUT ? &fpga->output : &fpga->errors;
    const size_t before = text->length;

    format(core, text, arguments + 1, count - 1);
    return (union value){.u64 = text->length - before};
}

static SERVICE(print_to_string)
{
    struct text text = {.arena = ((struct fpga *)core_context(core))->arena};

    format(core, &text, arguments + 2, count - 2);
    const size_t room = (size_t)min_i64(arguments[1].u32, (int64_t)text.length + 1);

    if (room > 0)
        snprintf((char *)core_access(core, arguments[0].pointer, room, ACCESS_WRITE), room, "%s", text_string(&text));
    return (union value){.u64 = text.length};
}

static SERVICE(scan)
{
    const struct fpga_request *request = ((struct fpga *)core_context(core))->request;
    const char *at = linux_string(core, arguments[0].pointer);
    int taken = 0;

    for (double number; *(at += strspn(at, " ")); at += strlen("%lf")) {
        if (!starts_with(at, "%lf") || taken + 1 == count)
            core_fault(core, "scans something other than one %%lf for each argument");
        if (!request->next_number(request->context, &number))
            return (union value){.i64 = taken ? taken : EOF};
        store(core, arguments[++taken].pointer, &number, sizeof number);
    }
    return (union value){.i64 = taken};
}

const struct service linux_services[] = {
    {"clock_gettime", tell_time},
    {"malloc", allocate_bytes},
    {"calloc", allocate_zeros},
    {"posix_memalign", allocate_aligned},
    {"free", release},
    {"__host_keep_subnormals", keep_subnormals},
    {"pthread_create", create_thread},
    {"pthread_join", join_thread},
    {"__errno_location", locate_error},
    {"strerror", describe_error},
    {"fprintf", print_to_stream},
    {"snprintf", print_to_string},
    {"scanf", scan},
    {NULL, NULL},
};
