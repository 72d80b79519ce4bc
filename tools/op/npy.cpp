#include "tools/op/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>

#include "traces/files/npy.h"

namespace ascsim::op {
namespace {

constexpr std::string_view kSignature = traces::kNpySignature;

void fill(std::FILE* file, void* to, std::size_t bytes, const char* part) {
  if (bytes != 0 && std::fread(to, bytes, 1, file) != 1) {
    throw std::runtime_error(std::ferror(file) != 0 ? std::strerror(errno)
                                                    : fmt::format("it ends inside its {}", part));
  }
}

/// The text of a Python dictionary, from which tokens are taken off the front.
class Dictionary {
 public:
  explicit Dictionary(std::string_view text) : size_(text.size()), rest_(text) {}

  bool takes(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    const bool is_next = rest_.starts_with(token);
    if (is_next) rest_.remove_prefix(token.size());
    return is_next;
  }

  void require(bool holds) const {
    if (!holds)
      throw std::runtime_error(fmt::format("its header is malformed at character {}", size_ - rest_.size()));
  }

  /// After an item of a list, whose last comma is optional.
  bool closes(std::string_view bracket) {
    const bool has_comma = takes(",");
    const bool closed = takes(bracket);
    require(has_comma || closed);
    return closed;
  }

  std::string quoted() {
    constexpr std::size_t kLongest = 31;
    const bool is_double = takes("\"");
    require(is_double || takes("'"));
    const std::string_view text = rest_.substr(0, rest_.find(is_double ? '"' : '\''));
    require(text.size() < rest_.size() && text.size() <= kLongest &&
            std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }));
    rest_.remove_prefix(text.size() + 1);
    return std::string(text);
  }

  Shape tuple() {
    require(takes("("));
    Shape extents;
    for (bool closed = takes(")"); !closed; closed = closes(")")) {
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), extents.emplace_back());
      if (error == std::errc::result_out_of_range) throw std::runtime_error("a number is too large");
      require(error == std::errc() && extents.back() >= 0);
      rest_ = {end, rest_.end()};
      takes("L");  // as Python 2 wrote it
    }
    return extents;
  }

 private:
  std::size_t size_;
  std::string_view rest_;
};

NpyHeader parse(Dictionary text) {
  NpyHeader header;
  std::set<std::string> keys;
  text.require(text.takes("{"));
  for (bool closed = text.takes("}"); !closed; closed = text.closes("}")) {
    const std::string key = *keys.insert(text.quoted()).first;
    text.require(text.takes(":"));
    if (key == "shape") {
      header.shape = text.tuple();
    } else if (key == "fortran_order") {
      header.fortran_order = text.takes("True");
      text.require(header.fortran_order || text.takes("False"));
    } else {
      text.require(key == "descr");
      if (text.takes("[")) throw std::runtime_error("it holds records, not numbers");
      header.descr = text.quoted();
    }
  }
  if (keys.size() != 3) throw std::runtime_error("its header lacks descr, fortran_order or shape");
  return header;
}

void to_row_major(Array& array) {
  const std::vector<std::uint8_t> stored = array.bytes;
  const std::size_t size = array.type->bytes();
  for (std::size_t to = 0, count = array.count(); to < count; ++to) {
    // The same digits, read from the other end.
    std::size_t from = 0;
    std::size_t rest = to;
    for (auto extent = array.shape.rbegin(); extent != array.shape.rend(); rest /= *extent++)
      from = from * *extent + rest % *extent;
    std::memcpy(&array.bytes[to * size], &stored[from * size], size);
  }
}

}  // namespace

NpyHeader read_npy_header(std::FILE* file) {
  std::string lead(kSignature.size() + 2, '\0');
  fill(file, lead.data(), lead.size(), "signature");
  if (!lead.starts_with(kSignature)) throw std::runtime_error("it is not a .npy file");
  const int major = static_cast<unsigned char>(lead[kSignature.size()]);
  if (major < 1 || major > 3)
    throw std::runtime_error(fmt::format("it has format version {}, not 1 to 3", major));
  std::uint32_t bytes = 0;
  fill(file, &bytes, major == 1 ? 2 : 4, "header");
  if (bytes > 1 << 20) throw std::runtime_error("its header is over the limit of 1 MiB");
  std::string dictionary(bytes, ' ');
  fill(file, dictionary.data(), bytes, "header");
  return parse(Dictionary(dictionary));
}

void read_npy_data(std::FILE* file, const NpyHeader& header, Array& array) {
  fill(file, array.bytes.data(), array.bytes.size(), "data");
  if (header.descr.starts_with('>')) {
    for (auto part = array.bytes.begin(); part != array.bytes.end(); part += array.part_bytes)
      std::reverse(part, part + array.part_bytes);
  }
  if (header.fortran_order) to_row_major(array);
}

}  // namespace ascsim::op
