// The charts of the whole trace.
import { data, html, legend, section, svg } from "./dom.js";
import { maxOf, records } from "./series.js";
import { LEFT, TimeScale, onPick, roundUp, formatDuration, sideLabel } from "./axes.js";

const MINUTE = 60e6;

/**
 * @param {number} width
 * @param {number} height
 * @param {string} label
 * @param {(span: Span) => void} pick
 */
function chart(width, height, label, pick) {
    const scale = new TimeScale([0, data.duration], width);
    const picture = svg("svg", { width, height: height + 24, role: "img", "aria-label": label });
    picture.append(scale.axis(0, height, height + 17));
    const box = html("div", { class: "chart" }, picture);
    onPick(box, () => scale, pick);
    return { scale, picture, box };
}

/**
 * Returns the mean usage in each minute, which is what a dashboard shows.
 * @param {import("./series.js").Series} series
 */
function averages({ bins }) {
    const count = Math.max(1, Math.round(data.duration / Math.max(MINUTE, data.binWidth)));
    const length = data.duration / count;
    const sums = Array(count).fill(0);
    for (const bin of bins) {
        const first = Math.min(count - 1, Math.floor(bin.start / length));
        const late = first + 1 < count ? Math.max(0, bin.end - (first + 1) * length) : 0;
        sums[first] += bin.mean * (data.binWidth - late);
        if (late > 0) sums[first + 1] += bin.mean * late;
    }
    return sums.map((sum, index) => [index * length, (index + 1) * length, sum / length]);
}

/**
 * @param {import("./series.js").Series} series
 * @param {number} width
 * @param {(span: Span) => void} pick
 */
export function usageSection(series, width, pick) {
    const height = 190;
    const { scale, picture, box } = chart(
        width,
        height,
        "CPU usage in each period, compared with the limit",
        pick,
    );
    const { bins, limits } = series;
    const peak = Math.max(
        maxOf(bins, (bin) => bin.peak),
        maxOf(limits, (one) => one.millicores),
        10,
    );
    const step = roundUp(peak / 5);
    const heightOf = (/** @type {number} */ millicores) => (millicores / peak) * (height - 14);
    for (let value = 0; value <= peak; value += step) {
        const y = height - heightOf(value);
        picture.append(svg("path", { class: "grid", d: `M${LEFT} ${y}H${scale.right}` }));
        picture.append(sideLabel(`${value}m`, y));
    }
    const bars = (/** @type {string} */ mark, /** @type {boolean} */ stalled) => {
        const chosen = bins.filter((bin) => bin.stalled > 0 === stalled);
        return scale.bars(
            mark,
            height,
            chosen.map((bin) => [bin.start, bin.end, heightOf(bin.peak)]),
            1,
        );
    };
    const whole = series.dropped.length === 0 && series.periods.length > 0;
    const periods = (/** @type {string} */ mark, /** @type {boolean} */ stalled) => {
        const chosen = series.periods.filter(([, , , kind]) => kind > 0 === stalled);
        const shapes = chosen.map(([at, length, used]) => [
            at,
            at + length,
            heightOf((1000 * used) / length),
        ]);
        return scale.bars(mark, height, shapes, 1);
    };
    const draw = whole && limits.every((one) => one.quota > 0) ? periods : bars;
    const quotas = limits.filter((one) => one.quota > 0);
    const means = averages(series).map(([start, end, mean]) => [
        start,
        end,
        height - heightOf(mean),
    ]);
    picture.append(
        draw("use", false),
        draw("stall", true),
        scale.line(
            "limit-line",
            quotas.map((one) => [one.start, one.end, height - heightOf(one.millicores)]),
        ),
        scale.line("halo-line", means),
        scale.line("average-line", means),
    );
    // Each line gets a label too, because one line can hide the other.
    const name = (
        /** @type {string} */ text,
        /** @type {number} */ y,
        /** @type {Attributes} */ place,
    ) =>
        picture.append(
            svg("text", { class: "strong tag", y: Math.max(y - 6, 10), ...place }, text),
        );
    if (quotas.length > 0)
        name(
            `limit ${Math.round(quotas[0].millicores)}m`,
            height - heightOf(quotas[0].millicores),
            {
                x: LEFT + 6,
            },
        );
    name("dashboard", means[means.length - 1][2], { x: scale.right - 6, "text-anchor": "end" });
    const each =
        draw === periods ? "a period" : `the busiest period in ${formatDuration(data.binWidth)}`;
    const over = data.duration < 1.5 * MINUTE ? "the whole time" : "a minute";
    return section(
        "usage",
        "CPU usage in each period",
        legend([
            ["use", each],
            ["stall", "a period with a stall"],
            ["limit-line", "the limit"],
            ["average-line", `what a dashboard shows: the average over ${over}`],
        ]),
        box,
    );
}

