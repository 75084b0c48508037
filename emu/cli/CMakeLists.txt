ra8_library(ra8_emu_cli ra8_chips ra8_core ra8_probe ra8_store ra8_export)

add_executable(ra8emu main.c)
target_link_libraries(ra8emu PRIVATE ra8_emu_cli)
install(TARGETS ra8emu)
