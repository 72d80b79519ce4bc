# `ascsim env` makes this CMake's toolchain file. It chooses no tool, and acts on one kind of project alone: those
# of earlier toolkits, which carry their own copy of the vendor's build and never call find_package(ASC).
if(EXISTS "${CMAKE_SOURCE_DIR}/op_host" AND EXISTS "${CMAKE_SOURCE_DIR}/cmake/func.cmake")
  file(STRINGS "${CMAKE_SOURCE_DIR}/cmake/func.cmake" ascsim_own_build REGEX "^function *\\(opbuild")
  if(ascsim_own_build)
    set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/earlier_project.cmake")
  endif()
endif()
