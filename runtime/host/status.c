#include "runtime/host/status.h"

const char *rt_status_text(enum rt_status status)
{
    static const char *const texts[] = {
        [RT_OK] = "no error",
        [RT_ERROR_ARGUMENT] = "an argument is null or out of range",
        [RT_ERROR_MACHINE] = rt_machine_complaint,
        [RT_ERROR_MEMORY] = "there is not enough memory",
        [RT_ERROR_THREADS] = "a thread could not be started",
        [RT_ERROR_FILE] = "the weights could not be read",
        [RT_ERROR_NOT_A_BLOB] = "the file of weights was not written by tilec",
        [RT_ERROR_OTHER_BLOB] = "the weights were packed for another project",
        [RT_ERROR_DAMAGED_BLOB] = "the weights are damaged or cut short",
        [RT_ERROR_CARD] = "the card could not be reached; are its bitstream and the xdma driver loaded?",
        [RT_ERROR_BUSY] = "the card is in use by another program or project, or this network is open on it already",
        [RT_ERROR_TIMEOUT] = "the engine did not finish; does the card hold this project's bitstream?",
    };

    return (unsigned)status < sizeof texts / sizeof texts[0] ? texts[status] : "an unknown status";
}
