# What operator projects and their test hosts expect in the vendor's toolkit.
foreach(name acl_op_compiler exe_graph metadef opapi opp_registry ops_base rt2_registry)
  ascsim_link(../../libascsim_runtime.so lib64/lib${name}.so)
endforeach()
ascsim_link(../../libascsim_op.so lib64/libascsim_op.so)
ascsim_link(../lib64 ${platform}/devlib)
ascsim_link(../include runtime/include)
ascsim_link(../lib64 runtime/lib64)

foreach(name msopgen opbuild)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/command.sh ${home}/bin/${name} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${home}/compiler/version.info CONTENT "Version=ascsim-${PROJECT_VERSION}\n")
ascsim_link(../../bin python/site-packages/bin)
configure_file(${CMAKE_CURRENT_LIST_DIR}/preset_parse.py
               ${home}/tools/tikcpp/ascendc_kernel_cmake/fwk_modules/util/preset_parse.py COPYONLY)
