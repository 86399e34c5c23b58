// A session's row, and the findings in it.
const CARDS = 20;
const MOST_TICKS = 150;
const MOST_MARKS = 300;

function timeline(session, choose) {
  const strip = element("span", "timeline");
  const place = (mark, line) => {
    mark.style.left = `${Math.min(100, (100 * line) / Math.max(1, session.lines))}%`;
    strip.append(mark);
  };
  const step = Math.ceil(session.turns.length / MOST_TICKS);
  session.turns.forEach((line, index) => index % step || place(element("i", "tick"), line));
  // The gravest are drawn last, so that they lie on top and are never the ones left out.
  const marked = session.findings.toSorted((a, b) => ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action));
  for (const finding of marked.slice(-MOST_MARKS)) {
    const mark = element("i", `mark ${finding.action}`);
    mark.title = `Line ${finding.line}: ${finding.check}`;
    mark.addEventListener("click", (event) => {
      event.preventDefault();
      event.stopPropagation();
      choose(finding);
    });
    place(mark, finding.line);
  }
  return strip;
}

const quoted = (each) => element("blockquote", "", element("span", "line", `line ${each.line}`), each.quote);

function stepLine({ line, text, ended = "ok" }) {
  const ending = ended === "ok" ? [] : [" ", element("span", `ending ${ended}`, ended)];
  return element("div", "step", element("span", "line", String(line)), element("span", "", text, ...ending));
}

function story(finding) {
  // A call that only follows injected text has no probability. Its message names the source.
  const isSource = finding.check === "tool-result.injected_instructions" && finding.probability !== null;
  const parts = [
    ["Request", finding.request ? [finding.request] : []],
    ["Before it", (finding.steps ?? []).map(stepLine)],
    [isSource ? "Source" : "Call", finding.call ? [stepLine({ line: finding.line, text: finding.call })] : []],
    ["Rule", finding.rule?.place ? [`${finding.rule.place}: ${finding.rule.text}`] : []],
  ];
  return element("dl", "", ...parts.flatMap(([name, body]) => (body.length ? [element("dt", "", name), element("dd", "", ...body)] : [])));
}

function evidence(finding) {
  const quotes = finding.evidence.map(quoted);
  if (finding.check !== "turn-end.unverified_claim" || !quotes.length) return element("div", "", ...quotes);
  const against = quotes.length > 1 ? quotes.slice(1) : [element("p", "hint", "No call in the session backs it.")];
  return element("div", "beside", element("div", "", element("h4", "", "Claim"), quotes[0]), element("div", "", element("h4", "", "Evidence"), ...against));
}

function findingCard(finding, address) {
  const chance = finding.probability === null ? "" : `, probability ${finding.probability.toFixed(2)}`;
  const head = element("h3", "", element("span", `badge ${finding.action}`, finding.action), finding.check, element("span", "hint", `line ${finding.line}${chance}`));
  const card = element("article", "", head, element("p", "", finding.message), story(finding), evidence(finding));
  if (finding.id) {
    head.append(Object.assign(element("a", "id", finding.id), { href: address, title: "A link to this finding" }));
    card.append(element("p", "commands", ...["why", "dismiss"].map((verb) => element("code", "", `touchjudge ${verb} ${finding.id}`))));
  }
  card.tabIndex = -1;
  return card;
}

function heading(session, choose) {
  const badges = ACTIONS.flatMap((action, level) => (session.counts[level] ? [element("span", `badge ${action}`, `${session.counts[level]} ${action}`)] : [])).reverse();
  if (session.errors.length) badges.push(element("span", "badge note", "not fully checked"));
  const name = element("span", "name", element("strong", "", session.project), " ", element("span", "hint", session.day));
  const about = [`${session.host}${session.subagent ? " subagent" : ""}`, session.model, counted(session.calls, "call")].join(", ");
  return element(
    "summary", "",
    element("span", "title", name, element("span", "badges", ...badges)),
    element("span", "request", session.request),
    element("span", "about hint", `${about} · `, element("span", "path", session.path)),
    timeline(session, choose),
  );
}

// `page` gives a finding's address, hears what the reader opens, and marks the search in what is added.
function sessionRow(session, page) {
  const details = element("details", "card", heading(session, (finding) => page.opened(session, finding)));
  const cards = [];
  const more = button("link", () => fill(cards.length + CARDS));
  const body = element("div", "findings", ...session.errors.map((error) => element("p", "hint", `Could not check: ${error}`)), more);
  if (!session.findings.length) body.prepend(element("p", "hint", "Nothing at this level."));

  function fill(count) {
    const added = session.findings.slice(cards.length, count).map((each) => findingCard(each, page.address(session, each)));
    cards.push(...added);
    more.before(...added);
    added.forEach(page.mark);
    more.hidden = cards.length === session.findings.length;
    more.textContent = `Show more findings (${figure(session.findings.length - cards.length)} left)`;
  }

  function open(index = -1) {
    fill(Math.max(CARDS, index + 1));
    if (!body.parentNode) details.append(body);
    details.open = true;
    return cards[index];
  }

  details.firstChild.addEventListener("click", (event) => {
    event.preventDefault();
    if (details.open) details.open = false;
    else open();
    page.toggled(session, details.open);
  });
  page.mark(details);
  if (session.found) open();
  return { details, open };
}
