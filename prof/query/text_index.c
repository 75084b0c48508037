#include "prof/query/text_index.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word)
{
    unsigned __int128 product = (unsigned __int128)(hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t hash_of(const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (; *text; text++)
            word = word << 8 | (uint8_t)*text;
        return mix(hash, word);
    }
    const char *last = text + length - sizeof word;
    for (; text < last; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&word, last, sizeof word);
    return mix(hash, word);
}

uint32_t text_index_number(struct text_index *index, const char *text)
{
    /* A text whose hash is another's takes the next. */
    for (uint64_t hash = hash_of(text);; hash++) {
        uint32_t number = pair_index_number(&index->hashes, (uint32_t)(hash >> 32), (uint32_t)hash);
        if (number == index->texts.count)
            *ARRAY_PUSH(index->texts) = text;
        if (strcmp(index->texts.items[number], text) == 0)
            return number;
    }
}

void text_index_free(struct text_index *index)
{
    free((void *)index->texts.items);
    pair_index_free(&index->hashes);
    *index = (struct text_index){0};
}
