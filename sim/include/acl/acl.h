// The host runtime, ACL.
#pragma once

#include "acl/acl_base.h"
#include "acl/acl_mdl.h"
#include "acl/acl_rt.h"
#include "acl/acl_tensor_desc.h"

extern "C" {
/// Optional, as on a chip. The configuration file is not read.
aclError aclInit(const char* configPath);
aclError aclFinalize();
/// The calling thread's last error since it last asked, or null.
const char* aclGetRecentErrMsg();
}
