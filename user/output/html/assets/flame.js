// The flame graph. It shows the code that ran in the timeline's range.
import { button, counted, definitions, html, legend, note, section, svg, withSide } from "./dom.js";
import { formatDuration, formatMoment, formatShare } from "./time.js";
import { calleesOf, canCompare, countCalls, differenceOf, layOutCalls } from "./calls.js";
import { samplesIn, searchCalls } from "./calls.js";
import { chartFrame, drawCharts, picture } from "./frame.js";
import { hideTip, onHover } from "./pointer.js";
import { isWholeTrace } from "./address.js";

/** @typedef {import("./calls.js").PlacedBox} PlacedBox */

const BOX_HEIGHT = 19;
const LETTER_WIDTH = 6.7;

/** @type {Record<string, string>} The signs say the same as the colours. */
const DIFFERENCE_SIGNS = { "much-more": "▲▲ ", more: "▲ ", less: "▼ ", "much-less": "▼▼ " };

/** @type {[During, string][]} */
const PERIOD_CHOICES = [
    ["all", "all periods"],
    ["stalled", "stalled periods"],
    ["calm", "calm periods"],
];

/**
 * A name that does not fit loses its result type, its path and its package, one after the other.
 * @param {string} name
 * @param {number} letters
 */
function shortenedName(name, letters) {
    const starts = [/^[^(<]* (?=\S+\()/, /^[^ (]*\//, /^([a-z][a-z\d_]*(\.|::))+(?!\d)/];
    const short = starts.reduce(
        (text, start) => (text.length > letters ? text.replace(start, "") : text),
        name,
    );
    return short.length > letters ? `${short.slice(0, letters - 1)}…` : short;
}

export class FlameGraph {
    /** @type {PlacedBox[]} */
    placed = [];
    /** This is the box that the arrow keys are on. */
    cursor = 0;
    /** This describes the view that was drawn last. */
    drawn = "";
    summary = html("p", { id: "samples", class: "quiet" });
    scope = html("span", { class: "quiet" }, " This is about the whole trace.");
    found = html("span", { id: "found", role: "status" });
    current = html("p", { id: "current", class: "quiet screen keyboard", role: "status" });

    /**
     * @param {View} view
     * @param {import("./series.js").Calls} calls
     * @param {Go} go
     */
    constructor(view, calls, go) {
        this.view = view;
        this.calls = calls;
        this.go = go;
        this.callees = calleesOf(calls);
        this.counts = this.compared = this.whole = countCalls(calls);
        this.chart = chartFrame((width) => this.draw(width), {
            id: "flame",
            tabindex: 0,
            role: "group",
            "aria-label": "Flame graph",
            "aria-describedby": "flame-keys",
        });
        const options = PERIOD_CHOICES.map(([, label]) => html("option", {}, label));
        this.periods = html("select", { "aria-label": "Periods" }, ...options);
        this.search = html("input", {
            type: "search",
            placeholder: "Search for a function",
            "aria-label": "Search for a function",
        });
        this.reset = button("Show all functions", () => go({ box: 0 }));
        this.element = this.sectionOf(calls.profile);
        this.listen();
    }

    /** @param {Profile} profile */
    sectionOf({ findings, notes }) {
        const keys = " The arrow keys move between the boxes, and Enter zooms in.";
        return section(
            "code",
            withSide("The code that used the quota"),
            html("p", {}, findings.join(" "), this.scope),
            html(
                "p",
                { class: "buttons screen" },
                this.periods,
                this.search,
                this.reset,
                this.found,
            ),
            html(
                "p",
                { id: "flame-keys", class: "quiet" },
                "Below each thread's name are its functions, and below each function are those " +
                    "that it called. A box's width is its share of the CPU time.",
                html("span", { class: "screen" }, " Choose a box to zoom in."),
                html("span", { class: "screen keyboard" }, keys),
            ),
            this.summary,
            legend([
                [
                    "share-much-more",
                    "▲▲ at least twice the share in stalled periods as in calm ones",
                ],
                ["share-more", "▲ more"],
                ["share-same", "no clear difference"],
                ["share-less", "▼ less"],
                ["share-much-less", "▼▼ at most half"],
            ]),
            this.chart,
            this.current,
            ...notes.map((sentence) => note(sentence)),
        );
    }

    listen() {
        const { chart, periods, search, go } = this;
        periods.addEventListener("change", () =>
            go({ during: PERIOD_CHOICES[periods.selectedIndex][0] }),
        );
        search.addEventListener("input", () => go({ search: search.value }, "search"));
        onHover(chart, (_, event) => {
            const placed = this.boxAt(event);
            return placed && definitions(this.factsOf(placed.box));
        });
        chart.addEventListener("click", (event) => {
            const placed = this.boxAt(event);
            hideTip();
            if (placed) go({ box: (this.cursor = placed.box) });
        });
        chart.addEventListener("keydown", (event) => {
            if (event.altKey || event.ctrlKey || event.metaKey || !this.press(event.key)) return;
            event.preventDefault();
            event.stopPropagation();
        });
    }

    /** @param {string} key Returns whether the key did something. */
    press(key) {
        if (key === "Enter") return Boolean(this.go({ box: this.cursor }));
        const from = this.placed.find((one) => one.box === this.cursor) ?? this.placed[0];
        const { boxes } = this.calls;
        const inRow = this.placed.filter((one) => one.row === from?.row);
        const below = this.placed.filter(
            (one) => one.box > 0 && boxes[one.box].caller === from.box,
        );
        /** @type {Record<string, number | undefined>} */
        const moves = {
            ArrowLeft: inRow[inRow.indexOf(from) - 1]?.box,
            ArrowRight: inRow[inRow.indexOf(from) + 1]?.box,
            ArrowUp: boxes[from?.box]?.caller,
            ArrowDown: below.sort((one, other) => other.width - one.width)[0]?.box,
        };
        if (!from || !(key in moves)) return false;
        this.cursor = moves[key] ?? from.box;
        const facts = this.factsOf(this.cursor).map(([term, text]) => `${term}: ${text}`);
        this.current.textContent = facts.join(" · ");
        drawCharts(this.chart);
        return true;
    }

    /** @param {MouseEvent} event */
    boxAt(event) {
        const { left, top } = this.chart.getBoundingClientRect();
        const [x, row] = [event.clientX - left, Math.floor((event.clientY - top) / BOX_HEIGHT)];
        return this.placed.find((one) => one.row === row && one.x <= x && x < one.x + one.width);
    }

    /** @param {number} box */
    samplesOf = (box) => samplesIn(this.counts, this.view.during, box);

    /** @param {number} box */
    factsOf(box) {
        const { name, file, work } = this.calls.boxes[box];
        const { stalled, calm } = this.compared;
        const share = formatShare(this.samplesOf(box) / this.samplesOf(0));
        const scope = this.compared === this.counts ? "" : " in the whole trace";
        return [
            [box === 0 || file === "thread" ? "threads" : "function", name],
            ...(file && file !== "thread" ? [["in", file]] : []),
            ...(work ? [["part of", work]] : []),
            ["samples", `${this.samplesOf(box).toLocaleString("en")} (${share})`],
            ...(stalled[0] > 0
                ? [["stalled periods", formatShare(stalled[box] / stalled[0]) + scope]]
                : []),
            ...(calm[0] > 0 ? [["calm periods", formatShare(calm[box] / calm[0]) + scope]] : []),
        ];
    }

    /** @param {View} view */
    show(view) {
        const drawn = JSON.stringify([view.span, view.during, view.box, view.search]);
        this.view = view;
        if (drawn === this.drawn) return;
        this.drawn = drawn;
        this.counts = isWholeTrace(view.span) ? this.whole : countCalls(this.calls, view.span);
        this.compared = canCompare(this.counts) ? this.counts : this.whole;
        this.periods.selectedIndex = PERIOD_CHOICES.findIndex(([one]) => one === view.during);
        if (this.search.value !== view.search) this.search.value = view.search;
        this.scope.hidden = this.counts === this.whole;
        this.reset.disabled = view.box === 0;
        this.summary.textContent = this.summarySentences().join(" ");
        this.current.textContent = "";
        drawCharts(this.chart);
    }

    summarySentences() {
        const [[start, end], { thinning }] = [this.view.span, this.calls.profile];
        const isWhole = this.counts === this.whole;
        const range = isWhole
            ? "The whole trace"
            : `The ${formatDuration(end - start)} from ${formatMoment(start)}`;
        const periods = this.view.during === "all" ? "" : ` in ${this.view.during} periods`;
        const sentences = [`${range} has ${counted(this.samplesOf(0), "sample")}${periods}.`];
        if (isWhole) sentences.push("This graph follows the range of the timeline.");
        else if (thinning > 1)
            sentences.push(
                `To stay small, the page knows the time of only 1 sample in ${thinning}.`,
            );
        if (!canCompare(this.whole)) sentences.push("There are too few to colour the boxes.");
        else if (this.compared !== this.counts)
            sentences.push("That is too few to compare, so the colours are for the whole trace.");
        return sentences;
    }

    /** @param {number} width */
    draw(width) {
        const { calls, view } = this;
        const { matches, samples } = searchCalls(calls, this.samplesOf, view.search);
        this.found.textContent = !view.search.trim()
            ? ""
            : samples > 0
              ? `${formatShare(samples / this.samplesOf(0))} of the samples match.`
              : "No sample matches.";
        // The box may have no sample in this range. Its nearest caller that has one is shown instead.
        let top = view.box < calls.boxes.length ? view.box : 0;
        while (top > 0 && this.samplesOf(top) === 0) top = calls.boxes[top].caller;
        this.placed = layOutCalls(calls, this.callees, this.samplesOf, top, width);
        const rows = this.placed.reduce((most, one) => Math.max(most, one.row + 1), 0);
        const graph = picture(width, rows * BOX_HEIGHT);
        for (const placed of this.placed) graph.append(this.drawBox(placed, matches[placed.box]));
        graph.classList.toggle("searched", view.search.trim() !== "");
        return [graph];
    }

    /**
     * @param {PlacedBox} placed
     * @param {boolean} matches
     */
    drawBox({ box, row, x, width }, matches) {
        const { name, label, work } = this.calls.boxes[box];
        const difference = differenceOf(this.compared, box);
        const y = row * BOX_HEIGHT;
        const size = { width: Math.max(width - 1, 0.5).toFixed(1), height: BOX_HEIGHT - 1 };
        const shape = svg(
            "g",
            { "data-name": name },
            svg("rect", { class: `share-${difference}`, x: x.toFixed(1), y, ...size }),
        );
        shape.classList.toggle("match", matches);
        shape.classList.toggle("cursor", box === this.cursor);
        const sign = DIFFERENCE_SIGNS[difference] ?? "";
        const letters = Math.floor((width - 8) / LETTER_WIDTH) - sign.length;
        const withWork = `${label} (${work})`;
        const beginsWork = work && !this.calls.boxes[this.calls.boxes[box].caller].work;
        const text = beginsWork && withWork.length <= letters ? withWork : label;
        if (letters >= 3)
            shape.append(
                svg(
                    "text",
                    { x: (x + 4).toFixed(1), y: y + 13 },
                    sign + shortenedName(text, letters),
                ),
            );
        return shape;
    }
}
