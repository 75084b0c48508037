pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
ra8_library(ra8_store ra8_model PkgConfig::SQLITE)
