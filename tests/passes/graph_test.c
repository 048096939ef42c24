/* The corners of folding, views and reordering, which random networks seldom reach. */
#include "tests/networks.h"

#define NET(width, height) "[net]\nwidth=" #width "\nheight=" #height "\nchannels=3\n"
#define CONV(activation)   "[convolutional]\nfilters=8\nsize=3\npad=1\nbatch_normalize=1\nactivation=" activation "\n"
#define POOL               "[maxpool]\nsize=2\nstride=2\n"
#define FROM_FIRST         "[route]\nlayers=0\n"

static void check(const char *cfg)
{
    check_against_reference(SUBJECT("-t", "host", "--threads", "1"), scratch_file("corner.cfg", cfg), NULL);
}

/* The gain brings whole windows below the dips. */
TEST(an_activation_that_dips_stays_before_its_pool)
{
    check(NET(12, 12) "[upsample]\nstride=1\nscale=8\n" CONV("swish") POOL FROM_FIRST CONV("mish")
              POOL FROM_FIRST CONV("hard_mish") POOL FROM_FIRST CONV("gelu") POOL "[route]\nlayers=2,5,8,11\n");
}

TEST(views_of_views_reach_the_right_pixels)
{
    /* Halves of one tensor at two zooms, side by side; and a crop of every other pixel. */
    check(NET(3, 3) CONV("leaky") "[route]\nlayers=0\ngroups=2\ngroup_id=0\n[upsample]\nstride=2\n"
                                  "[route]\nlayers=0\ngroups=2\ngroup_id=1\n"
                                  "[crop]\ncrop_width=2\ncrop_height=2\nnoadjust=1\n[upsample]\nstride=3\n"
                                  "[route]\nlayers=2,5\n");
    check(NET(12, 16) CONV("leaky") "[reorg3d]\nstride=2\n[crop]\ncrop_width=2\ncrop_height=2\nnoadjust=1\n");
}

/* Pools with unequal strides, and of several passes after an activation that moves behind them; a mean at the edges
 * of tiles; and a shortcut from a smaller layer, whose zeros are filled in before its pixels are copied. */
static void check_windows(const char *target)
{
    const char *cfg =
        scratch_file("windows.cfg", NET(40, 24) CONV("leaky") "[maxpool]\nsize=3\nstride_x=2\nstride_y=1\n"
                                                              "[local_avgpool]\nsize=3\nstride=1\n" POOL
                                                              "[upsample]\n[shortcut]\nfrom=-2\n");
    const char *pins =
        scratch_file("pins.json", "{\"groups\": [{\"layer\": 2, \"tile\": {\"rows\": 5, \"cols\": 6}}]}");

    check_against_reference(SUBJECT("-t", target, "--plan", pins), cfg, NULL);
}

TEST(odd_windows_match_on_every_target)
{
    for (const char *const *target = WORDS("c6678", "mlu370-s4", "kcu116", "host"); *target; target++)
        check_windows(*target);
}

TEST(the_fpga_adds_single_pixels_of_unlike_depths)
{
    check_against_reference(
        SUBJECT("-t", "kcu116", "--set", "units.engine_filters=4"),
        scratch_file("pixels.cfg", NET(2, 2) "[maxpool]\nsize=2\nstride=2\n" CONV("leaky") "[shortcut]\nfrom=-2\n"),
        NULL);
}
