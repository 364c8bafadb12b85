// Ties the boxes, lists and maps together. Words reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const vocabulary = new Vocabulary(data.words, data.labels);
const byId = (id) => document.getElementById(id);
const wordBox = byId("word");
const analogyBoxes = [...byId("analogy").querySelectorAll("input")];
const clusterButtons = [...document.querySelectorAll(".clusters button")];

const models = [...document.querySelectorAll(".model")].map((card, i) => ({
  space: new Space(data.models[i].vectors, data.models[i].dim),
  map: new WordMap(card.querySelector(".map"), data.models[i].points, vocabulary.labels, data, choose),
  neighbors: card.querySelector(".neighbors"),
  answers: card.querySelector(".answers"),
}));

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const nameOf = (row) => element("bdi", {}, vocabulary.labels[row]);

function fill(list, found, map) {
  list.replaceChildren(...found.map(([row, cosine]) => {
    const mapped = row < map.count;
    const dot = element("i", mapped ? {} : { className: "off", title: "Not on the map" });
    if (mapped) dot.style.background = data.colors[data.clusters[row]];
    const bar = element("span", { className: "bar" });
    bar.style.setProperty("--share", `${Math.max(cosine, 0) * 100}%`);
    const actions = {
      onclick: () => choose(row),
      onpointerenter: () => map.hover(row),
      onpointerleave: () => map.hover(undefined),
    };
    const score = element("small", {}, cosine.toFixed(3));
    return element("li", {}, element("button", actions, dot, nameOf(row), bar, score));
  }));
}

function offer(rows, accept) {
  return rows.map((row) => element("button", { type: "button", onclick: () => accept(row) }, nameOf(row)));
}

function missing(typed, accept) {
  const rows = vocabulary.completions(typed, 4);
  return rows.length ? ["Not found. Try", ...offer(rows, accept)] : [`Not among ${data.searched}.`];
}

/** Show the neighbours of the word in the box, and give each model's marks for its map. */
function search() {
  const typed = wordBox.value, row = typed ? vocabulary.find(typed) : undefined;
  let hint = ["Try", ...offer(data.suggestions, choose)];
  if (row !== undefined) {
    const count = data.counts && data.counts[row].toLocaleString("en");
    hint = [
      nameOf(row),
      count ? ` occurs ${count === "1" ? "once" : `${count} times`}` : ` is word ${row + 1}`,
      row < data.clusters.length ? "." : ", and is not on the map.",
    ];
  } else if (typed.trim()) {
    hint = missing(typed, choose);
  }
  byId("search-hint").replaceChildren(...hint);
  return models.map(({ space, map, neighbors }) => {
    const found = row === undefined ? [] : space.nearest([[row, 1]], 10);
    fill(neighbors, found, map);
    return row === undefined ? null : { main: [row], near: found.map(([r]) => r), from: row };
  });
}

/** The same for the analogy. */
function solve() {
  const rows = analogyBoxes.map((box) => (box.value ? vocabulary.find(box.value) : undefined));
  const wrong = analogyBoxes.filter((box, i) => box.value.trim() && rows[i] === undefined);
  for (const box of analogyBoxes) box.setAttribute("aria-invalid", wrong.includes(box));
  const accept = (row) => {
    wrong[0].value = vocabulary.words[row];
    askAnalogy(0);
  };
  byId("analogy-hint").replaceChildren(...(wrong.length ? missing(wrong[0].value, accept) : []));
  const terms = rows.includes(undefined) ? null : rows.map((row, i) => [row, i ? 1 : -1]);
  return models.map(({ space, map, answers }) => {
    const found = terms ? space.nearest(terms, models.length > 1 ? 10 : 5) : [];
    fill(answers, found, map);
    byId("answer").value = found.length ? vocabulary.labels[found[0][0]] : "?";
    return found.length ? { main: [found[0][0]], near: rows } : null;
  });
}

let takeOff;

/** Mark the maps, move them there after `wait` ms if at all, and keep the state in the address. */
function show(marks, state, wait) {
  models.forEach(({ map }, i) => map.mark(marks[i]));
  clusterButtons.forEach((button, i) => button.setAttribute("aria-pressed", marks[0]?.cluster === i));
  clearTimeout(takeOff);
  takeOff = setTimeout(() => {
    if (marks[0]) models.forEach(({ map }) => map.flyToMarks());
    // A preview in a sandboxed frame has no address to keep it in.
    if (window === window.top) history.replaceState(null, "", `#${new URLSearchParams(marks[0] ? state : {})}`);
  }, wait);
}

const askWord = (wait) => show(search(), { word: wordBox.value }, wait);
const askAnalogy = (wait) => show(solve(), analogyBoxes.map((box, i) => ["abc"[i], box.value]), wait);

function choose(row) {
  if (row === undefined) return show([], {}, 0);
  wordBox.value = vocabulary.words[row];
  askWord(0);
}

for (const [form, ask] of [[byId("search"), askWord], [byId("analogy"), askAnalogy]]) {
  form.oninput = () => ask(400); // the map waits for the end of the typing
  form.onsubmit = (event) => {
    event.preventDefault();
    ask(0);
  };
}
wordBox.onfocus = () => wordBox.select();

clusterButtons.forEach((button, cluster) => {
  button.onclick = () => {
    const marks = button.getAttribute("aria-pressed") === "true" ? null : { cluster };
    show(models.map(() => marks), {}, 0);
    if (marks) models[0].map.frame.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
});

/** Open at the question in the address, or else at the whole map with an example of each. */
function start() {
  const asked = new URLSearchParams(location.hash.slice(1));
  wordBox.value = asked.get("word") ?? vocabulary.words[data.suggestions[0]];
  analogyBoxes.forEach((box, i) => { box.value = asked.get("abc"[i]) ?? data.analogy[i] ?? ""; });
  search();
  solve();
  if (asked.has("word")) askWord(0);
  else if (asked.has("a")) askAnalogy(0);
}

addEventListener("hashchange", start);
start();
