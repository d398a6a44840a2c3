#pragma once

#include <memory>
#include <vector>

#include "column/buffer.h"
#include "column/string_ref.h"

namespace kote {

/// Holds copies of long strings, at addresses that never change.
class TextArena {
 public:
  StringRef keep(const StringRef& text) {
    if (text.is_inline()) return text;
    if (text.size() > room_) add_chunk(text.size());
    std::memcpy(next_, text.data(), text.size());
    room_ -= text.size();
    return StringRef::from_padded(std::exchange(next_, next_ + text.size()), text.size());
  }

  /// Keeps alive all that has been or will be copied.
  Owner owner() const { return chunks_; }

 private:
  static constexpr size_t kLargestChunk = size_t{1} << 20;

  [[gnu::noinline]] void add_chunk(size_t needed) {
    chunk_size_ = std::min(2 * chunk_size_, kLargestChunk);
    room_ = std::max(needed, chunk_size_);
    next_ = chunks_->emplace_back(Buffer::allocate(room_)).as<char>();
  }

  std::shared_ptr<std::vector<Buffer>> chunks_ = std::make_shared<std::vector<Buffer>>();
  char* next_ = nullptr;
  size_t room_ = 0;
  size_t chunk_size_ = 512;
};

}  // namespace kote
