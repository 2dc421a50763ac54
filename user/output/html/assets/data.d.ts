// The data that report_data.cpp writes. Times are microseconds from the start of the trace, and
// usage is in millicores.

type Rows = string[][];

/** JSON that is compressed with zlib and written in base64. Most have a list for each name. */
type Packed = string;

interface Step {
    text: string;
    /** Each snippet has a label and the text to paste. */
    snippets: Rows;
}

interface Recommendation {
    /** The first step is what to do. The others are for those who cannot do that. */
    steps: Step[];
    /** Each table has the choices for one phase. */
    tables: Rows[];
    tableNotes: string[];
    notes: string[];
    /** This command records what the trace lacks. It can be empty. */
    betterTrace: string;
}

interface Curve {
    figure: string;
    points: { millicores: number; likely: number; low: number; high: number; text: string }[];
    /** This is the figure that the trace measured, under today's limit. */
    measured?: number;
}

interface TradeOff {
    /** The first curve is a share of the time, and the second is a duration. */
    curves: [Curve, Curve];
    /** If it is not empty, only this part of the trace was replayed. */
    phase: string;
    today?: number;
    recommended?: number;
}

interface Forecast {
    goal: string;
    rows: Rows;
    legend: string;
    check: string;
    notes: string[];
}

interface Interval {
    start: number;
    end: number;
}

interface Episode extends Interval {
    stalls: number;
    stalled: number;
    requests: number;
}

interface Stall extends Interval {
    frozen: number;
    /** This many threads were runnable at its start. */
    runnable: number;
    cpus: number;
    isTruncated: boolean;
    requests: number;
    slowestRequest: number;
}

interface Profile {
    /** These say what was different in the stalled periods, or why that is unknown. */
    findings: string[];
    /** These say what is missing from the stacks. */
    notes: string[];
    /** The samples of one period are alike, so this many count as one observation. */
    samplesPerPeriod: { stalled: number; calm: number };
    /** Only one sample in this many has a time. The counts for the whole trace are exact. */
    thinning: number;
    /** This is a list of rows. Each has the name of a function, and its file. */
    names: Packed;
    columns: Packed;
}

interface Group {
    name: string;
    path: string;
    verdict: string;
    severity: "trouble" | "fine" | "unknown";
    meaning: string;
    evidence: string[];
    tiles: { label: string; text: string; value: number }[];
    measurements: Rows;
    histograms: { title: string; bars: [string, number][] }[];
    consumers: Rows;
    throttledThreads: Rows;
    hasRequests: boolean;
    hasLatency: boolean;
    /** It says what the limit did to the group's requests. */
    answer?: { headline: string; evidence: string[] };

    recommendation: Recommendation;
    tradeOff?: TradeOff;
    whyNoTradeOff?: string;
    forecast?: Forecast;
    profile?: Profile;

    /** The group was in the trace for this long. */
    observed: number;
    firstBin: number;
    heatWidth: number;
    /** Each cell has the thousandths of its time that were stalled. */
    strip: number[];
    series: Packed;
    stalls: Packed;
    /** The times in `stalls` are multiples of this. */
    stallUnit: number;
    /** If it is false, there was only room for the longest stalls. */
    hasAllStalls: boolean;
    /** These are indexes in the list of stalls, with the longest first. */
    longestStalls: number[];
    worstEpisodes: Episode[];
}

type Trend = "better" | "worse" | "";

interface Pair {
    name: string;
    /** It has both names, if they differ. */
    title: string;
    outcome: "faster" | "slower" | "stalled less" | "stalled more" | "about the same";
    trend: Trend;
    stalls: string;
    latency: string;
    /** The first row is the heading. */
    rows: { cells: string[]; trend: Trend }[];
}

interface Comparison {
    /** Each row has "Before" or "After", the file, and then facts about the trace. */
    sources: Rows;
    /** Those that got worse come first, and then those that got better. */
    pairs: Pair[];
    /** These three count all pairs, also those that were left out. */
    paired: number;
    better: number;
    worse: number;
    unpaired: Rows;
    /** This many groups did not fit on the page. */
    leftOut: number;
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
    /** It is empty if the events did not come from a file. */
    file: string;
    isSimulated: boolean;
    hasStacks: boolean;
    warnings: string[];
    whyNoGroups: string;
    glossary: { introduction: string; drawing: string; terms: Rows };
    duration: number;
    /** This is the start of the trace, in microseconds since 1970. */
    start: number;
    zone: string;
    zoneOffset: number;
    binWidth: number;
    groups: Group[];
    allTraces?: AllTraces;
    comparison?: Comparison;
}

/** What the reader has chosen. The page's address holds all of it. */
interface View {
    group: Group;
    span: Span;
    /** This is a time in the chosen stall. */
    stall?: number;
    /** This is the column that the groups are sorted by. A minus in front reverses the order. */
    sort: string;
    filter: string;
    /** These three belong to the flame graph. `box` is the one that fills its width. */
    during: During;
    box: number;
    search: string;
}

type During = "all" | "stalled" | "calm";

/** Changes the view. Steps of the same kind in a row make one entry in the browser's history. */
type Go = (changes: Partial<View>, kind?: string) => Promise<void>;

/** A start and an end. */
type Span = [number, number];
type Attributes = Record<string, string | number>;
type Content = Node | string;
