#include "expr/conversion/time_format.h"

#include <stdexcept>

#include "column/error.h"

namespace kote {
namespace {

std::string_view spelt_out(char letter) {
  switch (letter) {
    case 'F': return "%Y-%m-%d";
    case 'T': return "%H:%M:%S";
    case 'R': return "%H:%M";
    case 'D': return "%m/%d/%y";
    default: return {};
  }
}

}  // namespace

std::vector<FormatStep> steps_of(std::string_view format, std::string_view letters) {
  std::vector<FormatStep> steps;
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      steps.push_back({format[at]});
      continue;
    }
    const bool is_padded = !format.substr(++at).starts_with('-');
    at += is_padded ? 0 : 1;
    if (at == format.size()) fail<std::invalid_argument>("the format ends in a lone %");
    const char letter = format[at];
    if (letter == '%') {
      steps.push_back({letter});
    } else if (!spelt_out(letter).empty()) {
      for (const FormatStep& step : steps_of(spelt_out(letter), letters)) steps.push_back(step);
    } else if (letters.find(letter) != std::string_view::npos) {
      steps.push_back({letter, true, is_padded});
    } else {
      fail<std::invalid_argument>("the format has an unknown directive at byte ", at);
    }
  }
  return steps;
}

}  // namespace kote
