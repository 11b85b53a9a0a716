#pragma once

#include <stdexcept>

namespace kerf {

/// Bad usage or bad input. The message says where, what was found and, on indented lines below,
/// what to do. `main` prints it after "error: " and exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kerf
