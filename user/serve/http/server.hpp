// An HTTP server on a thread of its own. A reply is made only as fast as its client takes it, so no
// client holds up the ring reader or another client, and none holds much memory.
#pragma once

#include "base/file.hpp"

#include <chrono>
#include <functional>
#include <memory>

namespace ts {

struct Reply {
    int status = 200;
    std::string type = "text/plain; charset=utf-8";
    // Appends the next piece. False if that was the last.
    std::function<bool(std::string&)> body;
    // Is told how long it took to make them all, and to compress them.
    std::function<void(std::chrono::nanoseconds)> on_made = {};
};

class HttpServer {
public:
    // Past this many, a new connection closes the one that has been quiet for longest.
    static constexpr std::size_t max_connections = 64;

    // Is called on the server's thread, for a GET or a HEAD.
    using Router = std::function<Reply(std::string_view path)>;

    HttpServer(Fd listening, Router router);
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;
    ~HttpServer();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace ts
