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

# The Matmul object, and the old name of its namespace. Kernels without it use some of its names for their own types.
foreach(name lib/matmul_intf.h lib/matmul/matmul.h lib/matrix/matmul/matmul.h adv_api/matmul_intf.h adv_api/matmul/matmul.h
             lib/matmul/matmul_intf.h adv_api/matmul/matmul_intf.h matmul_intf.h)
  file(CONFIGURE OUTPUT ${home}/forwarding/${name} CONTENT
       "#include <kernel_operator.h>\n#include <ascsim/api/matmul/matmul.h>\nnamespace matmul = AscendC;\n")
endforeach()

foreach(part intf struct_intf utils)
  ascsim_forward(kernel_operator.h basic_api/reg_compute/kernel_reg_compute_${part}.h)
endforeach()

foreach(part atomic cache_ctrl misc scalar_compute sync sys_var vector_compute vector_datamove)
  ascsim_forward(c_api/asc_simd.h c_api/${part}/${part}.h)
endforeach()
foreach(part convert load store vector)
  ascsim_forward(c_api/asc_simd.h c_api/reg_compute/reg_${part}.h)
endforeach()

foreach(part asc_bf16 asc_fp16 asc_fp8 common_functions device_atomic_functions device_functions device_sync_functions
             device_types device_warp_functions math_functions)
  ascsim_forward(simt_api/asc_simt.h simt_api/${part}.h)
endforeach()
foreach(part "" atomic_ bessel_ cast_ cmp_ common_ math_ print_ transcendental_ warp_level_)
  ascsim_forward(kernel_operator.h simt_api/cpp/kernel_simt_${part}intf.h)
endforeach()

set(parts base_types basic_intf common cube_intf operator_dump_tensor_intf_impl struct_proposal struct_transpose struct_vdeq
          event log macros operator_intf reg struct_binary struct_brcb struct_data_copy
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

# The operator framework, and what the operator libraries share.
ascsim_forward(ascsim/framework/op_def.h register/op_def.h register/op_def_registry.h register/op_config_registry.h)
ascsim_forward(ascsim/framework/registry.h register/op_impl_registry.h register/op_impl_kernel_registry.h)
ascsim_forward(ascsim/framework/template_arguments.h ascendc/host_api/tiling/template_argument.h
               tiling/template_argument.h utils/tiling/template_argument.h)
ascsim_forward(platform/platform_infos_def.h platform/platform_info.h platform/platform_info_def.h)
ascsim_forward(graph/types.h graph/ge_error_codes.h ge/ge_api_error_codes.h)
ascsim_forward(graph/utils/type_utils.h graph/ascend_string.h)
ascsim_forward(ascsim/framework/slog.h base/err_msg.h)
ascsim_forward(ascsim/framework/log_modules.h slog.h toolchain/slog.h alog_pub.h base/alog_pub.h dlog_pub.h
               base/dlog_pub.h base/log_types.h)
ascsim_forward(ascsim/framework/rounding.h op_kernel/math_util.h op_kernel/platform_util.h
               op_common/op_kernel/math_util.h op_common/op_kernel/platform_util.h)
foreach(part compute_node_info continuous_vector extended_kernel_context infer_datatype_context infer_shape_context
             infer_shape_range_context kernel_run_context runtime_attrs shape storage_format storage_shape stride tensor
             tiling_context tiling_data tiling_parse_context)
  ascsim_forward(ascsim/framework/context.h exe_graph/runtime/${part}.h runtime/${part}.h)
endforeach()
ascsim_forward(ascsim/framework/log.h log/log.h log/ops_log.h op_common/log/log.h error/ops_error.h log/error_code.h
               op_common/log/error_code.h)
foreach(folder "" op_host/ op_common/op_host/)
  foreach(name util/const_util util/math_util util/platform_util util/shape_util infershape_broadcast_util
               infershape_elewise_util infershape_reduce_util tiling_base_util tiling_util)
    ascsim_forward(ascsim/framework/utilities.h ${folder}${name}.h)
  endforeach()
  ascsim_forward(ascsim/framework/log.h ${folder}util/opbase_export.h)
  ascsim_forward(ascsim/framework/host_numbers.h ${folder}util/bfloat16.h ${folder}util/fp16.h)
  ascsim_forward(ascsim/framework/tiling_steps.h ${folder}tiling_base.h ${folder}tiling_base_class.h)
endforeach()

# The high-level library has a header for each call, and one for its host side.
function(ascsim_forward_family family)
  foreach(call IN LISTS ARGN)
    ascsim_forward(kernel_operator.h lib/${family}/${call}.h adv_api/${family}/${call}.h)
    ascsim_forward(tiling/tiling_api.h lib/${family}/${call}_tiling.h adv_api/${family}/${call}_tiling.h
                   tiling/${family}/${call}_tiling.h)
  endforeach()
endfunction()
ascsim_forward_family(activation geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash
                      softmaxflashv2 softmaxflashv3 softmaxgrad swiglu swish)
ascsim_forward(tiling/tiling_api.h tiling/matrix/matmul_tiling.h tiling/matmul/matmul_tiling.h lib/matmul/matmul_tiling.h
               lib/matmul/bmm_tiling.h adv_api/matmul/matmul_tiling.h adv_api/matmul/bmm_tiling.h)
ascsim_forward_family(filter dropout)
ascsim_forward_family(index arithprogression)
ascsim_forward_family(math acos acosh asin asinh atan atanh axpy bitwise_and bitwise_not bitwise_or bitwise_xor
                      ceil clamp cos cosh cumsum digamma erf erfc exp floor fma fmod frac hypot is_finite is_inf
                      is_nan lgamma log logical_and logical_ands logical_not logical_or logical_ors logical_xor
                      philox power rint round sign sin sincos sinh tan tanh trunc where xor)
ascsim_forward_family(normalization batchnorm deepnorm groupnorm layernorm layernormgrad layernormgradbeta
                      normalize rmsnorm welfordfinalize)
ascsim_forward_family(pad broadcast pad kernel_operator_pad_intf)
ascsim_forward_family(quantization antiquantize ascend_antiquant ascend_dequant ascend_quant dequantize quantize)
ascsim_forward_family(reduce mean reduce reduce_xor_sum sum)
ascsim_forward_family(select selectwithbytesmask)
ascsim_forward_family(sort sort topk)
ascsim_forward_family(transpose confusion_transpose transdata)
ascsim_forward(tiling/tiling_api.h tiling/broadcast/broadcast_tiling.h tiling/sort/sort_tiling_intf.h)
