// The comparison of two traces. It leads the page, and begins with what got better or worse.
import { counted, definitions, html, note, table } from "./dom.js";

const PAIRS_AT_FIRST = 6;

const OUTCOMES = {
    faster: "answers faster than before",
    slower: "answers more slowly than before",
    "stalled less": "is stalled less than before",
    "stalled more": "is stalled more than before",
    "about the same": "is about the same as before",
};

/** @param {Trend} trend */
function trendMark(trend) {
    if (!trend) return "";
    return html("span", { class: `trend ${trend}` }, `${trend === "better" ? "✓" : "✗"} ${trend}`);
}

/**
 * @param {Pair[]} pairs
 * @returns {Content[]}
 */
function comparisonHeadline(pairs) {
    if (pairs.length === 0) return ["No group is in both traces"];
    const changed = pairs.filter((pair) => pair.trend);
    if (pairs.length === 1 || changed.length === 1) {
        const [pair] = [...changed, ...pairs];
        return [html("bdi", {}, pair.title), ` ${OUTCOMES[pair.outcome]}`];
    }
    if (changed.length === 0) return [`All ${pairs.length} groups are about the same as before`];
    const count = (/** @type {Trend} */ trend) => pairs.filter((one) => one.trend === trend).length;
    const [better, worse] = [count("better") || "none", count("worse") || "none"];
    return [`Of ${pairs.length} groups, ${better} got better and ${worse} got worse`];
}

/** @param {Pair} pair */
function pairElement({ title, trend, stalls, latency, rows: [heading, ...rows] }) {
    const cells = rows.map(({ cells: [figure, before, after, change = ""], trend: one }) => [
        figure,
        before,
        after,
        html("span", {}, change, " ", trendMark(one)),
    ]);
    return html(
        "div",
        { class: "pair" },
        html("h2", {}, html("bdi", {}, title), " ", trendMark(trend) || "(about the same)"),
        html("p", { class: "change" }, stalls),
        latency ? html("p", { class: "change" }, latency) : "",
        table([heading.cells, ...cells]),
    );
}

/** @param {Comparison} comparison */
export function comparisonSection({ sources, pairs, unpaired, leftOut }) {
    const ordered = ["worse", "better", ""].flatMap((trend) =>
        pairs.filter((pair) => pair.trend === trend),
    );
    const tables = (/** @type {Pair[]} */ some) =>
        html("div", { class: "columns wide" }, ...some.map(pairElement));
    const later = ordered.slice(PAIRS_AT_FIRST);
    const lines = (/** @type {Rows} */ rows) =>
        definitions(
            rows.map(([term, name, ...rest]) => [
                term,
                html("bdi", { class: "name" }, name),
                ["", ...rest.filter(Boolean)].join(" · "),
            ]),
        );
    return html(
        "section",
        { id: "comparison", tabindex: -1 },
        html("h1", {}, ...comparisonHeadline(pairs)),
        lines(sources),
        tables(ordered.slice(0, PAIRS_AT_FIRST)),
        later.length > 0
            ? html(
                  "details",
                  {},
                  html("summary", {}, counted(later.length, "more group")),
                  tables(later),
              )
            : "",
        unpaired.length > 0 ? lines(unpaired) : "",
        leftOut > 0 ? note(`There was no room for ${counted(leftOut, "more group")}.`) : "",
    );
}
