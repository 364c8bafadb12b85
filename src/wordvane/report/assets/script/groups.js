// A legend for the documents' groups, in which no two entries share a colour.

const GREY = "#b9c2cc";
const RAMP = ["#d9b913", "#7fbf45", "#2fa77f", "#24868e", "#355f8d", "#46327e"];

/** The `entries` as { name, color, size }, and each document's entry as `numbers`. */
function legendOf({ groups, numbers }, colors) {
  const sizes = groups.map(() => 0);
  for (const number of numbers) sizes[number]++;
  const used = [...groups.keys()].filter((group) => sizes[group]);
  const numeric = used.filter((group) => Number.isFinite(Number(groups[group])));
  const isScale = used.length > colors.length && numeric.length >= used.length - 1;
  const parts = isScale ? ranges(numeric, groups, sizes) : largest(used, groups, sizes, colors);
  const placed = new Set(parts.flatMap(({ members }) => members));
  const rest = used.filter((group) => !placed.has(group));
  if (rest.length) {
    const name = rest.length > 1 ? `${rest.length.toLocaleString("en")} smaller groups` : groups[rest[0]];
    parts.push({ name, color: GREY, members: rest });
  }
  const entryOf = [];
  const entries = parts.map(({ name, color, members }, entry) => {
    for (const group of members) entryOf[group] = entry;
    return { name, color, size: members.reduce((sum, group) => sum + sizes[group], 0) };
  });
  return { entries, numbers: numbers.map((group) => entryOf[group]) };
}

/** As many of the largest groups as there are colours, in their own order. */
function largest(used, groups, sizes, colors) {
  const room = colors.length - (used.length > colors.length);
  const kept = [...used].sort((a, b) => sizes[b] - sizes[a]).slice(0, room).sort((a, b) => a - b);
  return kept.map((group, i) => ({ name: groups[group], color: colors[i], members: [group] }));
}

/** Numbers such as years, in ranges that hold about equally many documents. */
function ranges(numeric, groups, sizes) {
  const total = numeric.reduce((sum, group) => sum + sizes[group], 0);
  const bins = RAMP.map((color) => ({ color, members: [] }));
  let before = 0;
  for (const group of [...numeric].sort((a, b) => groups[a] - groups[b])) {
    bins[Math.floor(before / total * bins.length)].members.push(group);
    before += sizes[group];
  }
  return bins.filter(({ members }) => members.length).map(({ color, members }) => {
    const ends = new Set([groups[members[0]], groups[members.at(-1)]]);
    return { name: [...ends].join(" to "), color, members };
  });
}
