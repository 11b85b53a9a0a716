#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kerf {

/// A note for each library, the system's and the toolkit's aside, of which both executables load
/// the same build: a change in it cannot show. Unless `allow_borrowed`, throws InputError if one of
/// them loads it from the other's build folder, as a copied executable does.
std::vector<std::string> check_libraries(const std::filesystem::path& base,
                                         const std::filesystem::path& next, bool allow_borrowed);

}  // namespace kerf
