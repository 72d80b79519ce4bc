set(UNITS "ascend950")
set(FOLDERS "arch35")
add_modules_sources(OPTYPE pick ACLNNTYPE aclnn COMPUTE_UNIT ${UNITS} TILING_DIR ${FOLDERS})
add_kernel_sources(KERNEL_SRC pick_rows.cpp COMPUTE_UNITS ascend950)
