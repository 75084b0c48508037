pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)
ra8_library(ra8_core ra8_system ra8_isa ra8_record ra8_elf PkgConfig::CAPSTONE Unicorn::Unicorn)
# Counters and registers that are stored as words and loaded as a vector stall every block.
target_compile_options(ra8_core PRIVATE -fno-tree-slp-vectorize)
