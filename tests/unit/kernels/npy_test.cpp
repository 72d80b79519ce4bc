// Files that NumPy itself writes are tested in tests/programs/test_broadcast.py.
#include "kernels/common/npy.h"

#include <gtest/gtest.h>

#include <random>

namespace demo {
namespace {

std::string file_with(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

/// The shape and the bytes, or the error.
std::string read(std::string bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fmemopen(bytes.data(), bytes.size(), "rb"),
                                                             std::fclose);
  try {
    const Array array = npy::read(file.get());
    EXPECT_LT(array.bytes.size(), bytes.size());
    return describe(array.shape) + " " + std::string(array.bytes.begin(), array.bytes.end());
  } catch (const UsageError& error) {
    return error.what();
  }
}

const std::string kValid =
    file_with("{'descr': '>f2', 'fortran_order': True, 'shape': (2, 3), }\n", "aAbBcCdDeEfF");

TEST(Npy, BigEndianColumnsBecomeLittleEndianRows) { EXPECT_EQ(read(kValid), "2x3 AaCcEeBbDdFf"); }

TEST(Npy, ErrorsNameTheirCause) {
  const auto with = [](const std::string& descr, const std::string& shape) {
    return read(file_with("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", "abc"));
  };
  EXPECT_EQ(with("'|u1'", "(3L,)"), "3 abc");
  EXPECT_EQ(with("'|u1'", "(4,)"), "it ends inside its data");
  EXPECT_EQ(with("'|u1'", "(99999999999999999999,)"), "a number is too large");
  EXPECT_EQ(with("'|u1'", "(65536, 65536)"), "the shape 65536x65536 is over the limit of 2^28 elements");
  EXPECT_EQ(with("'|u1'", "(1,1,1,1,1,1,1,1,1)"), "the shape has rank 9, and the limit is 8");
  EXPECT_EQ(with("[('x', '<f4')]", "()"), "it holds records, not numbers");
  EXPECT_TRUE(with("'<f8'", "()").starts_with("its dtype is '<f8'"));
  EXPECT_EQ(read("PK\3\4 an archive"), "it is not a .npy file");
}

TEST(Npy, EveryTruncationIsRefused) {
  for (std::size_t size = 1; size < kValid.size(); ++size) {
    EXPECT_TRUE(read(kValid.substr(0, size)).starts_with("it ends inside")) << size;
  }
}

TEST(Npy, DamagedFilesGiveAnArrayOrOneLineOfText) {
  const std::string alphabet = "0123456789(),:'\"{}[]<>|fiuL- \n\xff";
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    std::string bytes = kValid;
    for (int edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % (bytes.size() - 12);
      const char letter =
          random() % 4 == 0 ? static_cast<char>(random()) : alphabet[random() % alphabet.size()];
      const std::size_t removed = random() % 4 != 0;
      bytes.replace(at, removed, random() % 4 != 0, letter);
    }
    const std::string result = read(bytes);
    const bool is_error = result.starts_with("it") || result.starts_with("the ") || result.starts_with("a ");
    accepted += !is_error;
    ASSERT_TRUE(!is_error || result.find('\n') == std::string::npos);
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, 5000);
}

}  // namespace
}  // namespace demo
