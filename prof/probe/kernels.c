#include "prof/probe/kernels.h"

#include "support/alloc.h"

static const struct kernel kernels[] = {
    {
        .name = "FreeRTOS",
        .current = {{.variable = "pxCurrentTCB"}},
        .thread_type = "tskTaskControlBlock",
        .thread_name = {"pcTaskName"},
        .priority = {"uxPriority"},
        .stack_start = "pxStack",
        .saved_sp = "pxTopOfStack",
        .idle_pointer = {"xIdleTaskHandles", "xIdleTaskHandle"},
        .stack_builder = "pxPortInitialiseStack",
        .priority_setters = {"vTaskPrioritySet", "xTaskPriorityInherit", "xTaskPriorityDisinherit",
                             "vTaskPriorityDisinheritAfterTimeout"},
    },
    {
        .name = "ThreadX",
        .current = {{.variable = "_tx_thread_current_ptr"}},
        .thread_type = "TX_THREAD_STRUCT",
        .thread_name = {"tx_thread_name"},
        .priority = {"tx_thread_priority"},
        .stack_start = "tx_thread_stack_start",
        .stack_size = "tx_thread_stack_size",
        .saved_sp = "tx_thread_stack_ptr",
        .stack_builder = "_tx_thread_stack_build",
        .builds_by_thread = true,
        .priority_setters = {"_tx_thread_priority_change", "_tx_mutex_priority_change"},
    },
    {
        .name = "Zephyr",
        .current = {{"_kernel", "z_kernel", "cpus.current"}},
        .thread_type = "k_thread",
        .thread_name = {"name"},
        .priority = {"base.prio"},
        .stack_start = "stack_info.start",
        .stack_size = "stack_info.size",
        .idle_thread = {"z_idle_threads"},
        .stack_builder = "arch_new_thread",
        .builder_argument = 2,
        .name_setter = "z_impl_k_thread_name_set",
        .priority_setters = {"z_impl_k_thread_priority_set", "z_thread_prio_set", "z_set_prio"},
    },
    {
        .name = "RT-Thread",
        .current = {{.variable = "rt_current_thread"}, {"_cpu", "rt_cpu", "current_thread"}},
        .thread_type = "rt_thread",
        .thread_name = {"parent.name", "name"},
        .priority = {"current_priority", "sched_thread_ctx.sched_thread_priv.current_priority"},
        .stack_start = "stack_addr",
        .stack_size = "stack_size",
        .saved_sp = "sp",
        .idle_thread = {"idle_thread", "idle"},
        .stack_builder = "rt_hw_stack_init",
        .builder_argument = 2,
        .priority_setters = {"rt_thread_control"},
    },
};

const struct kernel *kernels_list(size_t *count)
{
    *count = COUNT_OF(kernels);
    return kernels;
}
