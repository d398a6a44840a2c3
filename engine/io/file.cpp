#include "io/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "column/error.h"

namespace kote {
namespace {

[[noreturn]] void fail_with_errno(const std::string& name) {
  fail<SourceError>("cannot read ", name, ": ", std::generic_category().message(errno));
}

}  // namespace

int64_t modified_at(const struct stat& status) {
#ifdef __APPLE__
  const timespec& time = status.st_mtimespec;
#else
  const timespec& time = status.st_mtim;
#endif
  return static_cast<int64_t>((static_cast<uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec);
}

Descriptor::~Descriptor() { close(number_); }

File::File(std::string name, std::shared_ptr<const Descriptor> descriptor)
    : name_(std::move(name)),
      original_(version_of(*descriptor)),
      place_(std::make_shared<const Place>(
          Place{.descriptor = std::move(descriptor), .is_original = true})) {}

File::File(std::string name, std::shared_ptr<const Descriptor> copy, ByteRange range)
    : name_(std::move(name)),
      original_{range.size, 0},
      place_(std::make_shared<const Place>(
          Place{.descriptor = std::move(copy), .offset = range.offset})) {}

File::Version File::version_of(const Descriptor& descriptor) const {
  struct stat status{};
  if (fstat(descriptor.number(), &status) != 0) fail_with_errno(name_);
  return {static_cast<size_t>(status.st_size), modified_at(status)};
}

std::shared_ptr<const File::Place> File::place() const {
  const std::scoped_lock lock(mutex_);
  return place_;
}

size_t File::read_from(const Place& place, size_t offset, size_t size, char* out) const {
  if (place.memory) {
    std::memcpy(out, place.memory.as() + offset, size);
    return size;
  }
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(place.descriptor->number(), out + done, size - done,
                                static_cast<off_t>(place.offset + offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_with_errno(name_);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

void File::read(size_t offset, size_t size, void* out) const {
  if (offset > original_.size || size > original_.size - offset) {
    fail<SourceError>(name_, " ends before byte ", offset + size);
  }
  while (true) {
    const std::shared_ptr<const Place> from = place();
    const size_t count = read_from(*from, offset, size, static_cast<char*>(out));
    // If the bytes were moved meanwhile, the original may already have been overwritten.
    if (from->is_original && place() != from) continue;
    if (count == size) return;
    verify();
    fail<SourceError>(name_, " ends before byte ", offset + size);
  }
}

void File::verify() const {
  const std::shared_ptr<const Place> from = place();
  if (from->is_original && version_of(*from->descriptor) != original_ && place() == from) {
    fail<SourceError>(name_, " was changed in place after it was opened; read it again");
  }
}

void File::settle_in(Place place) {
  verify();
  auto moved = std::make_shared<const Place>(std::move(place));
  const std::scoped_lock lock(mutex_);
  place_.swap(moved);
}

bool File::move_to_memory() {
  if (!has_room_to_cache(size())) return false;
  Place copy{.memory = Buffer::allocate(size()),
             .reservation = Reservation(size() < Buffer::kCountedSize ? size() : 0)};
  read(0, size(), copy.memory.as());
  settle_in(std::move(copy));
  return true;
}

void File::move_to(std::shared_ptr<const Descriptor> copy, size_t offset) {
  settle_in({.descriptor = std::move(copy), .offset = offset});
}

}  // namespace kote
