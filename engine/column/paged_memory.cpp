#include "column/paged_memory.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "column/error.h"
#include "column/spill_file.h"

namespace kote {
namespace {

constexpr std::chrono::milliseconds kTrimInterval{10};
constexpr size_t kMaxResidentGrowth = size_t{48} << 20;

/// Of all the files that the process has mapped.
size_t resident_file_bytes() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages >> pages;
  return pages * static_cast<size_t>(sysconf(_SC_PAGESIZE));
}

/// While there are mappings, a thread keeps handing their pages over to the system's file cache,
/// where they no longer count as the process's and are the first to be written out.
class PagedMappings {
 public:
  static PagedMappings& instance() {
    static PagedMappings* mappings = [] {
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] {
                       instance().is_trimming_ = false;
                       instance().mutex_.unlock();
                     });
      return new PagedMappings;
    }();
    return *mappings;
  }

  void add(Block block) {
    const std::scoped_lock lock(mutex_);
    if (!is_trimming_) std::thread([this] { trim(); }).detach();
    is_trimming_ = true;
    sizes_.emplace(block.data, block.capacity);
  }

  void forget(Block block) {
    const std::scoped_lock lock(mutex_);
    sizes_.erase(block.data);
  }

 private:
  void trim() {
    for (size_t least = resident_file_bytes();;) {
      std::this_thread::sleep_for(kTrimInterval);
      const size_t resident = resident_file_bytes();
      const std::scoped_lock lock(mutex_);
      is_trimming_ = !sizes_.empty();
      if (!is_trimming_) return;
      least = std::min(least, resident);
      if (resident < least + kMaxResidentGrowth) continue;
      for (const auto& [data, size] : sizes_) madvise(data, size, MADV_DONTNEED);
      least = resident_file_bytes();
    }
  }

  std::mutex mutex_;
  std::unordered_map<void*, size_t> sizes_;
  bool is_trimming_ = false;
};

}  // namespace

Block take_paged(size_t bytes) {
  const size_t size = round_up(bytes, static_cast<size_t>(sysconf(_SC_PAGESIZE)));
  const Block block{SpillFile().map(size), size};
  try {
    PagedMappings::instance().add(block);
  } catch (...) {
    munmap(block.data, block.capacity);
    throw;
  }
  return block;
}

void return_paged(Block block) noexcept {
  PagedMappings::instance().forget(block);
  munmap(block.data, block.capacity);
}

void detach_from_file(Block block) {
  PagedMappings::instance().forget(block);
  std::vector<char> saved(std::min(kHugePage, block.capacity));
  for (size_t done = 0; done < block.capacity; done += saved.size()) {
    char* piece = static_cast<char*>(block.data) + done;
    const size_t size = std::min(saved.size(), block.capacity - done);
    std::memcpy(saved.data(), piece, size);
    if (mmap(piece, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        MAP_FAILED) {
      fail_to_allocate(block.capacity);
    }
    std::memcpy(piece, saved.data(), size);
  }
}

}  // namespace kote
