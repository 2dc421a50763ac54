// The timeline's controls. It zooms from the whole trace down to a part of one period.
import { button, counted, data, html, jumpTo, note, section, withSide } from "./dom.js";
import { SECOND, formatDuration, formatMoment, formatTime, parseTime } from "./time.js";
import { indexAfter, intervalAt, overlapping } from "./series.js";
import { TimeScale } from "./scale.js";
import { chartFrame, drawCharts } from "./frame.js";
import { hideTip, onHover, onPick, xIn } from "./pointer.js";
import { intervalNear, longestIn, rankings, spanAround, stallFacts } from "./stalls.js";
import { drawLanes } from "./lanes.js";
import { factsAt } from "./hover.js";

/** @param {import("./series.js").Series} series */
function whatIsLeftOut({ group, dropped }) {
    const sentences = [];
    if (dropped.length > 0 || !group.hasAllStalls)
        sentences.push(
            group.hasAllStalls
                ? "This page has every stall. To keep it small, the other events are kept only " +
                      "around the longest stalls."
                : "To keep this page small, it has only the longest stalls of this group, and " +
                      "the events around them.",
            `Elsewhere, the pale bars are totals, most of them for ${formatDuration(data.binWidth)}.`,
            `To see every event of a time range, run report on ${data.file ? "the" : "a saved"} trace with --from and --to.`,
        );
    if (group.stallUnit > 1)
        sentences.push(`The times of stalls are rounded to ${formatDuration(group.stallUnit)}.`);
    if (group.hasLatency) sentences.push("Only the 20 slowest requests of each 100 ms are drawn.");
    return sentences.join(" ");
}

export class Timeline {
    /**
     * @param {View} view
     * @param {import("./series.js").Series} series
     * @param {Go} go
     */
    constructor(view, series, go) {
        this.view = view;
        this.series = series;
        this.go = go;
        this.range = html("p", { id: "range", class: "quiet" });
        this.facts = html("div", { id: "stall", role: "status" });
        this.leftOut = html("p", { id: "reduced", class: "quiet" });
        this.rankings = html("div", { class: "columns halves" });
        this.lanes = chartFrame(
            (width) => drawLanes(this.series, this.scale(width), this.chosen()),
            {
                id: "lanes",
                class: "chart zooms",
                tabindex: 0,
                role: "group",
                "aria-label": "Timeline",
                "aria-describedby": "keys",
            },
        );
        this.element = section(
            "timeline",
            withSide("Timeline"),
            html("div", { class: "tools screen" }, this.buttons(), this.timeForm()),
            html(
                "p",
                { id: "keys", class: "quiet screen" },
                "Drag to zoom in. Choose a stall to see its figures.",
                html(
                    "span",
                    { class: "keyboard" },
                    " The keys work while you point at the timeline, and after you click it.",
                ),
            ),
            this.facts,
            this.range,
            this.lanes,
            this.leftOut,
            this.rankings,
        );
        this.listen();
        this.showGroup();
    }

    /** @returns {[string, string[], () => void][]} Each has a label, its keys and its action. */
    controls() {
        return [
            ["Zoom in", ["+", "="], () => this.zoom(0.5)],
            ["Zoom out", ["-", "_"], () => this.zoom(2)],
            ["Earlier", ["ArrowLeft"], () => this.move(-0.25)],
            ["Later", ["ArrowRight"], () => this.move(0.25)],
            ["Whole trace", ["0", "a"], () => this.go({ span: [0, data.duration] })],
            ["Previous stall", ["p"], () => this.step(-1)],
            ["Next stall", ["n"], () => this.step(1)],
            ["Longest stall", ["w"], () => this.showLongest()],
        ];
    }

    buttons() {
        /** @type {Record<string, string>} */
        const signs = { ArrowLeft: "←", ArrowRight: "→", "-": "−" };
        const all = this.controls().map(([label, [key], action]) => {
            const element = button(label, action);
            element.append(" ", html("kbd", {}, signs[key] ?? key));
            return element;
        });
        return html("p", { id: "controls", class: "buttons" }, ...all);
    }

    timeForm() {
        const example = formatTime(data.duration / 2, SECOND);
        const input = html("input", { size: 14, placeholder: example, autocomplete: "off" });
        const problem = html("span", { class: "problem", role: "alert" });
        const form = html(
            "form",
            { id: "goto", class: "buttons" },
            html("label", {}, `Go to a time (${data.zone}) `, input),
            html("button", {}, "Go"),
            problem,
        );
        form.addEventListener("submit", (event) => {
            event.preventDefault();
            try {
                this.showTime(parseTime(input.value));
                problem.textContent = "";
                this.lanes.focus({ preventScroll: true });
            } catch (error) {
                problem.textContent = /** @type {Error} */ (error).message;
            }
        });
        return form;
    }

    listen() {
        /** @type {string | undefined} */
        let lane;
        const noteLane = (/** @type {Event} */ { target }) => {
            const element = /** @type {Element} */ (target).closest("[data-lane]");
            lane = element?.getAttribute("data-lane") ?? undefined;
        };
        this.lanes.addEventListener("pointerdown", noteLane);
        onHover(this.lanes, (x, event) => {
            if (event.buttons === 0) noteLane(event);
            return factsAt(this.series, this.scale(), this.scale().time(x), lane);
        });
        onPick(this.lanes, (left, right) => {
            const scale = this.scale();
            if (left < right) this.go({ span: [scale.time(left), scale.time(right)] });
            else this.click(scale.time(left), lane);
        });
        addEventListener("keydown", (event) => {
            if (!this.element.matches(":hover, :focus-within")) return;
            if (document.activeElement?.matches("input, select")) return;
            if (event.ctrlKey || event.metaKey || event.altKey) return;
            if (event.key === "Escape") this.go({ stall: undefined });
            const control = this.controls().find(([, keys]) => keys.includes(event.key));
            if (!control) return;
            event.preventDefault();
            hideTip();
            control[2]();
        });
        // Without Ctrl, the wheel scrolls the page as usual.
        this.lanes.addEventListener("wheel", (event) => {
            if (!event.ctrlKey) return;
            event.preventDefault();
            this.zoom(event.deltaY > 0 ? 1.25 : 0.8, this.scale().time(xIn(this.lanes, event)));
        });
    }

