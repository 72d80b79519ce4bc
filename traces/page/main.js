// Joins the parts: what is selected in one shows in the others.

const source = new SourceView();
const timeline = new Timeline(selectSpan);
const launchChooser = byId("launch", HTMLSelectElement);
const coreChooser = byId("core", HTMLSelectElement);
const lanesBox = byId("lanes", HTMLInputElement);
/** @type {Race | undefined} */
let shownRace;

/** @param {Launch} launch */
function chooseLaunch(launch) {
  shownRace = undefined;
  launchChooser.selectedIndex = run.launches.indexOf(launch);
  timeline.showLaunch(launch);
  const cores = [...timeline.lanes.keys()].sort((a, b) => a - b);
  coreChooser.replaceChildren(new Option("all cores", `${ALL_CORES}`), ...cores.map((core) => new Option(`core ${core}`, `${core}`)));
  byId("lanes-label").hidden = ![...timeline.lanes.values()].some((tracks) => tracks.slice(PIPES.length).flat().length > 0);
  showPipes(launch);
  showUb(launch);
  showOmissions(launch);
  // The core at the end of the critical path is the one that the launch waits for.
  chooseCore(timeline.critical.at(-1)?.span.core ?? cores[0] ?? ALL_CORES);
  selectSpan(null);
}

/** @param {number} core or ALL_CORES */
function chooseCore(core) {
  if (!timeline.launch) return;
  const shown = timeline.lanes.has(core) ? core : ALL_CORES;
  coreChooser.value = `${shown}`;
  timeline.layOut(shown, lanesBox.checked);
  timeline.markers = shownRace?.accesses.flatMap(markerOf) ?? [];
  showCores(timeline.launch, shown);
}

/** @param {Access} access */
function coreOf(access) {
  return timeline.launch?.block_rows.find(([block]) => block === access.block)?.[1] ?? ALL_CORES;
}

/**
 * The traced event of an access if there is one, or else the cycles that the finding gives.
 * @param {Access} access
 * @param {number} i
 * @returns {Marker[]}
 */
function markerOf(access, i) {
  const text = `${i + 1} ${access.mode}`;
  const rows = timeline.rows.filter((row) => row.core === coreOf(access));
  const { start_cycle: begin, end_cycle: end } = access;
  const span = rows.flatMap((row) => row.spans).find((candidate) =>
    candidate.block === access.block && candidate.cause === "work" && candidate.track !== 0 &&
    samePlace(candidate.activity.locations[0], access) && (end === undefined || candidate.end === end));
  const row = (span && timeline.rowOf(span)) ?? rows.find((candidate) => PIPES[candidate.track] === access.pipe);
  if (!row) return [];
  if (begin !== undefined && end !== undefined) return [{ row, begin, end, text }];
  return span ? [{ row, begin: span.begin, end: span.end, text }] : [];
}

/** @param {Span | null} span */
function selectSpan(span) {
  timeline.onLine.clear();
  timeline.select(span);
  source.select(span?.activity.locations.slice(0, 1) ?? []);
  const hint = make("span", "quiet", spans.length > 0 ? "Click an event or a line of source." : "");
  byId("selection").replaceChildren(...(span ? [make("b", "", span.label), ` ${describeSpan(span)}`, ...span.activity.locations.map(placeLink)] : [hint]));
}

/**
 * Brings out the events of a line, and of whatever it calls.
 * @param {Place} place
 */
function selectLine(place) {
  timeline.onLine = new Set(run.activities.filter((activity) => activity.locations.some((frame) => samePlace(frame, place))));
  const matches = timeline.rows.flatMap((row) => row.spans.filter((span) => timeline.onLine.has(span.activity)));
  const inView = matches.filter((span) => span.end >= timeline.from && span.begin <= timeline.to);
  const telling = inView.find((span) => span.track !== 0 && span.end > span.begin);
  timeline.select(telling ?? inView[0] ?? matches[0] ?? null);
  source.select([place]);
  byId("selection").replaceChildren(make("b", "", `Line ${place.line}`), ` has ${whole(matches.length)} event${matches.length === 1 ? "" : "s"} in the rows shown.`);
}

/** @param {Finding} finding */
function selectFinding(finding) {
  const launch = run.launches.find(({ number }) => number === finding.launch);
  if (launch && launch !== timeline.launch) chooseLaunch(launch);
  shownRace = launch && finding.race;
  if (timeline.launch) showUb(timeline.launch, shownRace);
  if (!shownRace) {
    chooseCore(Number(coreChooser.value));
    if (finding.locations.length > 0) selectLine(finding.locations[0]);
    return;
  }

  const cores = new Set(shownRace.accesses.map(coreOf));
  chooseCore(cores.size === 1 ? [...cores][0] : ALL_CORES);
  selectSpan(null);
  source.select(finding.locations.slice(0, 2));
  const { markers } = timeline;
  const outcome = markers.length === 2 ? "Its two accesses are marked 1 and 2, in program order." : "The trace does not hold both of its accesses.";
  byId("selection").replaceChildren(make("b", "", "Race. "), outcome);
  if (markers.length === 0) return;
  const [begin, end] = [Math.min(...markers.map((marker) => marker.begin)), Math.max(...markers.map((marker) => marker.end))];
  timeline.view(2 * begin - end - 10, 2 * end - begin + 10);
  timeline.scroller.scrollTop = markers[0].row.top - timeline.height / 2;
}

function start() {
  showHeader();
  showFindings();
  showTables();
  showOmissions();
  launchChooser.append(...run.launches.map((launch) => new Option(`launch ${launch.number}: ${launch.kernel}, ${whole(launch.cycles)} cycles`)));
  launchChooser.hidden = run.launch_count < 2;
  launchChooser.onchange = () => chooseLaunch(run.launches[launchChooser.selectedIndex]);
  coreChooser.onchange = lanesBox.onchange = () => chooseCore(Number(coreChooser.value));
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("fit").onclick = () => timeline.fit();

  const [costliest] = [...run.lines].sort((a, b) => b.critical_cycles - a.critical_cycles);
  source.showFile(costliest?.file ?? run.files[0]?.name ?? "");
  source.reveal(costliest);
  const traced = run.launches.filter((launch) => launch.first_event < launch.end_event);
  const launch = traced.find(({ kernel }) => kernel === run.kernels[0].kernel) ?? run.launches[0];
  if (launch) chooseLaunch(launch);
  if (run.findings[0]?.severity === "error") selectFinding(run.findings[0]);
}

start();
