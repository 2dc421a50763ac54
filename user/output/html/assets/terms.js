// Explains each term where it stands. Its first use in a section is underlined, and shows the
// meaning when the reader points at it, taps it or tabs to it.
import { data, definitions, html } from "./dom.js";
import { hideTip, showTip, tip } from "./pointer.js";

// These are on the page only. The glossary of the command has to fit in a terminal.
const MORE_TERMS = [
    ["600m", "This is 600 thousandths of a CPU. 1000m is one whole CPU."],
    ["quota", "The CPU time that all threads together may use in one period."],
    ["period", "The kernel refills the quota once in each period, usually every 100 ms."],
    ["grant", "A slice of quota that a CPU took from the pool."],
    ["backlog", "The work that piled up during a stall, and is still waiting after it."],
    ["latency", "The time from the arrival of a request until its answer."],
    ["delay", "The extra time that work takes because it waits for the limit, a thread or a CPU."],
];

// "Pool" and "slice" are left out, because the advice also speaks of thread pools and of systemd's
// slices. The timeline explains both.
/** @type {Record<string, RegExp>} */
const TERM_PATTERNS = {
    "run-queue latency": /\brun[- ]queue( latency)?\b/i,
    runnable: /\brunnable\b/i,
    throttle: /\bthrottl(e[sd]?|ing)\b/i,
    stall: /\bstall(s|ed)?\b/i,
    freeze: /\b(freezes?|frozen)\b/i,
    episode: /\bepisodes?\b/i,
    "burst setting": /\bburst setting\b/i,
    summed: /\bsummed\b/i,
    "noisy neighbour": /\bnoisy neighbours?\b/i,
    "CPU weight": /\bCPU weight\b/i,
    "p50, p99": /\bp(50|99)\b/,
    quota: /\bquota\b/i,
    period: /\bperiods?\b/i,
    grant: /\bgrants?\b/i,
    backlog: /\bbacklog\b/i,
    latency: /\blatency\b/i,
    delay: /\bdelay\b/i,
};

const allTerms = [...data.glossary.terms, ...MORE_TERMS];

/**
 * @param {string} word
 * @param {string} meaning
 */
function termElement(word, meaning) {
    const term = html("span", { class: "term", tabindex: 0, "aria-description": meaning }, word);
    const show = () => {
        const { left, bottom } = term.getBoundingClientRect();
        showTip(meaning, left - 12, bottom - 10);
    };
    for (const event of ["pointerenter", "focus"]) term.addEventListener(event, show);
    // Moving the focus can scroll the page, and the tooltip must follow.
    term.addEventListener("focus", () => addEventListener("scroll", show));
    term.addEventListener("blur", () => removeEventListener("scroll", show));
    for (const event of ["blur", "mouseleave"])
        term.addEventListener(event, () => tip.textContent === meaning && hideTip());
    return term;
}

/**
 * Returns the text of the sentences and headings in a section. Names and values are left out.
 * @param {Element} root
 */
function proseIn(root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const texts = [];
    for (let node = walker.nextNode(); node; node = walker.nextNode())
        if (
            !node.parentElement?.closest(
                "h1, h2, h3, td, bdi, code, button, summary, .plain, .term",
            )
        )
            texts.push(/** @type {Text} */ (node));
    return texts;
}

/**
 * Replaces the first match in a section's prose, and returns false if there is none.
 * @param {Element} root
 * @param {RegExp} pattern
 * @param {(found: string) => Element} replacement
 */
function replaceFirst(root, pattern, replacement) {
    const text = proseIn(root).find((one) => pattern.test(one.data));
    const match = pattern.exec(text?.data ?? "");
    if (!text || !match) return false;
    const found = text.splitText(match.index);
    found.splitText(match[0].length);
    found.replaceWith(replacement(match[0]));
    return true;
}

/**
 * @template {Element} T
 * @param {T} root
 */
export function explainTerms(root) {
    // An option must not be broken at its hyphens, or be taken for a term.
    const option = (/** @type {string} */ name) => html("code", { class: "option" }, name);
    while (replaceFirst(root, /(?<!\S)--[a-z][a-z-]{0,24}/, option));
    for (const [word, meaning] of allTerms)
        if (word in TERM_PATTERNS)
            replaceFirst(root, TERM_PATTERNS[word], (found) => termElement(found, meaning));
    return root;
}

export function glossarySection() {
    return html(
        "details",
        { id: "glossary" },
        html("summary", {}, "What are a throttle, a stall and a freeze?"),
        html("p", {}, data.glossary.introduction),
        html("pre", {}, data.glossary.drawing),
        definitions(allTerms),
    );
}
