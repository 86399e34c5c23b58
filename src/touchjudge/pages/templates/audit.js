// Transcript text only ever becomes text nodes.
const ACTIONS = ["note", "warn", "escalate", "halt"];
const FACETS = ["host", "model", "week"];
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const sessions = JSON.parse(byId("data").textContent);
let matching = [];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function mentions(finding, text) {
  finding.text ??= [finding.check, finding.message, ...finding.evidence.map((each) => each.quote)].join("\n").toLowerCase();
  return finding.text.includes(text);
}

function select() {
  const text = byId("text").value.trim().toLowerCase();
  const check = byId("check").value;
  const least = ACTIONS.indexOf(byId("action").value);
  const facets = FACETS.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  const chosen = sessions.filter((session) => facets.every(([name, value]) => session[name] === value));
  return chosen.flatMap((session) => {
    const named = session.path.toLowerCase().includes(text);
    const findings = session.findings.filter(
      (each) => ACTIONS.indexOf(each.action) >= least && (!check || each.check === check) && (named || mentions(each, text)),
    );
    return findings.length || (named && !check) ? [{ ...session, findings }] : [];
  });
}

function totals(name) {
  const rows = new Map();
  const calls = sum(matching, (session) => session.calls);
  for (const session of matching) {
    const keys = name === "check" ? new Set(session.findings.map((each) => each.check)) : [session[name]];
    for (const key of keys) {
      const row = rows.get(key) ?? { key, sessions: 0, findings: 0, calls: 0 };
      row.sessions += 1;
      row.findings += session.findings.filter((each) => name !== "check" || each.check === key).length;
      row.calls = name === "check" ? calls : row.calls + session.calls;
      rows.set(key, row);
    }
  }
  return [...rows.values()].sort((a, b) => (name === "week" ? a.key.localeCompare(b.key) : b.findings - a.findings));
}

function showTotals(name) {
  const rows = totals(name);
  const most = Math.max(1, ...rows.map((row) => row.findings));
  const cells = rows.map((row) => {
    const findings = element("td", "bar", row.findings.toLocaleString("en"));
    findings.style.setProperty("--share", `${(100 * row.findings) / most}%`);
    const rate = row.calls ? ((1000 * row.findings) / row.calls).toFixed(1) : "";
    return element("tr", "", element("td", "", row.key), element("td", "", row.sessions.toLocaleString("en")), findings, element("td", "", rate));
  });
  byId(`by-${name}`).replaceChildren(...cells);
}

function timeline(session, open) {
  const strip = element("span", "timeline");
  const place = (mark, line) => {
    mark.style.left = `${(100 * line) / Math.max(1, session.lines)}%`;
    strip.append(mark);
  };
  const step = Math.ceil(session.turns.length / 150);
  session.turns.forEach((line, index) => index % step || place(element("i", "tick"), line));
  session.findings.slice(0, 300).forEach((finding, index) => {
    const mark = element("i", `mark ${finding.action}`);
    mark.title = `Line ${finding.line}: ${finding.check}`;
    mark.addEventListener("click", (event) => {
      event.preventDefault();
      open().querySelectorAll("article")[index].focus();
    });
    place(mark, finding.line);
  });
  return strip;
}

const quoted = (each) => element("blockquote", "", element("span", "line", `line ${each.line}`), each.quote);

function findingCard(finding) {
  const chance = finding.probability === null ? "" : `, probability ${finding.probability.toFixed(2)}`;
  const head = element("h3", "", element("span", `badge ${finding.action}`, finding.action), finding.check, element("span", "hint", `line ${finding.line}${chance}`));
  const quotes = finding.evidence.map(quoted);
  const isClaim = finding.check === "turn-end.unverified_claim" && quotes.length;
  const against = quotes.length > 1 ? quotes.slice(1) : [element("p", "hint", "No call in the session backs it.")];
  const body = isClaim
    ? element("div", "beside", element("div", "", element("h4", "", "Claim"), quotes[0]), element("div", "", element("h4", "", "Evidence"), ...against))
    : element("div", "", ...quotes);
  const card = element("article", "", head, element("p", "", finding.message), body);
  card.tabIndex = -1;
  return card;
}

function sessionRow(session) {
  const details = element("details", "card");
  const open = () => {
    if (details.children.length === 1) {
      const errors = session.errors.map((error) => element("p", "hint", `Could not check: ${error}`));
      const cards = [...errors, ...session.findings.map(findingCard)];
      details.append(element("div", "findings", ...(cards.length ? cards : [element("p", "hint", "Nothing at this level.")])));
    }
    details.open = true;
    return details;
  };
  const badges = ACTIONS.toReversed().flatMap((action) => {
    const count = session.findings.filter((each) => each.action === action).length;
    return count ? [element("span", `badge ${action}`, `${count} ${action}`)] : [];
  });
  if (session.errors.length) badges.push(element("span", "badge note", "not fully checked"));
  const about = [session.host, session.model, session.day, counted(session.calls, "call")].filter(Boolean).join(", ");
  const title = element("span", "title", element("span", "path", session.path), element("span", "", ...badges));
  details.append(element("summary", "", title, element("span", "hint", about), timeline(session, open)));
  details.addEventListener("toggle", () => details.open && open());
  return details;
}

function showMore() {
  const list = byId("sessions");
  list.append(...matching.slice(list.children.length, list.children.length + PAGE).map(sessionRow));
  const left = matching.length - list.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

function show() {
  matching = select();
  const flagged = matching.filter((session) => session.findings.length).length;
  const findings = counted(sum(matching, (session) => session.findings.length), "finding");
  const calls = counted(sum(matching, (session) => session.calls), "tool call");
  byId("summary").textContent = matching.length
    ? `${findings} in ${flagged.toLocaleString("en")} of ${counted(matching.length, "session")}, over ${calls}`
    : "No session matches.";
  ["check", ...FACETS].forEach(showTotals);
  byId("sessions").replaceChildren();
  showMore();
}

function move(by) {
  const rows = byId("sessions").children;
  const next = [...rows].indexOf(document.activeElement.closest("details")) + by;
  if (next >= rows.length) showMore();
  rows[Math.max(0, next)]?.firstChild.focus();
}

for (const name of ["check", ...FACETS]) {
  const values = sessions.flatMap((session) => (name === "check" ? session.findings.map((each) => each.check) : session[name]));
  byId(name).append(...[...new Set(values)].sort().map((value) => new Option(value, value)));
}
byId("filters").addEventListener("input", show);
byId("filters").addEventListener("submit", (event) => {
  event.preventDefault();
  move(1);
});
byId("more").addEventListener("click", showMore);
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const act = { j: () => move(1), k: () => move(-1), "/": () => byId("text").focus() }[event.key];
  if (act) {
    event.preventDefault();
    act();
  }
});
show();
