function(add_tiling_modules)
  target_compile_definitions(${HOST_NAME}_tiling_obj PRIVATE MOST_BLOCKS=4 $<$<BOOL:${ENABLE_TEST}>:UNDER_TEST>)
endfunction()
