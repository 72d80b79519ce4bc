# find_package(tikicpulib): the targets tikicpulib::<chip>, for hosts that use ICPU_RUN_KF.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")

# Such projects build their kernels as C++, so C++ goes through the driver from here on.
set(CMAKE_CXX_COMPILER_LAUNCHER "${ASCSIM_HOME}/bin/bisheng" --compiler)

function(ascsim_add_cpu_target chip arch)
  if(TARGET tikicpulib::${chip})
    return()
  endif()
  add_library(tikicpulib::${chip} INTERFACE IMPORTED GLOBAL)
  target_compile_definitions(tikicpulib::${chip} INTERFACE ASCENDC_CPU_DEBUG=1 __CCE_KT_TEST__=1 __NPU_ARCH__=${arch})
  target_link_directories(tikicpulib::${chip} INTERFACE "${ASCSIM_HOME}/lib64")
  target_link_libraries(tikicpulib::${chip} INTERFACE ascsim_runtime
                        -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=bcmp,--wrap=memchr
                        -Wl,--wrap=strlen,--wrap=strnlen,--wrap=strcmp,--wrap=strncmp,--wrap=strcpy,--wrap=strncpy
                        -Wl,--wrap=qsort)
endfunction()

foreach(chip 910B1 910B2 910B3 910B4 950PR_9579 950PR_9589 950PR_9599)
  string(TOLOWER ${chip} lower)
  foreach(spelling Ascend${chip} ascend${chip} ascend${lower})
    if(chip MATCHES "^910")
      ascsim_add_cpu_target(${spelling} 2201)
    else()
      ascsim_add_cpu_target(${spelling} 3510)
    endif()
  endforeach()
endforeach()
