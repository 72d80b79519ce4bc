#pragma once

#include "aclnn/acl_meta.h"

extern "C" {
/// Optional. The configuration file is not read.
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize();
}
