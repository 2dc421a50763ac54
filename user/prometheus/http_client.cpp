#include "prometheus/http_client.hpp"

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "base/version.hpp"
#include "prometheus/resolver.hpp"
#include "prometheus/tls.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/event.h>
#include <event2/http.h>
#include <openssl/err.h>

namespace ts::prometheus {
namespace {

using namespace std::chrono_literals;
using Problem = Response::Problem;

constexpr Duration connect_timeout = 10s;

timeval timeval_of(Duration duration) {
    return {duration / 1s, duration % 1s / 1us};
}

bool is_visible_ascii(std::string_view text) {
    return !text.empty() &&
           std::ranges::all_of(text, [](char one) { return one > ' ' && one <= '~'; });
}

std::string read_token(const std::string& path) {
    constexpr std::size_t max_bytes = 64U << 10U;
    const std::optional<std::string> contents = read_file(path, max_bytes + 1);
    if (!contents)
        throw Error(ExitStatus::usage,
                    with_reason("--token-file: cannot read " + quote(path), errno));
    std::string_view token = trim(without_byte_order_mark(*contents));
    if (constexpr std::string_view scheme = "Bearer "; token.starts_with(scheme))
        token = trim(token.substr(scheme.size()));
    if (!is_visible_ascii(token) || contents->size() > max_bytes)
        throw Error(ExitStatus::usage,
                    format("--token-file: {} does not hold a token", quote(path)),
                    "The file must hold only the token, on one line, in ASCII or UTF-8.");
    return std::string(token);
}

std::string encoded(const std::vector<Label>& form) {
    std::vector<std::string> fields;
    for (const Label& field : form) {
        const Owned<char, free> value(
            evhttp_uriencode(field.value.data(), static_cast<ev_ssize_t>(field.value.size()), 1));
        fields.push_back(format("{}={}", field.key, value ? value.get() : ""));
    }
    return join(fields, "&");
}

// An Exchange is one request and its response.
struct Exchange {
    event_base* base = nullptr;
    bool is_connected = false;
    bool has_ended = false;
    Response response{Problem::broken};

    void end() {
        has_ended = true;
        event_base_loopbreak(base);
    }

    static Exchange& of(void* context) { return *static_cast<Exchange*>(context); }

    static void on_error(evhttp_request_error error, void* context) {
        of(context).response.problem = error == EVREQ_HTTP_TIMEOUT         ? Problem::timed_out
                                       : error == EVREQ_HTTP_DATA_TOO_LONG ? Problem::too_large
                                                                           : Problem::broken;
    }

    static void on_end(evhttp_request* request, void* context) {
        of(context).end();
        if (request == nullptr || evhttp_request_get_response_code(request) == 0)
            return;
        evbuffer* body = evhttp_request_get_input_buffer(request);
        const char* location =
            evhttp_find_header(evhttp_request_get_input_headers(request), "Location");
        Response& response = of(context).response;
        response = {Problem::none, evhttp_request_get_response_code(request),
                    std::string(evbuffer_get_length(body), '\0'),
                    location != nullptr ? location : ""};
        evbuffer_remove(body, response.body.data(), response.body.size());
    }

    // libevent writes the request only when it has a connection.
    static void on_output(evbuffer* /*buffer*/, const evbuffer_cb_info* change, void* context) {
        of(context).is_connected |= change->n_added > 0;
    }

    void run_for(Duration time) const {
        const Owned<::event, event_free> timer(evtimer_new(
            base,
            [](evutil_socket_t /*fd*/, short /*what*/, void* loop) {
                event_base_loopbreak(static_cast<event_base*>(loop));
            },
            base));
        const timeval timeout = timeval_of(time);
        evtimer_add(timer.get(), &timeout);
        if (!has_ended)
            event_base_dispatch(base);
    }
};

// libevent lists OpenSSL's errors after a code of its own.
unsigned long tls_error_of(bufferevent* socket) {
    unsigned long error = 0;
    while ((error = bufferevent_get_openssl_error(socket)) != 0 &&
           ERR_GET_LIB(error) != ERR_LIB_SSL) {
    }
    return error;
}

void decompress(Response& response) {
    Input input = Input::of(response.body, "the answer");
    std::string plain;
    for (std::string_view part; !(part = input.peek(1)).empty(); input.skip(part.size())) {
        if (plain.size() + part.size() > HttpClient::max_body_bytes) {
            response = {Problem::too_large};
            return;
        }
        plain += part;
    }
    if (input.damage() != GzipDamage::none)
        response.problem = Problem::broken;
    response.body = std::move(plain);
}

} // namespace

struct HttpClient::State {
    Owned<event_base, event_base_free> base{event_base_new()};
    Resolver resolver{base.get()};
    TlsContext tls;
    std::vector<std::string> addresses; // The one that worked last comes first.
    std::string failure;                // This says why the last address did not work.
    std::string token;

