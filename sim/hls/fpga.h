/* The virtual FPGA: a Linux host program, and an HLS kernel behind XDMA, run as they are on disk (docs/fpga-games.md).
 * It knows nothing of what they compute. */
#ifndef SIM_HLS_FPGA_H
#define SIM_HLS_FPGA_H

#include "codegen/hls/fabric.h"
#include "sim/game_run.h"

struct fpga_request {
    const char *folder;
    const struct chip *chip;
    /* Paths in the folder; each list ends with NULL. The top function is the one with two `axis` ports. */
    const char *const *kernel_sources, *const *host_sources;
    /* The host's standard input: gives the next number, or returns false at the end. */
    bool (*next_number)(void *context, double *number);
    void *context;
    struct timing_request timing;
    bool is_brief;      /* so little will run that building quickly matters more than running quickly */
    int64_t step_limit; /* of the card or the host, past which it is taken to have hung */
    /* XDMA is memory-mapped, and the top function is the one with `m_axi` ports. The host's own work then takes time,
     * and it may read one file of the folder. */
    bool is_mapped;
    const char *data_file;
    /* Optional: a stand-in that has main(), with more flags for clang and more services, which end with NULL. */
    struct {
        const char *source, *const *flags;
        const struct service *services;
    } driver;
};

struct fpga_result {
    const char *output; /* the host's standard output */
    /* If the run was timed: from the host's first write until its last read returns, with none of its own work. */
    const struct profile *profile;
    int64_t cycles;
    struct resources used; /* by floating-point cores and by the arrays that are bound to memories */
};

/* Fails on a fault, on a construct that does not synthesise, and if the host's exit status is not 0. */
bool fpga_run(struct arena *arena, struct diag *diag, const struct fpga_request *request, struct fpga_result *result);

game_runner hls_run_games;

#endif
