// The run as traces/writers/page.cpp wrote it: report.json's fields, the events and the sources.

/**
 * @typedef {{file: string, line: number}} Place
 * @typedef {Partial<Place> & {block: number, pipe: string, mode: string, begin: number, end: number,
 *   on_cube?: boolean, start_cycle?: number, end_cycle?: number}} Access
 * @typedef {{space: string, begin: number, end: number, accesses: Access[]}} Race
 * @typedef {{kind: string, severity: string, message: string, count: number, fix: string, locations: Place[],
 *   notes: (Partial<Place> & {text: string})[], launch: number, race?: Race, cycles_saved?: number}} Finding
 * @typedef {{cause: string, cycles: number, message: string, fix: string, locations: Place[]}} Slowdown
 * @typedef {{depth: number, text: string, core?: number, cycle?: number, locations: Place[]}} HistoryStep
 * @typedef {{element: string, launch: number, summary: string, steps: HistoryStep[]}} ValueHistory
 * @typedef {{pipe: string, cause: string, what: string, cycles: number, locations: Place[]}} Stall
 * @typedef {{busy_cycles: number, work_cycles: number, critical_cycles: number,
 *   stalls: Record<string, number>}} PipeTimes
 * @typedef {{kernel: string, cycles: number, task_duration_us: number, bound_cycles: number,
 *   task_duration_range_us: number[], assumed: string[],
 *   pipes: Record<string, PipeTimes>, bottleneck: string}} Totals
 * @typedef {Totals & {number: number, blocks: number, first_event: number, end_event: number,
 *   cut_cycle?: number, block_rows: number[][], critical_events: number[],
 *   diagnosis?: string, slowdowns: Slowdown[],
 *   buffers: {begin: number, end: number, locations: Place[]}[]}} Launch
 * @typedef {Place & {count: number, busy_cycles: number, blocked_cycles: number, critical_cycles: number,
 *   stalls: Record<string, number>}} LineCost
 * @typedef {{label: string, track: number, cause: number, locations: Place[]}} Activity
 *
 * @typedef {object} Run
 * @property {string} arch
 * @property {string} soc
 * @property {{exit_status: number, cause: string}} outcome
 * @property {string} tally
 * @property {boolean} finished
 * @property {number} launch_count
 * @property {Finding[]} findings
 * @property {Totals[]} kernels most cycles first
 * @property {Launch[]} launches those that the page holds
 * @property {LineCost[]} lines
 * @property {(Partial<Place> & {pipe: string, what: string, cycles: number})[]} critical_path
 * @property {Stall[]} stalls
 * @property {ValueHistory[]} histories
 * @property {number} ub_bytes
 * @property {number} vector_cores the cube cores are numbered after them
 * @property {number} [whole_core] the one core that has all the instructions of its VFs, if others lack some
 * @property {{call: string, verdict: string, cycles: number, reason: string, locations: Place[]}[]} sync_sites
 * @property {{events: number, note: string}} trace
 * @property {{name: string, phrase: string}[]} causes
 * @property {{name: string, contention: string, on_cube: boolean, loads: boolean, stores: boolean}[]} core_pipes
 * @property {Activity[]} activities
 * @property {number[]} events
 * @property {{name: string, line_count: number, lines: string[]}[]} files
 *
 * @typedef {object} Span one event of the timeline
 * @property {Activity} activity
 * @property {string} label
 * @property {number} track a place in TRACKS
 * @property {string} cause
 * @property {number} core
 * @property {number} block
 * @property {number} lane
 * @property {number} begin
 * @property {number} end
 * @property {number} contention
 * @property {number} bytes
 * @property {boolean} stuck it never finished
 * @property {Span | null} releasedBy the set that a wait took
 */

/** @type {Run} */
const run = JSON.parse(document.getElementById("run")?.textContent ?? "");

const PIPES = run.core_pipes.map((pipe) => pipe.name);
const TRACKS = [...PIPES, "load", "execute", "store", "control"];
const NUMBERS_PER_EVENT = 10;
/** Pipes that share a place here share a colour, whatever their kind of core. */
const PIPE_COLOURS = ["S", "V", "MTE2", "MTE3", "M", "MTE1", "FIX"];

