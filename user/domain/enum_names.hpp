// These are the names of the enums in event.hpp. They appear in JSON, CSV and metrics, so they must
// not change.
#pragma once

#include "event.hpp"

namespace ts {

constexpr std::string_view name_of(KernelModel model) {
    switch (model) {
    case KernelModel::classic:
        return "classic";
    case KernelModel::task_based:
        return "task-based";
    case KernelModel::unified:
        return "unified";
    case KernelModel::unknown:
        return "unknown";
    }
    return {};
}

constexpr std::string_view name_of(GrantKind kind) {
    switch (kind) {
    case GrantKind::slice:
        return "slice";
    case GrantKind::refill:
        return "refill";
    case GrantKind::returned:
        return "return";
    }
    return {};
}

constexpr std::string_view name_of(SwitchKind kind) {
    switch (kind) {
    case SwitchKind::woke:
        return "woke";
    case SwitchKind::ran:
        return "ran";
    case SwitchKind::preempted:
        return "preempted";
    case SwitchKind::slept:
        return "slept";
    case SwitchKind::exited:
        return "exited";
    }
    return {};
}

constexpr std::string_view name_of(RequestKind kind) {
    switch (kind) {
    case RequestKind::answered:
        return "answered";
    case RequestKind::unanswered:
        return "unanswered";
    case RequestKind::unpaired:
        return "unpaired";
    }
    return {};
}

constexpr std::string_view name_of(RequestSource source) {
    switch (source) {
    case RequestSource::none:
        return "none";
    case RequestSource::sockets:
        return "sockets";
    case RequestSource::log:
        return "log";
    }
    return {};
}

} // namespace ts
