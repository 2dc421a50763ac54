#include "symbols/job.hpp"

#include <array>

namespace ts::symbols {

const std::shared_ptr<const Frame>& unnamed_frame(FrameKind kind) {
    using Frames =
        std::array<std::shared_ptr<const Frame>, static_cast<std::size_t>(FrameKind::too_slow) + 1>;
    // The frames are never freed, because a thread can still use them while the process exits.
    static const Frames* const frames = [] {
        auto* made = new Frames;
        for (std::size_t i = 0; i < made->size(); ++i)
            (*made)[i] = std::make_shared<Frame>(Frame{{}, {}, static_cast<FrameKind>(i)});
        return made;
    }();
    return (*frames)[static_cast<std::size_t>(kind)];
}

std::shared_ptr<Job> unnamed_job(FrameKind kind) {
    auto job = std::make_shared<Job>();
    job->stack.frames = {unnamed_frame(kind)};
    job->is_done = true;
    return job;
}

} // namespace ts::symbols
