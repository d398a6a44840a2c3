#include "expr/print.h"

#include <array>
#include <charconv>
#include <iomanip>

namespace kote {
namespace {

/// Packed values are not text, so all but printable ASCII is escaped.
std::string print_bytes(std::string_view bytes) {
  std::ostringstream text;
  text << '\'' << std::hex << std::setfill('0');
  for (const char each : bytes) {
    if (each == '\'' || each == '\\') text << '\\';
    if (each >= ' ' && each <= '~') {
      text << each;
    } else {
      text << "\\x" << std::setw(2) << int{static_cast<uint8_t>(each)};
    }
  }
  return text.str() + '\'';
}

std::string print_literal(const Vector& value) {
  const Type& type = value.type();
  if (value.is_missing(0)) return "missing";
  if (type.kind == Kind::kBool) return *value.data<uint8_t>() != 0 ? "true" : "false";
  if (type.is_string()) {
    // Such as a query vector.
    constexpr size_t kLong = 200;
    constexpr size_t kShown = 16;
    const std::string_view bytes = value.data<StringRef>()->view();
    if (bytes.size() < kLong) return print_bytes(bytes);
    return join_text(print_bytes(bytes.substr(0, kShown)), "... (", bytes.size(), " bytes)");
  }
  std::array<char, 32> digits{};
  const std::string number = visit_fixed(type, [&]<class T>(T) {
    char* first = digits.data();
    return std::string(first, std::to_chars(first, first + digits.size(), *value.data<T>()).ptr);
  });
  return type.is_number() ? number : join_text(type, '(', number, ')');
}

}  // namespace

void ExprPrinter::announce(const ExprPtr& expr) {
  if (++uses_[expr.get()] > 1) return;
  for (const ExprPtr& argument : expr->arguments) announce(argument);
}

std::string ExprPrinter::print(const ExprPtr& expr) {
  const bool is_short = expr->arguments.empty() || (expr->is_lookup() && expr->depth == 2);
  if (is_short || uses_[expr.get()] < 2) return print_node(*expr);
  if (!names_.contains(expr.get())) {
    const std::string body = print_node(*expr);
    const std::string name = join_text('$', definitions_.size() + 1);
    definitions_.push_back(join_text(name, " = ", body));
    names_[expr.get()] = name;
  }
  return names_[expr.get()];
}

std::string ExprPrinter::print_operand(const ExprPtr& expr) {
  const std::string text = print(expr);
  const bool is_infix = expr->function && !expr->function->infix.empty();
  return is_infix && !names_.contains(expr.get()) ? join_text('(', text, ')') : text;
}

std::string ExprPrinter::print_node(const Expr& expr) {
  if (expr.is_column()) return expr.name;
  if (expr.is_literal()) return print_literal(expr.literal);
  const std::vector<ExprPtr>& arguments = expr.arguments;
  if (expr.is_lookup()) {
    return join_text(expr.name.empty() ? "array" : expr.name, '[', print(arguments[0]), ']');
  }
  if (expr.calls("cast")) return join_text(expr.type, '(', print(arguments[0]), ')');
  if (!expr.function->infix.empty()) {
    const std::string left = print_operand(arguments[0]);
    return join_text(left, ' ', expr.function->infix, ' ', print_operand(arguments[1]));
  }
  return join_text(expr.function->name, '(',
                   listed(arguments, std::bind_front(&ExprPrinter::print, this)), ')');
}

}  // namespace kote
