"""`paraph audit`."""

import json
from typing import Annotated

import typer

import paraph
from paraph.cli.common import AsJson, print_json

app = typer.Typer()


@app.command()
def audit(
    check: Annotated[bool, typer.Option("--check", help="Verify the whole chain. Exits 3 if it is broken.")] = False,
    signer: Annotated[str | None, typer.Option(metavar="ID", help="Only this signer's entries.")] = None,
    after: Annotated[int, typer.Option(min=0, max=2**63 - 1, metavar="N", help="Only entries after this one.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Print the registry's audit log, or check that nobody has changed it."""
    with paraph.Registry(create=False) as registry:
        if check:
            count, last = registry.audit.check()
            intact = f"The audit log is intact. Entries: {count}. Last hash: {last or 'none'}."
            print_json({"entries": count, "hash": last}) if as_json else typer.echo(intact)
        elif as_json:  # an entry at a time, since a log may not fit in memory
            typer.echo("[")
            for index, entry in enumerate(registry.audit.entries(after, signer)):
                typer.echo(f"{',' if index else ' '}{json.dumps(entry.to_dict())}")
            typer.echo("]")
        else:
            for entry in registry.audit.entries(after, signer):
                columns = entry.number, entry.time, entry.actor, entry.action, entry.signer or "-"
                typer.echo("\t".join([*map(str, columns), json.dumps(entry.details, ensure_ascii=False)]))
