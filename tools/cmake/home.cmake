# lib/ascsim holds all that user programs are built with. In the build folder it is made of links to the sources.
set(home ${PROJECT_BINARY_DIR}/lib/ascsim)

function(ascsim_link target name)
  get_filename_component(folder ${home}/${name} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${target} ${home}/${name} SYMBOLIC)
endfunction()

file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/sim/include ${PROJECT_SOURCE_DIR}/sim/include/*)
foreach(name IN LISTS headers)
  ascsim_link(${PROJECT_SOURCE_DIR}/sim/include/${name} include/${name})
endforeach()
ascsim_link(${PROJECT_SOURCE_DIR}/models include/models)
ascsim_link(${PROJECT_SOURCE_DIR}/kernels kernels)
file(MAKE_DIRECTORY ${home}/precompiled)

# The libraries that projects name on the vendor's toolkit are all our one runtime.
foreach(name ascendc_runtime ascendcl ascsim_runtime acl_rt ascend_dump c_sec error_manager graph graph_base mmpa
             msprofiler nnopbase platform profapi register runtime tiling_api unified_dlog ascendalog)
  ascsim_link(../../libascsim_runtime.so lib64/lib${name}.so)
endforeach()
# A program that links one of those asks the loader for the versioned name.
get_target_property(version ascsim_runtime SOVERSION)
ascsim_link(../../libascsim_runtime.so lib64/libascsim_runtime.so.${version})

include(${CMAKE_CURRENT_LIST_DIR}/forwarding.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kernel_headers.cmake)
configure_file(${CMAKE_CURRENT_LIST_DIR}/bisheng ${home}/bin/bisheng COPYONLY)
ascsim_link(bisheng bin/ccec)

# Other paths in the vendor's toolkit that projects and their scripts spell out.
set(platform ${CMAKE_SYSTEM_PROCESSOR}-linux)
ascsim_link(../include ${platform}/include)
ascsim_link(../lib64 ${platform}/lib64)
foreach(folder ${platform}/ccec_compiler compiler/ccec_compiler tools/ccec_compiler tools/bisheng_compiler)
  file(RELATIVE_PATH programs ${home}/${folder} ${home}/bin)
  ascsim_link(${programs} ${folder}/bin)
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/setenv.bash ${home}/bin/setenv.bash COPYONLY)
ascsim_link(bin/setenv.bash set_env.sh)

# In lib/ascsim/cmake, CMake would find the package in an installed prefix without being asked to.
ascsim_link(${CMAKE_CURRENT_LIST_DIR}/package share/cmake/ASC)

# Makes FILE, which projects expect in the vendor's toolkit, include our file of the same name.
function(ascsim_forward_module file)
  get_filename_component(folder ${home}/${file} DIRECTORY)
  get_filename_component(name ${file} NAME)
  file(RELATIVE_PATH path ${folder} ${home}/share/cmake/ASC/${name})
  file(CONFIGURE OUTPUT ${home}/${file} CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/${path}\")\n" @ONLY)
endfunction()
ascsim_forward_module(compiler/tikcpp/ascendc_kernel_cmake/ASCConfig.cmake)
ascsim_forward_module(compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascsim_forward_module(tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascsim_forward_module(tools/tikicpulib/lib/cmake/tikicpulibConfig.cmake)
ascsim_forward_module(share/cmake/tikicpulib/tikicpulibConfig.cmake)
