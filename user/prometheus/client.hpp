// A Client runs queries through the HTTP API of Prometheus, which Thanos and Mimir also have.
#pragma once

#include "base/error.hpp"
#include "prometheus/http_client.hpp"

#include <functional>
#include <set>

namespace ts::prometheus {

// Steps are evenly spaced times, in Unix seconds.
struct Steps {
    std::int64_t first = 0;
    std::int64_t spacing = 1;
    std::size_t count = 1;

    [[nodiscard]] std::int64_t time_of(std::size_t step) const {
        return first + static_cast<std::int64_t>(step) * spacing;
    }
    [[nodiscard]] Steps part(std::size_t from, std::size_t to) const {
        return {time_of(from), spacing, to - from};
    }
};

struct Series {
    struct Point {
        std::size_t step = 0;
        double value = 0;
    };

    std::vector<Label> labels;
    std::vector<Point> points; // A value that is not a finite number is left out.

    [[nodiscard]] std::string_view label(std::string_view key) const;
};

class Client {
public:
    using Visit = std::function<void(const Series&)>;

    explicit Client(Connection connection) : http_(std::move(connection)) {}

    // Returns the time on the server's clock, in Unix seconds.
    std::int64_t now();

    // A query that takes too long or needs too many samples is split, so `visit` can be called
    // several times for one series. Throws an Error if even a single step fails.
    void query(const std::string& expression, const Steps& steps, const Visit& visit);

    // A warning means that an answer may be partial.
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }
    [[nodiscard]] std::string url() const { return http_.connection().url.text(); }

private:
    struct Answer;

    Answer ask(std::string_view path, std::vector<Label> form);
    void query_part(const std::string& expression, const Steps& all, std::size_t from,
                    std::size_t to, const Visit& visit);

    HttpClient http_;
    std::set<std::string> warnings_;
};

} // namespace ts::prometheus
