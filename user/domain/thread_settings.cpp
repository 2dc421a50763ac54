#include "domain/thread_settings.hpp"

#include <algorithm>

namespace ts {
namespace {

constexpr ThreadSetting settings[] = {
    {"go", "Go", "GOMAXPROCS", true, "environment", "GOMAXPROCS="},
    {"jvm", "Java", "-XX:ActiveProcessorCount"},
    {"node", "Node.js", "UV_THREADPOOL_SIZE"},
    {"dotnet", ".NET", "DOTNET_PROCESSOR_COUNT"},
    {"nginx", "nginx", "worker_processes", true, "nginx.conf", "worker_processes ", ";"},
    {"envoy", "Envoy", "--concurrency", true, "argument", "--concurrency "},
    {"tokio", "Tokio", "TOKIO_WORKER_THREADS", true, "environment", "TOKIO_WORKER_THREADS="},
    {"openmp", "OpenMP", "OMP_NUM_THREADS", true, "environment", "OMP_NUM_THREADS="},
    {"gunicorn", "Gunicorn", "--workers", true, "argument", "--workers "},
    {"uvicorn", "Uvicorn", "--workers", true, "argument", "--workers "},
    {"uwsgi", "uWSGI", "--processes", true, "argument", "--processes "},
};

} // namespace

const ThreadSetting* thread_setting_of(std::string_view kind) {
    const auto* found = std::ranges::find(settings, kind, &ThreadSetting::kind);
    return found != std::end(settings) ? found : nullptr;
}

} // namespace ts
