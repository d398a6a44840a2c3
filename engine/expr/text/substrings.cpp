// Parts of strings. No long text is copied: the results point into the input.
#include "expr/text/functions.h"
#include "expr/text/unary.h"
#include "expr/text/utf8.h"

namespace kote::text {
namespace {

size_t offset_of(std::string_view text, int64_t position) {
  const auto count = static_cast<size_t>(position);
  return position < 0 ? skip_characters_back(text, 0 - count) : skip_characters(text, count);
}

}  // namespace

FunctionPtr slice(int64_t start, std::optional<int64_t> stop) {
  std::string name = join_text("slice[", start, ':', stop ? std::to_string(*stop) : "", ']');
  return unary(std::move(name), kTextType, [start, stop](const Vector& in) {
    return map_strings<StringRef>(kTextType, in, [&](const StringRef& string) {
      const std::string_view text = string.view();
      const size_t begin = offset_of(text, start);
      const size_t end = stop ? offset_of(text, *stop) : text.size();
      return StringRef(text.substr(begin, std::max(begin, end) - begin));
    });
  });
}

FunctionPtr trim(const std::string& characters, bool left, bool right) {
  std::string name = left ? "trim_left" : "trim_right";
  if (left && right) name = "trim";
  name += join_text('[', shown(characters), ']');
  return unary(name, kTextType, [set = CharacterSet(characters), left, right](const Vector& in) {
    return map_strings<StringRef>(kTextType, in, [&](const StringRef& string) {
      std::string_view text = string.view();
      if (left) text = set.skip_front(text);
      if (right) text = set.skip_back(text);
      return text.size() == string.size() ? string : StringRef(text);
    });
  });
}

}  // namespace kote::text
