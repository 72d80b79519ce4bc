// The parts of the page around the timeline and the source.

const MOST_TABLE_ROWS = 8;

function showHeader() {
  const [kernel] = run.kernels;
  const others = run.kernels.length > 1 ? ` and ${run.kernels.length - 1} more` : "";
  byId("kernel").textContent = kernel ? kernel.kernel + others
    : run.outcome.cause === "compile-error" ? "The program did not compile" : "No kernel was launched";
  document.title = `${byId("kernel").textContent} - ascsim`;
  const worst = ["error", "warning"].find((severity) => run.findings.some((finding) => finding.severity === severity));
  byId("verdict").className = worst ?? "";
  byId("verdict").textContent = `${worst === "error" ? "\u2715" : worst ? "!" : "\u2713"} ${run.tally}${run.finished ? "" : "; did not finish"}`;
  byId("chip").textContent = `${run.soc} (${run.arch}), simulated; exit status ${run.outcome.exit_status}`;
  if (!kernel) return;

  const figure = (/** @type {string} */ value, /** @type {string} */ unit) => make("span", "", make("b", "", value), ` ${unit}`);
  const microseconds = run.kernels.reduce((sum, { task_duration_us }) => sum + task_duration_us, 0);
  const range = [0, 1].map((end) => run.kernels.reduce((sum, each) => sum + (each.task_duration_range_us[end] ?? 0), 0).toFixed(2));
  const duration = figure(microseconds.toFixed(2), `\u00b5s (likely ${range.join(" to ")})`);
  if (kernel.assumed.length > 0) duration.title = `Rests on assumed values: ${kernel.assumed.join(", ")}`;
  byId("figures").append(
    figure(whole(totalCycles), "cycles"),
    duration,
    run.launch_count > 1 ? figure(whole(run.launch_count), "launches") : "",
  );
  byId("bottleneck").append(make("b", "", others ? `Bottleneck of ${kernel.kernel}: ` : "Bottleneck: "), `${kernel.bottleneck}.`);
}

/**
 * @param {string} id
 * @param {(Node | string)[][]} rows
 * @param {number} most
 */
function fillTable(id, rows, most = MOST_TABLE_ROWS) {
  const shown = rows.slice(0, most);
  if (rows.length > most) shown.push(["", "", make("span", "quiet", `${rows.length - most} more in report.json`)]);
  if (rows.length === 0) shown.push(["", "", make("span", "quiet", "none")]);
  byId(id).replaceChildren(...shown.map(tableRow));
}

/** @param {(Node | string)[]} cells */
function tableRow(cells) {
  return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
}

/** @param {Launch} launch */
function showSlowdowns(launch) {
  byId("diagnosis").textContent = launch.diagnosis ?? "";
  if (launch.slowdowns.length > 0) byId("diagnosis").append(" ", make("b", "", "To gain them: "), `${launch.slowdowns[0].fix}.`);
  byId("slowdowns-section").hidden = launch.slowdowns.length === 0;
  fillTable("slowdowns", launch.slowdowns.map(({ cause, cycles, message, fix, locations }) => [
    whole(cycles), make("span", "", ...locations.flatMap((place) => [placeLink(place), " "])),
    make("span", "", make("b", "", `${cause}: `), `${message}. `, make("b", "", "Fix: "), `${fix}.`),
  ]));
}

function showTables() {
  fillTable("path", run.critical_path.map((share) => [percent(share.cycles, totalCycles), placeLink(share, selectOnPath), `${share.pipe}: ${share.what}`]),
    Math.min(MOST_TABLE_ROWS, run.critical_path.filter((share) => share.cycles >= totalCycles / 200).length));
  fillTable("stalls", run.stalls.map((stall) => [
    whole(stall.cycles), placeLink(stall.locations[0], (place) => selectStall(stall, place)),
    Object.assign(make("span", "", `${stall.pipe} ${phraseOf(stall.cause)}`, stall.locations.length > 1 ? ", from " : "", placeLink(stall.locations[1])), { title: stall.what }),
  ]));
  byId("sync-section").hidden = run.sync_sites.length === 0;
  fillTable("sync", run.sync_sites.map((site) => [
    `${whole(site.cycles)} cycles`, make("span", "", placeLink(site.locations[0]), site.locations.length > 1 ? " from " : "", placeLink(site.locations[1])),
    make("span", "", make("code", "", site.call), " ", make("b", "", site.verdict), ` ${site.reason}`),
  ]), Infinity);
}

