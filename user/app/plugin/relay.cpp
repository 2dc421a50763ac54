#include "app/plugin/relay.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "node/process/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace ts {
namespace {

template <typename Result> Result checked(Result result, const std::string& what) {
    if (result < 0)
        throw Error(ExitStatus::failed, with_reason("cannot " + what, errno));
    return result;
}

[[noreturn]] void fail_as_disconnected() {
    throw Error(ExitStatus::failed, "the connection to kubectl has ended");
}

// A Connection is the two streams of the exec. The container runtime does not end a process whose
// client has gone, so no call here waits for longer than the holder lives.
class Connection {
public:
    explicit Connection(int holder) : holder_(holder) {}

    [[nodiscard]] const sigset_t& original_mask() const { return signals_.original_mask(); }
    [[nodiscard]] int input() const { return input_.get(); }

    // Returns the first descriptor that is ready.
    int wait_for(int first, short events, int second = -1) {
        std::array<pollfd, 2> sources{{{first, events, 0}, {second, POLLIN, 0}}};
        for (;;) {
            const int ready = poll(sources.data(), sources.size(), 1000);
            if (signals_.exit_requested() || kill(holder_, 0) != 0)
                fail_as_disconnected();
            if (ready > 0)
                return sources[0].revents != 0 ? first : second;
        }
    }

    // Returns the exit status in a shell's form. Ctrl-C on a terminal ends the child normally.
    int wait_for_exit(ChildProcess& child) {
        std::optional<int> status;
        while (!(status = child.status())) {
            pollfd source{signals_.fd(), POLLIN, 0};
            poll(&source, 1, 1000);
            if (kill(holder_, 0) != 0)
                fail_as_disconnected();
            if (signals_.exit_requested())
                child.ask_to_end();
        }
        return WIFEXITED(*status) ? WEXITSTATUS(*status) : 128 + WTERMSIG(*status);
    }

    // Returns no bytes at the end of the input.
    std::string receive(std::size_t max_bytes) {
        wait_for(input(), POLLIN);
        return read_some(input(), max_bytes);
    }

    void send(std::string_view bytes) {
        // A pipe that is ready takes this much without blocking.
        for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(bytes.size(), PIPE_BUF))) {
            wait_for(output_.get(), POLLOUT);
            if (write_all(output_.get(), bytes.substr(0, PIPE_BUF)) != 0)
                fail_as_disconnected();
        }
    }

    static std::string read_some(int descriptor, std::size_t max_bytes = SIZE_MAX) {
        std::string bytes(std::min<std::size_t>(max_bytes, 1U << 16U), '\0');
        const ssize_t count = read(descriptor, bytes.data(), bytes.size());
        bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
        return bytes;
    }

private:
    int holder_;
    Signals signals_;
    Fd input_{fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    Fd output_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
};

// A WorkFolder is the working folder while it exists. It is in /dev/shm, which is the only place
// that every pod can write to.
class WorkFolder {
public:
    WorkFolder() {
        checked(mkdtemp(path_.data()) != nullptr ? chdir(path_.c_str()) : -1,
                "make a folder in /dev/shm");
    }
    WorkFolder(const WorkFolder&) = delete;
    WorkFolder& operator=(const WorkFolder&) = delete;
    ~WorkFolder() {
        for (const std::string& name : names_in(path_))
            unlink(name.c_str());
        rmdir(path_.c_str());
    }

private:
    std::string path_ = "/dev/shm/throttlescope-XXXXXX";
};

void receive_file(Connection& connection, const std::string& name, std::uint64_t size) {
    const std::string what = format("store {} in the pod", quote(name));
    const Fd file(checked(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), what));
    for (std::uint64_t left = size; left > 0;) {
        const std::string bytes = connection.receive(left);
        if (bytes.empty())
            fail_as_disconnected();
        if (const int reason = write_all(file.get(), bytes); reason != 0)
            throw Error(ExitStatus::failed, with_reason("cannot " + what, reason));
        left -= bytes.size();
    }
}

// Makes standard output a pipe or a terminal, and returns its other end.
Fd redirect_output(int columns) {
    std::array<int, 2> ends{};
    termios unchanged_bytes{};
    cfmakeraw(&unchanged_bytes);
    const winsize size{0, static_cast<std::uint16_t>(std::min(columns, UINT16_MAX)), 0, 0};
    checked(columns > 0 ? openpty(ends.data(), &ends[1], nullptr, &unchanged_bytes, &size)
                        : pipe(ends.data()),
            "make a channel for the command's output");
    const Fd written(ends[1]);
    dup2(written.get(), STDOUT_FILENO);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    return Fd(ends[0]);
}

// Returns the number of bytes. Any input meanwhile asks the command to finish early.
std::uint64_t relay_output(const Fd& output, ChildProcess& child, Connection& connection) {
    for (std::uint64_t total = 0;;) {
        if (connection.wait_for(connection.input(), POLLIN, output.get()) == connection.input()) {
            if (connection.receive(PIPE_BUF).empty())
                fail_as_disconnected();
            child.ask_to_end();
            continue;
        }
        const std::string bytes = Connection::read_some(output.get());
        if (bytes.empty())
            return total;
        connection.send(bytes);
        total += bytes.size();
    }
}

} // namespace

ExitStatus run_relay(const RelayOptions& options) {
    Connection connection(options.holder);
    for (const auto& [name, value] : options.environment)
        setenv(name.c_str(), value.c_str(), 1);
    ChildProcess::Launch launch{"/proc/self/exe", options.arguments, -1, false,
                                connection.original_mask()};
    launch.arguments.insert(launch.arguments.begin(), "throttlescope");
    if (options.interactive) {
        ChildProcess child(launch);
        return static_cast<ExitStatus>(connection.wait_for_exit(child));
    }

    std::optional<WorkFolder> folder;
    if (!options.files.empty())
        folder.emplace();
    for (const auto& [name, size] : options.files)
        receive_file(connection, name, size);
    const Fd output = redirect_output(options.columns);
    ChildProcess child(launch);
    // The output ends only when no process has it open.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const std::uint64_t bytes = relay_output(output, child, connection);
    connection.send(
        format("throttlescope-end {:3} {:20}\n", connection.wait_for_exit(child), bytes));
    // The runtime can drop output that is on its way when the process exits. The plugin closes the
    // input when it has everything.
    while (!connection.receive(PIPE_BUF).empty()) {
    }
    return ExitStatus::done;
}

} // namespace ts
