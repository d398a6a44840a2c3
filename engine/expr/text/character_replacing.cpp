#include "expr/text/character_replacing.h"

#include <array>
#include <vector>

#include "column/gather.h"
#include "expr/text/unary.h"

namespace kote::text {
namespace {

class CharacterReplacer {
 public:
  CharacterReplacer(FunctionPtr general, std::string replacement, bool by_runs)
      : general_(std::move(general)), replacement_(std::move(replacement)), by_runs_(by_runs) {
    // Doubled, so that a run which becomes its own character shows too.
    const Vector pairs = Vector::allocate(kTextType, kAsciiCharacters);
    for (size_t code = 0; code < kAsciiCharacters; ++code) {
      pairs.data<StringRef>()[code] = StringRef(std::string(2, static_cast<char>(code)));
    }
    const Vector answers = by_general(pairs);
    for (size_t code = 0; code < kAsciiCharacters; ++code) {
      is_replaced_[code] = answers.data<StringRef>()[code] != pairs.data<StringRef>()[code];
    }
  }

  Vector operator()(const Vector& input) const {
    size_t bytes = 0;
    for (const StringRef& string : strings_of(input)) bytes += string.size();
    const Buffer text = Buffer::allocate(bytes);
    const Buffer strings = Buffer::of<StringRef>(input.size());
    std::vector<uint32_t> others;
    char* next = text.as<char>();
    for (uint32_t row = 0; row < input.size(); ++row) {
      char* const start = next;
      if (!rewrite(input.data<StringRef>()[row].view(), next)) others.push_back(row);
      strings.as<StringRef>()[row] = StringRef::from_padded(start, next - start);
    }
    if (others.empty()) return Vector::flat(kTextType, input.size(), strings, {}, text.owner());
    const Vector rest = by_general(gather(input, std::span<const uint32_t>(others)));
    for (size_t i = 0; i < others.size(); ++i) {
      strings.as<StringRef>()[others[i]] = rest.data<StringRef>()[i];
    }
    return Vector::flat(kTextType, input.size(), strings, {},
                        std::make_shared<std::pair<Owner, Owner>>(text.owner(), rest.text()));
  }

 private:
  static constexpr size_t kAsciiCharacters = 128;

  Vector by_general(Vector texts) const { return flatten(general_->apply({&texts, 1}, kTextType)); }

  /// Writes no more bytes than it reads, with no branch on them. False unless all are ASCII.
  bool rewrite(std::string_view text, char*& next) const {
    const char filler = replacement_.empty() ? '\0' : replacement_.front();
    const bool deletes = replacement_.empty();
    const bool by_runs = by_runs_;
    char* out = next;
    uint8_t seen = 0;
    bool was_replaced = false;
    for (const char byte : text) {
      seen |= static_cast<uint8_t>(byte);
      const bool is_replaced = is_replaced_[byte & 0x7F];
      *out = is_replaced ? filler : byte;
      out += 1 - (is_replaced & (deletes | (by_runs & was_replaced)));
      was_replaced = is_replaced;
    }
    next = out;
    return seen < kAsciiCharacters;
  }

  FunctionPtr general_;
  std::string replacement_;
  bool by_runs_;
  std::array<bool, kAsciiCharacters> is_replaced_{};
};

}  // namespace

FunctionPtr replacing_characters(FunctionPtr general, std::string replacement, bool by_runs) {
  if (replacement.size() > 1) return general;
  std::string name = general->name;
  return unary(std::move(name), kTextType,
               CharacterReplacer(std::move(general), std::move(replacement), by_runs));
}

}  // namespace kote::text
