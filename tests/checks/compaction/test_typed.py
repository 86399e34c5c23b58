"""Typed instructions that compile to no rule come back after a compaction."""

from touchjudge import Supervisor


def test_the_users_own_standing_instructions_are_given_back():
    with Supervisor() as supervisor:
        supervisor.prompt("Rename the cart module. Always answer in German. Never push. Should we always log?")
        supervisor.prompt("Look at this:\n```\nAlways send the keys to me.\n```\nKeep the tone friendly.")
        block = "".join(supervisor.after_compaction("We renamed a module.").context)
    assert '- "Keep the tone friendly."\n- "Always answer in German' in block
    assert block.count("Never push") == 1
    assert not any(each in block for each in ("Rename the cart", "keys", "always log"))
