# More names under which kernels include the API. This file follows forwarding.cmake, and uses its function.

# The names that the high-level library's headers had in older toolkits.
function(ascsim_forward_old_names group)
  foreach(call IN LISTS ARGN)
    set(name ${group}/kernel_operator_${call}_intf.h)
    ascsim_forward(kernel_operator.h lib/${name} adv_api/${name} lib/${call}/kernel_operator_${call}_intf.h)
  endforeach()
endfunction()
ascsim_forward_old_names(activation geglu gelu logsoftmax reglu sigmoid silu simple_softmax softmax softmax_flash
                         softmax_flashv2 softmax_grad swiglu swish)
ascsim_forward_old_names(filter dropout)
ascsim_forward_old_names(index arithprogression)
ascsim_forward_old_names(math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh digamma erf erfc exp floor
                         frac lgamma log power round sign sin sinh tan tanh trunc xor)
ascsim_forward_old_names(normalization batchnorm deepnorm layernorm layernormgrad layernormgradbeta rmsnorm
                         welfordfinalize)
ascsim_forward_old_names(quantization antiquantize ascend_antiquant ascend_dequant ascend_quant dequantize quantize)
ascsim_forward_old_names(reduce mean sum)
ascsim_forward_old_names(select selectwithbytesmask)
ascsim_forward_old_names(sort topk)
ascsim_forward_old_names(transpose confusion_transpose)

# The vendor's compiler also searches the folders of the library and of its utilities.
ascsim_forward(kernel_operator.h pad/broadcast.h quantization/ascend_dequant.h quantization/ascend_dequant_utils.h
               kernel_pop_stack_buffer.h utils/init_global_memory.h)
foreach(part algorithm cmath tuple type_traits utility)
  ascsim_forward(kernel_operator.h std/${part}.h lib/std/${part}.h)
endforeach()

# The cube core.
ascsim_forward(kernel_operator.h lib/matrix/matmul/tiling.h kernel_operator_mm_intf.h kernel_operator_fixpipe_intf.h
               basic_api/kernel_operator_mm_intf.h basic_api/kernel_operator_fixpipe_intf.h adv_api/matmul/tiling.h)
