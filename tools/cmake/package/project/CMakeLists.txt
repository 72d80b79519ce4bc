cmake_minimum_required(VERSION 3.20)
project(opp)
find_package(ASC REQUIRED)

set(package_name ${vendor_name})
npu_op_package(${package_name} TYPE RUN)
add_subdirectory(op_host)
add_subdirectory(op_kernel)
