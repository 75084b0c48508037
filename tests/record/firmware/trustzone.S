/* Secure code calls Non-secure code on a stack of its own, which calls back through a gateway three times. */
    .syntax unified
    .thumb

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    /* r3 is SAU_CTRL. `kind` is 1 for Non-secure and 3 for Non-secure callable. */
    .macro region number, first, end, kind
    movs r0, #\number
    str r0, [r3, #8]
    ldr r0, =\first
    str r0, [r3, #12]
    ldr r0, =\end - 32 + \kind
    str r0, [r3, #16]
    .endm

    .text
function main
    push {r4, lr}
    ldr r3, =0xE000EDD0
    region 0, .Lnon_secure, .Lgateways, 1
    region 1, .Lgateways, .Lend, 3
    region 2, .Lstack, .Lstack_top, 1
    movs r0, #1
    str r0, [r3]
    dsb
    isb
    ldr r0, =.Lstack_top
    msr msp_ns, r0
    ldr r0, =application
    bic r0, r0, #1
    blxns r0
    bl helper
    movs r0, #0
    pop {r4, pc}
    .ltorg

function service
    push {r4, lr}
    bl helper
    pop {r4, lr}
    bxns lr

function helper
    bx lr

    .balign 32
.Lnon_secure:
function application
    push {r4, lr}
    movs r4, #3
1:  bl gateway
    subs r4, #1
    bne 1b
    pop {r4, pc}

    .balign 32
.Lgateways:
function gateway
    sg
    b.w service
    .balign 32
.Lend:

    .bss
    .balign 32
.Lstack:
    .space 256
.Lstack_top:
