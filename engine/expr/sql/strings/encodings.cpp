// Bytes and integers as text, and back.
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"
#include "expr/text/ascii.h"

namespace kote::sql {
namespace {

constexpr Text kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr Text kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Appends the bits of `bytes`, `width` to a digit.
void append_bits(std::string& out, Text bytes, Text digits, int width) {
  const uint32_t low_bits = (1U << width) - 1;
  uint32_t held = 0;
  int count = 0;
  for (const char byte : bytes) {
    held = (held << 8) | static_cast<uint8_t>(byte);
    for (count += 8; count >= width;) out += digits[(held >> (count -= width)) & low_bits];
  }
  if (count > 0) out += digits[(held << (width - count)) & low_bits];
}

/// The reverse. It starts with `count` bits of zero.
template <class Digit>
void append_bytes(std::string& out, Text text, int width, size_t count, Digit value_of) {
  uint32_t held = 0;
  for (const char digit : text) {
    const size_t value = value_of(digit);
    if (value >> width != 0) fail<DataError>("'", text, "' is not in base ", 1 << width);
    held = (held << width) | value;
    count += width;
    if (count >= 8) out += static_cast<char>(held >> (count -= 8));
  }
}

void append_in_base(std::string& out, UnsignedWide value, int32_t base, int32_t least_digits) {
  for (; value != 0 || std::ssize(out) < std::max(least_digits, 1); value /= base) {
    out += kDigits[static_cast<size_t>(value % base)];
  }
  std::ranges::reverse(out);
}

bool is_utf8(Text bytes) {
  constexpr std::array kLeast{0, 0, 0x80, 0x800, 0x10000};
  while (!bytes.empty()) {
    const Text character = take_character(bytes);
    const size_t ones = std::countl_one(static_cast<uint8_t>(character[0]));
    if (ones == 1 || ones > 4 || character.size() != std::max<size_t>(ones, 1)) return false;
    const int32_t code = code_point(character);
    if (code < kLeast[ones] || !text::is_code_point(code)) return false;
  }
  return true;
}

/// The options are a quote, and then for each byte to replace, that byte and its replacement.
ScalarTable::PreparedKernel prepare_escape(const Signature& signature) {
  std::array<std::string, 256> replacements;
  for (const std::string& option : std::span(signature.options).subspan(1))
    replacements[static_cast<uint8_t>(option.at(0))] = option.substr(1);
  return [replacements](Arguments in, const Signature& call) {
    return map_values(kBytesType, in, [&](std::string& out, std::string_view text) {
      out += call.options.front();
      for (const char byte : text) {
        const std::string& replacement = replacements[static_cast<uint8_t>(byte)];
        replacement.empty() ? out += byte : out += replacement;
      }
      out += call.options.front();
    });
  };
}

/// Respells the text of a float: no ".0", and an exponent only below 1e-6 and from 1e21.
void append_javascript_number(std::string& out, std::string_view text) {
  const size_t mark = text.find('e');
  if (mark == std::string_view::npos) {
    out += text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
    return;
  }
  const long exponent = std::strtol(std::string(text.substr(mark + 1)).c_str(), nullptr, 10);
  std::string digits(text.substr(0, mark));
  if (exponent < -6 || exponent > 20) {
    out += digits + 'e' + std::to_string(exponent);
    return;
  }
  if (text.starts_with('-')) out += '-';
  std::erase_if(digits, [](char byte) { return !is_digit(byte); });
  if (exponent < 0) {
    out += "0." + std::string(-exponent - 1, '0') + digits;
    return;
  }
  const size_t whole = exponent + 1;
  out +=
      digits.size() > whole ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0');
}

}  // namespace

void add_encodings(ScalarTable& table) {
  using std::string;
  table.add_rows("hex", kTotal,
                 [](string& out, Text bytes) { append_bits(out, bytes, kDigits, 4); });
  table.add_rows("bin", kTotal,
                 [](string& out, Text bytes) { append_bits(out, bytes, kDigits, 1); });
  table.add_rows("to_base64", kTotal, [](string& out, Text bytes) {
    append_bits(out, bytes, kBase64, 6);
    out.append(-out.size() % 4, '=');
  });
  table.add_rows("unhex", kFails, [](string& out, Text text) {
    append_bytes(out, text, 4, text.size() % 2 * 4, hex_digit);
  });
  table.add_rows("unbin", kFails, [](string& out, Text text) {
    append_bytes(out, text, 1, -text.size() % 8, hex_digit);
  });
  table.add_rows("from_base64", kFails, [](string& out, Text text) {
    const Text digits = text.substr(0, text.find_last_not_of('=') + 1);
    if (text.size() % 4 != 0 || text.size() - digits.size() > 2 ||
        digits.find_first_not_of(kBase64) != Text::npos) {
      fail<ConversionError>("Could not decode '", text, "' as base64");
    }
    append_bytes(out, digits, 6, 0, [](char digit) { return kBase64.find(digit); });
  });
  table.add_rows("twos_complement", kTotal, [](string& out, Wide value, int32_t base) {
    append_in_base(out, value, base, 1);
  });
  table.add_rows("to_base", kFails, [](string& out, int64_t value, int32_t base, int32_t digits) {
    if (value < 0 || base < 2 || base > std::ssize(kDigits) || digits < 0 || digits > 64) {
      fail<DataError>("to_base takes a number from 0, a base of 2 to 36, and up to 64 digits");
    }
    append_in_base(out, value, base, digits);
  });
  table.add_rows("decode", kFails, [](Text bytes) {
    if (!is_utf8(bytes)) fail<ConversionError>("Could not decode a BLOB that is not UTF-8");
    return bytes;
  });
  table.add_prepared("escape", kTotal, prepare_escape);
  table.add_rows("javascript_number", kTotal,
                 [](string& out, Text number) { append_javascript_number(out, number); });
  table.add_rows("url_encode", kTotal, [](string& out, Text text) {
    for (const char byte : text) {
      if (is_letter(byte) || is_digit(byte) || Text("-_.~").find(byte) != Text::npos) {
        out += byte;
      } else {
        append_bits(out += '%', {&byte, 1}, kDigits, 4);
      }
    }
  });
  table.add_rows("url_decode", kFails, [](string& out, Text text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '%' && i + 2 < text.size() && hex_digit(text[i + 1]) < 16 &&
          hex_digit(text[i + 2]) < 16) {
        append_bytes(out, text.substr(i + 1, 2), 4, 0, hex_digit);
        i += 2;
      } else {
        out += text[i];
      }
    }
    if (!is_utf8(out)) fail<DataError>("'", text, "' does not decode to UTF-8");
  });
  table.add_rows("uuid_extract_version", kTotal,
                 [](Text uuid) { return uint32_t{static_cast<uint8_t>(uuid.at(6))} >> 4; });
}

}  // namespace kote::sql
