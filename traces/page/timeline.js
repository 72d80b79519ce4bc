// The timeline: which rows it has, what part of them is in view, and the mouse and keys that move it.

const ALL_CORES = -1;
/** From the top: data comes in, is worked on, and goes out. */
const TRACK_ORDER = [...TRACKS.keys()].sort((a, b) => stageOf(a) - stageOf(b));

/** @param {number} track */
function stageOf(track) {
  const pipe = run.core_pipes[track];
  if (!pipe) return 3;
  if (pipe.name === "S" || pipe.name === "AIC_S") return 0;
  return pipe.loads ? 1 : pipe.stores ? 4 : pipe.name === "MTE1" ? 1.5 : 2;
}

class Timeline {
  /** @param {(span: Span | null) => void} onSelect */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.canvas = byId("canvas", HTMLCanvasElement);
    this.scroller = byId("scroller");
    this.painter = new Painter(this);
    /** @type {Launch | null} */
    this.launch = null;
    /** @type {Map<number, Span[][][]>} by core, track and lane */
    this.lanes = new Map();
    /** @type {{span: Span, begin: number, end: number}[]} */
    this.critical = [];
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Map<Span[], Row>} */
    this.rowOfLane = new Map();
    /** @type {RowLabel[]} */
    this.labels = [];
    /** @type {Marker[]} */
    this.markers = [];
    /** @type {Set<Activity>} those of the selected line */
    this.onLine = new Set();
    /** @type {Span | null} */
    this.selected = null;
    this.arrowsHidden = false;
    this.from = 0;
    this.to = 1;
    this.width = 0;
    this.height = 0;
    this.frame = 0;
    this.listen();
  }

  /** Pixels per cycle. */
  get scale() {
    return Math.max(1, this.width - GUTTER - 4) / (this.to - this.from);
  }

  /** @param {number} time */
  xOf(time) {
    return GUTTER + (time - this.from) * this.scale;
  }

  /** @param {number} x */
  timeOf(x) {
    return this.from + (x - GUTTER) / this.scale;
  }

  /** @param {Span} span */
  rowOf(span) {
    return this.rowOfLane.get(this.lanes.get(span.core)?.[span.track][span.lane] ?? []);
  }

  /** @param {Launch} launch */
  showLaunch(launch) {
    this.launch = launch;
    this.selected = null;
    this.lanes.clear();
    for (const span of spans.slice(launch.first_event, launch.end_event)) {
      const tracks = this.lanes.get(span.core) ?? TRACKS.map(() => /** @type {Span[][]} */ ([]));
      this.lanes.set(span.core, tracks);
      (tracks[span.track][span.lane] ??= []).push(span);
    }
    const path = launch.critical_events.map((place) => spans[place]).reverse();
    this.critical = [];
    let reached = 0;
    path.forEach((span, i) => {
      // Scalar code leaves the path where it issues the next step.
      const end = isScalar(span) && span.cause === "work" ? Math.min(span.end, path[i + 1]?.begin ?? Infinity) : span.end;
      const begin = Math.max(reached, span.begin);
      if (begin < end) this.critical.push({ span, begin, end });
      reached = Math.max(reached, end);
    });
    this.fit();
  }

  /**
   * @param {number} shown a core, or ALL_CORES
   * @param {boolean} insideVfs
   */
  layOut(shown, insideVfs) {
    // A cube core is shown with its vector cores.
    const hasCubes = [...this.lanes.keys()].some(isCube);
    const cores = [...this.lanes].filter(([core]) => shown === ALL_CORES || (hasCubes ? aiCoreOf(core) === aiCoreOf(shown) : core === shown));
    cores.sort(([a], [b]) => aiCoreOf(a) - aiCoreOf(b) || Number(isCube(b)) - Number(isCube(a)) || a - b);
    const headed = shown === ALL_CORES || cores.length > 1;
    const [pipeHeight, gap] = shown === ALL_CORES ? [12, 5] : headed ? [18, 8] : [28, 14];
    this.rows = [];
    this.labels = [];
    this.markers = [];
    let top = RULER + (headed ? 0 : gap);
    for (const [core, tracks] of cores) {
      if (headed) {
        this.labels.push({ text: nameOfCore(core), top, height: 18, heading: true });
        top += 18;
      }
      for (const track of TRACK_ORDER) {
        const isPipe = track < PIPES.length;
        if (isPipe && run.core_pipes[track].on_cube !== isCube(core)) continue;
        const lanes = isPipe ? [(tracks[track][0] ??= [])] : tracks[track].filter(Boolean);
        if (!isPipe && (!insideVfs || lanes.length === 0)) continue;
        const pitch = isPipe ? pipeHeight : Math.max(2, Math.min(14, Math.floor(70 / lanes.length)));
        const height = isPipe || pitch < 4 ? pitch : pitch - 1;
        lanes.forEach((lane, i) => this.rows.push({ core, track, top: top + i * pitch, height, spans: lane }));
        const groupHeight = Math.max(12, pitch * lanes.length);
        this.labels.push({ text: (isPipe ? "" : "  ") + TRACKS[track], top, height: groupHeight, heading: false });
        top += groupHeight + (isPipe || track === TRACKS.length - 1 ? gap : 6);
      }
    }
    this.rowOfLane = new Map(this.rows.map((row) => [row.spans, row]));
    this.height = Math.min(top, parseFloat(getComputedStyle(this.scroller).maxHeight));
    byId("extent").style.height = `${top}px`;
    this.canvas.style.height = `${this.height}px`;
    this.redraw();
  }

  redraw() {
    this.width = this.scroller.clientWidth;
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.painter.draw();
      document.getElementById("arrows")?.replaceChildren(this.arrowsHidden ? "zoom in for the arrows from set to wait" : "\u2193 set to wait");
    });
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  view(from, to) {
    const cycles = Math.max(1, this.launch?.cycles ?? 1);
    const length = Math.min(cycles, Math.max(8, to - from));
    this.from = Math.max(0, Math.min(from, cycles - length));
    this.to = this.from + length;
    this.redraw();
  }

  /** Shows all that was traced. */
  fit() {
    let [from, to] = [Infinity, 0];
    for (const lane of [...this.lanes.values()].flat(2)) {
      from = Math.min(from, lane[0]?.begin ?? from);
      to = Math.max(to, lane.at(-1)?.end ?? to);
    }
    if (this.launch?.cut_cycle) to = this.launch.cut_cycle * 1.1;
    if (from < to) this.view(from, to);
    else this.view(0, Infinity);
  }

  /**
   * @param {number} factor below 1 to zoom in
   * @param {number} about the cycle that stays where it is
   */
  zoom(factor, about = (this.from + this.to) / 2) {
    if (factor < 1 && this.to - this.from <= 8) return;
    this.view(about - (about - this.from) * factor, about + (this.to - about) * factor);
  }

  /** @param {number} cycles */
  pan(cycles) {
    this.view(this.from + cycles, this.to + cycles);
  }

  /** @param {{begin: number, end: number}} stretch */
  frameOn({ begin, end }) {
    const margin = Math.max(4, (end - begin) / 10);
    this.view(begin - margin, end + margin);
  }

  /** @param {Span | null} span brought into view */
  select(span) {
    this.selected = span;
    if (span && (span.end < this.from || span.begin > this.to)) this.pan(span.begin - (this.from + this.to) / 2);
    const row = span && this.rowOf(span);
    const top = this.scroller.scrollTop;
    if (row && (row.top < top + RULER || row.top + row.height > top + this.height)) this.scroller.scrollTop = row.top - this.height / 2;
    this.redraw();
  }

  /** @param {MouseEvent} event */
  spanAt(event) {
    const y = event.offsetY + this.scroller.scrollTop;
    const row = this.rows.find((candidate) => y >= candidate.top && y <= candidate.top + candidate.height);
    if (!row || event.offsetX < GUTTER || event.offsetY < RULER) return null;
    const time = this.timeOf(event.offsetX);
    const next = firstEndingAfter(row.spans, time);
    const reach = 3 / this.scale;
    if (row.spans[next]?.begin <= time + reach) return row.spans[next];
    return row.spans[next - 1]?.end >= time - reach ? row.spans[next - 1] : null;
  }

  /**
   * Selects a neighbour of the selected event.
   * @param {number} along -1, 0 or 1
   * @param {number} across -1, 0 or 1
   */
  step(along, across) {
    const rows = this.rows.filter((row) => row.spans.length > 0);
    const current = this.selected && this.rowOf(this.selected);
    const row = current ? rows[rows.indexOf(current) + across] : rows[0];
    if (!row) return;
    const place = this.selected && row === current
      ? row.spans.indexOf(this.selected) + along
      : firstEndingAfter(row.spans, this.selected ? (this.selected.begin + this.selected.end) / 2 : this.from);
    this.onSelect(row.spans[Math.max(0, Math.min(place, row.spans.length - 1))]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const tenth = (this.to - this.from) / 10;
    /** @type {Record<string, () => void>} */
    const actions = {
      w: () => this.zoom(0.7), "+": () => this.zoom(0.7), s: () => this.zoom(1 / 0.7), "-": () => this.zoom(1 / 0.7),
      a: () => this.pan(-tenth), d: () => this.pan(tenth), f: () => this.fit(),
      arrowleft: () => this.step(-1, 0), arrowright: () => this.step(1, 0),
      arrowup: () => this.step(0, -1), arrowdown: () => this.step(0, 1),
      enter: () => this.selected && this.frameOn(this.selected), escape: () => this.onSelect(null),
    };
    const action = actions[event.key.toLowerCase()];
    // A list keeps its arrows, and a control its Enter. Otherwise the arrows scroll until an event is selected.
    const control = event.target instanceof HTMLSelectElement || (event.key === "Enter" && event.target !== document.body);
    const ours = event.target === this.canvas || event.key.length === 1 || (this.selected !== null && !control);
    if (!action || !ours || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const span = event.type === "pointermove" && event.buttons === 0 ? this.spanAt(event) : null;
    const tip = byId("tip");
    tip.hidden = span === null;
    this.canvas.style.cursor = span ? "pointer" : "grab";
    if (!span) return;
    tip.replaceChildren(make("b", "", span.label), make("div", "", describeSpan(span)));
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, window.innerWidth - 440))}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }

  listen() {
    const { canvas } = this;
    let dragged = 0;
    let last = { clientX: 0, clientY: 0 };
    canvas.onpointerdown = (event) => {
      dragged = 0;
      last = event;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      this.hover(event);
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      last = event;
      dragged += Math.abs(dx) + Math.abs(dy);
      this.scroller.scrollTop -= dy;
      this.pan(-dx / this.scale);
    };
    canvas.onpointerleave = (event) => this.hover(event);
    canvas.onclick = (event) => {
      if (dragged < 4) this.onSelect(this.spanAt(event));
    };
    canvas.ondblclick = () => this.selected && this.frameOn(this.selected);
    canvas.addEventListener("wheel", (event) => {
      const before = [this.from, this.to].join();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.scale);
      else if (event.offsetX >= GUTTER) this.zoom(Math.exp(event.deltaY / 400), this.timeOf(event.offsetX));
      // With nothing left to zoom out to, the wheel scrolls as usual.
      if (event.ctrlKey || before !== [this.from, this.to].join()) event.preventDefault();
    }, { passive: false });
    document.addEventListener("keydown", (event) => this.press(event));
    this.scroller.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
      this.painter.paints.clear();
      this.redraw();
    });
  }
}
