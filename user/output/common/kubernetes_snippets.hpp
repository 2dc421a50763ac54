// A predicted limit, written as a part of a manifest and as kubectl commands.
#pragma once

#include "output/common/config_snippets.hpp"

namespace ts {

// `is_detected` says whether a kubelet sets the group's limit.
std::vector<ConfigSnippet> kubernetes_snippets(const Prediction& prediction, const Limit& before,
                                               bool is_detected);

} // namespace ts
