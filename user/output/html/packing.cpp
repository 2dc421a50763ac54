#include "output/html/packing.hpp"

#include "base/encoding.hpp"
#include "base/format.hpp"

#include <utility>

namespace ts {

std::string pack_json(std::string_view json) {
    constexpr int level = 6;
    return base64_of(compressed(json, level));
}

void Columns::Column::add(std::int64_t number) {
    if (!text_.empty())
        text_ += ',';
    text_ += std::to_string(number);
}

void Columns::Column::add_difference(std::int64_t number) {
    add(number - std::exchange(previous_, number));
}

std::string Columns::packed() const {
    std::string json;
    for (const auto& [name, column] : columns_)
        json += format(R"({}"{}":[{}])", json.empty() ? "" : ",", name, column.text_);
    return pack_json("{" + json + "}");
}

} // namespace ts
