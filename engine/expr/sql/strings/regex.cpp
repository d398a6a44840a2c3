// RE2 is reached through Arrow's kernels, which can search, give one group of the first match, or
// replace every match. The rest is made of those by rewriting the pattern.
#include <map>
#include <stdexcept>

#include "column/gather.h"
#include "expr/sql/packed_nested.h"
#include "expr/sql/scalar.h"
#include "expr/sql/strings/characters.h"
#include "expr/text/arrow_options.h"
#include "expr/text/ascii.h"

namespace kote::sql {
namespace {

/// Not a byte of any UTF-8.
constexpr char kMarker = '\xFF';
constexpr size_t kMostReferences = 9;

std::string quoted_for_regex(Text text) {
  std::string quoted;
  for (const char byte : text) {
    const bool is_plain = is_letter(byte) || is_digit(byte) || byte == '_' || (byte & 0x80) != 0;
    if (!is_plain) quoted += '\\';
    quoted += byte == '\0' ? Text("x00") : Text(&byte, 1);
  }
  return quoted;
}

/// Offsets in a pattern of a capturing group's `(`, of its body, and of its `)`.
struct RegexGroup {
  size_t open;
  size_t body;
  size_t close = 0;
};

/// Of a valid pattern.
std::vector<RegexGroup> groups_of(Text pattern) {
  std::vector<RegexGroup> groups;
  std::vector<std::optional<size_t>> unclosed;
  size_t set_start = Text::npos;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const Text rest = pattern.substr(i);
    if (rest[0] == '\\') {
      i = rest.starts_with("\\Q") ? std::min(pattern.find("\\E", i), pattern.size()) + 1 : i + 1;
    } else if (set_start != Text::npos) {
      if (rest.starts_with("[:") && rest.find(":]", 2) != Text::npos) i += rest.find(":]", 2) + 1;
      if (rest[0] == ']' && i > set_start) set_start = Text::npos;
    } else if (rest[0] == '[') {
      set_start = i + (rest.starts_with("[^") ? 2 : 1);
    } else if (rest[0] == '(') {
      const bool is_named = rest.starts_with("(?P<") || rest.starts_with("(?<");
      const bool captures = is_named || !rest.starts_with("(?");
      unclosed.push_back(captures ? std::optional(groups.size()) : std::nullopt);
      if (captures) groups.push_back({i, i + (is_named ? rest.find('>') : 0) + 1});
    } else if (rest[0] == ')' && !unclosed.empty()) {
      if (const std::optional<size_t> group = unclosed.back()) groups[*group].close = i;
      unclosed.pop_back();
    }
  }
  return groups;
}

Vector run_arrow(const FunctionPtr& function, Vector texts) {
  return function->apply({&texts, 1}, *function->result_type(std::array{kBytesType}));
}

FunctionPtr from_arrow(const text::ArrowKernel& kernel) {
  return text::arrow_function(kernel.name, kernel, std::nullopt);
}

bool matches_empty_text(const std::string& pattern) {
  const Vector found =
      run_arrow(from_arrow(text::regex_search(pattern)), Vector::constant_text(""));
  return *found.data<uint8_t>() != 0;
}

class RegexTask {
 public:
  /// `detail` is a replacement, or the number of a group. Throws std::invalid_argument.
  RegexTask(Text task, Text flags, const std::string& pattern, const std::string& detail)
      : task_(task), pattern_(pattern) {
    for (const char flag : flags) apply_flag(flag);
    if (flags.find('l') != Text::npos) pattern_ = quoted_for_regex(pattern);
    if (flags.find('g') != Text::npos && task != "replace") {
      fail<std::invalid_argument>("The option 'g' is only for regexp_replace");
    }
    function_ = from_arrow(text::regex_search(modes_ + pattern_));
    groups_ = groups_of(pattern_);
    if (task == "full_match") {
      function_ = from_arrow(text::regex_search("\\A" + enclosed(pattern_) + "\\z"));
    } else if (task == "replace") {
      prepare_replacing(detail, flags.find('g') != Text::npos);
    } else if (task != "matches") {
      prepare_extracting(task == "split" ? 0 : std::stoul(detail));
    }
  }

  Vector operator()(const Vector& texts) const {
    if (!function_)
      return task_ == "replace" ? texts : flatten(Vector::missing(kBytesType, texts.size()));
    Vector result = run_arrow(function_, texts);
    if (task_ != "split" && task_ != "extract_all") return result;
    const bool splits = task_ == "split";
    return map_values(kBytesType, result, [&](std::string& out, Text marked) {
      for (bool is_match = false;; is_match = !is_match) {
        const size_t end = marked.find(kMarker);
        if (is_match && end == 0 && !group_may_be_empty_) {
          out += splits ? "" : kNullElement;
        } else if (is_match != splits) {
          append_text_element(out, marked.substr(0, end));
        }
        if (end == Text::npos) return;
        marked.remove_prefix(end + 1);
      }
    });
  }

 private:
  void apply_flag(char flag) {
    if (flag == 'i' || flag == 'c') {
      modes_ += flag == 'i' ? "(?i)" : "(?-i)";
    } else if (Text("smnp").find(flag) != Text::npos) {
      modes_ += flag == 's' ? "(?s)" : "(?-s)";
    } else if (Text("lg \t\n").find(flag) == Text::npos) {
      fail<std::invalid_argument>("A regular expression has no option '", flag, "'");
    }
  }

