#include <vector>

#include "expr/text/functions.h"
#include "expr/text/needle.h"
#include "expr/text/unary.h"
#include "expr/text/utf8.h"

namespace kote::text {
namespace {

class Splitter {
 public:
  explicit Splitter(const Splitting& rule)
      : rule_(rule), needle_(rule.separator), separators_(rule.separator) {
    if (rule.separator.empty()) fail("a separator is empty");
  }

  /// Calls `visit(piece)`, in the order of splitting, until it returns false.
  template <class Visit>
  void split(std::string_view rest, Visit visit) const {
    for (size_t splits_left = rule_.max_splits.value_or(SIZE_MAX);; --splits_left) {
      if (rule_.by_runs) {
        rest = rule_.from_right ? separators_.skip_back(rest) : separators_.skip_front(rest);
        if (rest.empty()) return;
      }
      const std::optional<std::string_view> piece = splits_left > 0 ? cut(rest) : std::nullopt;
      if (!visit(piece.value_or(rest)) || !piece) return;
    }
  }

  size_t count(std::string_view text) const {
    size_t pieces = 0;
    split(text, [&](std::string_view) { return ++pieces != 0; });
    return pieces;
  }

  std::optional<std::string_view> piece(std::string_view text, int64_t index) const {
    auto to_skip = static_cast<size_t>(index < 0 ? ~index : index);
    if ((index < 0) != rule_.from_right) {
      const size_t pieces = count(text);
      if (to_skip >= pieces) return std::nullopt;
      to_skip = pieces - 1 - to_skip;
    }
    std::optional<std::string_view> found;
    split(text, [&](std::string_view next) {
      if (to_skip-- == 0) found = next;
      return !found;
    });
    return found;
  }

 private:
  /// Takes the next piece off `rest`, unless there is no separator to end it.
  std::optional<std::string_view> cut(std::string_view& rest) const {
    const std::string_view whole = rest;
    if (rule_.by_runs) {
      rest = rule_.from_right ? separators_.skip_back(whole, false)
                              : separators_.skip_front(whole, false);
      return rule_.from_right ? whole.substr(rest.size())
                              : whole.substr(0, whole.size() - rest.size());
    }
    const size_t at = rule_.from_right ? whole.rfind(rule_.separator) : needle_.find(whole);
    if (at == std::string_view::npos) return std::nullopt;
    const std::string_view before = whole.substr(0, at);
    const std::string_view after = whole.substr(at + needle_.size());
    rest = rule_.from_right ? before : after;
    return rule_.from_right ? after : before;
  }

  Splitting rule_;
  Needle needle_;
  CharacterSet separators_;
};

std::string describe(const Splitting& rule) {
  return rule.by_runs ? "runs" : join_text(shown(rule.separator));
}

}  // namespace

FunctionPtr count_pieces(const Splitting& splitting) {
  return unary(join_text("count_pieces[", describe(splitting), ']'), kInt64Type,
               [splitter = Splitter(splitting)](const Vector& in) {
                 return map_strings<int64_t>(kInt64Type, in, [&](const StringRef& string) {
                   return splitter.count(string.view());
                 });
               });
}

FunctionPtr piece(const Splitting& splitting, int64_t index) {
  const auto kernel = [splitter = Splitter(splitting), index](const Vector& in) {
    const Buffer mask = Buffer::allocate(in.size());
    uint8_t* is_missing = mask.as();
    const Vector pieces = map_strings<StringRef>(kTextType, in, [&](const StringRef& string) {
      const std::optional<std::string_view> found = splitter.piece(string.view(), index);
      *is_missing++ = found ? 0 : 1;
      return StringRef(found.value_or(""));
    });
    return pieces.with_mask(mask);
  };
  return unary(join_text("piece[", describe(splitting), ", ", index, ']'), kTextType, kernel,
               Answers::kSometimes);
}

}  // namespace kote::text
