/* Call-heavy C library code: formatting, parsing, allocation, sorting and searching. */
#include "sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS = 48 };

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static NOINLINE char *make_record(uint32_t key)
{
    static const char *const kinds[] = {"pressure", "flow", "level", "temperature"};
    char line[64];
    int length = snprintf(line, sizeof line, "%lu,%s,%04lx", key % 100000, kinds[key >> 30], key >> 16);
    char *record = malloc(length + 1);
    CHECK(record);
    return memcpy(record, line, length + 1);
}

static NOINLINE uint32_t read_record(const char *record)
{
    return strtoul(record, NULL, 10) + strtoul(strrchr(record, ',') + 1, NULL, 16) + strlen(record);
}

int main(void)
{
    uint32_t key = 1, sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *records[RECORDS];
        for (int i = 0; i < RECORDS; i++)
            records[i] = make_record(key = key * 1664525 + 1013904223);
        char *wanted = records[0];
        qsort(records, RECORDS, sizeof *records, by_text);
        sum += (char **)bsearch(&wanted, records, RECORDS, sizeof *records, by_text) - records;
        for (int i = 0; i < RECORDS; i++) {
            sum = sum * 31 + read_record(records[i]);
            free(records[i]);
        }
    }
    print_hex(sum);
    return 0;
}
