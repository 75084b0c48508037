# Defines Unicorn::Unicorn. RA8_UNICORN names the prefix of a copy to link statically; otherwise it is the one
# that pkg-config finds.
set(RA8_UNICORN "" CACHE PATH "Prefix of a Unicorn to link statically, instead of the system's")

if(RA8_UNICORN)
  if(NOT EXISTS "${RA8_UNICORN}/lib/libunicorn.a")
    message(FATAL_ERROR "RA8_UNICORN: there is no ${RA8_UNICORN}/lib/libunicorn.a")
  endif()
  find_package(Threads REQUIRED)
  # The prefix may hold other packages' headers, which must not hide the system's.
  file(COPY "${RA8_UNICORN}/include/unicorn" DESTINATION "${PROJECT_BINARY_DIR}/unicorn-include")
  add_library(Unicorn::Unicorn STATIC IMPORTED)
  set_target_properties(Unicorn::Unicorn PROPERTIES
    IMPORTED_LOCATION "${RA8_UNICORN}/lib/libunicorn.a"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/unicorn-include"
    INTERFACE_LINK_LIBRARIES "Threads::Threads;m")
else()
  pkg_check_modules(UNICORN REQUIRED IMPORTED_TARGET unicorn>=2.0.1)
  add_library(Unicorn::Unicorn ALIAS PkgConfig::UNICORN)
endif()
