/* Functions that are kept, inlined, cloned and discarded. Comments mark the lines that tests look for. */
#include <stddef.h>
#include <stdint.h>

volatile uint32_t sink;
uint32_t table[8];

struct task {
    char tag;
    union {
        struct {
            uint8_t locked;
            int8_t priority;
        };
        uint16_t both;
    };
    const char *label;
    struct {
        uint32_t start, size;
    } stacks[2];
    char name[12];
    unsigned flag : 1;
};
typedef struct task task_t;
task_t volatile the_task;

static inline __attribute__((always_inline)) void inner(uint32_t value)
{
    sink = value * 3; /* in inner */
}

static inline __attribute__((always_inline)) void outer(uint32_t value)
{
    sink = value;
    inner(value + 1);
}

void discarded_first(void)
{
    for (uint32_t i = 0; i < sink; i++)
        outer(table[i % 8] * i); /* discarded */
}

__attribute__((noinline, section(".itcm"))) void fast(void)
{
    sink = sink + 7; /* in fast */
    inner(sink);
}

void discarded_second(void)
{
    outer(sink);
    outer(sink + 5);
}

__attribute__((noinline)) static void helper(void)
{
    outer(sink);

    outer(sink >> 1); /* second outer */
}

void other(void);

int main(void)
{
    the_task.priority = 1;
    for (uint32_t i = 0; i < sink; i++)
        table[i % 8] += sink; /* loop body */
    helper();
    other();
    fast();
    return 0;
}
