/* What the host asks of the card. card.c does it through XDMA's Linux driver, and the test bench in memory. */
#ifndef RT_CARD_H
#define RT_CARD_H

#include "runtime/host/network/rt.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct rt_card;

/* Nobody else can open the card until it is closed, which it must be even if this fails. */
enum rt_status rt_card_open(int number, struct rt_card **card);
/* Takes NULL too. */
void rt_card_close(struct rt_card *card);

/* Addresses are in the card's DDR. */
enum rt_status rt_card_write(struct rt_card *card, uint32_t address, const void *data, uint32_t bytes);
enum rt_status rt_card_read(struct rt_card *card, uint32_t address, void *data, uint32_t bytes);
/* Runs `count` steps of the table from `address`, and waits for them. */
enum rt_status rt_card_run(struct rt_card *card, uint32_t address, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
