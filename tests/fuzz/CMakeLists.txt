# One program holds every target. With RA8_FUZZ it is a libFuzzer; otherwise a seeded mutator drives it.
file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
add_executable(fuzzer ${sources})
target_link_libraries(fuzzer PRIVATE ra8_emu_cli ra8_prof_cli)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(RA8_FUZZ)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_sources(fuzzer PRIVATE mutator/main.c)
endif()

ra8_tests()