    void add_headers(const Connection& connection, evhttp_request* request) const;
};

Label parse_header(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string_view name = trim(text.substr(0, colon));
    // The text is not repeated, because it can hold a secret.
    if (colon == std::string_view::npos || !is_visible_ascii(name) ||
        trim(text).find_first_of("\r\n") != std::string_view::npos)
        throw Error(ExitStatus::usage, "a header must be one line with a name, a colon and a value",
                    "Write it like 'X-Scope-OrgID: tenant-1'.");
    return {std::string(name), std::string(trim(text.substr(colon + 1)))};
}

HttpClient::HttpClient(Connection connection)
    : connection_(std::move(connection)), state_(std::make_unique<State>()) {
    if (!connection_.token_file.empty())
        state_->token = read_token(connection_.token_file);
    if (connection_.url.is_https)
        state_->tls = make_tls_context(connection_.ca_file);
    state_->addresses = state_->resolver.addresses_of(connection_.url.host);
}

HttpClient::~HttpClient() = default;

void HttpClient::State::add_headers(const Connection& connection, evhttp_request* request) const {
    evkeyvalq* headers = evhttp_request_get_output_headers(request);
    const auto add = [&](const std::string& name, const std::string& value) {
        if (evhttp_find_header(headers, name.c_str()) == nullptr)
            evhttp_add_header(headers, name.c_str(), value.c_str());
    };
    for (const Label& header : connection.headers)
        evhttp_add_header(headers, header.key.c_str(), header.value.c_str());
    add("Host", connection.url.host_and_port());
    add("User-Agent", format("throttlescope/{}", version()));
    add("Content-Type", "application/x-www-form-urlencoded");
    add("Accept-Encoding", "gzip");
    if (!token.empty())
        add("Authorization", "Bearer " + token);
    if (!connection.url.credentials.empty())
        add("Authorization", "Basic " + base64_of(connection.url.credentials));
}

// Returns nothing if there is no connection.
std::optional<Response> HttpClient::post_to(const std::string& address, std::string_view path,
                                            const std::string& body) {
    const Url& url = connection_.url;
    Exchange exchange{state_->base.get()};
    SSL* session = url.is_https ? new_tls_session(state_->tls, url.host) : nullptr;
    bufferevent* socket =
        url.is_https
            ? bufferevent_openssl_socket_new(exchange.base, -1, session, BUFFEREVENT_SSL_CONNECTING,
                                             BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(exchange.base, -1, BEV_OPT_CLOSE_ON_FREE);
    const Owned<evhttp_connection, evhttp_connection_free> http(
        evhttp_connection_base_bufferevent_new(exchange.base, state_->resolver.get(), socket,
                                               address.c_str(), url.port));
    evhttp_request* request = http ? evhttp_request_new(Exchange::on_end, &exchange) : nullptr;
    if (request == nullptr || socket == nullptr)
        throw std::bad_alloc();
    const timeval timeout = timeval_of(connection_.timeout + connect_timeout);
    evhttp_connection_set_timeout_tv(http.get(), &timeout);
    evhttp_connection_set_max_body_size(http.get(), max_body_bytes);
    evhttp_connection_set_max_headers_size(http.get(), 1U << 20U);
    evhttp_request_set_error_cb(request, Exchange::on_error);
    state_->add_headers(connection_, request);
    evbuffer_add(evhttp_request_get_output_buffer(request), body.data(), body.size());
    evbuffer_add_cb(bufferevent_get_output(socket), Exchange::on_output, &exchange);
    evhttp_make_request(http.get(), request, EVHTTP_REQ_POST,
                        format("{}{}", url.prefix, path).c_str());

    const Duration first_wait = std::min(connect_timeout, connection_.timeout);
    exchange.run_for(first_wait);
    // The server gets a moment to report its own time-out.
    if (exchange.is_connected)
        exchange.run_for(connection_.timeout - first_wait + 1s);
    evbuffer_remove_cb(bufferevent_get_output(socket), Exchange::on_output, &exchange);
    if (url.is_https && exchange.response.problem == Problem::broken)
        check_tls_session(session, tls_error_of(socket), url.text());
    if (exchange.is_connected)
        return exchange.has_ended ? std::move(exchange.response) : Response{Problem::timed_out};
    state_->failure =
        exchange.has_ended
            ? format("nothing accepts connections on port {} of {}", url.port, address)
            : format("{} did not answer within {}", address, format_duration(first_wait));
    return std::nullopt;
}

Response HttpClient::post(std::string_view path, const std::vector<Label>& form) {
    std::vector<std::string>& addresses = state_->addresses;
    for (std::string& address : addresses) {
        if (std::optional<Response> response = post_to(address, path, encoded(form))) {
            std::swap(address, addresses.front());
            if (response->problem == Problem::none)
                decompress(*response);
            return std::move(*response);
        }
    }
    throw Error(ExitStatus::failed,
                format("cannot connect to {}: {}", connection_.url.text(), state_->failure));
}

} // namespace ts::prometheus
