// Test hosts include this and call nothing of it. ascsim has no aclop calls, which need the graph compiler.
#pragma once

#include "acl/acl.h"
