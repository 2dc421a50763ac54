// Keeps the view in the page's address, so that it survives a reload, Back, and being sent to
// someone. An example is #group=shop&from=1.2&to=1.5&stall=1.31, with seconds from the start.
import { data } from "./dom.js";
import { SECOND } from "./time.js";

// Browsers refuse to change the history many times in a second, as a held key would.
const HISTORY_INTERVAL_MS = 300;
const MIN_SPAN = 1000;
const VISITED = "visited";

/** @type {Map<string, Group>} Two groups can have one name. The second is "name~2". */
const groupsByKey = new Map();
for (const group of data.groups) {
    let key = group.name;
    for (let count = 2; groupsByKey.has(key); count++) key = `${group.name}~${count}`;
    groupsByKey.set(key, group);
}

/** @param {Span} span */
export function isWholeTrace([start, end]) {
    return start <= 0 && end >= data.duration;
}

/**
 * Moves a range into the trace, and keeps its length if that fits.
 * @param {Span} span
 * @returns {Span}
 */
export function fitToTrace([from, to]) {
    const length = Math.round(Math.min(Math.max(to - from, MIN_SPAN), data.duration));
    const start = Math.round(
        Math.max(0, Math.min((from + to - length) / 2, data.duration - length)),
    );
    return [start, start + length];
}

/** @param {View} view */
export function addressOf({ group, span, stall, sort, filter, during, box, search }) {
    const seconds = (/** @type {number} */ time) => `${Math.round(time) / SECOND}`;
    const fields = new URLSearchParams();
    for (const [key, one] of groupsByKey) if (one === group) fields.set("group", key);
    if (!isWholeTrace(span)) {
        fields.set("from", seconds(span[0]));
        fields.set("to", seconds(span[1]));
    }
    if (stall !== undefined) fields.set("stall", seconds(stall));
    if (sort) fields.set("sort", sort);
    if (filter) fields.set("filter", filter);
    if (during !== "all") fields.set("during", during);
    if (box > 0) fields.set("box", `${box}`);
    if (search) fields.set("search", search);
    return new URL(`#${fields}`, location.href).href;
}

/** Returns the view in the address, and a sentence for each part that this page does not have. */
export function readAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const time = (/** @type {string} */ name) =>
        fields.has(name) ? Math.round(Number(fields.get(name)) * SECOND) : undefined;
    const problems = [];
    const key = fields.get("group");
    const group = groupsByKey.get(key ?? "");
    if (key !== null && !group)
        problems.push(`The address names the group "${key}", which is not on this page.`);
    const [from, to] = [time("from") ?? 0, time("to") ?? data.duration];
    const isInTrace = from < to && from < data.duration && to > 0;
    if (!isInTrace) problems.push("The address names a time range that is not in this trace.");
    const stall = time("stall");
    const hasStall = stall === undefined || (stall >= 0 && stall <= data.duration);
    if (!hasStall) problems.push("The address names a stall that is not in this trace.");
    const during = fields.get("during");
    const box = Number(fields.get("box"));
    /** @type {View} */
    const view = {
        group: group ?? data.groups[0],
        span: isInTrace
            ? fitToTrace([Math.max(from, 0), Math.min(to, data.duration)])
            : [0, data.duration],
        stall: hasStall ? stall : undefined,
        sort: fields.get("sort") ?? "",
        filter: fields.get("filter") ?? "",
        during: during === "stalled" || during === "calm" ? during : "all",
        box: Number.isInteger(box) && box > 0 ? box : 0,
        search: fields.get("search") ?? "",
    };
    return { view, problems };
}

export class ViewHistory {
    /** @type {string | undefined} This address has not been written yet. */
    pending;
    /** @type {string | undefined} */
    lastKind;
    timer = 0;

    /**
     * @param {View} view
     * @param {string} [kind] Small steps of one kind in a row, such as presses of a key, become
     *     one entry, so that Back undoes them together.
     */
    add(view, kind) {
        const address = addressOf(view);
        if (kind !== undefined && kind === this.lastKind) {
            this.pending = address;
            this.timer ||= setTimeout(() => this.flush(), HISTORY_INTERVAL_MS);
            return;
        }
        this.flush();
        if (address === location.href) return;
        history.pushState(VISITED, "", address);
        this.lastKind = kind;
    }

    flush() {
        if (this.pending) history.replaceState(VISITED, "", this.pending);
        this.forget();
    }

    /**
     * The reader has gone to another entry, which must not be overwritten. Returns whether they
     * have been there before.
     */
    arrive() {
        this.forget();
        this.lastKind = undefined;
        const isKnown = history.state === VISITED;
        history.replaceState(VISITED, "");
        return isKnown;
    }

    forget() {
        clearTimeout(this.timer);
        this.timer = 0;
        this.pending = undefined;
    }
}