/** @param {number} core */
function isCube(core) {
  return core >= run.vector_cores;
}

/**
 * The AI Core that it is a part of.
 * @param {number} core
 */
function aiCoreOf(core) {
  return isCube(core) ? core - run.vector_cores : Math.floor(core / 2);
}

/** @param {number} core */
function nameOfCore(core) {
  return `${isCube(core) ? "cube core" : "core"} ${core}`;
}

/** @param {number} core */
function scalarTrackOf(core) {
  return PIPES.indexOf(isCube(core) ? "AIC_S" : "S");
}

/** @param {Span} span */
function isScalar(span) {
  return span.track === scalarTrackOf(span.core);
}

/** @returns {Span[]} */
function decodeSpans() {
  const [SCALAR_CODE, FULL_QUEUE, UNFINISHED] = [1, 2, 4];
  /** @type {Span[]} */
  const decoded = [];
  let begin = 0;
  for (let at = 0; at < run.events.length; at += NUMBERS_PER_EVENT) {
    const [id, kind, core, block, lane, advance, cycles, contention, bytes, partner] =
      run.events.slice(at, at + NUMBERS_PER_EVENT);
    const activity = run.activities[id];
    begin += advance;
    const span = {
      activity, label: activity.label, track: activity.track, cause: run.causes[activity.cause].name,
      core, block, lane, begin, end: begin + cycles, contention, bytes, stuck: kind === UNFINISHED,
      releasedBy: partner < 0 ? decoded[decoded.length + partner] : null,
    };
    if (kind === SCALAR_CODE) Object.assign(span, { label: "scalar code", track: scalarTrackOf(core), cause: "work" });
    if (kind === FULL_QUEUE) Object.assign(span, { label: `${TRACKS[span.track]} queue full`, track: scalarTrackOf(core), cause: "full_queue" });
    if (kind === UNFINISHED) span.label += ", never finished";
    decoded.push(span);
  }
  return decoded;
}

const spans = decodeSpans();
const totalCycles = run.kernels.reduce((sum, kernel) => sum + kernel.cycles, 0);

/** @type {Record<string, string>} A wait takes the colour of the pipe that it waits for. */
const STALL_COLOURS = {
  bank_conflict: "conflict", bandwidth: "contention", local_mem_bar: "mem-bar",
  ...Object.fromEntries(PIPE_COLOURS.map((pipe, slot) => [`wait_${pipe}`, `pipe${slot}`])),
  barrier: "barrier", mutex: "mutex", other_cores: "cores", full_queue: "queue",
};

/**
 * The name of a colour in page.css.
 * @param {string} cause
 * @param {number} track
 */
function colourOf(cause, track) {
  return STALL_COLOURS[cause] ?? `pipe${PIPE_COLOURS.indexOf(PIPES[track]?.replace("AIC_", "") ?? "V")}`;
}

/** @param {string} cause */
function phraseOf(cause) {
  return run.causes.find((known) => known.name === cause)?.phrase ?? cause;
}

/**
 * @param {Partial<Place> | undefined} a
 * @param {Partial<Place>} b
 */
function samePlace(a, b) {
  return a !== undefined && a.line === b.line && a.file === b.file;
}

/** @param {Span} span */
function describeSpan(span) {
  const parts = [`on ${TRACKS[span.track]}, block ${span.block}`, `cycles ${whole(span.begin)} to ${whole(span.end)}`];
  parts.push(`${whole(span.end - span.begin)} ${span.cause === "work" ? "busy" : phraseOf(span.cause)}`);
  if (span.contention) parts.push(`${whole(span.contention)} of them lost to ${phraseOf(run.core_pipes[span.track].contention)}`);
  if (span.bytes) parts.push(`${whole(span.bytes)} bytes`);
  return parts.join("; ");
}

/** @param {number} value */
function whole(value) {
  return Math.round(value).toLocaleString("en-US");
}

/**
 * @param {number} part
 * @param {number} total
 */
function percent(part, total) {
  const share = total > 0 ? (100 * part) / total : 0;
  return share > 0 && share < 0.5 ? "<1%" : `${Math.round(share)}%`;
}
