/* Five calls of `step`, each of which prints "tick". tests/cli counts these instructions by hand. */
    .syntax unified
    .thumb

    .section .vectors, "a"
    .word 0x20001000, Reset_Handler

    .text
    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

function Reset_Handler
    movs r4, #5
1:  bl step
    subs r4, #1
    bne 1b
    bl done
    .size Reset_Handler, . - Reset_Handler

function step
    movs r0, #4         /* SYS_WRITE0 */
    ldr r1, =message    /* the third line of step */
    bkpt 0xab
    bx lr
    .size step, . - step

function never_called
    bx lr
    .size never_called, . - never_called

function done
#if defined(SLEEP)
1:  wfi
    b 1b
#elif defined(WORK)
    ldr r1, =0x20000000
1:  ldr r0, [r1]
    eor r0, r0, r0, ror #7
    adds r0, #1
    str r0, [r1]
    b 1b
#elif defined(CHATTER)
1:  bl step
    b 1b
#else
    movs r0, #0x18      /* SYS_EXIT */
    ldr r1, =0x20026
    bkpt 0xab
#endif
    .size done, . - done

    .section .rodata
message:
    .asciz "tick\n"
