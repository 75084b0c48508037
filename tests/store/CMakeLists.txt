add_compile_definitions(TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
ra8_tests(ra8_store)
