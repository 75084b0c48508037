ra8_library(ra8_probe ra8_record ra8_elf)
target_link_libraries(ra8_probe PRIVATE iberty)
