// Makes elements. Text goes in as text nodes, so nothing from a trace is ever parsed as markup.

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
function filled(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
    element.append(...children);
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function html(tag, attributes = {}, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Content[]} children
 */
export function svg(tag, attributes = {}, ...children) {
    return filled(
        document.createElementNS("http://www.w3.org/2000/svg", tag),
        attributes,
        children,
    );
}

/**
 * @param {Content} label
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(label, action, attributes = {}) {
    const element = html("button", { type: "button", ...attributes }, label);
    element.addEventListener("click", action);
    return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 * @param {Attributes} attributes
 */
export function copyButton(label, text, attributes = {}) {
    const copy = async () => {
        try {
            await navigator.clipboard.writeText(text());
            element.textContent = "Copied";
        } catch {
            element.textContent = "Copying is not allowed here";
        }
        setTimeout(() => (element.textContent = label), 2500);
    };
    const element = button(label, copy, { class: "copy", "aria-live": "polite", ...attributes });
    return element;
}

/** @param {Content[]} children */
export function note(...children) {
    return html("p", { class: "quiet" }, ...children);
}

/** @param {string} text */
export function capitalized(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {Content[][]} rows Each row is a term and its text. */
export function definitions(rows) {
    const parts = rows.flatMap(([term, ...text]) => [
        html("dt", {}, term),
        html("dd", {}, ...text),
    ]);
    return html("dl", {}, ...parts);
}

/**
 * No table scrolls sideways. On a phone the minor columns are hidden, and if more than four
 * columns are left, each row becomes a card.
 * @param {Content[][]} rows with the heading first
 * @param {string[]} minor
 */
export function table([heading, ...rows], minor = []) {
    const labels = heading.map((one) => (typeof one === "string" ? one : (one.textContent ?? "")));
    const cell = (/** @type {"th" | "td"} */ tag, /** @type {Content} */ content, column = 0) => {
        const element = html(tag, { "data-label": labels[column] ?? "" }, content);
        element.classList.toggle("minor", minor.includes(labels[column]));
        element.classList.toggle("short", tag === "td" && element.textContent.length <= 14);
        return element;
    };
    const headings = heading.map((one, column) => cell(one ? "th" : "td", one, column));
    const body = rows.map((row) => html("tr", {}, ...row.map((one, i) => cell("td", one, i))));
    return html(
        "table",
        labels.filter((one) => !minor.includes(one)).length > 4 ? { class: "cards" } : {},
        html("thead", {}, html("tr", {}, ...headings)),
        html("tbody", {}, ...body),
    );
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Content[]} children
 */
export function section(id, title, ...children) {
    return html("section", { id, tabindex: -1 }, html("h2", {}, title), ...children);
}

/**
 * On a page that compares two traces, everything but the comparison is about the later trace.
 * @param {string} title
 */
export function withSide(title) {
    return data.comparison ? `${title} (after)` : title;
}

/**
 * Below the table of all groups, a title must say which group it is about.
 * @param {string} title
 * @param {Group} group
 */
export function withGroup(title, group) {
    return withSide(data.groups.length > 1 ? `${title} of ${group.name}` : title);
}

/**
 * Scrolls to a section, and moves the focus there.
 * @param {string} id
 */
export function jumpTo(id) {
    const target = document.getElementById(id);
    target?.scrollIntoView();
    (id === "timeline" ? document.getElementById("lanes") : target)?.focus({ preventScroll: true });
}

/** @param {[string, string][]} entries Each has the class of a mark, and its meaning. */
export function legendEntries(entries) {
    /** @type {Record<string, string>} */
    const shapes = {
        line: "M0 6h18",
        tall: "M14 0h1.5v12H14z",
        low: "M14 8h1.5v4H14z",
        dot: "M5 6a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    };
    return entries.map(([mark, meaning]) => {
        const shape = shapes[mark.split(/[ -]/).at(-1) ?? ""] ?? "M0 0h18v12H0z";
        const size = { width: 18, height: 12, "aria-hidden": "true" };
        return html("span", {}, svg("svg", size, svg("path", { class: mark, d: shape })), meaning);
    });
}

/** @param {[string, string][]} entries */
export function legend(entries) {
    return html("p", { class: "legend" }, ...legendEntries(entries));
}
