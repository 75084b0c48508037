/* Vector loops for loops.c. Each is uint32_t loop(void *out, const void *in, uint32_t count). */
    .syntax unified
    .thumb
    .text

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

/* Adds 1 to each element, or 2 if it is negative, and returns the sum of the input. */
    .macro step_elements bits, letter
    vldr\letter\().u\bits q0, [r1], #16
    vaddva.s\bits r12, q0
    vpte.s\bits lt, q0, zr
    vaddt.i\bits q1, q0, r4
    vadde.i\bits q1, q0, r3
    vstr\letter\().\bits q1, [r0], #16
    .endm

    .macro enter
    push {r4, lr}
    movs r3, #1
    movs r4, #2
    mov r12, #0
    .endm

    .macro leave
    mov r0, r12
    pop {r4, pc}
    .endm

    .macro loops bits, letter
function while_loop_\bits
    enter
    wlstp.\bits lr, r2, 2f
1:  step_elements \bits, \letter
    letp lr, 1b
2:  leave

function do_loop_\bits
    enter
    dlstp.\bits lr, r2
1:  step_elements \bits, \letter
    letp lr, 1b
    leave

/* The same work with a predicate from VCTP, kept on the stack. */
function counted_loop_\bits
    enter
1:  vctp.\bits r2
    vstr p0, [sp, #-4]!
    vpsttt
    vldr\letter\()t.u\bits q0, [r1], #16
    vaddvat.s\bits r12, q0
    vcmpt.s\bits ge, q0, zr
    vadd.i\bits q1, q0, r3
    vpnot
    vpst
    vaddt.i\bits q1, q0, r4
    vldr p0, [sp], #4
    vpst
    vstr\letter\()t.\bits q1, [r0], #16
    subs r2, #128 / \bits
    bgt 1b
    leave
    .endm

    loops 8, b
    loops 16, h
    loops 32, w

function copy_doublewords
    push {lr}
    wlstp.64 lr, r2, 2f
1:  vldrw.u32 q0, [r1], #16
    vstrw.32 q0, [r0], #16
    letp lr, 1b
2:  pop {pc}

/* Spoils everything that an exception must give back, and leaves a loop unfinished. */
function spoil_vector_state
    push {lr}
    vpush {d8-d15}
    vmov.i8 q0, #0x5A
    vmov.i8 q1, #0xA5
    vmov.i8 q4, #0x33
    vcmp.i8 eq, q0, q1
    vqadd.s8 q2, q0, q0
    movs r0, #1
    dlstp.16 lr, r0
    vpop {d8-d15}
    pop {pc}
