// A load generator for HTTP and Redis, which prints a plain request log. The usual ones cannot send
// at random times, and need too many instructions for an emulated CPU.
#include "../workload/require.hpp"

#include <CLI/CLI.hpp>
#include <netinet/in.h>
#include <sched.h>
#include <sys/epoll.h>

#include <chrono>
#include <queue>
#include <random>

namespace {

using ts::workload::require;
using Clock = std::chrono::system_clock;
using Seconds = std::chrono::duration<double>;

struct Settings {
    std::uint16_t port = 8000;
    double seconds = 1;
    unsigned seed = 1;
    double rate = 0;
    unsigned batch = 1;
    unsigned clients = 0;
    double think_ms = 0;
    std::vector<std::string> requests;
};

struct Connection {
    int fd = -1;
    Clock::time_point start;
    std::string reply;
};

// A reply from Redis must be one line.
bool is_complete(const std::string& reply) {
    if (!reply.starts_with("H"))
        return reply.ends_with("\r\n");
    const std::size_t body = reply.find("\r\n\r\n");
    if (body == std::string::npos)
        return false;
    require(reply.starts_with("HTTP/1.1 200"), reply.c_str());
    const std::size_t length = reply.find("ength: ");
    return length < body ? reply.size() >= body + 4 + std::stoul(reply.substr(length + 7, 12))
                         : reply.ends_with("\r\n0\r\n\r\n");
}

class Client {
public:
    explicit Client(const Settings& settings)
        : settings_(settings), times_(settings.seed), choices_(settings.seed + 1000) {}

    void run() {
        for (unsigned client = 0; client < settings_.clients; ++client)
            plan(Clock::now() + random_time(settings_.think_ms / 1000), &connect_to_server());
        for (auto time = Clock::now(); settings_.rate > 0 && time < end_;) {
            for (unsigned i = 0; i < settings_.batch; ++i)
                plan(time, nullptr);
            time += random_time(settings_.batch / settings_.rate);
        }
        while (!due_.empty() || open_requests_ > 0) {
            for (; !due_.empty() && due_.top().first <= Clock::now(); due_.pop())
                send_request(due_.top().second != nullptr ? *due_.top().second : free_connection());
            wait_for_reply();
        }
        fputs(log_.c_str(), stdout);
    }

private:
    Clock::duration random_time(double mean_seconds) {
        const double uniform = static_cast<double>(times_() >> 11U) * 0x1p-53;
        return std::chrono::round<Clock::duration>(Seconds(-mean_seconds * std::log1p(-uniform)));
    }

    void plan(Clock::time_point time, Connection* connection) {
        if (time < end_)
            due_.emplace(time, connection);
    }

    Connection& connect_to_server() {
        Connection& connection = connections_.emplace_back();
        connection.fd = socket(AF_INET, SOCK_STREAM, 0);
        const sockaddr_in address{AF_INET, htons(settings_.port), {htonl(INADDR_LOOPBACK)}, {}};
        const auto* any_address = reinterpret_cast<const sockaddr*>(&address);
        require(connect(connection.fd, any_address, sizeof(address)) == 0, "connect");
        epoll_event readable{EPOLLIN, {&connection}};
        require(epoll_ctl(epoll_, EPOLL_CTL_ADD, connection.fd, &readable) == 0, "epoll_ctl");
        return connection;
    }

    // Like most connection pools, this takes the connection that was used last.
    Connection& free_connection() {
        if (free_.empty())
            return connect_to_server();
        Connection& connection = *free_.back();
        free_.pop_back();
        return connection;
    }

    void send_request(Connection& connection) {
        const std::string& what = settings_.requests[choices_() % settings_.requests.size()];
        const std::string text =
            what.starts_with('/')
                ? "GET " + what + " HTTP/1.1\r\nHost: guest\r\nAccept-Encoding: gzip\r\n\r\n"
                : what + "\r\n";
        connection.start = Clock::now();
        require(write(connection.fd, text.data(), text.size()) == std::ssize(text), "write");
        ++open_requests_;
    }

    void wait_for_reply() {
        using namespace std::chrono_literals;
        const std::chrono::nanoseconds wait =
            due_.empty() ? 1s : std::max(due_.top().first - Clock::now(), 0ns);
        const timespec timeout{wait / 1s, (wait % 1s).count()};
        epoll_event event{};
        if (epoll_pwait2(epoll_, &event, 1, &timeout, nullptr) == 1)
            read_reply(*static_cast<Connection*>(event.data.ptr));
    }

    void read_reply(Connection& connection) {
        const ssize_t length = read(connection.fd, buffer_.data(), buffer_.size());
        require(length > 0, "the server closed a connection");
        connection.reply.append(buffer_.data(), static_cast<std::size_t>(length));
        if (!is_complete(connection.reply))
            return;
        const Clock::time_point now = Clock::now();
        require(!connection.reply.starts_with('-'), connection.reply.c_str());
        connection.reply.clear();
        --open_requests_;
        log_ += std::to_string(connection.start.time_since_epoch().count() / 1000) + "," +
                std::to_string((now - connection.start).count() / 1000) + "\n";
        if (settings_.clients > 0)
            plan(now + random_time(settings_.think_ms / 1000), &connection);
        else
            free_.push_back(&connection);
    }

    using Due = std::pair<Clock::time_point, Connection*>;

    const Settings& settings_;
    std::mt19937_64 times_;
    std::mt19937_64 choices_;
    Clock::time_point end_ =
        Clock::now() + std::chrono::round<Clock::duration>(Seconds(settings_.seconds));
    int epoll_ = epoll_create1(0);
    std::deque<Connection> connections_;
    std::vector<Connection*> free_;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
    unsigned open_requests_ = 0;
    std::vector<char> buffer_ = std::vector<char>(1U << 16U);
    std::string log_ = "start_unix_us,latency_us\n";
};

} // namespace

int main(int argc, char** argv) try {
    Settings settings;
    CLI::App options("Sends requests to 127.0.0.1, and prints the start and latency of each.");
    options.add_option("--port", settings.port, "The server's port");
    options.add_option("--seconds", settings.seconds, "How long requests are sent");
    options.add_option("--seed", settings.seed, "The seed of the times and the choices");
    options.add_option("--rate", settings.rate, "An open loop: requests a second, at random times");
    options.add_option("--batch", settings.batch, "How many of those are sent together");
    options.add_option("--clients", settings.clients, "A closed loop: clients that wait");
    options.add_option("--think-ms", settings.think_ms, "Their mean pause after a reply");
    options.add_option("requests", settings.requests, "Paths or Redis commands to choose from")
        ->required();
    CLI11_PARSE(options, argc, argv);
    // With real-time priority, it sends on time and reads each reply at once.
    const sched_param priority{1};
    require(sched_setscheduler(0, SCHED_FIFO, &priority) == 0, "sched_setscheduler");
    Client(settings).run();
} catch (const std::exception& error) {
    fprintf(stderr, "load_client: %s\n", error.what());
    return 1;
}
