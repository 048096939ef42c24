/* The engine alone, on a board with one flat memory. */
#include "sim/engine/core.h"
#include "sim/engine/races.h"
#include "sim/engine/scan.h"
#include "support/integers.h"
#include "support/text.h"
#include "tests/harness.h"

enum { RAM = 0x40000000, RAM_BYTES = 1 << 20, STACK_BYTES = 4096, STEP_LIMIT = 1000000 };

struct bench {
    struct board board;
    struct engine *engine;
    struct core *cores[2];
    uint8_t *ram;
    struct text log;
};

static union value note(struct core *core, const union value *arguments, int count)
{
    struct bench *bench = core_context(core);

    for (int i = 0; i < count; i++)
        text_printf(&bench->log, "%d ", arguments[i].i32);
    return (union value){.f32 = 0.5F};
}

static union value sleep_for_good(struct core *core, const union value *arguments, int count)
{
    (void)count;
    core_block(core, "sleeps");
    return arguments[0];
}

static struct rewrite note_trips(void *context, struct arena *arena, const char *text)
{
    (void)context;
    return (struct rewrite){.loop_head = "for (int trips = 0, once = 1; once--; note(trips))",
                            .loop_trip = arena_printf(arena, "trips += %s", text + strlen("weight"))};
}

static const char *note_launch(void *context, struct arena *arena, const char *kernel, const char *configuration)
{
    (void)context;
    return arena_printf(arena, "note(%s), %s", configuration, kernel);
}

/* NULL if the program is refused. A name that does not end in .c is C++, with wide pointers. */
static struct bench *build(const char *name, const char *program)
{
    static const struct service services[] = {{"note", note}, {"sleep_for_good", sleep_for_good}, {0}};
    struct bench *bench = ARENA_NEW(test_arena, struct bench, 1);
    uint32_t used = COUNT_OF(bench->cores) * STACK_BYTES;
    int count;

    scratch_file(name, program);
    bench->log.arena = test_arena;
    bench->board = (struct board){
        .services = services, .pragma = note_trips, .launch = note_launch, .wide_pointers = !ends_with(name, ".c")};
    bench->engine =
        engine_build(test_arena, test_diag, &bench->board, scratch_path("."), &(struct engine_source){.path = name}, 1);
    if (!bench->engine)
        return NULL;
    bench->ram = engine_memory(bench->engine, RAM_BYTES);
    memory_mark(bench->ram, used, BYTE_ALLOCATED | BYTE_WRITTEN, 0);
    struct symbol **symbols = engine_symbols(bench->engine, &count);

    for (int i = 0; i < count; i++) {
        symbols[i]->address = symbols[i]->is_defined ? RAM + used : 0;
        used += (uint32_t)round_up((int)symbols[i]->bytes, 16);
    }
    for (int i = 0; i < count; i++)
        if (symbols[i]->is_defined)
            symbol_load(bench->engine, symbols[i], bench->ram + (symbols[i]->address - RAM));
    for (uint32_t i = 0; i < COUNT_OF(bench->cores); i++) {
        bench->cores[i] = core_create(bench->engine, i ? "core 1" : "core 0", bench);
        core_map(bench->cores[i], RAM, RAM_BYTES, bench->ram);
        core_set_stack(bench->cores[i], RAM + i * STACK_BYTES, STACK_BYTES);
    }
    return engine_link(bench->engine) ? bench : NULL;
}

/* What `run(argument)` noted, or else the fault. */
static const char *outcome(const char *name, const char *program, int argument)
{
    struct bench *bench = build(name, program);

    if (!bench)
        return test_messages();
    core_start(bench->cores[0], engine_function(bench->engine, "run"), &(union value){.i64 = argument}, 1);
    const bool finished = engine_run(bench->engine, bench->cores[0], STEP_LIMIT);

    engine_free(bench->engine);
    return finished ? text_string(&bench->log) : test_messages();
}

