set(CMAKE_ASC_FLAGS_DEBUG_INIT "-O0 -g")
set(CMAKE_ASC_FLAGS_RELEASE_INIT "-O3 -DNDEBUG")
set(CMAKE_ASC_FLAGS_RELWITHDEBINFO_INIT "-O2 -g -DNDEBUG")
cmake_initialize_per_config_variable(CMAKE_ASC_FLAGS "Flags for the Ascend C compiler")

# These come before the flags, so that a target's own options win.
set(ascsim_options "")
if(CMAKE_ASC_ARCHITECTURES)
  string(APPEND ascsim_options " --npu-arch=${CMAKE_ASC_ARCHITECTURES}")
endif()
if(CMAKE_ASC_RUN_MODE)
  string(APPEND ascsim_options " --run-mode=${CMAKE_ASC_RUN_MODE}")
endif()
if(CMAKE_ASC_STANDARD)
  string(APPEND ascsim_options " -std=gnu++${CMAKE_ASC_STANDARD}")
endif()
if(CMAKE_ASC_ENABLE_SIMT)
  string(APPEND ascsim_options " --enable-simt")
endif()

# clangd reads these flags through compile_commands.json, and the driver passes over them. Their final `--` hides the
# vendor's options from clang.
set(ascsim_editor_flags "${CMAKE_BINARY_DIR}/CMakeFiles/asc.editor-flags")
string(REGEX MATCH "dav-[0-9]+" ascsim_arch "${CMAKE_ASC_ARCHITECTURES} ${CMAKE_ASC_FLAGS} dav-3510")
get_filename_component(ascsim_program "${CMAKE_CURRENT_LIST_DIR}/../../../bin/ascsim" ABSOLUTE)
execute_process(COMMAND "${ascsim_program}" env --compile-flags --arch ${ascsim_arch}
                OUTPUT_VARIABLE ascsim_flags ERROR_QUIET)
string(REGEX REPLACE "([^\n]+)" "\"\\1\"" ascsim_flags "${ascsim_flags}")
file(WRITE "${ascsim_editor_flags}" "${ascsim_flags}--\n")
include("${CMAKE_CURRENT_LIST_DIR}/editor_commands.cmake")

set(CMAKE_INCLUDE_FLAG_ASC -I)
set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
set(CMAKE_ASC_DEPFILE_FORMAT gcc)
set(CMAKE_ASC_DEPENDS_USE_COMPILER TRUE)
set(CMAKE_ASC_LINKER_WRAPPER_FLAG "-Wl,")
set(CMAKE_ASC_LINKER_WRAPPER_FLAG_SEP ",")
foreach(kind EXECUTABLE SHARED_LIBRARY)
  set(CMAKE_${kind}_RUNTIME_ASC_FLAG "-Wl,-rpath,")
  set(CMAKE_${kind}_RUNTIME_ASC_FLAG_SEP ":")
  set(CMAKE_${kind}_RPATH_LINK_ASC_FLAG "-Wl,-rpath-link,")
endforeach()
set(CMAKE_SHARED_LIBRARY_SONAME_ASC_FLAG "-Wl,-soname,")

set(CMAKE_ASC_COMPILE_OBJECT "<CMAKE_ASC_COMPILER> <DEFINES> <INCLUDES> \"@${ascsim_editor_flags}\"${ascsim_options} \
<FLAGS> -o <OBJECT> -c -x asc <SOURCE>")
set(CMAKE_ASC_LINK_EXECUTABLE "<CMAKE_ASC_COMPILER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_CREATE_SHARED_LIBRARY
    "<CMAKE_ASC_COMPILER> -shared <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_CREATE_SHARED_MODULE "<CMAKE_ASC_COMPILER> -shared <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_ARCHIVE_CREATE "<CMAKE_AR> qcs <TARGET> <OBJECTS>")
set(CMAKE_ASC_ARCHIVE_APPEND "<CMAKE_AR> qs <TARGET> <OBJECTS>")
set(CMAKE_ASC_ARCHIVE_FINISH "")
set(CMAKE_ASC_INFORMATION_LOADED 1)
