ra8_library(ra8_isa ra8_support m)
target_compile_options(ra8_isa PRIVATE -fno-math-errno)
# The handlers reach memory and the FPU's state through functions that ra8_system provides.
target_link_libraries(ra8_isa INTERFACE ra8_system)
# Flags that are stored as a vector are slow to load as words.
file(GLOB integer_handlers thumb/*.c)
set_source_files_properties(${integer_handlers} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
