file(GLOB_RECURSE parts CONFIGURE_DEPENDS *.js *.css *.html)
add_custom_command(
  OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${parts}
  COMMENT "Embedding the viewer")
add_library(ra8_viewer STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.c)
