/* void run_trial(struct state *state, uint32_t code): loads every register, runs the code, and saves them. */
    .syntax unified
    .thumb
    .text
    .global run_trial, leave_trial
    .thumb_func
run_trial:
    push {r0, r4-r11, lr}
    vpush {s16-s31}
    push {r1}
    vldmia r0!, {s0-s31}
    ldmia r0!, {r1-r3}
    vmsr fpscr, r1
    vmsr vpr, r2
    msr apsr_nzcvq, r3
    ldmia r0, {r0-r12, lr}
    pop {pc}

    .thumb_func
leave_trial:
    push {r0}
    ldr r0, [sp, #68]
    vstmia r0!, {s0-s31}
    add r0, #16
    stmia r0, {r1-r12, lr}
    vmrs r1, fpscr
    vmrs r2, vpr
    bic r2, #0xFF000000 /* reserved: QEMU keeps what is written there */
    mrs r3, apsr
    pop {r4}
    stmdb r0, {r1-r4}
    mov r1, #0x40000 /* no tail predication */
    vmsr fpscr, r1
    movs r1, #0
    vmsr vpr, r1
    vpop {s16-s31}
    pop {r0, r4-r11, pc}
