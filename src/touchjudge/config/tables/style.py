from touchjudge.config.tables import Mode, Table


class Style(Table, frozen=True):
    mode: Mode = "enforce"
    """What is done about tells in prose and code. No mode refuses a write."""
    prevent: bool = True
    """Put the Never and Code rules in the system prompt."""
    watch_chat: bool = True
    """Measure the agent's replies."""
