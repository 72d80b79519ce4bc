#!/bin/sh
# A compiler launcher for an operator's host files: ascsim's driver, then CMake's compiler and its arguments.
# The files share C++ objects with the runtime, so the options at the end overrule the project's.
driver=$1
shift 2
exec "$driver" "$@" --host-prelude=ascsim/framework/host_prelude.h -O0 -std=gnu++17 -fvisibility=default \
  -U_GLIBCXX_USE_CXX11_ABI -U_FORTIFY_SOURCE
