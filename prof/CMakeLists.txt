foreach(folder model probe record store query export cli)
  add_subdirectory(${folder})
endforeach()
