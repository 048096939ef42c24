/* A full disk, an unwritable folder, a missing compiler and an interrupt: one line, no litter, and nothing lost. */
#include "support/files.h"
#include "support/text.h"
#include "tests/host_tools.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define COMPILE "\"$tilec\" compile net.cfg --random-weights "
#define RUN_ON  "\"$tilec\" run net.cfg --random-weights -t "

/* Root may write anywhere, unless it gives that right up. */
#define AS_A_USER "$([ $(id -u) != 0 ] || echo setpriv --bounding-set -dac_override --inh-caps -dac_override) "

/* Runs a script in the folder "work", with "work/tmp" for temporary files. */
static struct process_result in_work(const char *script)
{
    const char *tilec = getenv("TILEC");

    folder_create(test_diag, scratch_path("work/tmp"));
    return RUN("bash", "-c",
               arena_printf(test_arena, "tilec=$(realpath \"$1\"); cd \"$0\"; export TMPDIR=$PWD/tmp; %s", script),
               scratch_path("work"), tilec ? tilec : "build/tilec");
}

static void prepare(const char *script)
{
    const struct process_result result = in_work(arena_printf(
        test_arena,
        "printf '[net]\\nwidth=8\\nheight=8\\nchannels=64\\n[conv]\\nfilters=256\\nsize=3\\n' > net.cfg; %s", script));

    REQUIRE(result.status == 0, "%s: %s", script, result.log);
}

static const char *everything(void)
{
    return in_work("find . | sort; find . -type f -exec cksum {} + | sort").output;
}

static void check_harmless(const char *script, int status, const char *message)
{
    const char *before = everything();
    const struct process_result result = in_work(script);

    CHECK(result.status == status, "%s: status %d", script, result.status);
    CHECK(strchr(result.log, '\n') == result.log + strlen(result.log) - 1, "%s: not one line:\n%s", script, result.log);
    CHECK_CONTAINS(result.log, message);
    CHECK(strcmp(before, everything()) == 0, "%s changed\n%s\ninto\n%s", script, before, everything());
}

/* A limit on the size of files fails a write as a full disk does. Only the weights are larger than 256 KiB. */
TEST(a_full_disk_leaves_every_file_as_it_was)
{
    prepare(COMPILE "-t c6678 -o old; \"$tilec\" plan net.cfg -t c6678 --report old.html");
    check_harmless("ulimit -f 256;" COMPILE "-t c6678 -o new/deep", 1,
                   "cannot write new/deep/weights.bin: File too large");
    check_harmless("ulimit -f 256;" COMPILE "-t c6678 -o old --prefix other", 1, "cannot write old/weights.bin");
    check_harmless("ulimit -f 256;" RUN_ON "c6678", 1, "File too large");
    check_harmless("ulimit -f 4; \"$tilec\" plan net.cfg -t kcu116 --report old.html", 1, "cannot write old.html");
    check_harmless("\"$tilec\" plan net.cfg -t c6678 --json > /dev/full", 1, "standard output: No space left");
}

TEST(a_compiler_that_meets_a_full_disk_gives_one_line)
{
    prepare(
        "mkdir bin; for tool in cc clang; do"
        " printf '#!/bin/sh\\necho \"as: Assembler messages:\\na.o: No space left on device\" >&2; exit 1' > bin/$tool;"
        " done; chmod +x bin/*");
    check_harmless("PATH=$PWD/bin " RUN_ON "host", 1, "cc cannot write in the temporary folder");
    check_harmless("PATH=$PWD/bin " RUN_ON "c6678", 1, "clang cannot write in the temporary folder");
}

TEST(a_closed_standard_output_is_an_error)
{
    prepare("");
    check_harmless(RUN_ON "host >&-", 1, "cannot write to standard output");
    CHECK_CONTAINS(in_work(RUN_ON "host <&- 2>&-").output, "time: ");
}