/**
 * @param {Group} group
 * @param {number} width
 * @param {(span: Span) => void} pick
 */
export function heatSection(group, width, pick) {
    const cells = records(group.heat, 3);
    if (cells.length === 0)
        return section("heat", "Stalls over time", html("p", {}, "It never stalled."));
    const rowHeight = 18;
    const top = maxOf(cells, (cell) => cell[1]);
    const bottom = Math.max(0, Math.min(top - 3, ...cells.map((cell) => cell[1])));
    const height = (top - bottom + 1) * rowHeight;
    const { scale, picture, box } = chart(width, height, "Stalls by time and length", pick);
    const lengths = (/** @type {number} */ row) => (row < 11 ? `≤ ${2 ** row} ms` : "> 1024 ms");
    for (let row = bottom; row <= top; row++)
        picture.append(sideLabel(lengths(row), (top - row + 0.5) * rowHeight));
    const maxCount = maxOf(cells, (cell) => cell[2]);
    for (const [column, row, count] of cells) {
        const x = scale.x(column * group.heatWidth);
        const place = {
            x,
            y: (top - row) * rowHeight,
            width: Math.max(2, scale.x((column + 1) * group.heatWidth) - x - 1),
            height: rowHeight - 1,
        };
        const shade = {
            class: "heat",
            "fill-opacity": 0.2 + (0.8 * count) / maxCount,
            "data-stalls": count,
        };
        picture.append(
            svg("rect", { ...place, ...shade }, svg("title", {}, `${count} × ${lengths(row)}`)),
        );
    }
    const scaleText = `Each cell counts the stalls of one length in ${formatDuration(group.heatWidth)}.`;
    const text = `${scaleText} The strongest colour is a count of ${maxCount}. Click or drag to see that time in the timeline.`;
    return section("heat", "Stalls over time", html("p", { class: "quiet" }, text), box);
}

/** @param {Group} group */
export function strip(group) {
    const cells = records(group.strip, 1);
    const bars = cells.map(([share], index) => {
        const height = share > 0 ? 1.5 + 14.5 * Math.sqrt(share / 1000) : 0;
        return `M${3 * index} 16v${-height.toFixed(1)}h2.5V16z`;
    });
    const size = { width: 3 * cells.length, height: 16, "aria-hidden": "true" };
    return svg("svg", size, svg("path", { class: "heat", d: bars.join("") }));
}

/** @param {Group} group */
export function histogramSection(group) {
    const figures = group.histograms.map(({ title, bars }) => {
        const maxCount = maxOf(bars, (bar) => bar[1]);
        // A run of empty buckets takes one line.
        const shown = bars.filter(([, count], index) => count > 0 || bars[index - 1][1] > 0);
        const rows = shown.map(([label, count]) => {
            const bar = html("div", { class: "bar", style: `width:${(100 * count) / maxCount}%` });
            const cells = count > 0 ? [label, `${count}`, bar] : ["⋮", "", ""];
            return html("tr", {}, ...cells.map((cell) => html("td", {}, cell)));
        });
        return html("table", { class: "histogram" }, html("caption", {}, title), ...rows);
    });
    return section("histograms", "Histograms", html("div", { class: "columns" }, ...figures));
}
