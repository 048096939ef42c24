/* Runs a network for tilec, through the project's API alone. HEADER and PREFIX are the project's. */
#include HEADER

#include <stdlib.h>

#define JOIN(prefix, name)     prefix##_##name
#define EXPANDED(prefix, name) JOIN(prefix, name)
#define API(name)              EXPANDED(PREFIX, name)

enum { MOST_DETECTIONS = 1 << 18 };

/* run_network.c has these. */
int __run_request(int *id, int *groups, float *threshold, float *nms);
void __run_input(float *values, int rows, int cols, int channels);
int __run_lap(int group);
void __run_observe(int group, const void *arena);
void __run_output(int index, const float *values);
void __run_detections(const void *items, int count, int truncated);

static int run_groups(struct API(network) * network, int groups)
{
    int status = 0;

    for (int group = 0; status == 0 && group < groups; group++) {
        status = API(run_group)(network, group);
        if (status == 0 && __run_lap(group) && (status = API(fetch_result)(network, group)) == 0)
            __run_observe(group, API(arena)(network));
    }
    return status;
}

int main(int argc, char **argv)
{
    struct API(candidates) found = {.capacity = MOST_DETECTIONS};
    struct API(network) * network;
    float threshold, nms;
    int id, groups;
    const int tests_itself = __run_request(&id, &groups, &threshold, &nms);

    (void)argc, (void)argv;
    found.items = malloc(MOST_DETECTIONS * sizeof *found.items);
    int status = API(open)(id, "weights.bin", 0, &network);

    if (status == 0) {
        const struct API(tensor) input = API(input)(network);

        __run_input(input.values, input.rows, input.cols, input.channels);
        if (tests_itself)
            API(self_test)(network, stdout);
        else
            status = run_groups(network, groups);
    }
    if (status == 0)
        status = API(detect)(network, threshold, nms, &found);
    if (status != 0) {
        fprintf(stderr, "%s\n", API(status_text)(status));
        free(found.items);
        return EXIT_FAILURE;
    }
    for (int index = 0; API(output)(network, index).values; index++)
        __run_output(index, API(output)(network, index).values);
    __run_detections(found.items, found.count, found.truncated);
    free(found.items);
    API(close)(network);
    return EXIT_SUCCESS;
}
