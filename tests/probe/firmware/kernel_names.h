/* Dresses the test kernel in the names that each real kernel gives its data and functions. */
#pragma once

#include <stdint.h>

#if defined(AS_THREADX)
typedef struct TX_THREAD_STRUCT {
    uint32_t id, runs;
    uint32_t *tx_thread_stack_ptr, *tx_thread_stack_start;
    uint32_t tx_thread_stack_size;
    const char *tx_thread_name;
    unsigned tx_thread_priority;
} thread;
thread *_tx_thread_current_ptr, idle_storage;
#define CURRENT _tx_thread_current_ptr
#define IDLE idle_storage
#define SAVED_SP tx_thread_stack_ptr
#define PRIORITY tx_thread_priority
#define DESCRIBE(t, text, stack, size)                                                                       \
    ((t)->tx_thread_name = (text), (t)->tx_thread_stack_start = (stack), (t)->tx_thread_stack_size = (size))
#define BUILD_STACK(t, top, entry) _tx_thread_stack_build(t, top, entry)
#define SET_PRIORITY _tx_thread_priority_change

#elif defined(AS_ZEPHYR)
typedef struct k_thread {
    struct {
        void *queue;
        union {
            struct {
                int8_t prio;
                uint8_t locked;
            };
            uint16_t both;
        };
    } base;
    uint32_t *psp;
    char name[32];
    struct {
        uintptr_t start, size;
    } stack_info;
} thread;
struct z_kernel {
    struct {
        uint32_t nested;
        thread *current;
    } cpus[1];
} _kernel;
thread z_idle_threads[1];
#define CURRENT _kernel.cpus[0].current
#define IDLE z_idle_threads[0]
#define SAVED_SP psp
#define PRIORITY base.prio
#define DESCRIBE(t, text, stack, bytes)                                                                      \
    (strcpy((t)->name, text), (t)->stack_info.start = (uintptr_t)(stack), (t)->stack_info.size = (bytes))
#define BUILD_STACK(t, top, entry) arch_new_thread(t, entry, top)
#define SET_PRIORITY z_impl_k_thread_priority_set

#elif defined(AS_RT_THREAD)
typedef struct rt_thread {
    struct {
        char name[6]; /* "sensor" and "logger" fill it, with no terminator */
        uint8_t type;
    } parent;
    uint32_t *sp, *stack_addr;
    uint32_t stack_size;
    uint8_t current_priority;
} thread;
thread *rt_current_thread, idle_thread[1];
#define CURRENT rt_current_thread
#define IDLE idle_thread[0]
#define SAVED_SP sp
#define PRIORITY current_priority
#define DESCRIBE(t, text, stack, size)                                                                       \
    (strncpy((t)->parent.name, text, 6), (t)->parent.type = '!', (t)->stack_addr = (stack),                  \
     (t)->stack_size = (size))
#define BUILD_STACK(t, top, entry) rt_hw_stack_init(entry, t, top)
#define SET_PRIORITY rt_thread_control

#else
typedef struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    uint32_t lists[10];
    unsigned long uxPriority;
    uint32_t *pxStack;
    char pcTaskName[16];
} thread;
thread *pxCurrentTCB, idle_storage, *xIdleTaskHandle = &idle_storage;
#define CURRENT pxCurrentTCB
#define IDLE idle_storage
#define SAVED_SP pxTopOfStack
#define PRIORITY uxPriority
#define DESCRIBE(t, text, stack, size) (strcpy((t)->pcTaskName, text), (t)->pxStack = (stack))
#define BUILD_STACK(t, top, entry) pxPortInitialiseStack(top, entry, t)
#define SET_PRIORITY vTaskPrioritySet
#endif