  std::string enclosed(const std::string& pattern) const { return "(?:" + modes_ + pattern + ')'; }

  void prepare_replacing(const std::string& replacement, bool is_global) {
    for (size_t i = 0; (i = replacement.find('\\', i)) != Text::npos; i += 2) {
      const char next = replacement[i + 1];
      if (next != '\\' &&
          static_cast<size_t>(next - '0') > std::min(groups_.size(), kMostReferences)) {
        function_ = nullptr;  // RE2 then replaces nothing.
        return;
      }
    }
    const bool may_look_around =
        std::ranges::any_of(std::array{"^", "$", "\\b", "\\B", "\\A", "\\z"},
                            [&](Text mark) { return pattern_.find(mark) != Text::npos; });
    if (is_global || !may_look_around || groups_.size() + 2 > kMostReferences) {
      function_ =
          from_arrow(text::regex_replacement(modes_ + pattern_, replacement, is_global ? -1 : 1));
      return;
    }
    // Arrow's own limit matches again without the text around, which \b and $ need. So the first
    // match swallows the rest instead, and the whole of the old match becomes group 1.
    std::string shifted = replacement;
    for (size_t i = 0; (i = shifted.find('\\', i)) != Text::npos; i += 2) {
      if (shifted[i + 1] != '\\') ++shifted[i + 1];
    }
    function_ = from_arrow(text::regex_replacement(
        '(' + enclosed(pattern_) + ")((?s:.*))", join_text(shifted, '\\', groups_.size() + 2), -1));
  }

  void prepare_extracting(size_t group) {
    if (group > groups_.size()) {
      if (task_ != "extract") fail<std::invalid_argument>("The pattern has no group ", group);
      function_ = nullptr;
      return;
    }
    std::string single = pattern_;
    for (size_t i = groups_.size(); i-- > 0;) {
      single.replace(groups_[i].open, groups_[i].body - groups_[i].open,
                     i + 1 == group ? "(?P<g>" : "(?:");
    }
    single = group == 0 ? "(?P<g>" + modes_ + single + ')' : modes_ + single;
    if (task_ == "extract") {
      function_ = from_arrow(text::regex_span(single));
      return;
    }
    if (matches_empty_text(single)) {
      fail<std::invalid_argument>("kote cannot list or split by the matches of '", pattern_,
                                  "', which matches empty text");
    }
    const RegexGroup bounds = group == 0 ? RegexGroup{0, 0, pattern_.size()} : groups_[group - 1];
    group_may_be_empty_ = task_ != "split" && matches_empty_text(pattern_.substr(
                                                  bounds.body, bounds.close - bounds.body));
    function_ = from_arrow(text::regex_replacement(single, join_text(kMarker, "\\1", kMarker), -1));
  }

  std::string task_;
  std::string pattern_;
  std::string modes_;
  std::vector<RegexGroup> groups_;
  bool group_may_be_empty_ = false;
  /// Null if there is nothing to find.
  FunctionPtr function_;
};

/// The pattern and the detail vary by row, so rows are put together by those.
Vector match_varying(Arguments in, const Signature& types) {
  const RowReader<Text> patterns(in[1]);
  const RowReader<Text> details(in[2]);
  std::map<std::pair<Text, Text>, std::vector<uint32_t>> rows_by_task;
  RowWriter writer(types.result.engine, in);
  for (uint32_t row = 0; row < in[0].size(); ++row) {
    if (std::ranges::any_of(in, [&](const Vector& each) { return each.is_missing(row); })) continue;
    rows_by_task[{patterns[row], details[row]}].push_back(row);
  }
  try {
    for (const auto& [given, rows] : rows_by_task) {
      const RegexTask task(types.options[0], types.options[1], std::string(given.first),
                           std::string(given.second));
      const Vector results = task(flatten(gather(in[0], rows)));
      for (size_t i = 0; i < rows.size(); ++i) {
        if (results.is_missing(i)) {
          writer.put_null(rows[i]);
        } else if (results.type().is_string()) {
          writer.put(rows[i], results.data<StringRef>()[i].view());
        } else {
          writer.put(rows[i], results.data<uint8_t>()[i]);
        }
      }
    }
  } catch (const std::invalid_argument& error) {
    throw DataError(error.what());
  }
  return writer.finish();
}

}  // namespace

void add_regexes(ScalarTable& table) {
  // The options are a RegexTask's parameters.
  table.add_prepared("regexp", kTotal, [](const Signature& types) -> ScalarTable::PreparedKernel {
    const auto& given = types.options;
    return [task = RegexTask(given[0], given[1], given[2], given[3])](
               Arguments in, const Signature&) { return task(in[0]); };
  });
  table.add("regexp_by_row", kFails, match_varying);
  table.add_rows("regexp_escape", kTotal,
                 [](std::string& out, Text text) { out = quoted_for_regex(text); });
  table.add_prepared(
      "normalize", kTotal, [](const Signature& types) -> ScalarTable::PreparedKernel {
        return [function = from_arrow(text::normalization(types.options[0] == "NFC"))](
                   Arguments in, const Signature&) { return run_arrow(function, in[0]); };
      });
}

}  // namespace kote::sql
