# find_package(ASC): makes ASC a language that project() and enable_language() accept.
get_filename_component(ASCSIM_HOME "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

# For targets that the C++ compiler links, and that name the vendor's libraries.
link_directories("${ASCSIM_HOME}/lib64")

foreach(ascsim_folder IN ITEMS "${CMAKE_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(DIRECTORY "${ascsim_folder}" APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_LIST_DIR}/own_reports.cmake")
endforeach()

# A project's presets name the toolkit of the machine that generated it.
set(ASCEND_CANN_PACKAGE_PATH "${ASCSIM_HOME}")
include("${CMAKE_CURRENT_LIST_DIR}/npu_op/functions.cmake")

function(ascendc_compile_definitions target)
  target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories target)
  target_include_directories(${target} PRIVATE ${ARGN})
endfunction()

# Host and device code are compiled together, so both get every option.
function(ascendc_compile_options target)
  list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
  target_compile_options(${target} PRIVATE ${ARGN})
endfunction()
