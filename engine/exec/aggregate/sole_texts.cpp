#include "exec/aggregate/sole_texts.h"

#include "column/gather.h"

namespace kote {

bool SoleTexts::try_add(std::span<const uint32_t> groups, const Vector& key) {
  constexpr size_t kShortDictionary = 1024;
  if (key.is_encoded() && key.entries().size() <= kShortDictionary) return false;
  const Vector flat = flatten(key);
  if (flat.mask() != nullptr) return false;
  const size_t num_known = size();
  for (const auto* text = flat.data<StringRef>(); const uint32_t group : groups) {
    if (group == size()) {
      texts_.push_back(arena_.keep(*text));
    } else if (texts_[group] != *text) {
      texts_.shrink_to(num_known);
      return false;
    }
    ++text;
  }
  return true;
}

}  // namespace kote
