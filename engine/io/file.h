#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <mutex>

#include "column/buffer.h"
#include "column/memory_budget.h"
#include "io/byte_source.h"

namespace kote {

/// In nanoseconds, which wrap: it is good only for telling whether a file was written to.
int64_t modified_at(const struct stat& status);

/// Owns an open file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// A local file's bytes as they were when it was opened. They can be moved out of harm's way, even
/// during a scan; until then, a change of size or modification time is an error.
class File final : public ByteSource {
 public:
  File(std::string name, std::shared_ptr<const Descriptor> descriptor);
  /// A part of a private file, which nothing will change.
  File(std::string name, std::shared_ptr<const Descriptor> copy, ByteRange range);

  const std::string& name() const override { return name_; }
  size_t size() const override { return original_.size; }
  void read(size_t offset, size_t size, void* out) const override;
  void verify() const override;

  /// False if the budget has no room.
  bool move_to_memory();
  /// Reads from now on from a private copy, which starts at `offset` of `copy`.
  void move_to(std::shared_ptr<const Descriptor> copy, size_t offset);

 private:
  struct Version {
    size_t size;
    int64_t modified;

    bool operator==(const Version&) const = default;
  };
  /// A descriptor or memory.
  struct Place {
    std::shared_ptr<const Descriptor> descriptor = {};
    size_t offset = 0;
    bool is_original = false;
    Buffer memory = {};
    Reservation reservation = {};
  };

  Version version_of(const Descriptor& descriptor) const;
  std::shared_ptr<const Place> place() const;
  void settle_in(Place place);
  /// Returns how many bytes there were.
  size_t read_from(const Place& place, size_t offset, size_t size, char* out) const;

  std::string name_;
  Version original_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Place> place_;
};

}  // namespace kote