/** @param {Launch} launch */
function showPipes(launch) {
  /** @type {Set<string>} */
  const causes = new Set();
  byId("pipes").replaceChildren(...TRACK_ORDER.filter((track) => PIPES[track] in launch.pipes).flatMap((track) => {
    const times = launch.pipes[PIPES[track]];
    const stack = make("div", "stack");
    for (const [cause, cycles] of Object.entries({ work: times.work_cycles, ...times.stalls })) {
      if (cause !== "work" && !(cause in STALL_COLOURS)) continue;
      if (cause !== "work") causes.add(cause);
      const part = swatch(cause, track, { width: `${(100 * cycles) / launch.cycles}%` });
      part.title = `${phraseOf(cause)}: ${whole(cycles)} cycles, ${percent(cycles, launch.cycles)}`;
      stack.append(part);
    }
    return [make("span", "", PIPES[track]), stack, make("span", "", `${percent(times.busy_cycles, launch.cycles)} busy`)];
  }));
  byId("legend").replaceChildren(
    make("span", "", swatch("work", 1), "solid: work"),
    ...[...causes].map((cause) => make("span", "", swatch(cause, 0), phraseOf(cause))),
    make("span", "", make("i", "critical"), "critical path"),
    Object.assign(make("span"), { id: "arrows" }),
  );
}

/**
 * A column per core, as tall as the time at which it ended. The coloured part is when the bottleneck pipe was busy.
 * @param {Launch} launch
 * @param {number} chosen
 */
function showCores(launch, chosen) {
  const pipe = PIPES.indexOf(launch.bottleneck);
  /** @type {Map<number, {end: number, busy: number}>} */
  const cores = new Map();
  for (const [, core, , end, ...busy] of launch.block_rows) cores.set(core, { end, busy: (cores.get(core)?.busy ?? 0) + busy[pipe] });
  const ends = [...cores.values()].map(({ end }) => end);
  const [slowest] = [...cores].find(([, { end }]) => end === Math.max(...ends)) ?? [];
  const complete = launch.block_rows.length >= launch.blocks;
  byId("imbalance").textContent = !complete ? `only ${whole(launch.block_rows.length)} of ${whole(launch.blocks)} blocks shown`
    : cores.size === 1 ? "one in use"
    : `${cores.size} in use; core ${slowest} ends last, and the first ${percent(launch.cycles - Math.min(...ends), launch.cycles)} earlier`;
  byId("cores").replaceChildren(...[...cores].sort((a, b) => a[0] - b[0]).map(([core, { end, busy }]) => {
    const rest = swatch("work", pipe, { height: `${(100 * (end - busy)) / launch.cycles}%`, opacity: "0.3" });
    const column = make("button", "", swatch("work", pipe, { height: `${(100 * busy) / launch.cycles}%` }), rest);
    column.title = `${nameOfCore(core)}: ends at cycle ${whole(end)}, ${PIPES[pipe]} busy for ${whole(busy)}`;
    column.setAttribute("aria-pressed", `${core === chosen}`);
    column.onclick = () => changeCore(core);
    return column;
  }));
}

/**
 * The buffers of block 0, and under them the two accesses of a race in UB.
 * @param {Launch} launch
 * @param {Race} [race]
 */
