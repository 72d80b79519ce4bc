add_modules_sources(OPTYPE twice ACLNNTYPE aclnn DEPENDENCIES row_utils)
