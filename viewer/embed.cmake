# Joins page.html, the styles and the JavaScript modules into the C file OUTPUT.
# The modules end up in one scope, each after those it imports. So they use only `import { a, b } from '...'`
# and `export` before a declaration, and no two declare the same top-level name.
cmake_minimum_required(VERSION 3.22)

function(add_module path)
  get_property(added GLOBAL PROPERTY added)
  if(path IN_LIST added)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY added "${path}")

  file(READ "${path}" text)
  set(text "\n${text}")
  set(import "\nimport {[^}]*} from '([^']+)'")
  string(REGEX MATCHALL "${import}" imports "${text}")
  get_filename_component(folder "${path}" DIRECTORY)
  foreach(statement IN LISTS imports)
    string(REGEX REPLACE "${import}" "\\1" relative "${statement}")
    get_filename_component(imported "${relative}" ABSOLUTE BASE_DIR "${folder}")
    add_module("${imported}")
  endforeach()

  string(REGEX REPLACE "${import};" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  # Documentation comments that have lines to themselves.
  string(REGEX REPLACE "\n */\\*\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY script "${text}")
endfunction()

function(append_array name text)
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
  set(source "${source}const char ${name}[] = {${characters}0};\n" PARENT_SCOPE)
endfunction()

add_module("${CMAKE_CURRENT_LIST_DIR}/main.js")
get_property(script GLOBAL PROPERTY script)
file(READ "${CMAKE_CURRENT_LIST_DIR}/page.html" page)
while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${CMAKE_MATCH_1}" style)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" page "${page}")
endwhile()
string(REPLACE " src=\"main.js\">" ">${script}" page "${page}")

string(FIND "${page}" "@DATA@" at)
string(SUBSTRING "${page}" 0 ${at} before)
math(EXPR at "${at} + 6")
string(SUBSTRING "${page}" ${at} -1 after)

set(source "#include \"viewer/page.h\"\n")
append_array(viewer_page_before_data "${before}")
append_array(viewer_page_after_data "${after}")
file(WRITE "${OUTPUT}" "${source}")
