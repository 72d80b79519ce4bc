#include "traces/profile/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace ascsim::traces {

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ScratchFile::write(std::uint64_t offset, const void* from, std::size_t bytes) {
  if (error_ != 0) return;
  if (descriptor_ < 0) {
    std::string path = folder_ + "/.spool-XXXXXX";
    descriptor_ = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) {
      error_ = errno;
      return;
    }
    unlink(path.c_str());
  }
  const ssize_t written = pwrite(descriptor_, from, bytes, static_cast<off_t>(offset));
  if (written != static_cast<ssize_t>(bytes)) error_ = written < 0 ? errno : ENOSPC;
}

void ScratchFile::read(std::uint64_t offset, void* to, std::size_t bytes) const {
  if (error_ == 0 && pread(descriptor_, to, bytes, static_cast<off_t>(offset)) == static_cast<ssize_t>(bytes))
    return;
  throw std::system_error(error_ != 0 ? error_ : EIO, std::generic_category(),
                          "cannot keep the record of the run in " + folder_);
}

}  // namespace ascsim::traces
