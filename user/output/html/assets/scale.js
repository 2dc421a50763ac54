// The time scale, its labels, and the shapes that are drawn on it.
import { data, svg } from "./dom.js";
import { DAY, HOUR, MINUTE, SECOND, clockAtStart, formatDate, formatTime } from "./time.js";

export const LEFT = 60;
export const RIGHT = 26;
const MIN_COLUMN_PIXELS = 4;

const AXIS_STEPS = [
    ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
    ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
    ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
];

/**
 * Rounds up to 1, 2, 5, 10, 20 and so on.
 * @param {number} value
 */
export function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/**
 * @param {number} time
 * @param {number} step
 * @param {boolean} isNarrow
 */
function axisLabel(time, step, isNarrow) {
    if (step >= HOUR && (clockAtStart + time) % DAY === 0) return formatDate(time).slice(5);
    const text = formatTime(time, step);
    if (step >= MINUTE) return text.slice(0, 5);
    return step < SECOND && isNarrow ? text.slice(5) : text;
}

export class TimeScale {
    /**
     * @param {Span} span
     * @param {number} width
     */
    constructor([start, end], width) {
        this.start = start;
        this.end = end;
        this.width = width;
        this.right = width - RIGHT;
        this.timePerPixel = (end - start) / (this.right - LEFT);
    }

    /** @param {number} time */
    x(time) {
        const inside = Math.min(Math.max(time, this.start), this.end);
        return Math.round(2 * (LEFT + (inside - this.start) / this.timePerPixel)) / 2;
    }

    /** @param {number} x */
    time(x) {
        return this.start + (Math.min(Math.max(x, LEFT), this.right) - LEFT) * this.timePerPixel;
    }

    /** @param {Interval} interval */
    shows({ start, end }) {
        return end >= this.start && start <= this.end;
    }

    /**
     * Narrower periods would run together, and many short stalls would look like a long one.
     * @param {number} period
     */
    showsSingle(period) {
        return period / this.timePerPixel >= MIN_COLUMN_PIXELS;
    }

    /**
     * Divides the range into columns. Each is a whole number of units, so that a steady load gives
     * equal columns. They count from the start of the trace, so that they do not change as the
     * range moves.
     * @param {number} unit
     * @returns {Interval[]}
     */
    columns(unit) {
        const length = unit * Math.ceil((MIN_COLUMN_PIXELS * this.timePerPixel) / unit);
        const all = [];
        for (let at = length * Math.floor(this.start / length); at < this.end; at += length)
            all.push({ start: at, end: Math.min(at + length, data.duration) });
        return all;
    }

    /**
     * Draws bars that stand on `base`. If several fall on the same pixels, only the highest is drawn.
     * @template {Interval} T
     * @param {string} mark
     * @param {T[]} list
     * @param {{base: number, height: (one: T) => number, gap?: number}} shape The gap is left
     *     between neighbours, if there is room.
     */
    bars(mark, list, { base, height, gap = 0 }) {
        /** @type {Map<string, number[]>} */
        const spots = new Map();
        for (const one of list) {
            const high = this.shows(one) ? height(one) : 0;
            if (!(high > 0)) continue;
            const [x, right] = [this.x(one.start), this.x(one.end)];
            const place = `${x} ${right}`;
            spots.set(place, [x, right, Math.max(spots.get(place)?.[2] ?? 1, high)]);
        }
        const shapes = [...spots.values()].map(([x, right, high]) => {
            const width = right - x > 3 ? right - x - gap : Math.max(right - x, 1);
            return `M${x} ${base}v${-high.toFixed(1)}h${width}V${base}z`;
        });
        return svg("path", { class: mark, d: shapes.join("") });
    }

    /**
     * Draws a level line for each interval. Intervals that touch are joined.
     * @template {Interval} T
     * @param {string} mark
     * @param {T[]} list
     * @param {(one: T) => number} y
     */
    line(mark, list, y) {
        const shown = list.filter((one) => this.shows(one));
        const moves = shown.map((one, index) => {
            const move = shown[index - 1]?.end === one.start ? "L" : "M";
            return `${move}${this.x(one.start)} ${y(one).toFixed(1)}H${this.x(one.end)}`;
        });
        return svg("path", { class: mark, d: moves.join("") });
    }

    /** Returns at least two round times of day, each with its place and its label. */
    ticks() {
        const pixels = Math.min(110, (this.right - LEFT) / 5);
        const wanted = pixels * this.timePerPixel;
        const step =
            wanted < SECOND
                ? roundUp(wanted)
                : (AXIS_STEPS.find((one) => one >= wanted) ?? DAY * Math.ceil(wanted / DAY));
        const all = [];
        const first = this.start + ((step - ((clockAtStart % step) + this.start)) % step);
        for (let time = first; time <= this.end; time += step)
            if (time >= this.start)
                all.push({ x: this.x(time), label: axisLabel(time, step, pixels < 110) });
        return all;
    }

    /** @param {number} height */
    grid(height) {
        const lines = this.ticks().map(({ x }) => `M${x} 0V${height}`);
        return svg("path", { class: "grid", d: lines.join("") });
    }

    /** @param {number} y */
    labels(y) {
        const fitting = this.ticks().filter(({ x, label }) => x + 3.2 * label.length <= this.width);
        const texts = fitting.map(({ x, label }) => svg("text", { x, y }, label));
        return svg("g", { class: "axis", "text-anchor": "middle" }, ...texts);
    }
}

/**
 * @param {string} text
 * @param {number} y
 */
export function sideLabel(text, y) {
    return svg("text", { x: LEFT - 5, y: y + 4, "text-anchor": "end" }, text);
}
