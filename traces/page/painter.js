// Draws one frame of the timeline.

/**
 * @typedef {{core: number, track: number, top: number, height: number, spans: Span[]}} Row one lane, in time order
 * @typedef {{text: string, top: number, height: number, heading: boolean}} RowLabel
 * @typedef {{row: Row, begin: number, end: number, text: string}} Marker
 */

const GUTTER = 66;
const RULER = 22;
/** Narrower events are summed per pixel. */
const NARROW = 3;
const DIMMED = 0.3;
/** A marked event may take no time. */
const LEAST_OUTLINE = 10;
const MOST_ARROWS = 400;

class Painter {
  /** @param {Timeline} view */
  constructor(view) {
    this.view = view;
    this.context = /** @type {CanvasRenderingContext2D} */ (view.canvas.getContext("2d"));
    /** @type {Map<string, string | CanvasPattern>} */
    this.paints = new Map();
  }

  /**
   * @param {string} name of a colour in page.css
   * @param {boolean} hatched
   * @returns {string | CanvasPattern}
   */
  paint(name, hatched = false) {
    const key = hatched ? `${name}/` : name;
    let paint = this.paints.get(key);
    if (paint !== undefined) return paint;
    paint = getComputedStyle(document.body).getPropertyValue(`--${name}`);
    if (hatched) {
      const tile = Object.assign(document.createElement("canvas"), { width: 5, height: 5 });
      const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
      Object.assign(pen, { strokeStyle: paint, lineWidth: 1.2 });
      pen.stroke(new Path2D("M-1 6L6 -1M-1 1L1 -1M4 6L6 4"));
      paint = this.context.createPattern(tile, "repeat") ?? paint;
    }
    this.paints.set(key, paint);
    return paint;
  }

  /**
   * @param {string | CanvasPattern} paint
   * @param {[number, number, number, number]} box
   */
  fill(paint, ...box) {
    this.context.fillStyle = paint;
    this.context.fillRect(...box);
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {string | CanvasPattern} paint
   */
  write(text, x, y, paint) {
    this.context.fillStyle = paint;
    this.context.fillText(text, x, y);
  }

  draw() {
    const { view, context } = this;
    const ratio = window.devicePixelRatio;
    Object.assign(view.canvas, { width: view.width * ratio, height: view.height * ratio });
    context.scale(ratio, ratio);
    Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    const scroll = view.scroller.scrollTop;
    const rows = view.rows.filter((row) => row.top + row.height > scroll && row.top < scroll + view.height);
    this.drawRuler();

    context.clip(new Path2D(`M0 ${RULER}H${view.width}V${view.height}H0Z`));
    context.translate(0, -scroll);
    for (const label of view.labels) {
      if (label.heading) this.fill(this.paint("rule"), 0, label.top + 1, view.width, 1);
      this.write(label.text, label.heading ? 0 : 8, label.top + label.height / 2 + 1, this.paint(label.heading ? "text" : "quiet"));
    }
    context.clip(new Path2D(`M${GUTTER} ${scroll}H${view.width}v${view.height}H${GUTTER}Z`));
    for (const row of rows) this.drawRow(row);
    this.drawArrows(rows);
    this.drawCriticalPath();
    this.drawCut(scroll);
    for (const marker of view.markers) this.outline(marker, "error");
    const row = view.selected && view.rowOf(view.selected);
    if (view.selected && row) this.outline({ ...view.selected, row, text: "" }, "text");
  }

  drawRuler() {
    const { view } = this;
    const rough = Math.max(1, 90 / view.scale);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * ([1, 2, 5].find((factor) => decade * factor >= rough) ?? 10);
    this.write("cycle", 8, RULER / 2, this.paint("quiet"));
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
      const x = Math.round(view.xOf(time));
      this.fill(this.paint("rule"), x, 4, 1, view.height);
      // Half a label would read as another number.
      if (x + 4 + this.context.measureText(whole(time)).width <= view.width) this.write(whole(time), x + 4, RULER / 2, this.paint("quiet"));
    }
  }

