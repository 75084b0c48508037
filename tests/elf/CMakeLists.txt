add_executable(elf_inspect inspect/main.c)
target_link_libraries(elf_inspect PRIVATE ra8_elf)
set_target_properties(elf_inspect PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

ra8_tests(ra8_elf)
