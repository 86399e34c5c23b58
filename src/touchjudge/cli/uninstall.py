import os

from touchjudge.cli.changes import DryRun, Host, as_json, preview, report, report_kept
from touchjudge.cli.main import new_app
from touchjudge.cli.output import JsonFlag, print_json, say
from touchjudge.hosts import plan, skills
from touchjudge.hosts.protocol import installer

app = new_app()


@app.command()
def uninstall(host: Host, dry_run: DryRun = False, json: JsonFlag = False) -> None:
    """Take touchjudge out of a host. Your settings, records and vault stay."""
    folder = installer(host).skills_folder(os.environ)
    changes = plan.outstanding(
        [
            *skills.plan_skills(folder, False),
            *skills.plan_rules_skill(folder, False),
            *installer(host).uninstall(os.environ),
        ]
    )
    backups = [] if dry_run else plan.apply(changes)
    if json:
        print_json(as_json(host, changes, backups, dry_run))
    elif dry_run:
        preview(changes)
    else:
        say(f"Took touchjudge out of {host}." if changes else f"touchjudge is not installed in {host}.")
        report(changes, backups)
        report_kept(folder)
