// The neighbours, the analogy and the clusters of words, on the map of each model.

class WordExplorer {
  constructor(data) {
    this.data = data;
    this.vocabulary = new Vocabulary(data);
    this.wordBox = byId("word");
    this.analogyBoxes = [...byId("analogy").querySelectorAll("input")];
    this.clusterButtons = [...document.querySelectorAll("#word-clusters button")];
    this.models = [...document.querySelectorAll(".model")].map((card, i) => this.modelIn(card, data.models[i]));
    for (const [id, question] of [["search", "word"], ["analogy", "analogy"]]) {
      onTyping(byId(id), () => this.ask(question), () => this.fly());
    }
    this.wordBox.onfocus = () => this.wordBox.select();
    this.clusterButtons.forEach((button, cluster) => { button.onclick = () => this.toggle(cluster); });
  }

  modelIn(card, model) {
    const { order, clusters: groups, colors } = this.data, { labels } = this.vocabulary;
    const parts = { points: model.points, labels, order, groups, colors };
    const map = new PointMap(card.querySelector(".map"), parts, keepingRegion((row) => this.choose(row)));
    offerKeeping(map, () => this.describe(map));
    const [neighbors, answers] = [".neighbors", ".answers"].map((name) => card.querySelector(name));
    return { space: new Space(model), map, neighbors, answers, marks: {} };
  }

  choose(row) {
    this.wordBox.value = this.vocabulary.words[row];
    this.follow("word");
  }

  /** Answer a question that a click has changed, and go there. */
  follow(question) {
    const list = this.models[0][question === "word" ? "neighbors" : "answers"];
    const own = document.activeElement.closest(".model")?.querySelector(".neighbors");
    keepingFocus(question === "word" && own || list, () => this.ask(question));
    this.fly();
    address.push();
  }

  /** Show one cluster alone on the whole map, or all again. */
  toggle(cluster) {
    this.cluster = cluster === this.cluster ? undefined : cluster;
    this.mark();
    for (const { map } of this.models) map.camera.fly(WHOLE);
    address.push();
    if (this.cluster !== undefined) this.models[0].map.frame.scrollIntoView({ block: "nearest" });
  }

  /** `question` is "word" or "analogy". Both keep their answers, and the maps mark the last. */
  ask(question) {
    Object.assign(this, { question, cluster: undefined });
    if (question === "word") this.search();
    else this.solve();
    this.mark();
  }

  mark() {
    const { cluster: group, question } = this;
    for (const { map, marks } of this.models) map.mark(group === undefined ? marks[question] : { group });
    press(this.clusterButtons, group);
  }

  /** Go to the answers, and say whether there are any. */
  fly() {
    const answered = this.models.filter(({ marks }) => marks[this.question].main);
    for (const { map } of answered) map.camera.fly(map.viewOfMarks);
    return answered.length > 0;
  }

  list(list, found, map) {
    fillList(list, found, map, this.vocabulary.labels, (row) => this.choose(row));
  }

  offer(rows, accept) {
    const buttons = rows.map((row) => textButton(this.vocabulary.labels[row], () => accept(row)));
    return buttons.length ? [" Try", ...buttons] : [];
  }

  /** Why a word is not found. It may well be in the text. */
  missing(typed, accept) {
    const { unsearched, words, counts } = this.data;
    const why = unsearched
      ? `is not among the ${counts ? "commonest" : "first"} ${withCommas(words.length)} words, which`
        + ` this page holds. It may be among the other ${withCommas(unsearched)}.`
      : "has no vector: it is too rare, or left out, or not in the text.";
    const offers = this.offer(this.vocabulary.suggestions(typed, 4), accept);
    return ["“", isolated(typed.trim().slice(0, 40)), `” ${why}`, ...offers];
  }

  found(row) {
    const { counts, clusters } = this.data, count = counts?.[row];
    const frequency = counts ? `occurs ${count === 1 ? "once" : `${withCommas(count)} times`}` : `is word ${row + 1}`;
    const place = row < clusters.length ? "." : ", and is not on the map.";
    return [isolated(this.vocabulary.labels[row]), ` ${frequency}${place}`];
  }

  search() {
    const typed = this.wordBox.value, row = this.vocabulary.find(typed), choose = (r) => this.choose(r);
    let hint = this.offer(this.data.suggestions, choose);
    if (row !== undefined) hint = this.found(row);
    else if (typed.trim()) hint = this.missing(typed, choose);
    byId("search-hint").replaceChildren(...hint);
    for (const { space, map, neighbors, marks } of this.models) {
      const found = row === undefined ? [] : space.nearest([[row, 1]], 10);
      this.list(neighbors, found, map);
      marks.word = row === undefined ? {} : { main: [row], near: found.map(([r]) => r), from: row };
    }
  }

  solve() {
    const { analogyBoxes: boxes, vocabulary, models } = this;
    const rows = boxes.map((box) => vocabulary.find(box.value));
    const wrong = boxes.filter((box, i) => box.value.trim() && rows[i] === undefined);
    for (const box of boxes) box.setAttribute("aria-invalid", wrong.includes(box));
    byId("analogy-hint").replaceChildren(...wrong.map((box) => {
      const accept = (row) => {
        box.value = vocabulary.words[row];
        box.focus();
        this.follow("analogy");
      };
      return element("div", {}, ...this.missing(box.value, accept));
    }));
    const terms = rows.includes(undefined) ? null : rows.map((row, i) => [row, i ? 1 : -1]);
    for (const { space, map, answers, marks } of models) {
      const found = terms ? space.nearest(terms, models.length > 1 ? 10 : 5) : [];
      this.list(answers, found, map);
      byId("answer").value = found.length ? vocabulary.labels[found[0][0]] : "?";
      marks.analogy = found.length ? { main: [found[0][0]], near: rows } : {};
    }
  }

  describe(map) {
    const [a, b, c] = this.analogyBoxes.map((box) => box.value);
    let finding = this.question === "word" ? `Neighbours of “${this.wordBox.value}”.` : `“${a}” is to “${b}” as “${c}” is to?`;
    if (!map.marks.main.length && !map.marks.near.length) finding = "";
    if (this.cluster === undefined) return { finding: `${finding} Colours are K-means clusters.`, legend: [] };
    const name = this.clusterButtons[this.cluster].querySelector("span").textContent;
    return { finding: "One K-means cluster.", legend: [{ name, color: map.colors[this.cluster] }] };
  }

  save() {
    const [a, b, c] = this.analogyBoxes.map((box) => box.value);
    const state = { word: this.wordBox.value, a, b, c, marked: this.question, cluster: this.cluster };
    this.models.forEach(({ map }, i) => { state[`region${i || ""}`] = map.camera.region; });
    return state;
  }

  restore(asked) {
    const { data, vocabulary } = this;
    this.wordBox.value = asked.get("word") ?? vocabulary.words[data.suggestions[0]];
    this.analogyBoxes.forEach((box, i) => { box.value = asked.get("abc"[i]) ?? data.analogy[i] ?? ""; });
    this.search();
    this.solve();
    const onlyAnalogy = asked.has("a") && !asked.has("word");
    this.question = asked.get("marked") === "analogy" || onlyAnalogy ? "analogy" : "word";
    this.cluster = indexIn(asked.get("cluster"), this.clusterButtons.length);
    this.mark();
    this.models.forEach(({ map }, i) => { map.camera.region = asked.get(`region${i || ""}`); });
    // An address that a person wrote has a question, but says nothing of the view.
    if (!asked.has("marked") && (asked.has("word") || onlyAnalogy)) this.fly();
  }
}
