// The long lists of numbers in the page are compressed. The script unpacks only the group that it
// shows, so their size does not slow the opening of the page.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace ts {

// Returns the JSON compressed with zlib, and then written in base64.
std::string pack_json(std::string_view json);

// A Columns holds named lists of whole numbers. Similar numbers compress best when they are next to
// each other, so each field of a record gets its own list.
class Columns {
public:
    class Column {
    public:
        void add(std::int64_t number);
        // Stores the difference from the number that was added before.
        void add_difference(std::int64_t number);

    private:
        friend Columns;
        std::string text_;
        std::int64_t previous_ = 0;
    };

    Column& operator[](const std::string& name) { return columns_[name]; }

    // Returns a JSON object of arrays, packed by pack_json().
    [[nodiscard]] std::string packed() const;

private:
    std::map<std::string, Column> columns_;
};

} // namespace ts
