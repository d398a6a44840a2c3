// Functions that write new text.
#include <algorithm>
#include <vector>

#include "column/missing.h"
#include "column/text_arena.h"
#include "expr/text/functions.h"
#include "expr/text/needle.h"
#include "expr/text/unary.h"

namespace kote::text {
namespace {

char* append(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

struct Replacer {
  Needle needle;
  std::string replacement;
  size_t limit;

  /// Calls `visit(text)` with each part of the result.
  template <class Visit>
  void rewrite(std::string_view text, Visit visit) const {
    size_t done = 0;
    for (size_t count = 0; count < limit; ++count) {
      const size_t at = needle.find(text, done);
      if (at == std::string_view::npos) break;
      visit(text.substr(done, at - done));
      visit(replacement);
      done = at + needle.size();
    }
    visit(text.substr(done));
  }

  Vector operator()(const Vector& input) const {
    const Buffer found = needle.find_in_each(strings_of(input));
    if (!any_flag(found.as(), input.size())) return input;
    const uint8_t* has_match = found.as();
    TextArena arena;
    std::string scratch;
    const Vector result = map_strings<StringRef>(kTextType, input, [&](const StringRef& string) {
      if (*has_match++ == 0) return string;
      scratch.clear();
      rewrite(string.view(), [&](std::string_view part) {
        check_string_size(scratch.size() + part.size());
        scratch += part;
      });
      return arena.keep(StringRef(scratch));
    });
    const Owner texts = std::make_shared<std::pair<Owner, Owner>>(input.text(), arena.owner());
    return Vector::flat(kTextType, input.size(), result.values_buffer(), {}, texts);
  }
};

Vector concatenate_rows(Arguments parts, const Type& type) {
  const size_t size = parts.front().size();
  const auto part_at = [](const Vector& part, size_t row) -> const StringRef& {
    return part.data<StringRef>()[part.is_flat() ? row : 0];
  };
  size_t bytes = 0;
  for (const Vector& part : parts) {
    for (size_t row = 0; row < size; ++row) bytes += part_at(part, row).size();
  }
  const Buffer text = Buffer::allocate(bytes);
  const Buffer strings = Buffer::of<StringRef>(size);
  char* next = text.as<char>();
  for (size_t row = 0; row < size; ++row) {
    const char* start = next;
    for (const Vector& part : parts) {
      const StringRef& string = part_at(part, row);
      if (string.is_inline()) {
        // A copy of a fixed size needs no call. It may run into the buffer's padding.
        std::memcpy(next, string.data(), StringRef::kInline);
        next += string.size();
      } else {
        next = append(next, string.view());
      }
    }
    check_string_size(next - start);
    strings.as<StringRef>()[row] = StringRef::from_padded(start, next - start);
  }
  return Vector::flat(type, size, strings, {}, text.owner());
}

}  // namespace

FunctionPtr replace(std::string needle, std::string replacement, std::optional<size_t> limit) {
  if (needle.empty()) fail("the text to replace is empty");
  std::string name = join_text("replace[", shown(needle), ", ", shown(replacement),
                               limit ? join_text(", ", *limit) : "", ']');
  return unary(
      std::move(name), kTextType,
      Replacer{Needle(std::move(needle)), std::move(replacement), limit.value_or(SIZE_MAX)});
}

FunctionPtr concatenate() {
  static const auto* function = new FunctionPtr(std::make_shared<const Function>(Function{
      .name = "concatenate",
      .result_type =
          [](ArgumentTypes types) {
            const bool fits = !types.empty() && std::ranges::all_of(types, &Type::is_string);
            return fits ? std::optional(kTextType) : std::nullopt;
          },
      .kernel = concatenate_rows,
      .bounds =
          [](std::span<const Bounds> in, ArgumentTypes, const Type&) {
            return Bounds{.may_be_missing = std::ranges::any_of(in, &Bounds::may_be_missing)};
          },
  }));
  return *function;
}

}  // namespace kote::text
