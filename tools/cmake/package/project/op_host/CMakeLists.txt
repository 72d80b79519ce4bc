file(GLOB host_files CONFIGURE_DEPENDS *.cpp)
npu_op_code_gen(SRC ${host_files} PACKAGE ${package_name} OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB api_files ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)

npu_op_library(cust_optiling TILING ${host_files})
npu_op_library(cust_opapi ACLNN ${api_files})
npu_op_package_add(${package_name} LIBRARY cust_optiling cust_opapi)
