/* The Lemke-Howson design of Du, Huang, Hou, Song and Song (2019), written to its description: a full tableau of floats
 * for each player, one path from the first label, and a pivot module that takes an entry of each half in a cycle. */
#include "ports.h"

enum { N = 64, LABELS = 2 * N, MOST_PIVOTS = 2000 };

/* Labels below N are the row player's. Each tableau has a half for each player's labels. */
static float halves[2][2][N][N], values[2][N], pivot_row[2][N], pivot_value;
static int basis[2][N];

static void initialisation(port &in, int side)
{
#pragma HLS inline off
    beat payoffs = in.read();

    for (unsigned n = 0; n < N * N; n++) {
#pragma HLS pipeline
        if (n % 8 == 0 && n > 0)
            payoffs = in.read();
        halves[!side][side][n / N][n % N] = float_in(payoffs, n % 8);
        halves[side][side][n / N][n % N] = n / N == n % N;
        values[side][n / N] = 1;
        basis[side][n / N] = side * N + n / N;
    }
}

static int ratio_test(int side, unsigned entering, float column[N])
{
#pragma HLS inline off
    float least = 1e30F;
    int row = 0;

    for (int i = 0; i < N; i++) {
#pragma HLS pipeline
        const float entry = halves[entering / N][side][i][entering % N], ratio = values[side][i] / entry;

        column[i] = entry;
        if (entry > 0 && ratio < least) {
            least = ratio;
            row = i;
        }
    }
    return row;
}

static void normalisation(int side, int row, float pivot)
{
#pragma HLS inline off
    for (int j = 0; j < N; j++) {
#pragma HLS pipeline
        for (int half = 0; half < 2; half++)
            pivot_row[half][j] = halves[half][side][row][j] / pivot;
    }
    pivot_value = values[side][row] / pivot;
}

static void pivot(int side, unsigned row, const float column[N])
{
#pragma HLS inline off
    for (unsigned n = 0; n < N * N; n++) {
#pragma HLS pipeline
#pragma HLS dependence variable = halves inter false
#pragma HLS dependence variable = values inter false
        const unsigned i = n / N, j = n % N;
        const float factor = column[i];

        for (int half = 0; half < 2; half++)
            halves[half][side][i][j] =
                i == row ? pivot_row[half][j] : halves[half][side][i][j] - factor * pivot_row[half][j];
        if (j == 0)
            values[side][i] = i == row ? pivot_value : values[side][i] - factor * pivot_value;
    }
}

/* Takes 1024 beats, and answers with the count of pivots. */
void top(port &h2c, port &c2h)
{
#pragma HLS interface axis port = h2c
#pragma HLS interface axis port = c2h
#pragma HLS array_partition variable = halves complete dim = 1
#pragma HLS array_partition variable = pivot_row complete dim = 1
    int entering = 0, side = 1, pivots = 0;
    float column[N];

    initialisation(h2c, 0);
    initialisation(h2c, 1);
    do {
        const int row = ratio_test(side, entering, column), leaving = basis[side][row];

        normalisation(side, row, column[row]);
        pivot(side, row, column);
        basis[side][row] = entering;
        entering = leaving;
        side = !side;
    } while (++pivots < MOST_PIVOTS && entering != 0);
    send(c2h, (float)pivots, true);
}
