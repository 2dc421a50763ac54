// Finds the servers and libraries, other than Go, Java and Node.js, that choose a number of
// workers. Their configuration can be anywhere, so the workers are counted where that is possible.
#pragma once

#include "domain/runtime_rules.hpp"

namespace ts {

// Returns a list that a file in /proc separates with NUL bytes. A list that is too long counts as
// unknown, because a truncated environment would make a variable look unset.
std::optional<std::vector<std::string>> read_nul_separated(const std::string& path);

// `proc` is the path of /proc, and `program` is the name of the process's binary. This returns
// an empty text if the process has no pool of a known kind.
std::string_view worker_pool_kind(const std::string& proc, std::uint32_t pid,
                                  std::string_view program);
LanguageRuntime worker_pool(std::string_view kind, const std::string& proc, std::uint32_t pid,
                            const ProcessContext& process);

} // namespace ts
