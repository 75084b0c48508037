pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Registers the current folder's tests: each test_*.c is a cmocka program, linked with the folder's other
# C files and the libraries named, and each test_*.py is a unittest module that drives the built programs.
function(ra8_tests)
  get_filename_component(group ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB fixtures CONFIGURE_DEPENDS *.c)
  list(FILTER fixtures EXCLUDE REGEX "/test_[^/]*$")
  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${group}_${name} ${source} ${fixtures})
    set_target_properties(${group}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${group}_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${group}/${name} COMMAND ${group}_${name})
    set_tests_properties(${group}/${name} PROPERTIES LABELS unit)
  endforeach()
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(source ${scripts})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${group}/${name}.py COMMAND Python3::Interpreter -B -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${group}/${name}.py PROPERTIES LABELS end-to-end ENVIRONMENT
      "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests;RA8_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  endforeach()
endfunction()

file(GLOB test_lists CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
foreach(list_file ${test_lists})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
