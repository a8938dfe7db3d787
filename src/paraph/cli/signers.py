"""`paraph signers`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paraph
from paraph.cli.common import AsJson, MethodName, MethodOptions, parse_options, print_json, progress, tell
from paraph.errors import ParaphError, Unreadable

if TYPE_CHECKING:
    from paraph.registry.records import Signer

app = typer.Typer()
signers = typer.Typer(help="List, import, export and erase the signers in the registry.")
app.add_typer(signers, name="signers")

SignerId = Annotated[str, typer.Argument(metavar="ID")]
Export = Annotated[Path, typer.Argument(metavar="FILE")]


@signers.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_signers(as_json)


@signers.command("list")
def list_signers(as_json: AsJson = False) -> None:
    """List the signers, each with how many references count, when they last changed, and their method."""
    with paraph.Registry(create=False) as registry:
        found = list(registry.signers)
    if as_json:
        print_json([signer.to_dict() for signer in found])
        return
    for signer in found:
        typer.echo(f"{signer.id}\t{signer.reference_count}\t{signer.updated[:10]}\t{signer.method}")
    if not found:
        tell("Nobody is on file. Add someone with `paraph enroll FILES --signer ID`.")


@signers.command()
def show(signer: SignerId, as_json: AsJson = False) -> None:
    """List a signer's references, with their ids."""
    with paraph.Registry(create=False) as registry:
        found = registry.signers.get(signer)
    print_json(found.to_dict()) if as_json else _print_signer(found)


@signers.command("import")
def import_folder(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds a folder for each signer, named by their id.")
    ],
    method: MethodName = None,
    option: MethodOptions = None,
) -> None:
    """Enroll many signers. One that fails does not stop the rest, and a second run adds nothing twice."""
    from paraph.registry.errors import Unavailable

    folders = sorted(path for path in folder.glob("*/") if not path.name.startswith((".", "__MACOSX")))
    if not folders:
        raise Unreadable(f"{folder}: no folders in it. Make one for each signer, named by their id.")
    options, failures = parse_options(option), 0
    with paraph.Registry() as registry:
        for path in progress(folders, "Enrolling"):
            try:
                for reason in registry.signers.enroll(path.name, path, method, options).reasons:
                    tell(f"Note ({reason.code}): {path.name}: {reason.message}")
            except Unavailable:
                raise
            except ParaphError as error:
                failures += 1
                tell(f"Error ({error.code}): {error.message}")
    typer.echo(f"Signers enrolled: {len(folders) - failures}. Failed: {failures}.")
    raise typer.Exit(ParaphError.exit_code if failures else 0)


@signers.command()
def retire(reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="An id from `signers show`.")]) -> None:
    """Erase one reference."""
    with paraph.Registry(create=False) as registry:
        _print_signer(registry.signers.retire(reference))


@signers.command()
def delete(signer: SignerId, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False) -> None:
    """Erase a signer's references, template and reviews. Their audit entries stay."""
    with paraph.Registry(create=False) as registry:
        found = registry.signers.get(signer)
        if not yes and sys.stdin.isatty() and not typer.confirm(f"Erase {found.id} for good?", err=True):
            return
        registry.signers.delete(signer)
    tell(f"Erased {found.id}")


@signers.command()
def export(file: Export) -> None:
    """Write the whole registry to one file: signers, reviews, keys and audit log. Signatures stay encrypted."""
    with paraph.Registry(create=False) as registry:
        registry.export(file)
        tell(f"Wrote {file} from {registry.store.database}. Signers: {registry.signers.count()}.")
        tell(f"Restoring it needs {registry.store.keyring.path} too; keep the two apart.")


@signers.command()
def restore(
    file: Export,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The key file of the exported registry.")] = None,
) -> None:
    """Fill a new registry from an export."""
    with paraph.Registry() as registry:
        registry.restore(file, key)
        tell(f"Restored {file}. Signers: {registry.signers.count()}.")


def _print_signer(signer: Signer) -> None:
    typer.echo(f"{signer.id}  (method {signer.method})")
    for each in signer.references:
        typer.echo(f"  {each.id}  {each.added[:10]}  {each.name}{'' if each.counts else '  (left out)'}")
    for reason in signer.reasons:
        tell(f"Note ({reason.code}): {reason.message}")
