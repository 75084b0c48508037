/* What has to be known about a kernel to name its threads. docs/threads-and-memory.md explains each field. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { KERNEL_ALTERNATIVES = 2, KERNEL_PRIORITY_SETTERS = 4 };

/* Lists hold the spellings of different versions; the first that the image has is used. */
struct kernel {
    const char *name;

    /* The variable that points to the running thread; or a struct, with its type and the member that does. */
    struct kernel_pointer {
        const char *variable, *type, *member;
    } current[KERNEL_ALTERNATIVES];

    /* The thread's struct and its members. Any member but `priority` may be absent from a build. */
    const char *thread_type;
    const char *thread_name[KERNEL_ALTERNATIVES];
    const char *priority[KERNEL_ALTERNATIVES];
    const char *stack_start, *stack_size;
    const char *saved_sp; /* set if the kernel saves a thread's registers on its stack */

    /* The idle thread: a variable that points to it, or one that is it. */
    const char *idle_pointer[KERNEL_ALTERNATIVES];
    const char *idle_thread[KERNEL_ALTERNATIVES];

    /* The function that prepares a new thread's stack, and its argument that points into that stack or, with
     * `builds_by_thread`, to the thread. Whichever thread had the stack before is gone. */
    const char *stack_builder;
    unsigned builder_argument;
    bool builds_by_thread;

    /* Functions that may change the thread in their first argument, which is NULL for the caller. */
    const char *name_setter;
    const char *priority_setters[KERNEL_PRIORITY_SETTERS];
};

const struct kernel *kernels_list(size_t *count);
