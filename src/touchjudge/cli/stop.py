from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.runtime import daemons
from touchjudge.text import plural

app = new_app()


@app.command()
def stop(json: JsonFlag = False) -> None:
    """End the daemon. Nothing is lost, and the next hook starts another."""
    stopped = daemons.stop()
    if json:
        print_json({"stopped": stopped})
    else:
        say(f"Stopped {plural(len(stopped), 'daemon')}." if stopped else "No daemon is running.")