TEST(an_unwritable_folder_leaves_every_file_as_it_was)
{
    prepare(COMPILE "-t c6678 -o old; mkdir locked; chmod a-w locked old/runtime");
    check_harmless(AS_A_USER COMPILE "-t c6678 -o locked/out", 1, "cannot write in locked: Permission denied");
    check_harmless(AS_A_USER COMPILE "-t c6678 -o old --prefix other", 1, "cannot write old/runtime/"); /* half-way */
    check_harmless("TMPDIR=locked " AS_A_USER RUN_ON "host", 1, "temporary folder in locked");
    check_harmless(AS_A_USER RUN_ON "reference --dump locked", 1, "Permission denied");
    check_harmless(COMPILE "-t c6678 -o net.cfg/out", 1, "cannot write in net.cfg: Not a directory");
    prepare("chmod u+w locked old/runtime");
}

TEST(not_even_force_removes_a_folder_or_half_replaces_a_project)
{
    prepare(
        "mkdir -p one/weights.bin two; echo mine | tee one/weights.bin/notes one/README.md two/runtime two/README.md");
    check_harmless(COMPILE "-t c6678 -o one --force", 1, "one/weights.bin is a folder");
    check_harmless(COMPILE "-t c6678 -o two --force", 1, "Not a directory");
}

TEST(a_missing_compiler_is_named)
{
    prepare("");
    check_harmless("PATH=/nowhere " RUN_ON "host", 1, "cc is needed for this");
    check_harmless("PATH=/nowhere " RUN_ON "c6678", 1, "clang is needed for this");
}

/* The compiler interrupts tilec, and would then go on for ever. */
TEST(an_interrupt_stops_the_compiler_and_leaves_nothing)
{
    signal(SIGINT, SIG_DFL);
    prepare("mkdir bin; printf '#!/bin/sh\\necho $$ > ../compiler; kill -$SIGNAL $PPID; exec sleep 600' > bin/cc; "
            "chmod +x bin/cc");
    check_harmless("SIGNAL=INT PATH=$PWD/bin:$PATH exec " RUN_ON "host", SIGNAL_STATUS + SIGINT, "tilec: interrupted");
    check_harmless("SIGNAL=TERM PATH=$PWD/bin:$PATH exec " RUN_ON "host", SIGNAL_STATUS + SIGTERM,
                   "tilec: interrupted");
    CU_ASSERT(
        !file_exists(arena_printf(test_arena, "/proc/%ld", strtol(read_text(scratch_path("compiler")), NULL, 10))));
}

/* The ledger is read once the drafts' folder is there. As a pipe, it holds tilec until the signal has come. */
TEST(an_interrupted_compile_leaves_the_folder_as_it_was)
{
    signal(SIGINT, SIG_DFL);
    prepare(COMPILE "-t c6678 -o old; rm old/.tilec-files; mkfifo old/.tilec-files");
    check_harmless("(exec 3> old/.tilec-files; ls -d old/.tilec-drafts-* && kill -INT $$) & exec " COMPILE
                   "-t c6678 -o old --prefix other --force",
                   SIGNAL_STATUS + SIGINT, "tilec: interrupted");
}

TEST(a_project_for_another_target_leaves_nothing_of_the_last)
{
    prepare("echo 1 1 2 3 > a..b.txt; \"$tilec\" compile a..b.txt -t kcu116 -o out;" COMPILE "-t c6678 -o out;" COMPILE
            "-t c6678 -o fresh; diff -r out fresh >&2");
}

TEST(a_rebuilt_library_keeps_no_stale_member)
{
    prepare(COMPILE
            "-t host -o out; cd out; unset MAKEFLAGS; echo 'int gone;' > runtime/gone.c; make CFLAGS=-O0 libnet.a;"
            "rm runtime/gone.*; sleep 0.02; touch kernels*.o; make libnet.a");
    const char *members = in_work("ar t out/libnet.a").output;

    CHECK(strstr(members, "threads.o") && !strstr(members, "gone.o"), "%s", members);
}
