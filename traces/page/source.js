// The user's source, with what each line cost and what was found there.

class SourceView {
  constructor() {
    this.box = byId("source");
    this.chooser = byId("file", HTMLSelectElement);
    this.shown = "";
    /** @type {Place | undefined} */
    this.selected = undefined;
    /** @type {HTMLElement[]} */
    this.rows = [];
    const unique = new Set(run.files.map((file) => baseName(file.name))).size === run.files.length;
    this.chooser.append(...run.files.map(({ name }) => new Option(unique ? baseName(name) : name, name)));
    this.chooser.onchange = () => this.showFile(this.chooser.value);
    if (run.files.length === 0) this.box.append(make("p", "notice", "No call could be traced to a line of source."));
  }

  /** @param {string} name */
  showFile(name) {
    const file = run.files.find((candidate) => candidate.name === name);
    if (!file || name === this.shown) return;
    this.shown = this.chooser.value = name;
    const costs = new Map(run.lines.filter((cost) => cost.file === name).map((cost) => [cost.line, cost]));
    this.rows = file.lines.map((text, i) => this.makeRow(text, i + 1, costs.get(i + 1)));

    for (const place of run.activities.flatMap((activity) => activity.locations)) {
      const row = this.rowAt(place);
      if (!row) continue;
      row.classList.add("active");
      row.tabIndex = 0;
      row.onclick = () => selectLine(place);
      row.onkeydown = (event) => {
        if (event.key === "Enter") selectLine(place);
      };
    }
    for (const { severity, kind, message, locations, notes } of run.findings) {
      if (severity === "advice" && run.sync_sites.length > 0) continue;
      this.addBadge(locations[0], severity, `${severity}: ${kind}`, message);
      for (const place of locations.slice(1)) {
        const note = notes.find((candidate) => samePlace(candidate, place));
        this.addBadge(place, severity, isNearMiss(note) ? "near miss" : `part of the ${kind} at line ${locations[0].line}`, note?.text ?? message);
      }
    }
    for (const { verdict, cycles, reason, locations } of run.sync_sites) {
      const caller = locations.length > 1 ? ` from line ${locations[1].line}` : "";
      this.addBadge(locations[0], verdict === "needed" ? "" : "warning", `${verdict}${caller}, ${whole(cycles)} cycles`, reason);
    }

    const content = make("div");
    for (const row of this.rows) content.append(row);
    if (file.line_count === 0) content.append(make("p", "notice", "The file could not be read, so its lines are missing."));
    if (file.line_count > file.lines.length) content.append(make("p", "notice", `The page leaves out the lines after ${whole(file.lines.length)}.`));
    this.box.replaceChildren(content);
  }

  /**
   * @param {string} text
   * @param {number} number
   * @param {LineCost} [cost]
   */
  makeRow(text, number, cost) {
    const cycles = (value = 0) => make("span", "", value < 0.5 ? "" : value < 1e4 ? whole(value) : SourceView.compact.format(value));
    const critical = make("span", "", cost?.critical_cycles ? percent(cost.critical_cycles, totalCycles) : "");
    if (cost?.critical_cycles) critical.style.setProperty("--share", `${(100 * cost.critical_cycles) / totalCycles}%`);
    const stalled = cycles(cost?.blocked_cycles);
    const gutter = make("div", "gutter", critical, cycles(cost?.busy_cycles), stalled, make("span", "number", `${number}`));
    const row = make("div", "line", gutter, make("div", "", make("code", "", text)));
    if (cost) {
      const stalls = Object.entries(cost.stalls).map(([cause, lost]) => `${phraseOf(cause)}: ${whole(lost)} cycles`);
      row.title = [`${whole(cost.count)} instructions`, ...stalls].join("\n");
    }
    return row;
  }

  /** @param {Place} [place] */
  rowAt(place) {
    return place?.file === this.shown ? this.rows[place.line - 1] : undefined;
  }

  /**
   * @param {Place | undefined} place
   * @param {string} className
   * @param {string} text
   * @param {string} title
   */
  addBadge(place, className, text, title) {
    const cell = this.rowAt(place)?.lastElementChild;
    const badge = Object.assign(make("span", `badge ${className}`, text), { title });
    badge.style.marginLeft = `${cell?.textContent?.search(/\S/)}ch`;
    cell?.append(badge);
  }

  /** @param {Place[]} places the first is scrolled into view */
  select(places) {
    if (places.length > 0) this.showFile(places[0].file);
    for (const row of this.box.querySelectorAll(".selected")) row.classList.remove("selected");
    for (const place of places) this.rowAt(place)?.classList.add("selected");
    [this.selected] = places;
    this.reveal(this.selected);
  }

  /** @param {Place} [place] */
  reveal(place) {
    const top = this.rowAt(place)?.offsetTop;
    // The box may reach below the window.
    const height = Math.max(120, Math.min(this.box.clientHeight, window.innerHeight - this.box.getBoundingClientRect().top));
    if (top !== undefined && (top < this.box.scrollTop || top > this.box.scrollTop + height - 40)) this.box.scrollTop = top - height / 2;
  }

  static compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}
