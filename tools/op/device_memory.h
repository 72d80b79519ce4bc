// GM as the framework hands it out: padded as aclrtMalloc does it, and holding whatever was there before.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ascsim::op {

/// Everything here throws with a message for the user. `what` is such as "a tensor".
std::uint8_t* allocate(std::uint64_t bytes, const char* what);
/// The same, with garbage in it.
std::uint8_t* allocate_garbage(std::uint64_t bytes, const char* what);

std::uint8_t* upload(std::span<const std::byte> bytes);
void upload_to(std::uint8_t* device, std::span<const std::byte> bytes);
void download(const std::uint8_t* device, std::span<std::byte> bytes);

/// Whether the launch left each element of a tensor wholly or partly unwritten. Empty if it left none, or
/// the checks are off.
std::vector<bool> unwritten_elements(const std::uint8_t* device, std::size_t count,
                                     std::size_t element_bytes);

}  // namespace ascsim::op