#define NOTE "float note(int, ...);\n"

TEST(engine_runs_c_with_the_devices_layout_and_arithmetic)
{
    const char *program = NOTE "#include <string.h>\n"
                               "struct item { char tag; const int *values; double weight; int (*step)(int); };\n"
                               "static const int primes[] = {2, 3, 5, 7};\n"
                               "static int twice(int x) { return 2 * x; }\n"
                               "struct item items[] = {{'a', primes + 1, 2.5, twice}, {'b', primes, -1.0, 0}};\n"
                               "__attribute__((noinline)) int spoil(struct item item) { return ++item.tag; }\n"
                               "volatile float tiny = 1e-30f, huge = 1e30f;\n"
                               "void run(int one) {\n"
                               "    struct item copy;\n"
                               "    memcpy(&copy, &items[one - 1], sizeof copy);\n"
                               "    note(sizeof copy, copy.step(copy.values[one]), spoil(copy), copy.tag);\n"
                               "    note(items[0].values - items[one].values, (int)(copy.weight * 4));\n"
                               "    note(tiny * 1e-10f * huge > 0, (int)huge, (int)(note(-1) * 8));\n"
                               "}\n";

    CHECK_CONTAINS(outcome("program.c", program, 1), "24 10 98 97 1 10 -1 0 2147483647 4 ");
}

TEST(engine_rewrites_pragmas_and_launches)
{
    const char *program = "extern \"C\" float note(int, ...);\n"
                          "#define TEN 10\n"
                          "template <int N> void kernel(int x) { note(N * x, (int)sizeof(void *)); }\n"
                          "extern \"C\" void run(int count) {\n"
                          "#pragma weight TEN\n"
                          "    for (int i = 0; i < (count); i++)\n"
                          "#pragma weight 1\n"
                          "        for (int k = 0;; k++)\n"
                          "            if (k == i) break;\n"
                          "#pragma weight 100\n"
                          "    while (count--) {}\n"
                          "    kernel<3><<<7,\n"
                          "                8>>>(2);\n"
                          "}\n";

    CHECK_CONTAINS(outcome("program.cpp", program, 3), "1 2 3 30 300 7 8 6 8 ");
}

TEST(engine_refuses_a_variable_that_code_must_initialise)
{
    CHECK_CONTAINS(outcome("early.cpp",
                           "extern \"C\" " NOTE "float early = note(1);\nextern \"C\" void run(int) { note(early); }\n",
                           0),
                   "runs no constructors");
}