  /** @param {Row} row */
  drawRow(row) {
    const { view, context } = this;
    const { from, to, scale, width } = view;
    const picking = view.onLine.size > 0;
    const work = new Float32Array(width + NARROW + 1);
    const onLine = new Uint8Array(work.length);
    const stalls = new Array(work.length).fill("");
    /** @type {[Span, number, number][]} */
    const wide = [];
    for (let i = firstEndingAfter(row.spans, from); i < row.spans.length && row.spans[i].begin <= to; i++) {
      const span = row.spans[i];
      const left = Math.max(GUTTER + (span.begin - from) * scale, GUTTER - NARROW);
      const right = Math.min(GUTTER + (span.end - from) * scale, width + NARROW);
      if (right - left >= NARROW) {
        wide.push([span, left, right]);
        continue;
      }
      if (picking && view.onLine.has(span.activity)) onLine[Math.floor(left)] = 1;
      for (let x = Math.floor(left); x < right && left < right; x++) {
        if (span.cause === "work") work[x] += Math.min(right, x + 1) - Math.max(left, x);
        else stalls[x] = span.cause;
      }
    }

    // In a pixel that holds many events, the height of the solid part is the share of work.
    const inset = stallInset(row);
    context.globalAlpha = picking ? DIMMED : 1;
    forEachRun(stalls, (cause, x, length) => {
      this.fill(this.paint(colourOf(cause, row.track), true), x, row.top + inset, length, row.height - 2 * inset);
    });
    context.fillStyle = this.paint(colourOf("work", row.track));
    forEachRun(work.map((share) => Math.ceil(Math.min(1, share) * row.height)), (height, x, length) => {
      context.fillRect(x, row.top + (row.height - height) / 2, length, height);
    });
    for (const [span, left, right] of wide) {
      this.drawSpan(span, row, left, right, picking && !view.onLine.has(span.activity));
    }
    context.globalAlpha = 1;
    forEachRun(onLine, (_, x, length) => this.fill(this.paint("text"), x, row.top - 3, length, 3));
  }

  /**
   * @param {Span} span
   * @param {Row} row
   * @param {number} left
   * @param {number} right
   * @param {boolean} dimmed its label is not
   */
  drawSpan(span, row, left, right, dimmed) {
    this.context.globalAlpha = dimmed ? DIMMED : 1;
    const working = span.cause === "work";
    const width = right - left - (right - left > 9 ? 1 : 0);
    const inset = working ? 0 : stallInset(row);
    this.fill(this.paint(colourOf(span.cause, span.track), !working), left, row.top + inset, width, row.height - 2 * inset);
    if (span.contention > 0) {
      const from = Math.max(left, this.view.xOf(span.end - span.contention));
      if (from < left + width) this.fill(this.paint(colourOf(run.core_pipes[span.track].contention, span.track), true), from, row.top + row.height * 0.7, left + width - from, row.height * 0.3);
    }
    if (width < 28 || row.height < 11) return;
    const text = [span.label, span.label.replace("Reg::", "").split(/ in |, |</)[0]].find((form) => this.context.measureText(form).width < width - 8);
    if (text === undefined) return;
    this.context.globalAlpha = 1;
    const middle = row.top + row.height / 2;
    if (!working) this.fill(this.paint("card"), left + 2, middle - 6, this.context.measureText(text).width + 4, 12);
    this.write(text, left + 4, middle + 0.5, !working ? this.paint("quiet") : dimmed ? this.paint("text") : "#101318");
  }

