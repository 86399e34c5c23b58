// Facets choose sessions, and so the calls that a rate is over. The check, the level and the search choose findings.
const ACTIONS = ["note", "warn", "escalate", "halt"];
const FACETS = ["project", "model", "host", "week", "group"];
const MARKS = "\\]\\([^()\\s]*\\)|[*_`~#>\\[\\]\\\\]";
const sessions = JSON.parse(byId("data").textContent);

const valuesOf = (session, facet) => (facet === "group" ? session.groups : [session[facet]]);
const within = (session, state, facets) => facets.every((name) => !state[name] || valuesOf(session, name).includes(state[name]));
const perThousand = (findings, calls) => (calls ? (1000 * findings) / calls : 0);

// It finds the words whatever Markdown marks stand among them, in the text or in the search.
function searchPattern(text) {
  const literal = (letter) => letter.replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
  const words = text.replace(new RegExp(MARKS, "g"), "").split(/\s+/).filter(Boolean);
  const source = words.length
    ? words.map((word) => [...word].map(literal).join(`(?:${MARKS})*`)).join(`(?:${MARKS}|\\s)+`)
    : [...text.trim()].map(literal).join("");
  return source ? new RegExp(source, "gi") : null;
}

function mentions(finding, pattern) {
  finding.text ??= [
    finding.id, finding.check, finding.message, finding.request, finding.call,
    ...finding.evidence.map((each) => each.quote), ...(finding.steps ?? []).map((each) => each.text),
  ].join("\0");
  return finding.text.search(pattern) >= 0;
}

// Every session, with the findings that the filters leave. `below` has those that only the level hides.
function narrow(state) {
  const pattern = searchPattern(state.text);
  const least = ACTIONS.indexOf(state.action);
  return sessions.map((session) => {
    const named = !pattern || [session.path, session.project, session.request].some((each) => each.search(pattern) >= 0);
    const wanted = session.findings.filter((each) => (!state.check || each.check === state.check) && (named || mentions(each, pattern)));
    const findings = wanted.filter((each) => ACTIONS.indexOf(each.action) >= least);
    return {
      ...session,
      findings,
      below: wanted.filter((each) => ACTIONS.indexOf(each.action) < least),
      counts: ACTIONS.map((action) => sum(findings, (each) => each.action === action)),
      listed: findings.length > 0 || (named && !state.check),
      found: Boolean(pattern) && findings.some((each) => mentions(each, pattern)),
    };
  });
}

const worse = (a, b) => b.counts.map((count, level) => count - a.counts[level]).findLast(Boolean) ?? 0;
const newer = (a, b) => b.started - a.started;
const ORDERS = {
  worst: (a, b) => worse(a, b) || newer(a, b),
  rate: (a, b) => perThousand(b.findings.length, b.calls) - perThousand(a.findings.length, a.calls) || worse(a, b),
  newest: newer,
};
