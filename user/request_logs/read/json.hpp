// Streams JSON: one document of any size, several documents, or one on each line.
#pragma once

#include "request_logs/read/collector.hpp"

#include <array>

namespace ts::request_logs {

constexpr std::size_t max_json_depth = 64;

// A JsonPath holds the keys that lead to a value. Arrays add nothing to it, so a list of records is
// read in the same way as one record on each line.
class JsonPath {
public:
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::string_view last() const { return from_end(1); }
    [[nodiscard]] std::string_view parent() const { return from_end(2); }

    // These compare the keys with is_name().
    template <typename... Name> [[nodiscard]] bool ends_with(const Name&... names) const {
        if (size_ < sizeof...(names))
            return false;
        std::size_t index = size_ - sizeof...(names);
        return (is_name(keys_[index++], names) && ...);
    }
    template <typename... Name> [[nodiscard]] bool is(const Name&... names) const {
        return size_ == sizeof...(names) && ends_with(names...);
    }

    void push() { keys_[size_++].clear(); }
    void pop() { --size_; }
    void set_last(std::string_view key) { keys_[size_ - 1].assign(key.data(), key.size()); }
    void clear() { size_ = 0; }

private:
    [[nodiscard]] std::string_view from_end(std::size_t steps) const {
        return size_ >= steps ? std::string_view(keys_[size_ - steps]) : std::string_view();
    }

    std::array<std::string, max_json_depth> keys_;
    std::size_t size_ = 0;
};

class JsonReader {
public:
    virtual ~JsonReader() = default;

    // A number is given as it was written, and null as empty text.
    virtual void on_value(const JsonPath& path, std::string_view text) = 0;
    // `path` leads to the object. It is empty for a record at the top level.
    virtual void on_object_end(const JsonPath& path) = 0;
    // The text was not valid, so the objects that are open will not end.
    virtual void on_damage() = 0;

    NameViews line_names; // These are from take_kubernetes_prefix().
};

// Skips what is not JSON, and goes on with the next line or document.
void read_json(Lines& lines, JsonReader& reader, Collector& collector);

struct JsonField {
    std::string key;
    std::string value; // This is the start of the first value that is not empty.
    bool at_top_level = false;
};

// Returns the different fields in the start of a file. There are none if it is not JSON.
std::vector<JsonField> sample_json_fields(std::string_view start);

} // namespace ts::request_logs