TEST(engine_names_the_line_of_each_fault)
{
    static const struct {
        const char *statement, *line, *fault;
    } cases[] = {
        {"for (int i = 0; i <= n; i++) first[i] = i;", ":5:", "overruns first: it writes 4 bytes at offset 16"},
        {"int a[8]; for (int i = 0; i < n; i++) a[i] = i; note(a[n] + 1);", ":5:", "which nothing has written"},
        {"note(*(volatile int *)((char *)first + n / 2));", ":5:", "not aligned to 4"},
        {"*(volatile int *)(table + n / 4) = 0;", ":5:", "(byte 4 of table), which is constant"},
        {"note(*(volatile int *)(n * 4));", ":5:", "0x00000010, where it has no memory"},
        {"note(7 / (n - 4));", ":5:", "divides by zero"},
        {"note(deep(n * 100));", ":3:", "overflows its stack of 4096 bytes in deep"},
        {"while (n) *(volatile int *)first = 0;", ":5:", "still running"},
        {"((void (*)(void))n)();", ":5:", "no function starts"},
        {"void sleep_for_good(void); sleep_for_good();", ":5:", "core 0 sleeps"},
        {"int system(const char *); system(\"\");", ":5:", "nothing defines the function system"},
        {"asm(\"nop\");", ":5:", "cannot run this assembly"},
        {"note(n)", ":5:", "does not compile"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *program =
            arena_printf(test_arena,
                         NOTE "int first[4], second[4]; const int table[2] = {1, 2};\n"
                              "int deep(int n) { volatile int a[4] = {n}; return n ? deep(n - 1) + a[0] : 0; }\n"
                              "void run(int n) {\n%s\n}\n",
                         cases[i].statement);
        const char *message = outcome("program.c", program, 4);

        CHECK_CONTAINS(message, cases[i].line);
        CHECK_CONTAINS(message, cases[i].fault);
    }
}

TEST(engine_ties_a_pointer_to_its_buffer)
{
    struct bench *bench = build("program.c", "char arena[64];\n"
                                             "void run(char *tile, int index) { tile[index] = 1; }\n");

    REQUIRE(bench != NULL, "%s", test_messages());
    const uint32_t arena = engine_symbol(bench->engine, "arena")->address;
    const struct object *buffers[] = {engine_object(bench->engine, "right", arena + 32, 32),
                                      engine_object(bench->engine, "left", arena, 32)};

    core_bind(bench->cores[0], buffers, COUNT_OF(buffers));
    for (int index = 23; index <= 24; index++) {
        core_start(bench->cores[0], engine_function(bench->engine, "run"),
                   (union value[]){{.pointer = arena + 8}, {.i64 = index}}, 2);
        CU_ASSERT_EQUAL(engine_run(bench->engine, bench->cores[0], STEP_LIMIT), index == 23);
    }
    CHECK_CONTAINS(test_messages(), "core 0 overruns left");
}

TEST(engine_interleaves_cores_that_spin)
{
    struct bench *bench = build("program.c", NOTE "volatile int turn;\n"
                                                  "int run(int me) {\n"
                                                  "    for (int i = me; i < 6; i += 2) {\n"
                                                  "        while (turn != i) {}\n"
                                                  "        note(me); turn++;\n"
                                                  "    }\n"
                                                  "    return -7;\n"
                                                  "}\n");

    REQUIRE(bench != NULL, "%s", test_messages());
    for (int i = 0; i < 2; i++)
        core_start(bench->cores[i], engine_function(bench->engine, "run"), &(union value){.i64 = i}, 1);
    REQUIRE(engine_run(bench->engine, bench->cores[1], STEP_LIMIT), "%s", test_messages());
    CU_ASSERT_STRING_EQUAL(text_string(&bench->log), "0 1 0 1 0 1 ");
    CU_ASSERT_EQUAL(core_result(bench->cores[1]).i32, -7);
}

TEST(engine_finds_only_unordered_accesses)
{
    struct bench *bench = build("program.c", "void run(void) {}\n");
    struct agent writer = {.id = 1, .epoch = 1}, reader = {.id = 2, .epoch = 1};
    struct clock flag = {0};
    struct race race;

    REQUIRE(bench != NULL, "%s", test_messages());
    CU_ASSERT_FALSE(race_check(&writer, true, bench->ram, 42, true, &race));
    CU_ASSERT_FALSE(race_check(&reader, true, bench->ram + 42, 2, false, &race));
    CU_ASSERT(race_check(&reader, true, bench->ram + 40, 8, false, &race) && race.agent == 1 && race.wrote);
    agent_release(&writer, &flag);
    agent_acquire(&reader, &flag);
    CU_ASSERT_FALSE(race_check(&reader, true, bench->ram + 16, 64, false, &race));
    CU_ASSERT(race_check(&writer, true, bench->ram, 42, true, &race) && race.index == 16 && !race.wrote);
}

TEST(the_highest_line_numbers_do_not_overflow)
{
    const char *text = "# 2147483648 \"a.c\"\nint a;\n# 2147483647 \"a.c\"\n\nint b;\n";

    CU_ASSERT_STRING_EQUAL(rewrite_vendor_syntax(test_arena, test_diag, &(struct board){0}, text), text);
}
