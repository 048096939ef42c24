/* Calls: into device code, within it, and out of it to the board's services. */
#include "sim/engine/state.h"

#include <assert.h>
#include <llvm-c/Core.h>
#include <string.h>

/* Every call is charged this much stack, for its return address and the registers that it saves. */
enum { FRAME_BYTES = 64, LEAST_ALIGNMENT = 8 };

/* Both supported hosts pass this many integers in registers, so a callee may take fewer. */
typedef uint64_t device_code(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

union value core_call(struct core *core, const struct function *function, const union value *arguments, int count)
{
    const struct function_record *record = (const struct function_record *)function;
    uint64_t words[MOST_CALL_ARGUMENTS] = {0};

    assert(core == core->engine->running && count <= MOST_CALL_ARGUMENTS);
    for (int i = 0; i < count; i++)
        words[i] = arguments[i].u64;
    const uint64_t result = ((device_code *)record->code)(words[0], words[1], words[2], words[3], words[4], words[5]);

    return (union value){.u64 = record->result_bits < 64 ? result & ~(UINT64_MAX << record->result_bits) : result};
}

void core_set_stack(struct core *core, uint32_t address, uint32_t bytes)
{
    core->stack_address = address;
    core->stack_bytes = bytes;
    core->stack_pointer = address + bytes;
}

static uint32_t push(struct core *core, uint64_t bytes, uint64_t alignment)
{
    const int64_t address = ((int64_t)core->stack_pointer - (int64_t)bytes) & -(int64_t)alignment;

    if (address < core->stack_address)
        core_fault(core, "overflows its stack of %u bytes in %s", core->stack_bytes,
                   core->frames[core->frame_count - 1].function->name);
    core->stack_pointer = (uint32_t)address;
    return core->stack_pointer;
}

void frame_enter(struct core *core, const struct function *function)
{
    if (core->frame_count == MOST_FRAMES)
        core_fault(core, "overflows its stack with calls %d deep", MOST_FRAMES);
    if (core->budget < 0)
        core_yield(core);
    if (function->watch && core->engine->board->entered)
        core->engine->board->entered(core, function);
    core->frames[core->frame_count++] = (struct frame){function, core->site, core->stack_pointer, core->local_count};
    core->site = NULL;
    close_apertures(core);
    push(core, FRAME_BYTES, LEAST_ALIGNMENT);
}

void frame_leave(struct core *core)
{
    const struct frame *frame = &core->frames[core->frame_count - 1];

    if (frame->function->watch && core->engine->board->left)
        core->engine->board->left(core, frame->function);
    core->frame_count--;
    close_apertures(core);
    core->site = frame->call;
    core->stack_pointer = frame->stack_pointer;
    core->local_count = frame->local_count;
}

device_pointer frame_local(struct core *core, uint64_t bytes, uint64_t alignment)
{
    const uint32_t address = push(core, bytes, alignment);

    if (bytes > 0)
        memory_mark(core_access(core, address, bytes, ACCESS_WRITE), bytes, 0, BYTE_WRITTEN);
    if (!core->locals || core->local_count == MOST_LOCALS)
        return address;
    struct object *local = &core->locals[core->local_count++];

    *local = (struct object){"a local variable", address, (uint32_t)bytes, (uint32_t)(local - core->engine->objects)};
    return object_pointer(local);
}

void *code_at(struct core *core, device_pointer pointer, uint64_t signature)
{
    const struct function *function = engine_function_at(core->engine, address_of(pointer));
    const struct function_record *record = (const struct function_record *)function;

    if (!function)
        core_fault(core, "calls address 0x%08X, where no function starts", address_of(pointer));
    if (record->signature != signature)
        core_fault(core, "calls %s through a pointer of another type", function->name);
    return record->code;
}

static void do_nothing(void)
{
}

void *code_unless_skipped(struct core *core, struct function *function, device_pointer first, device_pointer second)
{
    return core->engine->board->skips(core, function, first, second) ? (void *)do_nothing
                                                                     : ((struct function_record *)function)->code;
}

uint64_t call_service(struct core *core, const struct service *service, uint64_t count)
{
    union value arguments[MOST_SERVICE_ARGUMENTS]; /* a copy, since a service may call device code */

    for (uint64_t i = 0; i < count; i++) /* word by word, as they were just stored */
        arguments[i].u64 = ((const volatile union value *)core->arguments)[i].u64;
    return service->call(core, arguments, (int)count).u64;
}

void check_division(struct core *core, uint64_t is_undefined)
{
    if (is_undefined)
        core_fault(core, "divides by zero, or divides the lowest integer by -1");
}

void reach_undefined(struct core *core)
{
    core_fault(core, "reaches code whose behaviour is undefined");
}
