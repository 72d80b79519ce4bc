// Findings and the histories of values: their cards, and the events that they mark on the timeline.

function showFindings() {
  for (const finding of run.findings) {
    const saved = finding.cycles_saved === undefined ? "" : `, saves ${whole(finding.cycles_saved)} cycles`;
    const tag = `${finding.kind}${finding.count > 1 ? `, ${whole(finding.count)} times` : ""}${saved}`;
    const show = make("button", "show", "Show");
    show.onclick = () => {
      selectFinding(finding);
      showSelection();
    };
    const link = (/** @type {Partial<Place>} */ place) => placeLink(place, (line) => selectInFinding(finding, line));
    const heading = make("span", "grow", link(finding.locations[0]), " ", make("b", "", `${finding.severity}: ${finding.message} `), make("span", "quiet", tag));
    const card = make("div", `finding ${finding.severity}`, make("div", "bar", heading, show));
    for (const note of finding.notes) card.append(make("p", "", link(note), ` ${note.text}`));
    const [advice, ...code] = finding.fix.split("\n");
    // The fix stands under the notes, whose lines it does not mean.
    const [place] = finding.locations;
    if (finding.fix) card.append(make("p", "fix", link(place), " ", make("b", "", "Fix: "), place ? advice.replace("this line", `line ${place.line}`) : advice));
    if (code.length > 0) card.append(copyable(code.join("\n")));
    byId("findings").append(card);
  }
}

/** @param {string} code */
function copyable(code) {
  const button = make("button", "copy", "Copy");
  const text = make("pre", "", code);
  button.onclick = () => navigator.clipboard.writeText(code).then(
    () => button.replaceChildren("Copied"),
    () => getSelection()?.selectAllChildren(text),
  );
  return make("div", "", button, text);
}

function showHistories() {
  byId("histories").hidden = run.histories.length === 0;
  for (const { element, launch, summary, steps } of run.histories) {
    const rows = steps.map(({ depth, text, core, cycle, locations: [place] }) => {
      const select = (/** @type {Place} */ line) => {
        chooseLaunchNumber(launch);
        selectLine(line, (span) => span.core === core && span.end === cycle);
      };
      const indented = make("span", "", text);
      indented.style.marginLeft = `${depth}em`;
      return tableRow([placeLink(place, select), cycle === undefined ? "" : `core ${core}, cycle ${whole(cycle)}`, indented]);
    });
    byId("histories").append(make("h2", "", `History of ${element} `, make("span", "quiet", summary)), make("table", "", ...rows));
  }
}

/** @param {{text: string}} [note] */
function isNearMiss(note) {
  return note?.text.startsWith("near miss") ?? false;
}

/** @param {number} number */
function chooseLaunchNumber(number) {
  const launch = run.launches.find((candidate) => candidate.number === number);
  if (launch && launch !== timeline.launch) chooseLaunch(launch);
  return launch;
}

/** @param {Access} access */
function coreOf(access) {
  return timeline.launch?.block_rows.find(([block, core]) => block === access.block && isCube(core) === Boolean(access.on_cube))?.[1] ?? ALL_CORES;
}

/**
 * @param {Access} access
 * @returns {(span: Span) => boolean}
 */
function isEventOf(access) {
  return (span) => span.block === access.block && isCube(span.core) === Boolean(access.on_cube) && span.cause === "work" && !isScalar(span) &&
    samePlace(span.activity.locations[0], access) && (access.end_cycle === undefined || span.end === access.end_cycle);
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
  const span = rows.flatMap((row) => row.spans).find(isEventOf(access));
  const row = (span && timeline.rowOf(span)) ?? rows.find((candidate) => PIPES[candidate.track] === access.pipe);
  if (!row) return [];
  if (begin !== undefined && end !== undefined) return [{ row, begin, end, text }];
  return span ? [{ row, begin: span.begin, end: span.end, text }] : [];
}

/**
 * The events of a deadlock in the rows shown: the waits that never ended, and each core's last set of the near miss.
 * @param {Finding} finding
 * @returns {{row: Row, span: Span}[]}
 */
function deadlockEvents(finding) {
  const miss = finding.notes.find(isNearMiss);
  return timeline.rows.flatMap((row) => {
    const set = miss && row.spans.filter((span) => span.label.startsWith("Set") && samePlace(span.activity.locations[0], miss)).at(-1);
    return [...row.spans.filter((span) => span.stuck), ...(set ? [set] : [])].map((span) => ({ row, span }));
  });
}

/**
 * @param {Finding} finding
 * @returns {Marker[]}
 */
function markersOf(finding) {
  if (finding.race) return finding.race.accesses.flatMap(markerOf);
  if (finding.kind !== "deadlock") return [];
  return deadlockEvents(finding).map(({ row, span }) => ({ row, begin: span.begin, end: span.end, text: span.stuck ? "waits for ever" : "near miss" }));
}

/** @param {Finding} finding */
function selectFinding(finding) {
  const launch = chooseLaunchNumber(finding.launch);
  shownFinding = launch && finding;
  const race = shownFinding?.race;
  if (timeline.launch) showUb(timeline.launch, race);
  if (!launch || !(race || finding.kind === "deadlock")) {
    chooseCore(Number(coreChooser.value));
    if (finding.locations.length > 0) selectLine(finding.locations[0]);
    return;
  }

  const stuck = spans.slice(launch.first_event, launch.end_event).filter((span) => span.stuck && samePlace(span.activity.locations[0], finding.locations[0] ?? {}));
  const cores = new Set(race ? race.accesses.map(coreOf) : stuck.sort((a, b) => a.block - b.block).slice(0, 1).map((span) => span.core));
  chooseCore(cores.size === 1 ? [...cores][0] : ALL_CORES);
  selectSpan(null);
  source.select(race ? finding.locations.slice(0, 2) : finding.locations);
  const { markers } = timeline;
  const outcome = !race ? (markers.length > 0 ? "The waits that never end are marked." : "The trace does not reach it.")
    : markers.length === 2 ? "Its two accesses are marked 1 and 2, in program order." : "The trace does not hold both of its accesses.";
  byId("selection").replaceChildren(make("b", "", race ? "Race. " : "Deadlock. "), outcome);
  if (markers.length === 0) return;
  const [begin, end] = [Math.min(...markers.map((marker) => marker.begin)), Math.max(...markers.map((marker) => marker.end))];
  timeline.view(2 * begin - end - 10, 2 * end - begin + 10);
  timeline.scroller.scrollTop = markers[0].row.top - timeline.height / 2;
}

/**
 * Selects the event at one of a finding's lines.
 * @param {Finding} finding
 * @param {Place} place
 */
function selectInFinding(finding, place) {
  selectFinding(finding);
  const accesses = finding.race?.accesses.filter((access) => samePlace(access, place)) ?? [];
  const events = finding.kind === "deadlock" ? deadlockEvents(finding).map(({ span }) => span) : [];
  selectLine(place, (span) => events.includes(span) || accesses.some((access) => isEventOf(access)(span)));
}

/** @param {Access} access */
function selectAccess(access) {
  if (access.file !== undefined && access.line !== undefined) selectLine({ file: access.file, line: access.line }, isEventOf(access));
}
