#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kote::csv {

/// A set of texts, which turns most others away by their size and first byte.
class Spellings {
 public:
  Spellings() = default;
  explicit Spellings(std::vector<std::string> texts) : texts_(std::move(texts)) {
    std::ranges::sort(texts_);
    for (const std::string& text : texts_) {
      has_empty_ |= text.empty();
      if (!text.empty()) sizes_by_byte_[slot_of(text)] |= size_bit(text);
    }
  }

  bool contains(std::string_view text) const {
    if (text.empty()) return has_empty_;
    return (sizes_by_byte_[slot_of(text)] & size_bit(text)) != 0 &&
           std::binary_search(texts_.begin(), texts_.end(), text);
  }
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  static size_t slot_of(std::string_view text) { return static_cast<uint8_t>(text.front()) % 128; }
  static uint16_t size_bit(std::string_view text) {
    return 1U << std::min<size_t>(text.size(), 15);
  }

  std::vector<std::string> texts_;
  std::array<uint16_t, 128> sizes_by_byte_{};
  bool has_empty_ = false;
};

}  // namespace kote::csv
