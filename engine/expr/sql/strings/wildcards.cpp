// LIKE and GLOB.
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"
#include "expr/text/needle.h"
#include "expr/text/unary.h"

namespace kote::sql {
namespace {

/// `step(text, pattern)` takes one character off each and says whether they match. Only the latest
/// `any` is ever retried, so time is at worst the product of the two lengths. A byte of the pattern
/// that is not `special` stands for itself.
template <class Step>
bool matches_wildcards(Text text, Text pattern, char any, Text special, Step step) {
  std::optional<std::pair<Text, Text>> retry;
  bool starts_literally = false;
  const auto start_attempt = [&] {
    auto& [rest, wanted] = *retry;
    if (starts_literally) rest.remove_prefix(std::min(rest.find(wanted[0]), rest.size()));
    std::tie(text, pattern) = *retry;
  };
  while (true) {
    if (pattern.starts_with(any)) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      retry = {text, pattern};
      starts_literally = std::ranges::count(special, pattern[0]) == 0;
      start_attempt();
    } else if (text.empty()) {
      return pattern.empty();
    } else if (pattern.empty() || !step(text, pattern)) {
      if (!retry) return false;
      take_character(retry->first);
      start_attempt();
    }
  }
}

bool is_like(Text text, Text pattern, Text escape) {
  if (escape.size() > 1) fail<DataError>("LIKE's escape must be empty or one character");
  const char any = escape == "%" ? '\xFF' : '%';
  const std::array special{'%', '_', escape.empty() ? '_' : escape[0]};
  return matches_wildcards(
      text, pattern, any, {special.data(), special.size()}, [&](Text& rest, Text& wanted) {
        const Text next = take_character(wanted);
        const Text given = take_character(rest);
        if (escape.empty() || next[0] != escape[0]) {
          return next[0] == '_' || (next[0] == given[0] && (next.size() == 1 || next == given));
        }
        if (wanted.empty())
          fail<DataError>("A LIKE pattern must not end with its escape character");
        return take_character(wanted) == given;
      });
}

/// `pattern` is what follows a `[`.
bool is_in_brackets(Text given, Text& pattern) {
  const bool is_inverted = pattern.starts_with('!');
  pattern.remove_prefix(is_inverted ? 1 : 0);
  bool is_found = false;
  for (bool is_first = true; !pattern.empty(); is_first = false) {
    const Text low = take_character(pattern);
    if (low == "]" && !is_first) return is_found != is_inverted;
    Text high = low;
    if (pattern.size() > 1 && pattern[0] == '-')
      pattern.remove_prefix(1), high = take_character(pattern);
    is_found |= low <= given && given <= high;
  }
  return false;
}

bool is_glob_match(Text text, Text pattern) {
  return matches_wildcards(text, pattern, '*', "*?[\\", [](Text& rest, Text& wanted) {
    const Text next = take_character(wanted);
    const Text given = take_character(rest);
    if (next == "[") return is_in_brackets(given, wanted);
    if (next == "\\") return !wanted.empty() && take_character(wanted) == given;
    return next == "?" || next == given;
  });
}

/// The options are the literal pieces around each `%`. There are three or more, and only the first
/// and the last may be empty.
ScalarTable::PreparedKernel prepare_pieces(const Signature& signature) {
  const auto middle = std::span(signature.options).subspan(1, signature.options.size() - 2);
  const std::vector<text::Needle> needles(middle.begin(), middle.end());
  const text::Needle longest = *std::ranges::max_element(needles, {}, &text::Needle::size);
  return [needles, longest](Arguments in, const Signature& types) {
    const auto matches = [&](Text text) {
      if (!text.starts_with(types.options.front())) return false;
      text.remove_prefix(types.options.front().size());
      if (!text.ends_with(types.options.back())) return false;
      text.remove_suffix(types.options.back().size());
      for (const text::Needle& needle : needles) {
        const size_t at = needle.find(text);
        if (at == Text::npos) return false;
        text.remove_prefix(at + needle.size());
      }
      return true;
    };
    const std::span strings = text::strings_of(in[0]);
    const Buffer found = longest.find_in_each(strings);
    for (size_t row = 0; row < strings.size(); ++row) {
      if (found.as()[row] != 0 && !matches(strings[row].view())) found.as()[row] = 0;
    }
    return Vector::flat(kBoolType, strings.size(), found);
  };
}

}  // namespace

void add_wildcards(ScalarTable& table) {
  table.add_prepared("like_pieces", kTotal, prepare_pieces);
  table.add_rows("like", kTotal,
                 [](Text text, Text pattern) { return is_like(text, pattern, {}); });
  table.add_rows("like_escape", kFails, [](Text text, Text pattern, Text escape) {
    return is_like(text, pattern, escape);
  });
  table.add_rows("glob", kTotal,
                 [](Text text, Text pattern) { return is_glob_match(text, pattern); });
}

}  // namespace kote::sql
