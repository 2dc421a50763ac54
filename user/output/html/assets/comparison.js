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
 * @param {Comparison} comparison
 * @returns {Content[]}
 */
function comparisonHeadline({ pairs: [first], paired, better, worse }) {
    if (paired === 0) return ["No group is in both traces"];
    if (first && (paired === 1 || better + worse === 1))
        return [html("bdi", {}, first.name), ` ${OUTCOMES[first.outcome]}`];
    if (better + worse === 0) return ["Every group is about the same as before"];
    return [`Of ${paired} groups, ${better || "none"} got better and ${worse || "none"} got worse`];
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
export function comparisonSection(comparison) {
    const { sources, pairs, unpaired, leftOut } = comparison;
    const tables = (/** @type {Pair[]} */ some) =>
        html("div", { class: "columns wide" }, ...some.map(pairElement));
    const later = pairs.slice(PAIRS_AT_FIRST);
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
        html("h1", {}, ...comparisonHeadline(comparison)),
        lines(sources),
        tables(pairs.slice(0, PAIRS_AT_FIRST)),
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
