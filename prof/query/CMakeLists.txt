pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
ra8_library(ra8_query ra8_model ra8_support PkgConfig::INIH m)
