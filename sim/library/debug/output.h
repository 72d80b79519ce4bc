// A kernel's standard output, kept in program order although a VF prints only when it executes.
#pragma once

#include <functional>
#include <string>

#include "models/vf/register_op.h"

namespace ascsim::api {

void emit(std::string text);

/// Inside a VF: prints what `text` returns when the VF executes.
void emit_later(const isa::Register* shown, std::function<std::string(const isa::Operands&)> text,
                const void* caller);

}  // namespace ascsim::api
