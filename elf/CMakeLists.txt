pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf zlib)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_path(IBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)

ra8_library(ra8_elf ra8_support PkgConfig::ELFUTILS ${IBERTY_LIBRARY})
target_include_directories(ra8_elf SYSTEM PRIVATE ${IBERTY_HEADERS})
# Without this, libiberty's headers declare a basename that differs from the C library's.
target_compile_definitions(ra8_elf PRIVATE HAVE_DECL_BASENAME=1)
