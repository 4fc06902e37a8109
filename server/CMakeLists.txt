
if(TARGET tripline)
  add_subdirectory(cli)
endif()
