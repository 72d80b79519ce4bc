// NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "array.h"

namespace demo {
namespace npy {

inline constexpr char kMagic[] = "\x93NUMPY";
inline constexpr size_t kMagicBytes = 6;
inline constexpr size_t kMaxHeaderBytes = 1 << 20;

struct Header {
  std::string descr;
  bool fortran_order = false;
  Shape shape;
};

/// The header is a Python dictionary with three keys.
class HeaderParser {
 public:
  explicit HeaderParser(std::string text) : text_(std::move(text)) {}

  Header parse() {
    Header header;
    unsigned seen = 0;
    expect("{");
    list("}", [&] {
      const std::string key = string();
      expect(":");
      if (key == "descr") {
        if (accept("[")) throw UsageError("it holds records, not numbers");
        header.descr = string();
        seen |= 1;
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
        seen |= 2;
      } else if (key == "shape") {
        header.shape = shape();
        seen |= 4;
      } else {
        fail();
      }
    });
    if (seen != 7) throw UsageError("its header lacks descr, fortran_order or shape");
    return header;
  }

 private:
  [[noreturn]] void fail() const {
    throw UsageError("its header is malformed at character " + std::to_string(at_));
  }

  bool accept(const char* token) {
    while (at_ < text_.size() && (text_[at_] == ' ' || text_[at_] == '\t' || text_[at_] == '\n')) ++at_;
    const size_t length = std::strlen(token);
    if (text_.compare(at_, length, token) != 0) return false;
    at_ += length;
    return true;
  }

  void expect(const char* token) {
    if (!accept(token)) fail();
  }

  template <class Item>
  void list(const char* close, Item item) {
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string string() {
    if (!accept("\"")) expect("'");
    const char quote = text_[at_ - 1];
    std::string value;
    for (; at_ < text_.size() && text_[at_] >= ' ' && text_[at_] <= '~' && value.size() < 32; ++at_) {
      if (text_[at_] == quote) {
        ++at_;
        return value;
      }
      value += text_[at_];
    }
    fail();
  }

  Shape shape() {
    Shape extents;
    expect("(");
    list(")", [&] {
      extents.push_back(read_number(text_, at_));
      if (extents.back() < 0) fail();
      accept("L");  // as Python 2 wrote it
    });
    return extents;
  }

  std::string text_;
  size_t at_ = 0;
};

inline Type type_of(const std::string& descr) {
  const std::string code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const TypeInfo& type : kTypes) {
    if (code == type.npy_code) return static_cast<Type>(&type - kTypes);
  }
  throw UsageError("its dtype is '" + descr + "'; convert it with astype to float32, float16, int8 or uint8");
}

inline void take(std::FILE* file, void* to, size_t bytes, const char* part) {
  if (bytes == 0 || std::fread(to, 1, bytes, file) == bytes) return;
  throw UsageError(std::ferror(file) != 0 ? std::strerror(errno) : std::string("it ends inside its ") + part);
}

inline Header read_header(std::FILE* file) {
  char start[kMagicBytes + 2];
  take(file, start, sizeof start, "signature");
  if (std::memcmp(start, kMagic, kMagicBytes) != 0) throw UsageError("it is not a .npy file");
  const int version = static_cast<unsigned char>(start[kMagicBytes]);
  if (version < 1 || version > 3)
    throw UsageError("it has format version " + std::to_string(version) + ", not 1 to 3");

  uint32_t length = 0;
  take(file, &length, version == 1 ? 2 : 4, "header");
  if (length > kMaxHeaderBytes) throw UsageError("its header is over the limit of 1 MiB");
  std::string text(length, ' ');
  take(file, text.data(), length, "header");
  return HeaderParser(text).parse();
}

/// Fills `bytes` in row-major order and little-endian, as the chip and the host are. An element of `size`
/// bytes is made of numbers of `part_size`.
inline void read_data(std::FILE* file, const Header& header, size_t size, size_t part_size,
                      std::vector<uint8_t>& bytes) {
  take(file, bytes.data(), bytes.size(), "data");
  for (size_t at = 0; header.descr[0] == '>' && at < bytes.size(); at += part_size) {
    for (size_t i = 0; i < part_size / 2; ++i) std::swap(bytes[at + i], bytes[at + part_size - 1 - i]);
  }
  if (!header.fortran_order) return;
  Shape strides;
  auto stride = static_cast<int64_t>(size);
  for (const int64_t extent : header.shape) strides.push_back(std::exchange(stride, stride * extent));
  const std::vector<uint8_t> column_major = bytes;
  Walk source(header.shape, strides);
  for (size_t at = 0; at < bytes.size(); at += size)
    std::memcpy(&bytes[at], &column_major[source.next()], size);
}

inline Array read(std::FILE* file) {
  const Header header = read_header(file);
  Array array(type_of(header.descr), header.shape);
  read_data(file, header, info(array.type).size, info(array.type).size, array.bytes);
  return array;
}

/// All that comes before the data.
inline std::string header_for(const char* code, const Shape& shape) {
  std::string header = std::string("{'descr': '<") + code + "', 'fortran_order': False, 'shape': (" +
                       to_string(shape, ", ") + (shape.size() == 1 ? ",)}" : ")}");
  // The data starts on a multiple of 64 bytes.
  header.append(63 - (kMagicBytes + 4 + header.size()) % 64, ' ') += '\n';
  return kMagic + std::string{1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)} +
         header;
}

inline bool write(std::FILE* file, const Array& array) {
  const std::string header = header_for(info(array.type).npy_code, array.shape);
  return std::fwrite(header.data(), header.size(), 1, file) == 1 &&
         (array.count == 0 || std::fwrite(array.bytes.data(), array.bytes.size(), 1, file) == 1);
}

}  // namespace npy

inline Array load_npy(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  try {
    if (!file) throw UsageError(std::strerror(errno));
    return npy::read(file.get());
  } catch (const UsageError& error) {
    throw UsageError("cannot read " + path + ": " + error.what());
  }
}

/// Replaces the file whole, or leaves it as it was.
inline void save_npy(const std::string& path, const Array& array) {
  const std::string partial = path + ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  const bool written = file != nullptr && npy::write(file, array);
  if (file != nullptr && std::fclose(file) == 0 && written && std::rename(partial.c_str(), path.c_str()) == 0)
    return;
  const std::string reason = std::strerror(errno);
  if (file != nullptr) std::remove(partial.c_str());
  throw UsageError("cannot write " + path + ": " + reason);
}

}  // namespace demo
