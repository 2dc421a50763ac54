// The long lists of numbers in the page are compressed. The script unpacks only the group that it
// shows, so their size does not slow the opening of the page.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace ts {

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

    // Returns a JSON object of arrays, compressed with zlib and then written in base64.
    [[nodiscard]] std::string packed() const;

private:
    std::map<std::string, Column> columns_;
};

} // namespace ts
