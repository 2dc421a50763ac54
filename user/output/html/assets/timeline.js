// The timeline's controls. It zooms from the whole trace down to a part of one period.
import { button, data, html, legend, section } from "./dom.js";
import { TimeScale, onPick, formatDuration, formatTime } from "./axes.js";
import { drawLanes } from "./lanes.js";

const MIN_SPAN = 1000;

export class Timeline {
    /**
     * @param {Group} group
     * @param {import("./series.js").Series} series
     * @param {number} width
     */
    constructor(group, series, width) {
        this.group = group;
        this.series = series;
        this.scale = new TimeScale([0, data.duration], width);
        this.period = series.limits.at(-1)?.period || 100e3;
        this.status = html("span", { class: "quiet", role: "status" });
        const label = "Timeline. The arrow keys move it, + and - zoom, and 0 shows it all.";
        this.box = html("div", {
            id: "lanes",
            class: "chart",
            tabindex: 0,
            role: "group",
            "aria-label": label,
        });
        this.element = this.layOut();
        this.listen();
        this.show([0, data.duration]);
    }

    /** @returns {[string, string, string[], () => void][]} a label, its meaning, keys and action */
    controls() {
        return [
            ["+", "zoom in", ["+", "="], () => this.zoom(0.5)],
            ["−", "zoom out", ["-", "_"], () => this.zoom(2)],
            ["←", "earlier", ["ArrowLeft"], () => this.move(-0.25)],
            ["→", "later", ["ArrowRight"], () => this.move(0.25)],
            ["all", "the whole trace", ["0", "Home"], () => this.show([0, data.duration])],
        ];
    }

    layOut() {
        const buttons = this.controls().map(([text, title, , action]) =>
            button(text, action, { title, "aria-label": title }),
        );
        const worst = this.group.worst.map((stall) =>
            button(stall.text, () => this.goToStall(stall)),
        );
        const episodes = this.group.episodes.map((episode) =>
            button(episode.text, () => this.goToStall(episode), { title: episode.title }),
        );
        /** @type {[string, string][]} */
        const marks = [
            ["stall", "stalled, or throttled"],
            ["freeze", "frozen: no thread runs"],
            ["grant tall", "a CPU took quota from the pool"],
            ["return short", "a CPU gave quota back"],
            ["threads", "runnable threads (only sampled outside a stall)"],
        ];
        if (this.group.hasLatency)
            marks.unshift(
                ["met-line", "a request that met a stall or its backlog"],
                ["request-line", "another request (only the 20 slowest of each 100 ms)"],
            );
        const notes = [];
        if (this.series.dropped.length > 0) {
            marks.push(["missing", "detail not kept"]);
            const text =
                "To keep this page small, single events are kept only around the worst stalls. " +
                `Elsewhere, each pale bar covers ${formatDuration(data.binWidth)}. ` +
                "To see every event of a time range, make a page for it with --from and --to.";
            notes.push(html("p", { id: "reduced", class: "quiet" }, text));
        }
        return section(
            "timeline",
            "Timeline",
            episodes.length > 0
                ? html("p", { id: "episodes", class: "buttons" }, "Worst episodes:", ...episodes)
                : "",
            worst.length > 0
                ? html("p", { id: "worst", class: "buttons" }, "Longest stalls:", ...worst)
                : "",
            html("p", { class: "buttons" }, ...buttons, this.status),
            this.box,
            legend(marks),
            ...notes,
        );
    }

    listen() {
        onPick(
            this.box,
            () => this.scale,
            ([start, end]) => {
                if (end > start) this.show([start, end]);
                else this.zoom(0.5, start);
            },
        );
        this.box.addEventListener("keydown", (event) => {
            const control = this.controls().find(([, , keys]) => keys.includes(event.key));
            if (!control || event.ctrlKey || event.metaKey || event.altKey) return;
            event.preventDefault();
            control[3]();
        });
        // Without Ctrl, the wheel scrolls the page as usual.
        this.box.addEventListener("wheel", (event) => {
            if (!event.ctrlKey) return;
            event.preventDefault();
            const x = event.clientX - this.box.getBoundingClientRect().left;
            this.zoom(event.deltaY > 0 ? 1.25 : 0.8, this.scale.time(x));
        });
    }

    /** @param {Span} span */
    show([from, to]) {
        const length = Math.min(Math.max(to - from, MIN_SPAN), data.duration);
        const start = Math.max(0, Math.min((from + to - length) / 2, data.duration - length));
        this.scale.start = start;
        this.scale.end = start + length;
        Object.assign(this.box.dataset, { start, end: start + length });
        this.status.textContent = `${formatDuration(length)} from ${formatTime(start, 1000)} · drag to zoom`;
        this.box.replaceChildren(drawLanes(this.group, this.series, this.scale));
    }

    /**
     * Shows a range that was picked elsewhere on the page. A single point gets a margin.
     * @param {Span} span
     */
    goTo([start, end]) {
        const margin = end > start ? 0 : Math.max(2 * this.period, data.duration / 100);
        this.show([start - margin, end + margin]);
        this.element.scrollIntoView({ block: "nearest" });
        this.box.focus({ preventScroll: true });
    }

    /**
     * Shows a stall from the start of its period, because that is when the quota was used.
     * @param {{start: number, end: number}} stall
     */
    goToStall({ start, end }) {
        const period = this.series.periods.find(
            ([at, length]) => at <= start && start < at + length,
        );
        const margin = this.period / 8;
        this.goTo([(period?.[0] ?? start - this.period) - margin, end + margin]);
    }

    /**
     * @param {number} factor
     * @param {number} around
     */
    zoom(factor, around = (this.scale.start + this.scale.end) / 2) {
        const { start, end } = this.scale;
        this.show([around - (around - start) * factor, around + (end - around) * factor]);
    }

    /** @param {number} share a share of the visible range */
    move(share) {
        const { start, end } = this.scale;
        this.show([start + share * (end - start), end + share * (end - start)]);
    }
}
