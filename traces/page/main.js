// Joins the parts: what is selected in one shows in the others.

const source = new SourceView();
const timeline = new Timeline(selectSpan);
const launchChooser = byId("launch", HTMLSelectElement);
const coreChooser = byId("core", HTMLSelectElement);
const lanesBox = byId("lanes", HTMLInputElement);
/** @type {Finding | undefined} */
let shownFinding;

/** @param {Launch} launch */
function chooseLaunch(launch) {
  shownFinding = undefined;
  launchChooser.selectedIndex = run.launches.indexOf(launch);
  timeline.showLaunch(launch);
  const cores = [...timeline.lanes.keys()].sort((a, b) => a - b);
  coreChooser.replaceChildren(new Option("all cores", `${ALL_CORES}`), ...cores.map((core) => new Option(nameOfCore(core), `${core}`)));
  byId("lanes-label").hidden = ![...timeline.lanes.values()].some((tracks) => tracks.slice(PIPES.length).flat().length > 0);
  showSlowdowns(launch);
  showPipes(launch);
  showUb(launch);
  showOmissions(launch);
  // The core at the end of the critical path is the one that the launch waits for.
  chooseCore(run.whole_core ?? timeline.critical.at(-1)?.span.core ?? cores[0] ?? ALL_CORES);
  selectSpan(null);
}

/** @param {number} core or ALL_CORES */
function chooseCore(core) {
  if (!timeline.launch) return;
  const shown = timeline.lanes.has(core) ? core : ALL_CORES;
  coreChooser.value = `${shown}`;
  timeline.layOut(shown, lanesBox.checked);
  timeline.markers = shownFinding ? markersOf(shownFinding) : [];
  showCores(timeline.launch, shown);
}

/**
 * As the user does it: what was selected belongs to the core before.
 * @param {number} core
 */
function changeCore(core) {
  chooseCore(core);
  selectSpan(null);
}

/** @param {Span | null} span */
function selectSpan(span) {
  timeline.onLine.clear();
  timeline.select(span);
  source.select(span?.activity.locations.slice(0, 1) ?? []);
  const hint = make("span", "quiet", spans.length > 0 ? "Click an event or a line of source." : "");
  byId("selection").replaceChildren(...(span ? [make("b", "", span.label), ` ${describeSpan(span)}`, ...span.activity.locations.map((place) => placeLink(place, () => source.select([place])))] : [hint]));
}

/**
 * Brings out the events of a line, and of whatever it calls.
 * @param {Place} place
 * @param {(span: Span) => boolean} [isDescribed] the longest such event is selected, on whichever core has one
 */
function selectLine(place, isDescribed) {
  timeline.onLine = new Set(run.activities.filter((activity) => activity.locations.some((frame) => samePlace(frame, place))));
  const fits = (/** @type {Span} */ span) => timeline.onLine.has(span.activity) && isDescribed?.(span);
  const candidates = isDescribed ? spans.slice(timeline.launch?.first_event, timeline.launch?.end_event).filter(fits) : [];
  const here = candidates.filter((span) => timeline.rowOf(span));
  const [described] = (here.length > 0 ? here : candidates).sort((a, b) => b.end - b.begin - (a.end - a.begin));
  if (described) {
    const onLine = new Set(timeline.onLine);
    if (here.length === 0) chooseCore(described.core);
    selectSpan(described);
    timeline.onLine = onLine;
    source.select([place]);
    return;
  }
  const matches = timeline.rows.flatMap((row) => row.spans.filter((span) => timeline.onLine.has(span.activity)));
  const inView = matches.filter((span) => span.end >= timeline.from && span.begin <= timeline.to);
  const telling = inView.find((span) => !isScalar(span) && span.end > span.begin);
  timeline.select(telling ?? inView[0] ?? matches[0] ?? null);
  source.select([place]);
  byId("selection").replaceChildren(make("b", "", `Line ${place.line}`), ` has ${whole(matches.length)} event${matches.length === 1 ? "" : "s"} in the rows shown.`);
}

/**
 * Selects the longest event that a row of the stalls sums up.
 * @param {Stall} stall
 * @param {Place} place
 */
function selectStall(stall, place) {
  const lostInside = run.core_pipes.some((pipe) => pipe.contention === stall.cause);
  selectLine(place, (span) => (lostInside ? span.contention > 0 : span.cause === stall.cause) &&
    (PIPES[span.track] ?? "V") === stall.pipe && stall.locations.every((frame, i) => samePlace(span.activity.locations[i], frame)));
}

/** @param {Place} place */
function selectOnPath(place) {
  const onPath = new Set(timeline.critical.map((part) => part.span));
  selectLine(place, (span) => onPath.has(span));
}

/** Scrolls the window to the timeline, beside or above which the source stays. */
function showSelection() {
  const { top, bottom } = byId("timeline-section").getBoundingClientRect();
  const covered = byId("source-section").getBoundingClientRect();
  const floor = covered.left < timeline.canvas.getBoundingClientRect().right ? window.innerHeight - covered.height : window.innerHeight;
  if (top < 0 || bottom > floor) byId("timeline-section").scrollIntoView();
  source.reveal(source.selected);
}

function start() {
  showHeader();
  showFindings();
  showHistories();
  showTables();
  showOmissions();
  launchChooser.append(...run.launches.map((launch) => new Option(`launch ${launch.number}: ${launch.kernel}, ${whole(launch.cycles)} cycles`)));
  launchChooser.hidden = run.launch_count < 2;
  launchChooser.onchange = () => chooseLaunch(run.launches[launchChooser.selectedIndex]);
  coreChooser.onchange = () => changeCore(Number(coreChooser.value));
  lanesBox.onchange = () => chooseCore(Number(coreChooser.value));
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("fit").onclick = () => timeline.fit();

  const [costliest] = [...run.lines].sort((a, b) => b.critical_cycles - a.critical_cycles);
  source.showFile(costliest?.file ?? run.files[0]?.name ?? "");
  source.reveal(costliest);
  const traced = run.launches.filter((launch) => launch.first_event < launch.end_event);
  const launch = traced.find(({ kernel }) => kernel === run.kernels[0].kernel) ?? run.launches[0];
  byId("slowdowns-section").hidden = true;
  if (launch) chooseLaunch(launch);
  if (run.findings[0]?.severity === "error") selectFinding(run.findings[0]);
}

start();
