pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)
ra8_library(ra8_core ra8_system ra8_isa ra8_record ra8_elf PkgConfig::CAPSTONE Unicorn::Unicorn)
