# Other names under which programs include parts of the API. Each becomes a one-line header.
function(ascsim_forward header)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${home}/forwarding/${name} CONTENT "#include <${header}>\n")
  endforeach()
endfunction()

ascsim_forward(tikicpulib.h cpu_debug_launch.h kern_fwk.h stub_def.h)
ascsim_forward(ascsim/launch_stub.h aclrtlaunch_triple_chevrons_func.h)
ascsim_forward(tiling/tiling_api.h adv_api/tiling_api.h)
ascsim_forward(platform/platform_ascendc.h utils/tiling/platform/platform_ascendc.h)
ascsim_forward(
  kernel_operator.h
  adv_api/kernel_api.h
  adv_api/kernel_tiling.h
  lib/matmul_intf.h
  lib/matrix/matmul/matmul.h
  micro_api/kernel_micro_intf.h
  reg_compute/kernel_reg_compute_intf.h
  utils/base/sys_constants.h
  utils/base/sys_macros.h
  utils/common_types.h
  utils/debug/asc_assert.h
  utils/debug/asc_dump.h
  utils/debug/asc_printf.h
  utils/debug/asc_time.h
  utils/std/algorithm.h
  utils/std/cmath.h
  utils/std/tuple.h
  utils/std/type_traits.h
  utils/std/utility.h)

set(parts basic_intf common event log macros operator_intf reg struct_binary struct_brcb struct_data_copy
          struct_gather struct_unary tensor tpipe type utils vec_intf)
foreach(family atomic block_sync cache common data_copy determine_compute_sync dump_tensor limits list_tensor
               proposal scalar set_atomic swap_mem sys_var utils vec_binary vec_binary_scalar vec_brcb vec_cmpsel
               vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter
               vec_ternary_scalar vec_transpose vec_unary vec_vconv vec_vpadding)
  list(APPEND parts operator_${family}_intf)
endforeach()
foreach(part IN LISTS parts)
  ascsim_forward(kernel_operator.h kernel_${part}.h basic_api/kernel_${part}.h)
endforeach()
foreach(family common data_copy reg_others sync vec_binary vec_reduce vec_unary)
  ascsim_forward(kernel_operator.h dav_c220/kernel_operator_${family}_impl.h
                 impl/dav_c220/kernel_operator_${family}_impl.h)
endforeach()
