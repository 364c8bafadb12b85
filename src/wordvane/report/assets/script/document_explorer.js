// The map of documents: their colours, a search by name, and the one that is picked.

const MOST_NAMED = 150; // documents in view
const LONGEST_NAME = 32, MOST_MATCHES = 6;

const shortName = (name) => (name.length > LONGEST_NAME ? `…${name.slice(1 - LONGEST_NAME)}` : name);

class DocumentExplorer {
  /** `showWord` is called with a telling word that was picked. */
  constructor(documents, colors, showWord) {
    Object.assign(this, { documents, showWord });
    const { names, points, colorings } = documents;
    this.folded = names.map(fold);
    this.legends = colorings.map((coloring) => legendOf(coloring, colors));
    this.box = byId("document");
    this.nearest = byId("nearest-documents");
    const parts = { points, labels: names.map(shortName), order: [...names.keys()], labelledUpTo: MOST_NAMED };
    this.map = new PointMap(byId("documents").querySelector(".map"), parts, keepingRegion((row) => this.choose(row)));
    offerKeeping(this.map, () => this.describe());
    onTyping(byId("document-search"), () => this.search(), () => this.fly());
    this.box.onfocus = () => this.box.select();
    byId("coloring").onchange = (event) => {
      this.color(event.target.selectedIndex);
      address.push();
    };
  }

  /** Colour by one of the colourings, and show only its `group`, if one is given. */
  color(coloring, group) {
    const { entries, numbers } = this.legends[coloring];
    Object.assign(this, { coloring, group });
    Object.assign(this.map, { groups: numbers, colors: entries.map(({ color }) => color) });
    byId("coloring").selectedIndex = coloring;
    byId("document-groups").replaceChildren(...entries.map(({ name, color, size }, entry) => {
      const parts = [dot(color), element("span", {}, isolated(name)), element("small", {}, withCommas(size))];
      return element("button", { onclick: () => this.toggle(entry) }, ...parts);
    }));
    this.show();
  }

  toggle(group) {
    this.group = group === this.group ? undefined : group;
    this.show();
    address.push();
    if (this.group !== undefined) this.map.frame.scrollIntoView({ block: "nearest" });
  }

  choose(row) {
    this.row = row;
    this.box.value = this.documents.names[row];
    keepingFocus(this.nearest, () => {
      byId("document-hint").replaceChildren();
      this.show();
    });
    this.fly();
    address.push();
  }

  /** Go to the picked document, and say whether there is one. */
  fly() {
    if (this.row !== undefined) this.map.camera.fly(this.map.viewOfMarks);
    return this.row !== undefined;
  }

  /** Pick the document that has the typed name or alone contains it, or else offer several. */
  search() {
    const { folded, documents: { names } } = this, typed = fold(this.box.value.replaceAll("\\", "/"));
    // A whole path is found by its end, which is all that the page holds.
    const isNamed = (row) => typed === folded[row] || typed.endsWith(`/${folded[row]}`);
    const rows = typed ? [...folded.keys()] : [];
    let matches = rows.filter(isNamed);
    if (!matches.length) matches = rows.filter((row) => folded[row].includes(typed));
    this.row = matches.length === 1 ? matches[0] : undefined;
    const offer = (some) => some.map((row) => textButton(shortName(names[row]), () => this.choose(row)));
    let hint = [];
    if (matches.length > 1) {
      hint = [`${withCommas(matches.length)} names match:`, ...offer(matches.slice(0, MOST_MATCHES))];
    } else if (typed && !matches.length) {
      hint = ["No document has that name. ", ...offer(likelyRows(typed, folded, 3))];
    }
    byId("document-hint").replaceChildren(...hint);
    this.show();
  }

  show() {
    const { row, group, map, documents } = this, picked = row !== undefined;
    const found = picked ? documents.nearest[row].map((r, i) => [r, documents.thousandths[row][i] / 1000]) : [];
    fillList(this.nearest, found, map, map.labels, (r) => this.choose(r));
    map.mark(picked ? { main: [row], near: found.map(([r]) => r), from: row, group } : { group });
    press(byId("document-groups").children, group);
    byId("no-document").hidden = picked;
    byId("picked-document").hidden = !picked;
    if (!picked) return;
    const facts = documents.colorings.map(({ title, groups, numbers }) => (
      element("div", {}, `${title}: `, element("b", {}, isolated(groups[numbers[row]])))
    ));
    byId("document-name").replaceChildren(isolated(documents.names[row]));
    byId("document-facts").replaceChildren(...facts);
    byId("telling").replaceChildren(...documents.telling[row].map((word) => textButton(word, () => this.showWord(word))));
    byId("opening").textContent = documents.openings?.[row] ?? "";
  }

  describe() {
    const { row, coloring, documents } = this;
    const nearest = row === undefined ? "" : `Nearest to “${documents.names[row]}”. `;
    const finding = `${nearest}Coloured by ${documents.colorings[coloring].title}.`;
    return { finding, legend: this.legends[coloring].entries };
  }

  save() {
    const { row, coloring, group, documents: { names } } = this;
    return {
      document: names[row],
      // Names that a column gave may repeat.
      row: row !== undefined && names.indexOf(names[row]) !== row ? row : undefined,
      coloring: coloring || undefined,
      group,
      "document-region": this.map.camera.region,
    };
  }

  restore(asked) {
    const { names } = this.documents, name = asked.get("document") ?? "";
    this.box.value = name;
    this.row = indexIn(asked.get("row"), names.length) ?? (names.includes(name) ? names.indexOf(name) : undefined);
    byId("document-hint").replaceChildren();
    const coloring = indexIn(asked.get("coloring"), this.legends.length) ?? 0;
    this.color(coloring, indexIn(asked.get("group"), this.legends[coloring].entries.length));
    if (this.row === undefined) this.search();
    this.map.camera.region = asked.get("document-region");
    if (!asked.has("marked")) this.fly();
  }
}
