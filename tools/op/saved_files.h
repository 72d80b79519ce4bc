// The files that an operator's run reads, and those that it saves.
#pragma once

#include "tools/op/plan.h"

namespace ascsim::op {

/// "y", or "y.2" for a tensor of a list.
std::string label_of(const Argument& argument, std::size_t member);

/// Empty for an input that has a file already.
fs::path input_file(const Description& description, const Argument& input, std::size_t member,
                    const fs::path& folder);
/// Where an input goes if the kernel changes it, though it is no output.
fs::path changed_file(const Argument& input, std::size_t member, const fs::path& folder);
fs::path output_file(const Description& description, const Argument& output, std::size_t member,
                     const fs::path& folder);

std::vector<fs::path> files_in_use(const Description& description);

/// Removes the tensors that earlier runs saved in `folder`, except those that the description uses.
void remove_saved_tensors(const Description& description, const fs::path& folder);
/// Throws if saving a tensor would replace a file that is in use or is the user's.
void make_way_for_tensors(const Description& description, const Plan& plan, const fs::path& folder);

}  // namespace ascsim::op
