// The time scale, its labels, and the shapes that are drawn on it.
import { data, svg } from "./dom.js";

export const LEFT = 84;
const RIGHT = 12;

/** @param {number} microseconds */
export function formatDuration(microseconds) {
    /** @type {[number, string][]} */
    const units = [
        [600e6, "min"],
        [999.5e3, "s"],
        [999.5, "ms"],
    ];
    const unit = units.find(([min]) => microseconds >= min)?.[1] ?? "µs";
    const size = { min: 60e6, s: 1e6, ms: 1e3 }[unit] ?? 1;
    return `${Number((microseconds / size).toPrecision(3))} ${unit}`;
}

/**
 * Returns the time of day, in the time zone in which the page was made.
 * @param {number} time
 * @param {number} step the smallest difference that must be visible
 */
export function formatTime(time, step) {
    const clock = Math.round(data.timeOfDay + time) + 86400e6;
    const text = new Date(Math.floor(clock / 1000)).toISOString().slice(11, 23);
    const decimals = Math.min(6, Math.ceil(6 - Math.log10(step) - 1e-9));
    return (text + `${clock % 1000}`.padStart(3, "0")).slice(0, decimals > 0 ? 9 + decimals : 8);
}

/**
 * Rounds up to 1, 2, 5, 10, 20 and so on.
 * @param {number} value
 */
export function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
    return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

export class TimeScale {
    /**
     * @param {Span} span
     * @param {number} width
     */
    constructor([start, end], width) {
        this.start = start;
        this.end = end;
        this.right = width - RIGHT;
    }

    /** @param {number} time */
    x(time) {
        const share = Math.min(1, Math.max(0, (time - this.start) / (this.end - this.start)));
        return Math.round(2 * (LEFT + share * (this.right - LEFT))) / 2;
    }

    /** @param {number} x */
    time(x) {
        const share = Math.min(1, Math.max(0, (x - LEFT) / (this.right - LEFT)));
        return this.start + share * (this.end - this.start);
    }

    /**
     * Draws bars that stand on `base`. If several fall on one pixel, only the highest is drawn.
     * @param {string} mark
     * @param {number} base
     * @param {number[][]} bars each a start, an end and a height
     * @param {number} gap between neighbours, if there is room
     */
    bars(mark, base, bars, gap = 0) {
        /** @type {Map<number, number[]>} */
        const spots = new Map();
        for (const [start, end, height] of bars) {
            if (end < this.start || start > this.end || !(height > 0)) continue;
            const x = this.x(start);
            const [right, high] = spots.get(x) ?? [0, 0];
            spots.set(x, [Math.max(right, this.x(end)), Math.max(high, height, 1)]);
        }
        const shapes = [...spots].map(([x, [right, height]]) => {
            const width = right - x > 3 ? right - x - gap : Math.max(right - x, 1);
            return `M${x} ${base}v${-height.toFixed(1)}h${width}V${base}z`;
        });
        return svg("path", { class: mark, d: shapes.join("") });
    }

    /**
     * @param {string} mark
     * @param {number[][]} steps each a start, an end and a y
     */
    line(mark, steps) {
        const shown = steps.filter(([start, end]) => end > this.start && start < this.end);
        const moves = shown.map(([start, end, y], index) => {
            const joined = shown[index - 1]?.[1] === start;
            return `${joined ? "L" : "M"}${this.x(start)} ${y.toFixed(1)}H${this.x(end)}`;
        });
        return svg("path", { class: mark, d: moves.join("") });
    }

    /**
     * Draws grid lines from `top` to `bottom`, with the time of day at `y`.
     * @param {number} top
     * @param {number} bottom
     * @param {number} y
     */
    axis(top, bottom, y) {
        const wanted = ((this.end - this.start) * 110) / (this.right - LEFT);
        const seconds = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((one) => one * 1e6);
        const step =
            wanted <= 5e6
                ? roundUp(wanted)
                : (seconds.find((one) => one >= wanted) ?? 3600e6 * Math.ceil(wanted / 3600e6));
        const group = svg("g");
        const first = Math.ceil((this.start + data.timeOfDay) / step) * step - data.timeOfDay;
        for (let time = first; time <= this.end; time += step) {
            const x = this.x(time);
            group.append(svg("path", { class: "grid", d: `M${x} ${top}V${bottom}` }));
            if (x < this.right - 30)
                group.append(
                    svg("text", { x, y, "text-anchor": "middle" }, formatTime(time, step)),
                );
        }
        return group;
    }
}

/**
 * @param {string} text
 * @param {number} y
 * @param {string} mark
 */
export function sideLabel(text, y, mark = "") {
    return svg("text", { x: LEFT - 8, y: y + 4, "text-anchor": "end", class: mark }, text);
}

/**
 * Calls `pick` with a time range when the user drags across a chart. A click gives an empty range.
 * @param {HTMLElement} box
 * @param {() => TimeScale} scale
 * @param {(span: Span) => void} pick
 */
export function onPick(box, scale, pick) {
    /** @type {number | null} */
    let from = null;
    const band = svg("rect", { class: "picked", y: 0, height: "100%" });
    const xOf = (/** @type {PointerEvent} */ event) =>
        event.clientX - box.getBoundingClientRect().left;
    const cancel = () => {
        from = null;
        band.remove();
    };
    box.addEventListener("pointerdown", (event) => {
        if (event.button !== 0) return;
        from = xOf(event);
        box.setPointerCapture(event.pointerId);
    });
    box.addEventListener("pointermove", (event) => {
        if (from === null) return;
        band.setAttribute("x", `${Math.min(from, xOf(event))}`);
        band.setAttribute("width", `${Math.abs(from - xOf(event))}`);
        box.firstElementChild?.append(band);
    });
    box.addEventListener("pointercancel", cancel);
    box.addEventListener("pointerup", (event) => {
        if (from === null) return;
        const [left, right] = [from, xOf(event)].sort((a, b) => a - b);
        cancel();
        pick([scale().time(left), scale().time(right - left < 4 ? left : right)]);
    });
}
