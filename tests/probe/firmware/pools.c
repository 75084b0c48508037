/* Allocators with the names of the kernels' own, stacked on each other as applications stack them. */
#include "runtime.h"

#include <stddef.h>

typedef struct TX_BLOCK_POOL_STRUCT {
    char *memory;
    unsigned tx_block_pool_block_size;
} block_pool;

static char arena[1024];
static size_t used;
static uint32_t network_pool, audio_pool;
static block_pool packets;
void *volatile kept[4];

NOINLINE static void *take(size_t size)
{
    if (size > sizeof arena - used)
        return NULL;
    used += size;
    return arena + used - size;
}

NOINLINE void *pvPortMalloc(size_t size)
{
    void *block = take(size);
    if (size == 11) { /* an interrupt that allocates in the middle of this call */
        REG32(0xE000ED04) = 1u << 28;
        __asm volatile("dsb\n isb" ::: "memory");
    }
    return block;
}

NOINLINE void vPortFree(void *block)
{
    kept[3] = block;
}

NOINLINE void *malloc(size_t size)
{
    return pvPortMalloc(size);
}

NOINLINE void free(void *block)
{
    vPortFree(block);
}

NOINLINE unsigned _tx_byte_allocate(void *pool, void **block, size_t size)
{
    kept[3] = pool;
    void *taken = take(size);
    if (taken)
        *block = taken;
    return taken ? 0 : 0x10;
}

NOINLINE unsigned _txe_byte_allocate(void *pool, void **block, size_t size)
{
    return pool ? _tx_byte_allocate(pool, block, size) : 2;
}

NOINLINE void _tx_byte_release(void *block)
{
    kept[3] = block;
}

NOINLINE unsigned _tx_block_allocate(block_pool *pool, void **block)
{
    *block = pool->memory;
    return 0;
}

NOINLINE void _tx_block_release(void *block)
{
    kept[3] = block;
}

void PendSV_Handler(void)
{
    kept[1] = pvPortMalloc(5);
}

int main(void)
{
    kept[0] = malloc(11);
    free(kept[0]);
    void *block = NULL;
    _txe_byte_allocate(&network_pool, &block, 40);
    _txe_byte_allocate(&network_pool, &block, 4000);
    _tx_byte_release(block);
    _txe_byte_allocate(&audio_pool, &block, 96);
    packets = (block_pool){block, 32};
    _tx_block_allocate(&packets, &block);
    _tx_block_release(block);
    return 0;
}
