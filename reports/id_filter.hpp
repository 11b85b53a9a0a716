#pragma once

#include <functional>
#include <optional>
#include <string>

namespace kerf {

using IdFilter = std::function<bool(const std::string& id)>;

/// Keeps the ids in which `pattern` is found; with none, all. Throws InputError.
IdFilter id_filter(const std::optional<std::string>& pattern);

}  // namespace kerf
