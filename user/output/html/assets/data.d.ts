// The data that report_data.cpp writes. Times are microseconds from the start of the trace, and
// usage is in millicores.

/** Whole numbers, separated by spaces. Each record has a fixed count of them. */
type Numbers = string;
type Rows = string[][];

/**
 * The first element is the start, and the other times count from it. They hold periods (start, length, used, kind), the pool (time,
 * amount), grants (time, CPU, kind), throttles (start, length, CPU), stalls and freezes (start,
 * length), runnable threads (time, count), and the slowest requests (start, latency, 1 if it met
 * a stall or its backlog).
 */
type Segment = [number, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers];

interface Recommendation {
    steps: { text: string; snippets: Rows }[];
    /** Each table has the choices for one phase. */
    tables: Rows[];
    notes: string[];
    /** This command records what the trace lacks. It can be empty. */
    betterTrace: string;
}

interface Forecast {
    goal: string;
    rows: Rows;
    legend: string;
    check: string;
    notes: string[];
}

interface Group {
    name: string;
    path: string;
    verdict: string;
    severity: "trouble" | "fine" | "unknown";
    meaning: string;
    evidence: string[];
    recommendation: Recommendation;
    tiles: { label: string; text: string; value: number }[];
    measurements: Rows;
    histograms: { title: string; bars: [string, number][] }[];
    consumers: Rows;
    throttledThreads: Rows;
    worst: { text: string; start: number; end: number }[];
    episodes: { text: string; title: string; start: number; end: number }[];
    hasLatency: boolean;
    /** It says what the limit did to the group's requests. */
    answer?: { headline: string; evidence: string[] };
    forecast?: Forecast;

    firstBin: number;
    /** Each bin has: mean usage, peak usage, thousandths stalled, thousandths frozen, max runnable,
     * and the latency of its slowest request. */
    bins: Numbers;
    /** Each limit has: time, quota (0 for none), period. */
    limits: Numbers;
    heatWidth: number;
    /** Each cell of the heat map has: column, row, number of stalls. */
    heat: Numbers;
    /** Each cell has the thousandths of its time that were stalled. */
    strip: Numbers;
    /** Each dropped time range has: start, end. */
    dropped: Numbers;
    segments: Segment[];
}

interface Comparison {
    sources: Rows;
    pairs: { title: string; change: string; rows: Rows }[];
    unpaired: Rows;
}

/** A page about the worst of several traces begins with a table of them all. */
interface AllTraces {
    rows: Rows;
    /** Each line is a note. */
    notes: string;
    lead: string;
}

interface PageData {
    source: string;
    warnings: string[];
    glossary: { introduction: string; drawing: string; terms: Rows };
    duration: number;
    timeOfDay: number;
    binWidth: number;
    groups: Group[];
    allTraces?: AllTraces;
    comparison?: Comparison;
}

/** A start and an end. */
type Span = [number, number];
type Attributes = Record<string, string | number>;