  /**
   * From each set to its wait, unless there are too many to tell apart.
   * @param {Row[]} rows
   */
  drawArrows(rows) {
    const { view, context } = this;
    const lines = new Path2D();
    const heads = new Path2D();
    let count = 0;
    view.arrowsHidden = false;
    for (const row of rows) {
      for (let i = firstEndingAfter(row.spans, view.from); i < row.spans.length && row.spans[i].begin <= view.to; i++) {
        const wait = row.spans[i];
        const origin = wait.releasedBy && view.rowOf(wait.releasedBy);
        if (!wait.releasedBy || !origin) continue;
        if (++count > MOST_ARROWS) {
          view.arrowsHidden = true;
          return;
        }
        const down = origin.top < row.top ? 1 : -1;
        const [x0, y0] = [view.xOf(wait.releasedBy.end), origin.top + origin.height / 2];
        const [x1, y1] = [view.xOf(wait.end), row.top + (down > 0 ? 0 : row.height)];
        lines.moveTo(x0, y0);
        lines.bezierCurveTo(x0, y0 + 14 * down, x1, y1 - 16 * down, x1, y1 - 3 * down);
        heads.addPath(new Path2D(`M${x1} ${y1}l-3 ${-6 * down}h6Z`));
      }
    }
    context.strokeStyle = context.fillStyle = this.paint("quiet");
    context.globalAlpha = 0.55;
    context.stroke(lines);
    context.globalAlpha = 1;
    context.fill(heads);
  }

  drawCriticalPath() {
    const { view } = this;
    this.context.fillStyle = this.paint("text");
    let pixel = -1;
    for (let i = firstEndingAfter(view.critical, view.from); i < view.critical.length && view.critical[i].begin <= view.to; i++) {
      const { span, begin, end } = view.critical[i];
      const right = Math.min(view.width, view.xOf(end));
      // Of the parts that end in one pixel, the first will do.
      if (Math.floor(right) === pixel) continue;
      pixel = Math.floor(right);
      const left = Math.max(GUTTER, view.xOf(begin));
      const row = view.rowOf(span);
      if (!row) continue;
      const width = Math.max(1, right - left);
      this.context.fillRect(left, row.top + row.height + 1, width, 3);
    }
  }

  /** @param {number} scroll */
  drawCut(scroll) {
    const { view } = this;
    if (view.launch?.cut_cycle === undefined || view.launch.cut_cycle >= view.to) return;
    const x = Math.max(GUTTER, view.xOf(view.launch.cut_cycle));
    this.context.globalAlpha = 0.85;
    this.fill(this.paint("page"), x, scroll, view.width, view.height);
    this.context.globalAlpha = 1;
    this.write("not traced", x + 8, scroll + RULER + 14, this.paint("quiet"));
  }

  /**
   * @param {Marker} marker
   * @param {string} colour
   */
  outline({ row, begin, end, text }, colour) {
    if (begin > this.view.to || end < this.view.from) return;
    const left = Math.max(0, Math.min(this.view.xOf(begin), this.view.width - LEAST_OUTLINE - 2));
    const width = Math.max(text ? LEAST_OUTLINE : 2, Math.min(this.view.width + 4, this.view.xOf(end)) - left);
    Object.assign(this.context, { strokeStyle: this.paint(colour), lineWidth: 2 });
    this.context.strokeRect(left, row.top - 1, width, row.height + 2);
    if (!text) return;
    const length = this.context.measureText(text).width + 8;
    const x = Math.max(GUTTER, Math.min(left - 1, this.view.width - length));
    this.fill(this.paint(colour), x, row.top - 13, length, 13);
    this.write(text, x + 4, row.top - 6, this.paint("card"));
  }
}

/**
 * The place of the first item that does not end before `time`.
 * @param {{end: number}[]} items in time order
 * @param {number} time
 */
function firstEndingAfter(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * A stall is drawn thinner than work.
 * @param {Row} row
 */
function stallInset(row) {
  return row.height < 12 ? 0 : Math.round(row.height / 5);
}

/**
 * Visits each run of equal values that are neither 0 nor empty.
 * @template T
 * @param {ArrayLike<T>} values
 * @param {(value: T, first: number, length: number) => void} visit
 */
function forEachRun(values, visit) {
  for (let first = 0, end = 1; first < values.length; first = end++) {
    while (values[end] === values[first]) end++;
    if (values[first]) visit(values[first], first, end - first);
  }
}
