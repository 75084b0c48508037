/* Tight scalar loops: a bitwise CRC, a sieve, a matrix product and an insertion sort. */
#include "sizes.h"

enum { BYTES = 4096, SIDE = 24, KEYS = 128 };

static uint8_t bytes[BYTES];
static int32_t left[SIDE][SIDE], right[SIDE][SIDE], product[SIDE][SIDE];
static uint32_t keys[KEYS];

static NOINLINE uint32_t crc32(uint32_t crc)
{
    for (int i = 0; i < BYTES / 4; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
    }
    return crc;
}

static NOINLINE uint32_t sieve(uint8_t mark)
{
    uint32_t primes = 0;
    for (int i = 2; i < BYTES; i++) {
        if (bytes[i] == mark)
            continue;
        primes++;
        for (int multiple = 2 * i; multiple < BYTES; multiple += i)
            bytes[multiple] = mark;
    }
    return primes;
}

static NOINLINE uint32_t multiply(uint32_t seed)
{
    left[seed % SIDE][seed / 256 % SIDE] = right[seed / 16 % SIDE][seed % SIDE] = (int32_t)(seed >> 22);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++) {
            int32_t sum = 0;
            for (int i = 0; i < SIDE; i++)
                sum += left[row][i] * right[i][column];
            product[row][column] = sum;
        }
    return (uint32_t)product[seed % SIDE][seed / 8 % SIDE];
}

static NOINLINE uint32_t sort(uint32_t key)
{
    for (int count = 0; count < KEYS; count++) {
        key = key * 1664525 + 1013904223;
        int place = count;
        for (; place && keys[place - 1] > key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
    return keys[KEYS / 2];
}

int main(void)
{
    uint32_t sum = 1;
    for (int round = 0; round < ROUNDS; round++) {
        sum = crc32(sum + sieve(round % 255 + 1));
        sum += multiply(sum) + sort(sum);
    }
    print_hex(sum);
    return 0;
}
