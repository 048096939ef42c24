/* Loops written to the descriptions in public synthesis reports. MHZ picks those that were reported at one clock. */
#include "ports.h"

#define PROBE static __attribute__((noinline)) void

static float a[32][32], q[32][32], r[32][32], total;
static double rows[15][80], sums[80], products[2][80], square[16][16];

PROBE divide_column(int k, float by)
{
    for (int i = 0; i < 32; i++) { // vector by scalar
#pragma HLS pipeline
        q[i][k] = a[i][k] / by;
    }
}

PROBE add_squares(int k)
{
    float sum = 0;

    for (int i = 0; i < 32; i++) { // sum of squares
#pragma HLS pipeline
        sum += a[i][k] * a[i][k];
    }
    total = sum;
}

PROBE project(int k)
{
    for (int j = k + 1; j < 32; j++) { // dot product and update
#pragma HLS pipeline
        float dot = 0;

        for (int i = 0; i < 32; i++)
            dot += q[i][k] * a[i][j];
        r[k][j] = dot;
        for (int i = 0; i < 32; i++)
            a[i][j] -= q[i][k] * dot;
    }
}

PROBE subtract_means(int k, double first, double second)
{
    for (int j = 0; j < 80; j++) { // subtract in place
#pragma HLS pipeline
#pragma HLS dependence variable = rows inter false
        rows[k][j] -= first;
        rows[k + 1][j] -= second;
    }
}

PROBE scale_and_sum(int k, double by)
{
    for (int j = 0; j < 80; j++) { // scale and sum
#pragma HLS pipeline
        sums[j] += rows[k][j] * by;
    }
}

PROBE multiply_rows(int k, int other)
{
    for (int j = 0; j < 80; j++) { // dot products
#pragma HLS pipeline
#pragma HLS dependence variable = products inter false
        for (int n = 0; n < 2; n++)
            products[n][j] += rows[k][j] * rows[other + n][j];
    }
}

PROBE set_identity(void)
{
    for (int n = 0, i = 0, j = 0; n < 256; n++, i += j == 15, j = j == 15 ? 0 : j + 1) { // initialisation
#pragma HLS pipeline
        square[i][j] = i == j;
    }
}

PROBE convolve(void)
{
    static float window[16][12], weights[16][12], results[12];
#pragma HLS array_partition variable = window complete dim = 1
#pragma HLS array_partition variable = weights complete dim = 1

    for (int c = 0; c < 12; c++) { // 4x4 convolution
#pragma HLS pipeline
        float sum = total;

        for (int n = 0; n < 16; n++)
            sum += window[n][c] * weights[n][c];
        results[c] = sum;
    }
}

PROBE mix_channels(port &in)
{
    static float weights[12][4], results[12];
    float outputs[12] = {};
#pragma HLS array_partition variable = weights complete dim = 1
#pragma HLS array_partition variable = outputs complete
#pragma HLS array_partition variable = results complete

    for (int c = 0; c < 4; c++) { // 1x1 convolution
#pragma HLS pipeline
        const float value = float_in(in.read(), 0);

        for (int n = 0; n < 12; n++)
            outputs[n] += value * weights[n][c];
    }
    for (int n = 0; n < 12; n++) {
#pragma HLS unroll
        results[n] = outputs[n];
    }
}

PROBE slide_window(port &in)
{
    static float weights[9], results[10];
#pragma HLS array_partition variable = weights complete

    for (int x = 0; x < 10; x++) { // 3x3 window
#pragma HLS pipeline
        float sum = total;

        for (int column = 0; column < 3; column++) {
            const beat values = in.read();

            for (int row = 0; row < 3; row++)
                sum += float_in(values, row) * weights[3 * column + row];
        }
        results[x] = sum;
    }
}

PROBE take_input(port &in, float *queue)
{
    for (int n = 0; n < 784; n++) { // stream to FIFO
#pragma HLS pipeline
        queue[n] = float_in(in.read(), 0);
    }
}

PROBE keep_input(const float *queue)
{
    static float kept[784];

    for (int n = 0; n < 784; n++) {
#pragma HLS pipeline
        kept[n] = queue[n];
    }
}

PROBE load_input(port &in)
{
#pragma HLS dataflow
    float queue[784];
#pragma HLS stream variable = queue depth = 2

    take_input(in, queue);
    keep_input(queue);
}

/* Takes 1024 beats, whatever the clock. */
void top(port &h2c, port &c2h)
{
#pragma HLS interface axis port = h2c
#pragma HLS interface axis port = c2h
    const int k = (int)float_in(h2c.read(), 0);

    if (MHZ == 200) {
        divide_column(k, 2);
        add_squares(k);
        project(k);
    } else if (MHZ == 300) {
        subtract_means(k, 1, 2);
        scale_and_sum(k, 3);
        multiply_rows(k, k + 1);
        set_identity();
    } else {
        convolve();
        mix_channels(h2c);
        slide_window(h2c);
        load_input(h2c);
    }
    for (int n = MHZ == 100 ? 1 + 4 + 30 + 784 : 1; n < 1024; n++)
        h2c.read();
    send(c2h, total, true);
}
