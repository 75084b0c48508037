"""One case for each kind of fault that fuzzing has found."""

import unittest

from harness import Text, build, emulate


class Firmware(unittest.TestCase):
    def test_condition_15_in_a_stacked_it_state_always_holds(self):
        """No IT instruction can give it. The architecture's ConditionHolds treats it as it does 14."""
        image = build(Text("main.c", r"""
            #include "runtime.h"
            __attribute__((naked)) void SVC_Handler(void)
            {
                __asm volatile("ldr r0, [sp, #28]\n orr r0, #0xF800\n str r0, [sp, #28]\n bx lr");
            }
            __attribute__((naked)) int main(void)
            {
                __asm volatile("movs r0, #1\n svc 0\n adds r0, #41\n bx lr");
            }"""))
        for engine in "host", "unicorn":
            emulate(image, "--engine", engine, status=42)

    def test_a_jump_to_address_zero_is_taken(self):
        """Address 0 is also what an unset pointer or register holds."""
        image = build(Text("main.c", r"""
            #include "runtime.h"
            __attribute__((naked)) NOINLINE int jump_to(uint32_t address)
            {
                __asm volatile("mov pc, r0\n movs r0, #7\n bx lr");
            }
            void HardFault_Handler(void)
            {
                finish(42); /* after running through the empty ITCM */
            }
            int main(void)
            {
                return jump_to(0);
            }"""), layout="ra8")
        for engine in "host", "unicorn":
            emulate(image, "--engine", engine, status=42, PROFILE=None)
