// Functions of text whose arguments may all vary by row. expr/text has faster ones for constants.
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"

namespace kote::sql {
namespace {

using std::string;

Text substring(Text text, int64_t position, int64_t count) {
  constexpr int64_t kFurthest = UINT32_MAX;
  if (std::max(position, count) > kFurthest || std::min(position, count) < -kFurthest - 1) {
    fail<RangeError>("A substring's position and length must be within ", kFurthest, " of 0");
  }
  const int64_t start = position < 0 ? length_of(text) + position : position - 1;
  return characters_between(text, std::min(start, start + count), std::max(start, start + count));
}

/// Both ends are included, and counted from 1, or from the end if negative.
Text slice_text(Text text, int64_t first, int64_t last) {
  const int64_t length = first < 0 || last < 0 ? length_of(text) : 0;
  return characters_between(text, first < 0 ? length + first : first - 1,
                            last < 0 ? length + last + 1 : last);
}

void append_padding(string& out, int64_t count, Text padding) {
  if (count > 0 && padding.empty()) fail<DataError>("There is no text to pad with");
  for (Text rest; count > 0; --count) {
    if (rest.empty()) rest = padding;
    out += take_character(rest);
  }
}

/// Marks, variation selectors, skin tones and joiners belong to the character before them.
bool is_attached(int32_t code) {
  return (code >= 0x300 && code <= 0x36F) || (code >= 0x20D0 && code <= 0x20FF) ||
         (code >= 0xFE00 && code <= 0xFE0F) || (code >= 0x1F3FB && code <= 0x1F3FF) ||
         code == 0x200D;
}

bool is_flag_letter(int32_t code) { return code >= 0x1F1E6 && code <= 0x1F1FF; }

void append_reversed(string& out, Text text) {
  out.resize(text.size());
  size_t start = text.size();
  size_t held = 0;
  for (int32_t previous = 0; !text.empty();) {
    const Text character = take_character(text);
    const int32_t code = code_point(character);
    const bool ends_flag =
        is_flag_letter(code) && is_flag_letter(previous) && held == character.size();
    if (!is_attached(code) && previous != 0x200D && !ends_flag) held = 0;
    held += character.size();
    start -= character.size();
    std::memcpy(&out[start], text.data() - held, held);
    previous = code;
  }
}

/// Calls `visit(piece)` until it returns false. An empty separator parts the characters.
template <class Visit>
void for_each_piece(Text text, Text separator, Visit visit) {
  while (true) {
    const size_t end = separator.empty() ? text::skip_characters(text, 1) : text.find(separator);
    if (!visit(text.substr(0, end)) || end >= text.size()) return;
    text.remove_prefix(end + separator.size());
  }
}

Text split_part(Text text, Text separator, int64_t position) {
  if (position < 0) {
    for_each_piece(text, separator, [&](Text) { return ++position, true; });
    ++position;
  }
  Text found;
  if (position <= 0) return found;
  for_each_piece(text, separator, [&](Text piece) {
    if (--position == 0) found = piece;
    return position > 0;
  });
  return found;
}

void append_translated(string& out, Text text, Text from, Text to) {
  while (!text.empty()) {
    const Text character = take_character(text);
    const size_t at = from.find(character);
    const int64_t index = at == Text::npos ? 0 : length_of(from.substr(0, at));
    out += at == Text::npos ? character : characters_between(to, index, index + 1);
  }
}

void append_character(string& out, int32_t code) {
  if (!text::is_code_point(code)) fail<DataError>(code, " is not a Unicode code point");
  std::array<char, 4> bytes{};
  out.append(bytes.data(), text::write_utf8(bytes.data(), code));
}

/// NULLs after the first argument are left out.
Vector join_with_separator(Arguments in, const Signature& types) {
  const RowReader<Text> separators(in[0]);
  RowWriter writer(types.result.engine, in.first(1));
  string out;
  writer.fill([&](size_t row) -> Text {
    out.clear();
    bool is_first = true;
    for (const Vector& part : in.subspan(1)) {
      if (part.is_missing(row)) continue;
      if (!std::exchange(is_first, false)) out += separators[row];
      out += RowReader<Text>(part)[row];
    }
    return out;
  });
  return writer.finish();
}

}  // namespace

void add_strings(ScalarTable& table) {
  table.add_rows("strlen", kTotal, [](Text text) { return int64_t{std::ssize(text)}; });
  table.add_rows("substring", kFails, [](Text text, int64_t from, int64_t count) {
    return substring(text, from, count);
  });
  table.add_rows("slice_text", kTotal,
                 [](Text text, int64_t from, int64_t to) { return slice_text(text, from, to); });
  table.add_rows("left", kTotal, [](Text text, int64_t count) {
    return characters_between(text, 0, count < 0 ? length_of(text) + count : count);
  });
  table.add_rows("right", kTotal, [](Text text, int64_t count) {
    return text.substr(count < 0 ? text::skip_characters(text, -static_cast<uint64_t>(count))
                                 : text::skip_characters_back(text, count));
  });
  table.add_rows("contains", kTotal,
                 [](Text text, Text part) { return text.find(part) != Text::npos; });
  table.add_rows("starts_with", kTotal,
                 [](Text text, Text part) { return text.starts_with(part); });
  table.add_rows("ends_with", kTotal, [](Text text, Text part) { return text.ends_with(part); });
  table.add_rows("instr", kTotal, [](Text text, Text part) {
    const size_t at = text.find(part);
    return at == Text::npos ? 0 : length_of(text.substr(0, at)) + 1;
  });
  table.add_rows("ltrim", kTotal, [](Text text, Text characters) {
    return text::CharacterSet(characters).skip_front(text);
  });
  table.add_rows("rtrim", kTotal, [](Text text, Text characters) {
    return text::CharacterSet(characters).skip_back(text);
  });
  table.add_rows("lpad", kFails, [](string& out, Text text, int32_t length, Text padding) {
    append_padding(out, length - length_of(text), padding);
    out += characters_between(text, 0, length);
  });
  table.add_rows("rpad", kFails, [](string& out, Text text, int32_t length, Text padding) {
    append_padding(out += characters_between(text, 0, length), length - length_of(text), padding);
  });
  table.add_rows("repeat", kFails, [](string& out, Text text, int64_t count) {
    if (text.empty() || count <= 0) return;
    if (Wide{count} * text.size() > UINT32_MAX) fail<RangeError>("A value is limited to 4 GiB");
    out.reserve(count * text.size());
    for (; count > 0; --count) out += text;
  });
  table.add_rows("reverse", kTotal, [](string& out, Text text) { append_reversed(out, text); });
  table.add_rows("replace", kTotal, [](string& out, Text text, Text from, Text to) {
    Text between;
    for_each_piece(text, from, [&](Text piece) {
      (out += std::exchange(between, from.empty() ? from : to)) += piece;
      return check_string_size(out.size()), true;
    });
  });
  table.add_rows("translate", kTotal, [](string& out, Text text, Text from, Text to) {
    append_translated(out, text, from, to);
  });
  table.add_rows("split_part", kTotal, [](Text text, Text separator, int64_t position) {
    return split_part(text, separator, position);
  });
  table.add_rows("string_split", kTotal, [](string& out, Text text, Text separator) {
    for_each_piece(text, separator,
                   [&](Text piece) { return append_text_element(out, piece), true; });
  });
  table.add("concat_ws", kSeesNulls, join_with_separator);
  table.add_rows("unicode", kTotal,
                 [](Text text) { return text.empty() ? -1 : code_point(take_character(text)); });
  table.add_rows("chr", kFails, [](string& out, int32_t code) { append_character(out, code); });
}

}  // namespace kote::sql
