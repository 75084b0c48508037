foreach(folder isa system core ra8 cli)
  add_subdirectory(${folder})
endforeach()
