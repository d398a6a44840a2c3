#include "io/stored/segment_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "io/file.h"
#include "io/stored/checksum.h"

namespace kote::stored {
namespace {

size_t count_blocks(size_t size) {
  return (size + SegmentFile::kBlockSize - 1) / SegmentFile::kBlockSize;
}

uint64_t checksum_of_block(std::span<const uint8_t> bytes, size_t block) {
  const auto rest = bytes.subspan(block * SegmentFile::kBlockSize);
  return checksum(rest.first(std::min(rest.size(), SegmentFile::kBlockSize)));
}

}  // namespace

SegmentFile::SegmentFile(std::string path, size_t size, std::vector<uint64_t> checksums)
    : path_(std::move(path)),
      size_(size),
      checksums_(std::move(checksums)),
      is_sound_(checksums_.size()) {
  if (size == 0 || checksums_.size() != count_blocks(size)) damaged("its checksums do not fit it");
  const int descriptor = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  const bool is_open = descriptor >= 0 && ::fstat(descriptor, &status) == 0;
  void* mapped = is_open ? ::mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  const int error = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (mapped == MAP_FAILED) {
    if (error == ENOENT) fail<SourceError>("the segment ", path_, " is missing");
    fail<SourceError>("cannot read the segment ", path_, ": ",
                      std::generic_category().message(error));
  }
  if (static_cast<size_t>(status.st_size) != size) {
    ::munmap(mapped, size);
    damaged(join_text("it has ", status.st_size, " bytes instead of ", size));
  }
  data_ = static_cast<const uint8_t*>(mapped);
  inode_ = status.st_ino;
  modified_ = modified_at(status);
}

SegmentFile::~SegmentFile() { ::munmap(const_cast<uint8_t*>(data_), size_); }

std::vector<uint64_t> SegmentFile::checksums_of(std::span<const uint8_t> bytes) {
  std::vector<uint64_t> sums(count_blocks(bytes.size()));
  for (size_t block = 0; block < sums.size(); ++block)
    sums[block] = checksum_of_block(bytes, block);
  return sums;
}

const uint8_t* SegmentFile::checked(size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset) damaged("a value lies outside it");
  for (size_t block = offset / kBlockSize; block < count_blocks(offset + size); ++block) {
    if (is_sound_[block].load(std::memory_order_relaxed)) continue;
    if (checksum_of_block({data_, size_}, block) != checksums_[block])
      damaged(join_text("the block at byte ", block * kBlockSize, " fails its checksum"));
    is_sound_[block].store(true, std::memory_order_relaxed);
  }
  return data_ + offset;
}

bool SegmentFile::is_checked(size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset) return false;
  for (size_t block = offset / kBlockSize; block < count_blocks(offset + size); ++block) {
    if (!is_sound_[block].load(std::memory_order_relaxed)) return false;
  }
  return true;
}

int64_t SegmentFile::look_again() const {
  // Once compaction has removed its name, nothing can change the file.
  if (struct stat status{}; ::stat(path_.c_str(), &status) == 0 && status.st_ino == inode_) {
    if (static_cast<size_t>(status.st_size) != size_)
      damaged(join_text("it has ", status.st_size, " bytes instead of ", size_));
    if (modified_ != modified_at(status)) {
      for (std::atomic<bool>& is_sound : is_sound_) is_sound = false;
      modified_ = modified_at(status);
    }
  }
  // No scan needs Arrow's header and footer, but a file without them is not the one written.
  checked(0, 1);
  checked(size_ - 1, 1);
  return modified_;
}

void SegmentFile::damaged(const std::string& how) const {
  fail<SourceError>("the segment ", path_, " is damaged: ", how);
}

}  // namespace kote::stored
