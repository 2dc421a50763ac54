// Finds single stalls and episodes, describes them, and ranks the worst.
import { button, counted, data, definitions, html, table } from "./dom.js";
import { formatDuration, formatMoment } from "./time.js";
import { intervalAt, lengthOf, overlapping } from "./series.js";

/**
 * @template {Interval} T
 * @param {T[]} sorted
 * @param {Interval} range
 * @returns {T | undefined}
 */
export function longestIn(sorted, range) {
    const all = overlapping(sorted, range);
    return all.reduce((best, one) => (lengthOf(one) > lengthOf(best) ? one : best), all[0]);
}

/**
 * Returns the interval under the pointer. It may be missed by a few pixels.
 * @template {Interval} T
 * @param {T[]} sorted
 * @param {import("./scale.js").TimeScale} scale
 * @param {number} time
 */
export function intervalNear(sorted, scale, time) {
    const slack = 4 * scale.timePerPixel;
    return (
        intervalAt(sorted, time) ?? longestIn(sorted, { start: time - slack, end: time + slack })
    );
}

/**
 * Returns a range that also has the time before a stall, because that is when the quota was used.
 * @param {import("./series.js").Series} series
 * @param {Interval} stall
 * @returns {Span}
 */
export function spanAround({ periods, period }, { start, end }) {
    const margin = period / 8;
    return [(intervalAt(periods, start)?.start ?? start - period) - margin, end + margin];
}

const NO_REQUESTS = data.isSimulated ? "not kept by a simulation" : "not recorded";

/**
 * @param {Group} group
 * @param {Stall} stall
 */
function requestsOfStall(group, { requests, slowestRequest }) {
    if (!group.hasRequests) return NO_REQUESTS;
    if (!group.hasAllStalls) return "not kept on this page";
    if (requests === 0) return "none met it";
    const slowest = `, and ${requests > 1 ? "the slowest" : "it"} took ${formatDuration(slowestRequest)}`;
    return `${requests.toLocaleString("en")} met it${slowestRequest > 0 ? slowest : ""}`;
}

/**
 * @param {Group} group
 * @param {Stall} stall
 */
export function stallFacts(group, stall) {
    const length = (stall.isTruncated ? "at least " : "") + formatDuration(lengthOf(stall));
    const frozen = stall.frozen > 0 ? `frozen for ${formatDuration(stall.frozen)}` : "never frozen";
    return definitions([
        ["Stall", `began at ${formatMoment(stall.start)} ${data.zone}`],
        ["Length", `${length}, ${frozen}`],
        [
            "Threads",
            `${stall.runnable} runnable at its start, throttled on ${counted(stall.cpus, "CPU")}`,
        ],
        ["Requests", requestsOfStall(group, stall)],
    ]);
}

/**
 * @param {Group} group
 * @param {Episode} episode
 */
export function episodeFacts(group, episode) {
    return definitions([
        ["Episode", `began at ${formatMoment(episode.start)} ${data.zone}`],
        ["Length", formatDuration(lengthOf(episode))],
        ["Stalls", `${episode.stalls}, for ${formatDuration(episode.stalled)} in all`],
        ["Requests", group.hasRequests ? `${episode.requests} met it` : NO_REQUESTS],
    ]);
}

/**
 * @template {Interval & {requests: number}} T
 * @param {{id: string, title: string, group: Group, show: (one: T) => void}} about
 * @param {T[]} worst
 * @param {Record<string, (one: T) => string>} figures
 */
function ranking({ id, title, group, show }, worst, figures) {
    if (worst.length === 0) return "";
    if (group.hasRequests && group.hasAllStalls) figures.requests = (one) => `${one.requests}`;
    const rows = worst.map((one, index) => [
        `${index + 1}`,
        button(formatMoment(one.start), () => show(one)),
        ...Object.values(figures).map((figure) => figure(one)),
    ]);
    const list = table([["rank", "start", ...Object.keys(figures)], ...rows]);
    list.classList.remove("cards");
    return html("div", { id }, html("h3", {}, title), list);
}

/**
 * @param {import("./series.js").Series} series
 * @param {(stall: Stall) => void} showStall
 * @param {(episode: Episode) => void} showEpisode
 */
export function rankings({ group, stalls }, showStall, showEpisode) {
    return [
        ranking(
            { id: "worst", title: "The longest stalls", group, show: showStall },
            group.longestStalls.map((index) => stalls[index]).filter(Boolean),
            {
                length: (one) => formatDuration(lengthOf(one)),
                threads: (one) => `${one.runnable}`,
            },
        ),
        ranking(
            {
                id: "episodes",
                title: "The episodes with the most time stalled",
                group,
                show: showEpisode,
            },
            group.worstEpisodes,
            { stalled: (one) => formatDuration(one.stalled), stalls: (one) => `${one.stalls}` },
        ),
    ];
}
