// Text is cut into its members, which are then cast from text in their turn.
#include "expr/sql/casts/casts.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/rows.h"
#include "expr/text/ascii.h"

namespace kote::sql {
namespace {

/// The offset of the first `wanted` outside quotes and brackets, or the size. Nothing if a quote or
/// a bracket is left open.
std::optional<size_t> find_outside(std::string_view text, char wanted) {
  size_t depth = 0;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (quote != '\0') {
      if (byte == '\\') ++i;
      if (byte == quote) quote = '\0';
    } else if (byte == wanted && depth == 0) {
      return i;
    } else if (byte == '"' || byte == '\'') {
      quote = byte;
    } else if (byte == '[' || byte == '{' || byte == '(') {
      ++depth;
    } else if (depth > 0 && (byte == ']' || byte == '}' || byte == ')')) {
      --depth;
    }
  }
  return depth == 0 && quote == '\0' ? std::optional(text.size()) : std::nullopt;
}

bool split_members(std::string_view text, std::string_view brackets,
                   std::vector<std::string_view>& members) {
  members.clear();
  if (text.size() < 2 || text.front() != brackets[0] || text.back() != brackets[1]) return false;
  text = trimmed(text.substr(1, text.size() - 2));
  if (find_outside(text, brackets[1]) != text.size()) return false;
  for (bool has_more = !text.empty(); has_more;) {
    const size_t end = find_outside(text, ',').value_or(text.size());
    members.push_back(trimmed(text.substr(0, end)));
    has_more = end < text.size();
    text.remove_prefix(has_more ? end + 1 : end);
  }
  return true;
}

/// A member that is itself in brackets keeps its quotes, for when it is cut in its turn.
std::string unquoted(std::string_view text) {
  if (text.find_first_of("[{(") == 0) return std::string(text);
  std::string plain;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote == '\0' ? text[i] == '"' || text[i] == '\'' : text[i] == quote) {
      quote = quote == '\0' ? text[i] : '\0';
    } else {
      if (quote != '\0' && text[i] == '\\' && i + 1 < text.size()) ++i;
      plain += text[i];
    }
  }
  return plain;
}

void add_member(ElementDecoder& texts, std::string_view member) {
  if (equals_in_any_case(member, "null")) return texts.add(kNullElement);
  std::string element;
  append_text_element(element, unquoted(member));
  texts.add(element);
}

Vector cast_members(ElementDecoder& texts, const SqlType& to, OnFailure on_failure) {
  return cast_values(texts.finish(), {Family::kText, kBytesType}, to, on_failure);
}

Vector parse_lists(const Vector& texts, const SqlType& to, OnFailure on_failure) {
  ElementDecoder elements(kBytesType);
  std::vector<int64_t> offsets{0};
  std::vector<std::string_view> members;
  const Buffer nulls = Buffer::allocate(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const bool is_good =
        !texts.is_missing(row) &&
        split_members(trimmed(texts.data<StringRef>()[row].view()), "[]", members) &&
        (to.family == Family::kList || std::ssize(members) == to.width);
    nulls.as()[row] = is_good ? 0 : 1;
    for (size_t i = 0; is_good && i < members.size(); ++i) add_member(elements, members[i]);
    offsets.push_back(static_cast<int64_t>(elements.size()));
  }
  return pack_lists(offsets, cast_members(elements, to.children[0], on_failure), to, nulls);
}

/// Sets the text of each field that `text` gives.
bool split_fields(std::string_view text, const SqlType& type,
                  std::vector<std::string_view>& fields) {
  std::vector<std::string_view> members;
  if (split_members(text, "()", members) && members.size() <= fields.size()) {
    std::ranges::copy(members, fields.begin());
    return true;
  }
  if (!split_members(text, "{}", members)) return false;
  for (const std::string_view member : members) {
    const size_t colon = find_outside(member, ':').value_or(member.size());
    const std::string key = unquoted(trimmed(member.substr(0, colon)));
    const auto named = std::ranges::find_if(
        type.names, [&](const std::string& name) { return equals_in_any_case(name, key); });
    if (colon == member.size() || named == type.names.end()) return false;
    fields[named - type.names.begin()] = trimmed(member.substr(colon + 1));
  }
  return true;
}

Vector parse_structs(const Vector& texts, const SqlType& to, OnFailure on_failure) {
  const size_t count = to.children.size();
  std::vector<ElementDecoder> columns;
  for (size_t i = 0; i < count; ++i) columns.emplace_back(kBytesType);
  std::vector<std::string_view> members;
  const Buffer nulls = Buffer::allocate(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    members.assign(count, "null");
    const bool is_good = !texts.is_missing(row) &&
                         split_fields(trimmed(texts.data<StringRef>()[row].view()), to, members);
    nulls.as()[row] = is_good ? 0 : 1;
    for (size_t i = 0; i < count; ++i) add_member(columns[i], is_good ? members[i] : "null");
  }
  std::vector<Vector> fields;
  fields.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    fields.push_back(cast_members(columns[i], to.children[i], on_failure));
  }
  return pack_structs(fields, nulls);
}

}  // namespace

Vector parse_nested(const Vector& texts, const SqlType& to, OnFailure on_failure) {
  return to.is_list() ? parse_lists(texts, to, on_failure) : parse_structs(texts, to, on_failure);
}

}  // namespace kote::sql
