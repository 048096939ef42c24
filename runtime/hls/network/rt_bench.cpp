/* The test bench: each network's self-test, through the real host code, on a card that is an array and rt_top. */
#include "rt_top.h"
#include "runtime/hls/network/card.h"

#include <cstring>
#include <vector>

struct rt_card {
    std::vector<rt_beat> ddr = std::vector<rt_beat>(RT_DDR_BEATS);
};

rt_status rt_card_open(int, rt_card **card)
{
    *card = new rt_card;
    return RT_OK;
}

void rt_card_close(rt_card *card)
{
    delete card;
}

rt_status rt_card_write(rt_card *card, uint32_t address, const void *data, uint32_t bytes)
{
    std::memcpy(reinterpret_cast<char *>(card->ddr.data()) + address, data, bytes);
    return RT_OK;
}

rt_status rt_card_read(rt_card *card, uint32_t address, void *data, uint32_t bytes)
{
    std::memcpy(data, reinterpret_cast<char *>(card->ddr.data()) + address, bytes);
    return RT_OK;
}

rt_status rt_card_run(rt_card *card, uint32_t address, uint32_t count)
{
    rt_beat *ddr = card->ddr.data();

    rt_top(ddr, ddr, ddr, ddr, address / RT_BEAT_BYTES, count);
    return RT_OK;
}

int main()
{
    for (int id = 0; id < RT_NETWORK_COUNT; id++) {
        rt_network *network;
        const rt_status status = rt_open(id, "weights.bin", 0, &network);
        const bool passed = status == RT_OK && rt_self_test(network, stdout);

        rt_close(network);
        if (!passed) {
            printf("network %d failed: %s\n", id, status == RT_OK ? "wrong results" : rt_status_text(status));
            return 1;
        }
    }
    return 0;
}
