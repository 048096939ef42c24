#include "tests/host_tools.h"

#include "codegen/llvm/isa.h"
#include "support/files.h"

#include <string.h>

struct process_result run_program(const char *const *words)
{
    struct process_result result;

    REQUIRE(process_run(test_arena, test_diag, words, &result), "%s", test_messages());
    return result;
}

struct process_result run_beside_examples(const char *folder, const char *script)
{
    return RUN(
        "bash", "-euc",
        arena_printf(
            test_arena,
            "mkdir -p \"$0/build\"; cp -Rn examples \"$0\"; ln -sf \"$(realpath \"$TILEC\")\" \"$0/build/tilec\";"
            "cd \"$0\"; PATH=$PWD/build:$PATH; unset TILEC MAKEFLAGS; %s",
            script),
        folder);
}

void require_tool(const char *name)
{
    if (RUN("sh", "-c", "command -v \"$0\"", name).status != 0)
        test_skip(arena_printf(test_arena, "%s is not installed", name));
}

void require_isa(const char *name)
{
    const struct isa *isa = isa_find(name), *own = isa_of_this_machine();

    if (strcmp(isa->architecture, own->architecture) != 0) {
        require_tool(arena_printf(test_arena, "%s-linux-gnu-gcc", isa->architecture));
        require_tool(arena_printf(test_arena, "qemu-%s", isa->architecture));
    } else if (isa->lanes > own->lanes) {
        test_skip("this CPU lacks the instructions");
    }
}

const char *build_host_example(const char *folder)
{
    const struct process_result make =
        RUN("env", "-u", "MAKEFLAGS", "-u", "LDFLAGS", "make", "-C", folder, "CFLAGS=-O1 -Wall -Wextra -Werror");

    REQUIRE(make.status == 0, "%s", make.log);
    return path_join(test_arena, folder, "example");
}
