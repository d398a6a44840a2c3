#include "column/spill_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <system_error>

#include "column/error.h"

namespace kote {
namespace {

std::atomic<size_t> spilled_total = 0;

struct ChosenFolder {
  std::mutex mutex;
  std::string path;
};

ChosenFolder& chosen_folder() {
  static auto* chosen = new ChosenFolder;
  return *chosen;
}

bool is_held_in_memory([[maybe_unused]] const std::string& folder) {
#ifdef __linux__
  struct statfs about{};
  return statfs(folder.c_str(), &about) == 0 && about.f_type == TMPFS_MAGIC;
#else
  return false;
#endif
}

std::string system_folder() {
  std::error_code error;
  std::string usual = std::filesystem::temp_directory_path(error);
  if (!error && usual != "/tmp") return usual;
  return is_held_in_memory("/tmp") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int open_unnamed(const std::string& folder) {
#ifdef O_TMPFILE
  const int unnamed = open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
  if (unnamed >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return unnamed;
#endif
  std::string path = folder + "/kote-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(path.c_str());
  return descriptor;
}

/// Returns an error number. A write to a mapping that finds the disk full would be a signal.
int claim_space(int descriptor, size_t size) {
  // Asking for too much would fill the disk for a moment, for every other program too.
  if (struct statvfs disk{}; fstatvfs(descriptor, &disk) == 0 && disk.f_blocks != 0 &&
                             size / disk.f_frsize >= disk.f_bavail) {
    return ENOSPC;
  }
#ifdef __APPLE__
  fstore_t wanted{F_ALLOCATEALL, F_PEOFPOSMODE, 0, static_cast<off_t>(size), 0};
  const bool is_claimed = fcntl(descriptor, F_PREALLOCATE, &wanted) == 0 &&
                          ftruncate(descriptor, static_cast<off_t>(size)) == 0;
  return is_claimed ? 0 : errno;
#else
  int error = EINTR;
  while (error == EINTR) error = posix_fallocate(descriptor, 0, static_cast<off_t>(size));
  return error;
#endif
}

}  // namespace

void set_spill_directory(std::string folder) {
  const std::scoped_lock lock(chosen_folder().mutex);
  chosen_folder().path = std::move(folder);
}

std::string spill_directory() {
  const std::scoped_lock lock(chosen_folder().mutex);
  return chosen_folder().path.empty() ? system_folder() : chosen_folder().path;
}

size_t bytes_spilled() { return spilled_total; }

SpillFile::SpillFile() : folder_(spill_directory()), descriptor_(open_unnamed(folder_)) {
  if (descriptor_ < 0) fail_with(errno);
}

SpillFile::~SpillFile() { close(descriptor_); }

void SpillFile::fail_with(int error) const {
  fail<SourceError>("the work does not fit in memory, and kote cannot spill it to '", folder_,
                    "': ", std::generic_category().message(error),
                    ". Set kote.options.temp_directory to a writable folder with more room, or "
                    "raise kote.options.memory_limit");
}

void SpillFile::write(size_t offset, std::span<const std::byte> bytes) const {
  spilled_total += bytes.size();
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                 static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) fail_with(errno);
    if (count > 0) done += count;
  }
}

void SpillFile::read(size_t offset, size_t size, void* out) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor_, static_cast<char*>(out) + done, size - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) fail_with(EIO);
    if (count < 0 && errno != EINTR) fail_with(errno);
    if (count > 0) done += count;
  }
}

void* SpillFile::map(size_t size) const {
  if (const int error = claim_space(descriptor_, size)) fail_with(error);
  void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (data == MAP_FAILED) fail_to_allocate(size);
  spilled_total += size;
  return data;
}

}  // namespace kote