function showUb(launch, race) {
  const accesses = race?.space === "UB" ? race.accesses : [];
  const extent = Math.max(...[...launch.buffers, ...accesses].map(({ end }) => end));
  byId("ub-section").hidden = !(extent > 0);
  const used = Math.max(0, ...launch.buffers.map(({ end }) => end));
  byId("ub-use").textContent = used > 0 ? `${whole(used)} of ${whole(run.ub_bytes)} bytes in use, ${whole(run.ub_bytes - used)} free` : `first ${whole(extent)} bytes`;
  /** @param {{begin: number, end: number}} bytes */
  const placed = ({ begin, end }) => ({ left: `${(100 * begin) / extent}%`, width: `${(100 * (end - begin)) / extent}%` });
  /** @param {{begin: number, end: number}} bytes */
  const range = ({ begin, end }) => `[0x${begin.toString(16)}, 0x${end.toString(16)})`;

  const strip = make("div", "strip", ...launch.buffers.map((buffer) => {
    const [place] = buffer.locations;
    const hit = race?.space === "UB" && buffer.begin < race.end && race.begin < buffer.end;
    const button = make("button", hit ? "hit" : "", nameOfBuffer(place));
    button.title = `${nameOfBuffer(place)} ${range(buffer)}, ${whole(buffer.end - buffer.begin)} bytes`;
    Object.assign(button.style, placed(buffer));
    if (place) button.onclick = () => selectLine(place);
    return button;
  }));
  strip.hidden = launch.buffers.length === 0;
  byId("ub").replaceChildren(strip, ...accesses.flatMap((access, i) => [
    make("div", "strip access", swatch("work", PIPES.indexOf(access.pipe), placed(access))),
    make("p", "", make("b", "", `${i + 1} `), `${access.pipe} ${access.mode}s ${range(access)} `, placeLink(access, () => selectAccess(access))),
  ]), make("table", "", ...bufferRows(launch).map(tableRow)));
}

/**
 * The first argument of the InitBuffer on that line, or the variable that the line declares.
 * @param {Place} [place]
 */
function nameOfBuffer(place) {
  const text = (place && run.files.find((file) => file.name === place.file)?.lines[place.line - 1]) ?? "";
  const [, argument, variable] = /InitBuf\w*\(\s*(?:this->)?([^,]+),|(\w+)\s*[=({[]/.exec(text.replace(/^.*?(?=InitBuf)/, "")) ?? [];
  return argument ?? variable ?? (place ? `line ${place.line}` : "");
}

/**
 * One for each line that allocates, and each size.
 * @param {Launch} launch
 */
function bufferRows(launch) {
  /** @type {Map<string, {count: number, bytes: number, begin: number, place?: Place}>} */
  const kinds = new Map();
  for (const { begin, end, locations: [place] } of launch.buffers) {
    const key = JSON.stringify([place, end - begin]);
    const kind = kinds.get(key) ?? { count: 0, bytes: end - begin, begin, place };
    kinds.set(key, { ...kind, count: kind.count + 1 });
  }
  return [...kinds.values()].map(({ count, bytes, begin, place }) => [
    `${count > 1 ? `${count} \u00d7 ` : ""}${whole(bytes)} bytes`, placeLink(place), `${nameOfBuffer(place)}, at 0x${begin.toString(16)}`,
  ]);
}

/** @param {Launch} [launch] */
function showOmissions(launch) {
  const notes = [];
  if (run.trace.note) notes.push(`${run.trace.note[0].toUpperCase()}${run.trace.note.slice(1)}.`);
  else if (run.trace.events === 0) notes.push("Nothing was traced. Run with --trace pipe for a timeline.");
  if (spans.length < run.trace.events) notes.push(`This page holds the first ${whole(spans.length)} of the ${whole(run.trace.events)} events in trace.json.`);
  if (run.launches.length < run.launch_count) notes.push(`This page holds ${whole(run.launches.length)} of ${whole(run.launch_count)} launches; choose others with --trace-launches.`);
  if (launch && spans.length > 0 && launch.first_event === launch.end_event) notes.push("It has no events of this launch.");
  byId("omitted").textContent = notes.join(" ");
  byId("omitted").hidden = notes.length === 0;
}
