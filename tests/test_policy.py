"""What each mode makes of a finding or an effect, on hosts that can do more or less."""

import pytest

from tests.steps import call, shell
from touchjudge.config.schema import Settings
from touchjudge.config.tables.conduct import Conduct
from touchjudge.effects import AddContext, Compact, FollowUp, Tell
from touchjudge.events import MARK, Prompt, TurnEnd
from touchjudge.findings import Cited, Finding
from touchjudge.policy import Budget, Policy
from touchjudge.replies import Abilities

CALL, RESULT, END = call("Bash", command="ls"), shell("ls"), TurnEnd("Done.")
FIELDS = ("deny", "ask", "context", "notices", "follow_up", "compact")


def decide(event, *outputs, mode="enforce", budget=None, late=False, **abilities):
    """The fields of the reply that are set."""
    policy = Policy(event, Settings(Conduct(mode)), Abilities(**abilities), budget or Budget())
    for output in outputs:
        if isinstance(output, str):
            policy.finding("conduct", Finding("some.check", output, "It is so."), late=late)
        else:
            policy.effect("conduct", output)
    reply = policy.finish()
    return " ".join(name for name in FIELDS if getattr(reply, name))


@pytest.mark.parametrize(
    ("event", "action", "enforced"),
    [
        (CALL, "halt", "deny"),
        (CALL, "escalate", "ask"),
        (CALL, "warn", "context"),
        (RESULT, "escalate", "context notices"),
        (RESULT, "warn", "context"),
        (END, "escalate", "follow_up"),
        (END, "warn", "follow_up"),
    ],
)
def test_only_enforce_reaches_the_agent(event, action, enforced):
    assert [decide(event, action, mode=mode) for mode in ("log", "advise", "enforce")] == ["", "notices", enforced]
    assert decide(event, "note") == ""


def test_a_denial_outranks_a_question_and_stands_in_where_nobody_can_be_asked():
    assert decide(CALL, "escalate", "halt") == decide(CALL, "escalate", ask=False) == "deny"


def test_a_late_finding_stops_nothing():
    assert decide(CALL, "halt", late=True) == "context notices"


def test_a_warning_is_given_once_a_turn_and_a_denial_every_time():
    budget = Budget()
    assert [decide(CALL, action, budget=budget) for action in ("warn", "warn", "halt", "halt")] == [
        "context",
        "",
        "deny",
        "deny",
    ]
    decide(Prompt("Go on"), budget=budget)
    assert decide(CALL, "warn", budget=budget) == "context"


def test_a_turn_has_one_follow_up_and_our_own_message_starts_no_turn():
    budget, again = Budget(), FollowUp("Write it down.", "lesson")
    assert decide(END, "warn", budget=budget) == "follow_up"
    decide(Prompt(f"{MARK} Check it."), budget=budget)
    assert decide(END, again, budget=budget) == ""
    decide(Prompt("Thanks"), budget=budget)
    assert decide(END, again, budget=budget) == "follow_up"


def test_context_waits_for_an_event_that_can_carry_it():
    budget = Budget()
    assert decide(END, AddContext("A note."), budget=budget) == ""
    assert [decide(Prompt("Next"), budget=budget) for _ in range(2)] == ["context", ""]


def test_what_a_host_cannot_do_is_told_once():
    budget, compact = Budget(), Compact("Keep the rules.", "Type /compact.")
    assert decide(END, compact, compact=True) == "compact"
    assert [decide(END, each, budget=budget) for each in (compact, compact, Tell("Hello"))] == [
        "notices",
        "",
        "notices",
    ]


def breach(budget, action="warn", event=CALL, **abilities):
    policy = Policy(event, Settings(Conduct("enforce")), Abilities(**abilities), budget)
    rule = Cited("Never list files.", "inferred", "AGENTS.md:3")
    return policy.finding("conduct", Finding("some.check", action, "It is so.", rule=rule)), policy.finish()


@pytest.mark.parametrize("action", ["warn", "escalate", "halt"])
def test_an_inferred_rule_is_a_reminder_and_then_a_question(action):
    budget = Budget()
    assert 'AGENTS.md:3: "Never list files."' in breach(budget, action)[1].deny
    _, second = breach(budget, action)
    assert second.deny is None
    assert "AGENTS.md:3" in second.ask


def test_an_inferred_rule_never_blocks_where_nobody_can_be_asked():
    budget = Budget()
    assert breach(budget, ask=False)[1].deny
    done, reply = breach(budget, ask=False)
    assert done.startswith("let through")
    assert not (reply.deny or reply.ask)
    decide(Prompt("Next"), budget=budget)
    assert not breach(budget, ask=False)[1].deny
    assert breach(budget, event=call("Bash", command="ls -l"), ask=False)[1].deny
