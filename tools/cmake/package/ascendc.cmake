# The vendor's older way to build kernels: ascendc_library(), with a launch header for each kernel.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  target_include_directories(host_intf_pub INTERFACE "${ASCSIM_HOME}/include")
  target_link_directories(host_intf_pub INTERFACE "${ASCSIM_HOME}/lib64")
  target_link_libraries(host_intf_pub INTERFACE ascsim_runtime)
  target_compile_features(host_intf_pub INTERFACE cxx_std_17)
endif()

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;SHARED" "" "")
  set(sources "")
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()
  if(arg_SHARED)
    add_library(${target} SHARED ${sources})
  else()
    add_library(${target} STATIC ${sources})
  endif()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
  if(SOC_VERSION)
    target_compile_options(${target} PRIVATE --npu-soc=${SOC_VERSION})
  endif()

  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  set(defines "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  add_custom_command(
    OUTPUT "${headers}.stamp"
    COMMAND "${CMAKE_ASC_COMPILER}" "--launch-stubs=${headers}" "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>"
            "$<$<BOOL:${defines}>:-D$<JOIN:${defines},;-D>>" "-I$<JOIN:${includes},;-I>" -x asc ${sources}
    COMMAND "${CMAKE_COMMAND}" -E touch "${headers}.stamp"
    DEPENDS ${sources}
    COMMENT "Generating the launch headers of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}_launch_headers DEPENDS "${headers}.stamp")
  add_dependencies(${target} ${target}_launch_headers)
  target_include_directories(${target} PUBLIC "${headers}")
  target_link_libraries(${target} INTERFACE host_intf_pub)

  install(TARGETS ${target} LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_fatbin_library target)
  message(FATAL_ERROR "ascendc_fatbin_library makes a binary for a chip; with ascsim, use ascendc_library")
endfunction()
