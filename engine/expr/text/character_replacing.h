#pragma once

#include <string>

#include "expr/function.h"

namespace kote::text {

/// A faster `general`, which replaces each character of some set, or with `by_runs` each run of
/// them. It is asked once about each ASCII character, and then only about text that is not ASCII.
FunctionPtr replacing_characters(FunctionPtr general, std::string replacement, bool by_runs);

}  // namespace kote::text
