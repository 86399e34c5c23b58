// The URL holds all that the reader chose. The controls and the page are drawn from it, so Back and reload work.
const FILTERS = { text: "", project: "", check: "", model: "", host: "", week: "", group: "", action: "warn", order: "worst" };
const DEFAULTS = { ...FILTERS, session: "", finding: "" };
const PAGE = 50;
const matches = window.Highlight ? new Highlight() : new Set();
let state = DEFAULTS;
let drawn = null;
let pattern = null;
let listed = [];
let rows = [];
let typing = false;

const addressOf = (wanted) => `#${new URLSearchParams(Object.entries(wanted).filter(([name, value]) => value !== DEFAULTS[name]))}`;

// A link from another audit may name a project or a check that this one lacks. It is kept, and matches nothing.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, given.get(name) ?? value]));
  read.text = read.text.slice(0, byId("text").maxLength);
  if (!ACTIONS.includes(read.action)) read.action = DEFAULTS.action;
  if (!Object.hasOwn(ORDERS, read.order)) read.order = DEFAULTS.order;
  return read;
}

function go(changes, replace = false) {
  const address = addressOf({ ...state, ...changes });
  state = { ...state, ...changes };
  typing = false;
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function filter(changes, replace = false) {
  go({ ...changes, session: "", finding: "" }, replace);
  draw();
}

const toggle = (name, value) => filter({ [name]: state[name] === value ? "" : value });

const page = {
  address: (session, finding) => addressOf({ ...state, session: session.key, finding: finding.id ?? "" }),
  opened(session, finding) {
    go({ session: session.key, finding: finding.id ?? "" });
    reveal(listed.indexOf(session), session.findings.indexOf(finding));
  },
  toggled(session, isOpen) {
    if (isOpen || state.session === session.key) go({ session: isOpen ? session.key : "", finding: "" });
  },
  mark(root) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (pattern && texts.nextNode()) {
      const node = texts.currentNode;
      for (const found of node.data.matchAll(pattern)) {
        matches.add(new StaticRange({ startContainer: node, startOffset: found.index, endContainer: node, endOffset: found.index + found[0].length }));
      }
    }
  },
};

function showRows(count) {
  const added = listed.slice(rows.length, count).map((session) => sessionRow(session, page));
  rows.push(...added);
  byId("sessions").append(...added.map((row) => row.details));
  byId("more").hidden = rows.length === listed.length;
  byId("more").textContent = `Show more (${figure(listed.length - rows.length)} left)`;
}

function showControls() {
  for (const name of Object.keys(FILTERS)) {
    const control = byId(name);
    if (control.options && ![...control.options].some((each) => each.value === state[name])) control.add(new Option(state[name], state[name]));
    if (control.value !== state[name]) control.value = state[name];
  }
  byId("clear").disabled = Object.keys(FILTERS).every((name) => state[name] === FILTERS[name]);
}

function showSummary(chosen) {
  const all = total("", chosen);
  const flagged = sum(chosen, (session) => session.findings.length > 0);
  byId("summary").textContent = `${counted(all.findings, "finding")} in ${figure(flagged)} of ${counted(all.sessions, "session")}, over ${counted(all.calls, "tool call")}`;
  byId("rate").textContent = all.calls ? `${rateText(all)} per 1,000 calls${all.small ? ", from a small sample" : ""}.` : "";
  const below = chosen.flatMap((session) => session.below);
  const notes = sum(below, (each) => each.action === "note");
  const hidden = [[notes, "note"], [below.length - notes, "milder finding"]].filter(([count]) => count);
  byId("hidden").textContent = hidden.length ? `${hidden.map((each) => counted(...each)).join(" and ")} hidden.` : "";
  byId("notes").hidden = !notes;
}

function draw() {
  showControls();
  const filters = JSON.stringify(Object.keys(FILTERS).map((name) => state[name]));
  if (filters === drawn) return;
  drawn = filters;
  pattern = searchPattern(state.text);
  const everyWeek = narrow(state).filter((session) => within(session, state, FACETS.filter((name) => name !== "week")));
  const chosen = everyWeek.filter((session) => within(session, state, ["week"]));
  showSummary(chosen);
  showChart(everyWeek, state.week, toggle);
  for (const name of ["check", "project", "model", "host", "week"]) showTable(name, chosen, toggle);
  listed = chosen.filter((session) => session.listed).sort(ORDERS[state.order]);
  rows = [];
  matches.clear();
  byId("sessions").replaceChildren();
  byId("none").hidden = listed.length > 0;
  showRows(PAGE);
}

function reveal(at, index) {
  showRows(PAGE * (Math.floor(at / PAGE) + 1));
  const target = rows[at].open(index) ?? rows[at].details.firstChild;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "nearest" });
}

function follow() {
  const left = state.session;
  state = readAddress();
  typing = false;
  const isWanted = (finding) => finding.id === state.finding;
  const holds = (session) => (!state.session || session.key === state.session) && (!state.finding || session.findings.some(isWanted));
  draw();
  const before = listed.findIndex((session) => session.key === left);
  if (left !== state.session && rows[before] && !listed[before].found) rows[before].details.open = false;
  if (!state.session && !state.finding) return;
  const hidden = !listed.some(holds) && sessions.find(holds);
  if (hidden) {
    go({ ...FILTERS, action: hidden.findings.find(isWanted)?.action === "note" ? "note" : FILTERS.action }, true);
    draw();
  }
  const at = listed.findIndex(holds);
  if (at >= 0) reveal(at, listed[at].findings.findIndex(isWanted));
}

function move(by) {
  const next = rows.findIndex((row) => row.details.contains(document.activeElement)) + by;
  if (next >= rows.length) showRows(rows.length + PAGE);
  rows[Math.max(0, next)]?.details.firstChild.focus();
}

for (const name of ["check", ...FACETS]) {
  const values = sessions.flatMap((session) => (name === "check" ? session.findings.map((each) => each.check) : valuesOf(session, name)));
  byId(name).append(...[...new Set(values)].sort().map((value) => new Option(value, value)));
}
CSS.highlights?.set("match", matches);
byId("small").textContent = `* A small sample: under ${FEWEST_SESSIONS} sessions or ${FEWEST_CALLS} calls. Except for weeks, these come last.`;
byId("filters").addEventListener("input", ({ target }) => {
  // A search is one step in the history, however many keys it took.
  filter({ [target.id]: target.value }, typing && target.id === "text");
  typing = target.id === "text";
});
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  move(1);
});
byId("clear").addEventListener("click", () => filter(FILTERS));
byId("notes").addEventListener("click", () => filter({ action: "note" }));
byId("jump").addEventListener("click", () => byId("sessions").scrollIntoView());
byId("more").addEventListener("click", () => showRows(rows.length + PAGE));
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const act = { j: () => move(1), k: () => move(-1), "/": () => byId("text").focus() }[event.key];
  if (act) {
    event.preventDefault();
    act();
  }
});
addEventListener("popstate", follow);
addEventListener("pageshow", showControls);
follow();
