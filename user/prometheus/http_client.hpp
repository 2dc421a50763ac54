// An HttpClient sends forms to one server, one at a time.
#pragma once

#include "event.hpp"
#include "prometheus/url.hpp"

namespace ts::prometheus {

struct Connection {
    Url url;
    std::vector<Label> headers = {};
    std::string token_file = {};
    std::string ca_file = {}; // If this is empty, the system's certificates are trusted.
    Duration timeout = std::chrono::minutes(2);
};

// Parses `Name: value`. Throws a usage Error for anything else.
Label parse_header(std::string_view text);

struct Response {
    enum class Problem : std::uint8_t { none, timed_out, too_large, broken };

    Problem problem = Problem::none;
    int status = 0;
    std::string body = {};
    std::string location = {};
};

class HttpClient {
public:
    static constexpr std::size_t max_body_bytes = 48U << 20U;

    explicit HttpClient(Connection connection);
    HttpClient(const HttpClient&) = delete;
    HttpClient& operator=(const HttpClient&) = delete;
    ~HttpClient();

    // Throws an Error if the server cannot be reached or is not trusted. It follows no redirect,
    // because that would send the token to another server.
    Response post(std::string_view path, const std::vector<Label>& form);

    [[nodiscard]] const Connection& connection() const { return connection_; }

private:
    struct State;

    std::optional<Response> post_to(const std::string& address, std::string_view path,
                                    const std::string& body);

    Connection connection_;
    std::unique_ptr<State> state_;
};

} // namespace ts::prometheus
