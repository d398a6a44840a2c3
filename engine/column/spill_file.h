#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace kote {

/// Empty selects the system's folder, or /var/tmp if that one is itself held in memory.
void set_spill_directory(std::string folder);
std::string spill_directory();
/// How much this process has ever written to spill files, or mapped from them.
size_t bytes_spilled();

/// A file that only this user can read, and that has no name, so it vanishes with the process
/// however that ends. Safe for concurrent use. Errors are SourceErrors that name the folder.
class SpillFile {
 public:
  SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();

  void write(size_t offset, std::span<const std::byte> bytes) const;
  void read(size_t offset, size_t size, void* out) const;
  /// Claims disk space for `size` bytes and maps them. The mapping may outlive this object.
  void* map(size_t size) const;

 private:
  [[noreturn]] void fail_with(int error) const;

  std::string folder_;
  int descriptor_ = -1;
};

}  // namespace kote
