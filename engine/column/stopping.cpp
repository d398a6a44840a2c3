#include "column/stopping.h"

#include <utility>

namespace kote {
namespace {

thread_local const std::function<void()>* current_stop_check = nullptr;

}  // namespace

bool check_current_run() {
  if (current_stop_check == nullptr) return false;
  (*current_stop_check)();
  return true;
}

const std::function<void()>* exchange_stop_check(const std::function<void()>* check) {
  return std::exchange(current_stop_check, check);
}

}  // namespace kote
