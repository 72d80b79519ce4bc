set(CMAKE_ASC_COMPILER "${ASCSIM_HOME}/bin/bisheng" CACHE FILEPATH "The Ascend C compiler")
find_program(CMAKE_AR ar REQUIRED)
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
  set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
