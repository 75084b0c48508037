/* Double precision: a chain of pendulums, integrated with the C library's functions, and a linear solver. */
#include "sizes.h"

#include <math.h>

enum { SIZE = 12 };

static double angles[SIZE], speeds[SIZE], matrix[SIZE][SIZE + 1];

static NOINLINE void swing(double step)
{
    for (int i = 0; i < SIZE; i++) {
        double stretch = angles[(i + 1) % SIZE] - angles[i];
        speeds[i] += step * (stretch / sqrt(1 + stretch * stretch) - 9.81 * sin(angles[i]));
        angles[i] += step * speeds[i];
    }
}

static NOINLINE double solve(void)
{
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column <= SIZE; column++)
            matrix[row][column] = angles[row] * speeds[column % SIZE] + (row == column ? 100 : 1);
    for (int pivot = 0; pivot < SIZE; pivot++)
        for (int row = pivot + 1; row < SIZE; row++) {
            double factor = matrix[row][pivot] / matrix[pivot][pivot];
            for (int column = pivot; column <= SIZE; column++)
                matrix[row][column] -= factor * matrix[pivot][column];
        }
    return matrix[SIZE - 1][SIZE] / matrix[SIZE - 1][SIZE - 1];
}

int main(void)
{
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
        angles[i] = 0.1 * (i + 1);
    for (int round = 0; round < ROUNDS; round++) {
        swing(0.001);
        sum += exp(solve());
    }
    print_hex((uint32_t)(fmod(sum, 1) * 0x1p32));
    return 0;
}