    /**
     * @param {View} view
     * @param {import("./series.js").Series} series
     */
    show(view, series) {
        const isOtherGroup = series !== this.series;
        this.view = view;
        this.series = series;
        if (isOtherGroup) this.showGroup();
        const [start, end] = view.span;
        Object.assign(this.lanes.dataset, { start, end });
        const stalls = overlapping(series.stalls, { start, end }).length;
        this.range.textContent =
            `The timeline shows ${formatDuration(end - start)}, starting at ${formatMoment(start)} ${data.zone}` +
            (series.group.hasAllStalls ? `, with ${counted(stalls, "stall")}.` : ".");
        this.facts.replaceChildren(this.chosenFacts());
        drawCharts(this.lanes);
    }

    showGroup() {
        const jumping = (/** @type {Partial<View>} */ changes) => {
            this.go(changes);
            jumpTo("timeline");
        };
        this.leftOut.textContent = whatIsLeftOut(this.series);
        this.rankings.replaceChildren(
            ...rankings(
                this.series,
                (stall) => jumping(this.viewOf(stall)),
                (episode) => jumping({ span: spanAround(this.series, episode), stall: undefined }),
            ),
        );
    }

    scale(width = this.lanes.clientWidth) {
        return new TimeScale(this.view.span, width);
    }

    /**
     * If the group was not stalled at the chosen time, that moment is marked instead.
     * @returns {Interval | undefined}
     */
    chosen() {
        const time = this.view.stall;
        if (time === undefined) return undefined;
        return intervalAt(this.series.stalls, time) ?? { start: time, end: time };
    }

    chosenFacts() {
        const { group, stalls } = this.series;
        const time = this.view.stall;
        if (time === undefined)
            return note(stalls.length > 0 ? "No stall is chosen." : "This group never stalled.");
        const stall = intervalAt(stalls, time);
        if (stall) return stallFacts(group, stall);
        const finding = group.hasAllStalls ? " was not stalled" : " had none of its longest stalls";
        return html("p", {}, html("bdi", {}, group.name), `${finding} at ${formatMoment(time)}.`);
    }

    /**
     * @param {Stall} stall
     * @returns {Partial<View>}
     */
    viewOf(stall) {
        const middle = Math.floor((stall.start + stall.end) / 2);
        return { span: spanAround(this.series, stall), stall: middle };
    }

    /**
     * Chooses a stall. The zoom stays as it is if single stalls can be seen.
     * @param {Stall} stall
     * @param {string} [kind]
     */
    choose(stall, kind) {
        const changes = this.viewOf(stall);
        const [start, end] = this.view.span;
        const shift = (stall.start + stall.end - start - end) / 2;
        const isInside = stall.start >= start && stall.end <= end;
        if (this.scale().showsSingle(this.series.period))
            changes.span =
                isInside || kind === undefined ? [start, end] : [start + shift, end + shift];
        this.go(changes, kind);
    }

    /**
     * @param {number} time
     * @param {string | undefined} lane
     */
    click(time, lane) {
        const scale = this.scale();
        const episode = lane === "episodes" && intervalNear(this.series.episodes, scale, time);
        const slack = 4 * scale.timePerPixel;
        const stall = scale.showsSingle(this.series.period)
            ? intervalNear(this.series.stalls, scale, time)
            : longestIn(this.series.stalls, { start: time - slack, end: time + slack });
        if (episode) this.go({ span: spanAround(this.series, episode) });
        else if (stall) this.choose(stall);
        else this.go({ stall: undefined });
    }

    /** @param {1 | -1} direction */
    step(direction) {
        const { stalls } = this.series;
        const [start, end] = this.view.span;
        const chosen = this.chosen();
        const from = chosen && this.scale().shows(chosen) ? chosen : { start: end, end: start };
        const index =
            direction > 0 ? indexAfter(stalls, from.end) : indexAfter(stalls, from.start) - 1;
        if (stalls[index]) this.choose(stalls[index], "stall");
    }

    showLongest() {
        const longest = this.series.stalls[this.series.group.longestStalls[0]];
        if (longest) this.go(this.viewOf(longest));
    }

    /** @param {Span} span */
    showTime([start, end]) {
        const margin = Math.max(0, 10 * this.series.period - (end - start) / 2);
        // The page cuts off the last digits of a time, so a stall can begin just after it.
        const first = overlapping(this.series.stalls, { start, end })[0];
        const moment = first && first.start > start ? this.viewOf(first).stall : Math.round(start);
        this.go({
            span: [start - margin, end + margin],
            stall: end - start < SECOND ? moment : undefined,
        });
    }

    /**
     * @param {number} factor
     * @param {number} [around] By default it is the chosen stall, or else the middle.
     */
    zoom(factor, around) {
        const [start, end] = this.view.span;
        const { stall = NaN } = this.view;
        around ??= stall > start && stall < end ? stall : (start + end) / 2;
        /** @type {Span} */
        const span = [around - (around - start) * factor, around + (end - around) * factor];
        this.go({ span }, "move");
    }

    /** @param {number} share a share of the visible range */
    move(share) {
        const [start, end] = this.view.span;
        this.go({ span: [start + share * (end - start), end + share * (end - start)] }, "move");
    }
}
