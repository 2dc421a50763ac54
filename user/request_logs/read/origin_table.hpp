// An OriginTable gives one number to each different Origin.
#pragma once

#include "request_logs/record.hpp"

#include <unordered_map>

namespace ts::request_logs {

constexpr std::size_t max_origins = 20'000;
// Kubernetes allows no longer name, so the rest of a longer one is dropped.
constexpr std::size_t max_name_bytes = 253;

class OriginTable {
public:
    explicit OriginTable(std::vector<Origin>& origins) : origins_(origins) {}

    // Adds the origin if it is new. Returns nothing if the table is full.
    std::optional<OriginId> find_or_add(LogFormat kind, Side side, const NameViews& names);

private:
    std::vector<Origin>& origins_;
    std::unordered_map<std::string, OriginId> ids_;
    std::string key_;
    OriginId last_ = 0;
};

} // namespace ts::request_logs
