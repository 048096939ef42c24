/* The command line, parsed. docs/command-line.md is its manual. */
#ifndef COMPILER_OPTIONS_H
#define COMPILER_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum option_scope { FOR_ALL, FOR_NETWORKS, FOR_GAMES, FOR_HOST, SCOPE_COUNT };

/* Words are NULL and numbers 0 where the option was not given, unless a default is noted. */
struct options { /* NOLINT(clang-analyzer-optin.performance.Padding): its fields are in order of meaning */
    const char *command;
    const char *first_option[SCOPE_COUNT]; /* the name of the first that was given, for messages */
    const char *const *inputs;
    int input_count;
    const char *target, *output_folder, *frame_path, *dump_folder, *plan_path, *names_path, *prefix;
    const char *precision; /* "f32" by default */
    const char *calibration_path, *ranges_path, *widen;
    const char *fit;       /* "stretch", "letterbox", "decimate" or "windows" */
    const char *fusion;    /* "none", "neighbours" or, by default, "depth-first" */
    const char **settings; /* KEY=VALUE, in order */
    int setting_count;
    int width, height;
    int overlap; /* -1 by default */
    const char *draw_path, *network, *profile_path;
    bool self_test;
    float threshold, nms; /* Darknet's defaults */
    int64_t capacity;
    const char *depfile_path;
    bool check;
    double most_milliseconds;
    const char **memory_budgets; /* NAME=SIZE, or SIZE */
    int memory_budget_count;
    const char *cpu, *triple;
    int threads, repeat;
    bool json, random_weights, force, emit_llvm, help;
    const char *trace_path;
    bool no_timing, timing_only;
    /* Reports and exploring. */
    const char *report_path, *diff_path, *save_path, *smallest;
    const char **sweeps; /* KEY=VALUES, in order */
    int sweep_count;
    int layer;   /* -1 by default */
    int tile[4]; /* width, height, channels and depth */
    int random_points, timed, point, jobs;
    bool csv, pareto;
    /* Games. */
    int label; /* counts from 1 */
    bool exact, gambit_format;
};

#endif
