pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
ra8_library(ra8_chips ra8_core ra8_system ra8_probe ra8_elf ra8_support PkgConfig::INIH)
