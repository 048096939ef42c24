/* A network's input: the image or raw tensor of `-i`, fitted as `--fit` or the cfg says, or else seeded noise. */
#ifndef COMPILER_FRAME_H
#define COMPILER_FRAME_H

#include "compiler/session.h"
#include "frontend/image.h"
#include "ir/manifest.h"
#include "runtime/resize.h"

struct frame {
    const float *input;            /* rows, then columns, then channels */
    struct rt_placement placement; /* where the image lies in it */
    struct image image;            /* it has no samples unless the input is one */
    struct rt_scene *windows;      /* with --fit windows, of which `input` is the first */
};

/* Of the manifest it reads `input` and `letterbox`. */
bool frame_read(const struct session *session, const struct manifest *manifest, struct frame *frame);

/* Takes the boxes of the window in `input`, and puts the next there. False after the last, which a frame
 * that is no window is too. */
bool frame_next_window(const struct frame *frame, const struct rt_detection *boxes, int count);

#endif
