#include "serve/http/server.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/owned.hpp"
#include "base/signals.hpp"
#include "serve/http/gzip.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/http_struct.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <thread>

namespace ts {
namespace {

// libevent 2.1 does not limit connections, and does not report the closing of a connection that
// sent no request. So this class also holds each connection's socket. A socket with no callbacks is
// known to be closed.
class Connections {
public:
    bufferevent* open(event_base* base) {
        prune();
        if (sockets_.size() >= HttpServer::max_connections) {
            bufferevent_trigger_event(sockets_.front().get(), BEV_EVENT_READING | BEV_EVENT_TIMEOUT,
                                      0);
            sockets_.pop_front();
        }
        bufferevent* socket = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
        if (socket != nullptr) {
            bufferevent_incref(socket);
            sockets_.emplace_back(socket);
        }
        return socket;
    }

    void prune() {
        sockets_.remove_if([](const Socket& socket) {
            bufferevent_event_cb callback = nullptr;
            bufferevent_getcb(socket.get(), nullptr, nullptr, &callback, nullptr);
            return callback == nullptr;
        });
    }

    void mark_active(const bufferevent* socket) {
        if (const auto found = std::ranges::find(sockets_, socket, &Socket::get);
            found != sockets_.end())
            sockets_.splice(sockets_.end(), sockets_, found);
    }

private:
    using Socket = Owned<bufferevent, bufferevent_decref>;
    std::list<Socket> sockets_; // The one that has been idle longest comes first.
};

// Each time that libevent is given something to send, it starts to read too. It then takes a client
// that has shut down its sending side, as nc does, for one that has disconnected. So reading stops
// until the reply has gone, when libevent starts it again for the next request.
void stop_reading_while_sending(bufferevent* socket) {
    if (evbuffer_get_length(bufferevent_get_output(socket)) > 0)
        bufferevent_disable(socket, EV_READ);
}

void send_without_body(evhttp_request* request, int status) {
    bufferevent* socket = evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
    evhttp_send_reply(request, status, nullptr, nullptr);
    stop_reading_while_sending(socket);
}

// A PendingReply deletes itself when the reply has been sent, or when its client has disconnected.
struct PendingReply {
    evhttp_request* request;
    Connections& connections;
    Reply reply;
    std::optional<Gzip> gzip = {};
    std::chrono::nanoseconds render_time{};

    static void send_next(evhttp_connection* connection, void* self) noexcept {
        std::unique_ptr<PendingReply> pending(static_cast<PendingReply*>(self));
        const auto began = std::chrono::steady_clock::now();
        std::string piece;
        const bool more = pending->reply.body(piece);
        if (pending->gzip)
            piece = pending->gzip->pack(piece, !more);
        pending->render_time += std::chrono::steady_clock::now() - began;

        bufferevent* socket = evhttp_connection_get_bufferevent(connection);
        pending->connections.mark_active(socket);
        const Owned<evbuffer, evbuffer_free> buffer(evbuffer_new());
        evbuffer_add(buffer.get(), piece.data(), piece.size());
        evhttp_request* request = pending->request;
        evhttp_send_reply_chunk_with_cb(request, buffer.get(), more ? send_next : nullptr, self);
        stop_reading_while_sending(socket);
        if (more)
            return evhttp_connection_set_closecb(connection, on_disconnect, pending.release());
        evhttp_connection_set_closecb(connection, nullptr, nullptr);
        evhttp_send_reply_end(request);
        stop_reading_while_sending(socket);
        if (pending->reply.on_rendered)
            pending->reply.on_rendered(pending->render_time);
    }

    static void on_disconnect(evhttp_connection* /*connection*/, void* self) noexcept {
        const std::unique_ptr<PendingReply> pending(static_cast<PendingReply*>(self));
        // When a connection fails, libevent does not free its unanswered request.
        if (evhttp_request_get_connection(pending->request) == nullptr)
            evhttp_request_free(pending->request);
    }
};

} // namespace

struct HttpServer::State {
    Router router;
    Fd stop{eventfd(0, EFD_CLOEXEC)};
    Owned<event_base, event_base_free> base{event_base_new()};
    Connections connections;
    Owned<evhttp, evhttp_free> http;
    Owned<::event, event_free> maintenance;
    std::thread thread;

    static void handle_request(evhttp_request* request, void* self) noexcept {
        State& state = *static_cast<State*>(self);
        const evhttp_cmd_type method = evhttp_request_get_command(request);
        evkeyvalq* request_headers = evhttp_request_get_input_headers(request);
        evkeyvalq* headers = evhttp_request_get_output_headers(request);
        if (method != EVHTTP_REQ_GET && method != EVHTTP_REQ_HEAD) {
            evhttp_add_header(headers, "Allow", "GET, HEAD");
            return send_without_body(request, HTTP_BADMETHOD);
        }
        const char* path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
        Reply reply = state.router(path != nullptr ? path : "");
        evhttp_add_header(headers, "Content-Type", reply.type.c_str());
        if (method == EVHTTP_REQ_HEAD)
            return send_without_body(request, reply.status);

        // HTTP/1.0 has no chunks, so only closing the connection can mark the end of the reply.
        if (request->minor == 0)
            evhttp_remove_header(request_headers, "Connection");
        auto* pending =
            new (std::nothrow) PendingReply{request, state.connections, std::move(reply)};
        if (pending == nullptr)
            return evhttp_send_error(request, HTTP_SERVUNAVAIL, nullptr);
        if (const char* encodings = evhttp_find_header(request_headers, "Accept-Encoding");
            encodings != nullptr && accepts_gzip(encodings)) {
            evhttp_add_header(headers, "Content-Encoding", "gzip");
            pending->gzip.emplace();
        }
        evhttp_send_reply_start(request, pending->reply.status, nullptr);
        PendingReply::send_next(evhttp_request_get_connection(request), pending);
    }

    static void run_maintenance(int /*fd*/, short events, void* self) noexcept {
        State& state = *static_cast<State*>(self);
        state.connections.prune();
        if ((events & EV_READ) != 0)
            event_base_loopbreak(state.base.get());
    }
};

HttpServer::HttpServer(Fd listening, Router router) : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.router = std::move(router);
    if (state.base && state.stop) {
        state.http.reset(evhttp_new(state.base.get()));
        state.maintenance.reset(event_new(state.base.get(), state.stop.get(), EV_READ | EV_PERSIST,
                                          State::run_maintenance, &state));
    }
    if (!state.http || !state.maintenance ||
        evhttp_accept_socket(state.http.get(), listening.get()) != 0)
        throw Error(ExitStatus::failed, with_reason("cannot start the HTTP server", errno));
    listening.release();

    // This is longer than the usual scrape intervals, so that a scraper keeps its connection.
    constexpr int timeout_seconds = 75;
    constexpr int max_request_bytes = 16384;
    evhttp_set_timeout(state.http.get(), timeout_seconds);
    evhttp_set_max_headers_size(state.http.get(), max_request_bytes);
    evhttp_set_max_body_size(state.http.get(), max_request_bytes);
    evhttp_set_gencb(state.http.get(), State::handle_request, &state);
    evhttp_set_bevcb(
        state.http.get(),
        [](event_base* base, void* all) { return static_cast<Connections*>(all)->open(base); },
        &state.connections);
    const timeval every{.tv_sec = 5, .tv_usec = 0};
    event_add(state.maintenance.get(), &every);

    const SignalBlocker blocked_signals;
    state.thread = std::thread(event_base_dispatch, state.base.get());
}

HttpServer::~HttpServer() {
    eventfd_write(state_->stop.get(), 1);
    state_->thread.join();
}

} // namespace ts
