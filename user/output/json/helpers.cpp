#include "output/json/helpers.hpp"

#include "base/text.hpp"

namespace ts::json {
namespace {

struct ToJson {
    Json operator()(Absent /*absent*/) const { return {}; }
    Json operator()(Unknown /*unknown*/) const { return {}; }
    Json operator()(std::string_view text) const { return valid_utf8(text); }
    Json operator()(auto value) const { return value; }
};

} // namespace

Json object(std::string_view type) {
    Json json;
    json["schema"] = json_schema_version;
    json["type"] = type;
    return json;
}

std::string ascii(const Json& json) {
    return json.dump(-1, ' ', true);
}

std::string line(const Json& json) {
    return ascii(json) + "\n";
}

void set_field(Json& json, std::string_view name, const FieldValue& value) {
    if (std::holds_alternative<Absent>(value))
        return;
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos)
        set_field(json[std::string(name.substr(0, dot))], name.substr(dot + 1), value);
    else
        json[std::string(name)] = std::visit(ToJson(), value);
}

Json text_list(const std::vector<std::string>& texts) {
    Json list = Json::array();
    for (const std::string& text : texts)
        list.push_back(valid_utf8(text));
    return list;
}

Json labels_object(const std::vector<Label>& labels) {
    Json json = Json::object();
    for (const Label& label : labels)
        json[valid_utf8(label.key)] = valid_utf8(label.value);
    return json;
}

Json runtime_list(const std::vector<LanguageRuntime>& runtimes) {
    Json list = Json::array();
    for (const LanguageRuntime& runtime : runtimes) {
        Json& entry = list.emplace_back();
        entry["kind"] = valid_utf8(runtime.kind);
        entry["version"] = if_known(!runtime.version.empty(), valid_utf8(runtime.version));
        entry["pid"] = if_known(runtime.pid != 0, runtime.pid);
        entry["comm"] = valid_utf8(runtime.comm);
        entry["threads"] = if_known(runtime.threads.has_value(), runtime.threads.value_or(0));
        entry["reason"] = valid_utf8(runtime.reason);
        entry["follows_limit"] = if_known(runtime.threads.has_value(), runtime.follows_limit);
        entry["cpus"] = if_known(runtime.cpus != 0, runtime.cpus);
        entry["settings"] = labels_object(runtime.settings);
    }
    return list;
}

void add_host(Json& json, const Host& host) {
    add(json, host);
    json["hooks"] = text_list(host.hooks);
    json["caveats"] = text_list(host.caveats);
}

} // namespace ts::json
