// The tables of totals and the chart of weeks.
const FEWEST_SESSIONS = 5;
const FEWEST_CALLS = 200;
const ROWS = 6;
const LONGEST_GAP = 52;
const WEEK = 7 * 24 * 3600 * 1000;
const unfolded = new Set();

function total(key, group, findings = sum(group, (each) => each.findings.length)) {
  const calls = sum(group, (each) => each.calls);
  const small = group.length > 0 && (group.length < FEWEST_SESSIONS || calls < FEWEST_CALLS);
  return { key, sessions: group.length, findings, calls, small, rate: perThousand(findings, calls) };
}

const rounded = (rate) => (rate > 0 && rate < 0.1 ? rate.toPrecision(1) : rate.toFixed(1));
const rateText = (row) => (row.calls ? rounded(row.rate) : "–");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

// A check's rate is over all the chosen sessions, and its count of sessions is of those that it flagged.
function byCheck(chosen) {
  const pairs = chosen.flatMap((session) => session.findings.map((each) => [each.check, session]));
  return [...grouped(pairs, ([check]) => check)].map(([check, found]) => ({
    ...total(check, chosen, found.length),
    sessions: new Set(found.map(([, session]) => session)).size,
  }));
}

const byFacet = (chosen, name) => [...grouped(chosen, (each) => each[name])].map(([key, group]) => total(key, group));

// Oldest first, with the empty weeks between. One stray date must not add thousands, so a long gap is one row.
function byWeek(chosen) {
  const known = byFacet(chosen, "week").filter((row) => row.key !== "unknown").sort((a, b) => a.key.localeCompare(b.key));
  return known.flatMap((row, index) => {
    const start = Date.parse(row.key);
    const empty = index + 1 < known.length ? (Date.parse(known[index + 1].key) - start) / WEEK - 1 : 0;
    if (empty > LONGEST_GAP) return [row, { ...total(`${figure(empty)} empty weeks`, []), gap: true }];
    return [row, ...Array.from({ length: empty }, (_, at) => total(new Date(start + (at + 1) * WEEK).toISOString().slice(0, 10), []))];
  });
}

// Small samples do not set the scale, since one of them can dwarf all the rest.
function scaleOf(rows) {
  const highest = (some) => Math.max(0, ...some.map((row) => row.rate));
  return highest(rows.filter((row) => !row.small)) || highest(rows) || 1;
}

function rowsOf(name, chosen) {
  if (name === "week") return [...byWeek(chosen).reverse(), ...byFacet(chosen, name).filter((row) => row.key === "unknown")];
  const rows = name === "check" ? byCheck(chosen) : byFacet(chosen, name);
  return rows.sort((a, b) => a.small - b.small || b.rate - a.rate || a.key.localeCompare(b.key));
}

function showTable(name, chosen, toggle) {
  const rows = rowsOf(name, chosen);
  const scale = scaleOf(rows);
  const lines = rows.map((row, index) => {
    const key = row.sessions ? button("link", () => toggle(name, row.key), row.key) : row.key;
    const rate = element("td", "bar", rateText(row));
    rate.style.setProperty("--share", `${Math.min(100, (100 * row.rate) / scale)}%`);
    const cells = [key, figure(row.sessions), figure(row.findings)].map((each) => element("td", "", each));
    const line = element("tr", row.small ? "small" : "", ...cells, rate);
    line.title = `${counted(row.calls, "tool call")}${row.small ? ", a small sample" : ""}`;
    line.hidden = index >= ROWS && !unfolded.has(name);
    return line;
  });
  byId(`by-${name}`).replaceChildren(...lines);
  Object.assign(byId(`all-${name}`), {
    hidden: rows.length <= ROWS,
    textContent: unfolded.has(name) ? "Show fewer" : `Show all ${figure(rows.length)}`,
    onclick() {
      if (!unfolded.delete(name)) unfolded.add(name);
      showTable(name, chosen, toggle);
    },
  });
}

function showChart(chosen, week, toggle) {
  const rows = byWeek(chosen);
  const scale = scaleOf(rows);
  const bars = rows.map((row) => {
    const bar = button("week", () => toggle("week", row.key), element("i", "", element("span", "", row.gap ? "…" : row.calls ? rateText(row) : "")));
    const facts = `${rateText(row)} per 1,000 calls, ${counted(row.findings, "finding")} in ${counted(row.sessions, "session")}`;
    bar.title = row.gap ? row.key : `Week of ${row.key}: ${row.sessions ? facts : "no sessions"}${row.small ? ", a small sample" : ""}`;
    bar.ariaLabel = bar.title;
    bar.ariaPressed = row.key === week;
    bar.disabled = !row.sessions;
    bar.tabIndex = -1;
    bar.classList.toggle("small", row.small);
    bar.classList.toggle("cut", row.rate > scale);
    bar.style.setProperty("--share", `${Math.min(100, (100 * row.rate) / scale)}%`);
    return bar;
  });
  const ends = rows.length > 1 ? [rows[0], rows.at(-1)] : rows;
  const axis = element("div", "axis hint", ...ends.map((row) => element("span", "", row.key)));
  byId("weeks").hidden = rows.length < 2;
  byId("chart").replaceChildren(element("span", "scale hint", rounded(scale)), element("div", "bars", ...bars), axis);
}
