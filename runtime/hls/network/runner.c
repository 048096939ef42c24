/* Runs a network's groups on the card, and here those that its engine lacks. */
#define _POSIX_C_SOURCE 200809L

#include "runtime/hls/network/card.h"
#include "runtime/hls/network/model.h"
#include "runtime/hls/network/table.h"

#include <stdlib.h>

enum { PAGE = 4096, MOST_CARDS = 256 };

struct runner {
    struct rt_network network;
    const struct rt_model *model;
    struct rt_card *card;
    struct rt_frame frame;
    struct runner **list, *next; /* that it is in, once it has a card */
};

/* The networks that are open on each card. They share one opening of it, and each has its own part of DDR. */
static struct runner *open_networks[MOST_CARDS];

const char rt_machine_complaint[] =
    "the card holds another engine; load the bitstream that was built from this project";

enum rt_status rt_runner_create(const struct rt_model *model, int option, struct rt_network **network)
{
    const struct rt_outline *outline = &model->outline;
    const size_t input = rt_whole_units(outline->blob_bytes, PAGE);
    const size_t arena = input + rt_whole_units(rt_input_bytes(outline), PAGE);
    const size_t tiles = arena + rt_whole_units(outline->arena_bytes, PAGE);
    struct runner *runner = calloc(1, sizeof *runner);
    void *memory;

    (void)option;
    *network = (struct rt_network *)runner;
    if (!runner || posix_memalign(&memory, PAGE, tiles + rt_workspace_bytes(outline, model->tile_bytes)) != 0)
        return RT_ERROR_MEMORY;
    char *start = memory;

    memset(start + input, 0, tiles - input);
    runner->network = (struct rt_network){
        .outline = outline, .blob = start, .arena = start + arena, .input = (float *)(start + input)};
    runner->model = model;
    runner->frame = (struct rt_frame){start + input, start + arena, start, start + tiles};
    return RT_OK;
}

/* The page is cleared as the question is put, so that an earlier bitstream's answer cannot stand for this one's. */
static enum rt_status check_engine(struct rt_card *card)
{
    uint32_t page[RT_FIRST_ADDRESS / sizeof(uint32_t)] = {RT_ANSWER_ADDRESS / RT_BEAT_BYTES}, identity = 0;
    enum rt_status status = rt_card_write(card, RT_QUESTION_ADDRESS, page, sizeof page);

    if (status == RT_OK)
        status = rt_card_run(card, RT_QUESTION_ADDRESS, 1);
    if (status == RT_OK)
        status = rt_card_read(card, RT_ANSWER_ADDRESS, &identity, sizeof identity);
    return status == RT_OK && identity != rt_engine_identity ? RT_ERROR_MACHINE : status;
}

static enum rt_status join_card(struct runner *runner, int number)
{
    if (number >= MOST_CARDS)
        return RT_ERROR_ARGUMENT;
    for (const struct runner *other = open_networks[number]; other; other = other->next)
        if (other->model == runner->model)
            return RT_ERROR_BUSY;
    runner->list = &open_networks[number];
    runner->next = *runner->list;
    *runner->list = runner;
    if (!runner->next)
        return rt_card_open(number, &runner->card);
    runner->card = runner->next->card;
    return RT_OK;
}

enum rt_status rt_runner_start(struct rt_network *network, int option)
{
    struct runner *runner = (struct runner *)network;
    const struct rt_model *model = runner->model;
    enum rt_status status = join_card(runner, option);

    if (status == RT_OK)
        status = check_engine(runner->card);
    if (status == RT_OK)
        status = rt_card_write(runner->card, model->blob_address, network->blob, model->outline.blob_bytes);
    if (status == RT_OK && model->table_bytes > 0)
        status = rt_card_write(runner->card, model->table_address, model->table, model->table_bytes);
    return status;
}

void rt_runner_stop(struct rt_network *network)
{
    const struct runner *runner = (struct runner *)network;
    struct runner **place = runner->list;

    if (!place)
        return;
    while (*place != runner)
        place = &(*place)->next;
    *place = runner->next;
    if (!*runner->list)
        rt_card_close(runner->card);
}

void rt_runner_resize(struct rt_network *network, const struct rt_image *image)
{
    rt_resize(image, &network->placement, 0, network->outline->rows, network->input,
              (float *)((struct runner *)network)->frame.tiles);
}

static enum rt_status move_result(const struct runner *runner, const struct rt_group *group)
{
    const uint32_t address = runner->model->arena_address + group->result_offset;
    char *values = runner->frame.arena + group->result_offset;

    return group->run_on_host ? rt_card_write(runner->card, address, values, group->result_bytes)
                              : rt_card_read(runner->card, address, values, group->result_bytes);
}

enum rt_status rt_runner_run(struct rt_network *network, int group)
{
    const struct runner *runner = (struct runner *)network;
    const struct rt_model *model = runner->model;
    const struct rt_group *own = &model->groups[group];
    enum rt_status status = RT_OK;

    if (group == 0 && model->input_crosses)
        status = rt_card_write(runner->card, model->input_address, network->input,
                               (uint32_t)rt_input_bytes(&model->outline));
    if (own->run_on_host)
        own->run_on_host(&runner->frame, 0);
    else if (status == RT_OK)
        status = rt_card_run(runner->card, model->table_address + own->first_step, own->steps);
    return status == RT_OK && own->result_crosses ? move_result(runner, own) : status;
}

enum rt_status rt_runner_fetch(struct rt_network *network, int group)
{
    const struct runner *runner = (struct runner *)network;
    const struct rt_group *own = &runner->model->groups[group];

    return own->run_on_host || own->result_crosses ? RT_OK : move_result(runner, own);
}

/* The card has no caches. */
void rt_runner_warm_up(struct rt_network *network)
{
    (void)network;
}
