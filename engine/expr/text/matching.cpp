#include "expr/text/functions.h"
#include "expr/text/needle.h"
#include "expr/text/unary.h"
#include "expr/text/utf8.h"

namespace kote::text {

FunctionPtr contains(std::string needle) {
  std::string name = join_text("contains[", shown(needle), ']');
  return unary(std::move(name), kBoolType, [search = Needle(std::move(needle))](const Vector& in) {
    return Vector::flat(kBoolType, in.size(), search.find_in_each(strings_of(in)));
  });
}

FunctionPtr starts_with(std::string prefix) {
  std::string name = join_text("starts_with[", shown(prefix), ']');
  return unary(std::move(name), kBoolType, [wanted = std::move(prefix)](const Vector& in) {
    // A reference holds the first four bytes, which settle most rows without their text.
    const size_t held = std::min(wanted.size(), sizeof(uint32_t));
    const uint64_t held_bits = ((uint64_t{1} << (8 * held)) - 1) << 32;
    const uint64_t head = StringRef(wanted).head();
    return map_strings<uint8_t>(kBoolType, in, [&](const StringRef& string) {
      const bool may_match =
          (((string.head() ^ head) & held_bits) == 0) & (string.size() >= wanted.size());
      if (held == wanted.size()) return may_match;
      return may_match && string.view().starts_with(wanted);
    });
  });
}

FunctionPtr ends_with(std::string suffix) {
  std::string name = join_text("ends_with[", shown(suffix), ']');
  return unary(std::move(name), kBoolType, [wanted = std::move(suffix)](const Vector& in) {
    return map_strings<uint8_t>(kBoolType, in, [&](const StringRef& string) {
      const std::string_view text = string.view();
      return wanted.empty() || (text.ends_with(wanted.back()) && text.ends_with(wanted));
    });
  });
}

FunctionPtr find(std::string needle) {
  std::string name = join_text("find[", shown(needle), ']');
  return unary(std::move(name), kInt64Type, [search = Needle(std::move(needle))](const Vector& in) {
    return map_strings<int64_t>(kInt64Type, in, [&](const StringRef& string) -> int64_t {
      const size_t at = search.find(string.view());
      if (at == std::string_view::npos) return -1;
      return static_cast<int64_t>(count_characters({string.data(), at}));
    });
  });
}

}  // namespace kote::text
