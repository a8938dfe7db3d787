"""`paraph keys`."""

from typing import Annotated, Literal

import typer

import paraph
from paraph.cli.common import AsJson, print_json, tell

app = typer.Typer()
keys = typer.Typer(help="Make and revoke the service's keys, and rotate the encryption key.", no_args_is_help=True)
app.add_typer(keys, name="keys")


@keys.command()
def create(
    role: Annotated[Literal["admin", "reviewer", "client"], typer.Option(help="What its holder may do.")],
    name: Annotated[str | None, typer.Option(help="What the audit log calls its holder.")] = None,
) -> None:
    """Print a new key for the service. It cannot be shown again."""
    with paraph.Registry() as registry:
        typer.echo(registry.keys.create(role, name))


@keys.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the service's keys."""
    with paraph.Registry(create=False) as registry:
        found = registry.keys.all()
    if as_json:
        print_json([key.to_dict() for key in found])
        return
    for key in found:
        revoked = f"  (revoked {key.revoked[:10]})" if key.revoked else ""
        typer.echo(f"{key.id}  {key.role:8}  {key.created[:10]}  {key.name}{revoked}")


@keys.command()
def revoke(key: Annotated[str, typer.Argument(metavar="ID_OR_NAME")]) -> None:
    """Stop a key from working, at once and on every instance."""
    with paraph.Registry(create=False) as registry:
        tell(f"Revoked {', '.join(registry.keys.revoke(key))}")


@keys.command()
def rotate(
    prepare: Annotated[
        bool, typer.Option("--prepare", help="Only add the new key to the key file, to copy to other machines first.")
    ] = False,
) -> None:
    """Encrypt the whole registry with a new key. The service may go on running."""
    with paraph.Registry(create=False) as registry:
        keyring = registry.store.keyring
        if prepare:
            registry.prepare_key()
            tell(f"Added a key. Copy {keyring.path} to every instance, then run `paraph keys rotate`.")
        else:
            tell(f"Everything is now encrypted with key {registry.rotate_key()}. Back up {keyring.path} again.")
