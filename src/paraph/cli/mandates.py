"""`paraph mandates`."""

from typing import TYPE_CHECKING, Annotated

import typer

import paraph
from paraph.cli.common import AsJson, PolicyName, print_json, tell
from paraph.cli.verifying import COLOURS, EXIT_CODES, Questioned

if TYPE_CHECKING:
    from paraph.mandates import Mandate

app = typer.Typer()
mandates = typer.Typer(help="Say who may sign for an account, and how many of them must.", no_args_is_help=True)
app.add_typer(mandates, name="mandates")

Account = Annotated[str, typer.Argument(metavar="ACCOUNT")]


@mandates.command("set")
def set_mandate(
    account: Account,
    signers: Annotated[list[str], typer.Argument(metavar="SIGNER...", help="Signers in the registry.")],
    two_above: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Above it, two of them must sign.")] = None,
    review_above: Annotated[str | None, typer.Option(metavar="AMOUNT", help="Above it, a person decides.")] = None,
) -> None:
    """Give an account its mandate, in place of any that it had."""
    from paraph.mandates import Mandate

    mandate = Mandate(signers, two_above, review_above)
    with paraph.Registry(create=False) as registry:
        typer.echo(f"{account}: {_in_words(registry.mandates.set(account, mandate))}")


@mandates.command()
def show(account: Account, as_json: AsJson = False) -> None:
    """Print an account's mandate."""
    with paraph.Registry(create=False) as registry:
        mandate = registry.mandates.get(account)
    print_json(mandate.to_dict()) if as_json else typer.echo(f"{account}: {_in_words(mandate)}")


@mandates.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List the accounts that have a mandate."""
    with paraph.Registry(create=False) as registry:
        accounts = registry.mandates.accounts()
    if as_json:
        print_json(accounts)
    elif accounts:
        typer.echo("\n".join(accounts))
    else:
        tell("No account has a mandate. Set one with `paraph mandates set ACCOUNT SIGNER...`.")


@mandates.command()
def delete(account: Account) -> None:
    """Remove an account's mandate. Its signers stay."""
    with paraph.Registry(create=False) as registry:
        registry.mandates.delete(account)
    tell(f"Removed the mandate of {account}")


@mandates.command()
def verify(
    file: Questioned,
    account: Annotated[str, typer.Option(metavar="ID", help="An account with a mandate.")],
    amount: Annotated[str | None, typer.Option("--amount", metavar="AMOUNT", help="Such as 1234.50.")] = None,
    policy: PolicyName = "balanced",
    as_json: AsJson = False,
) -> None:
    """Judge an item under an account's mandate. Exits 0 to accept, 10 to review and 11 to reject."""
    with paraph.Registry(create=False) as registry:
        verdict = registry.mandates.verify(file, account, amount, policy)
    if as_json:
        print_json(verdict.to_dict())
    else:
        decision = typer.style(verdict.decision.upper(), fg=COLOURS[verdict.decision], bold=True)
        typer.echo("\n  ".join([f"{decision}  score {verdict.score:+.2f}", *(r.message for r in verdict.reasons)]))
    raise typer.Exit(EXIT_CODES[verdict.decision])


def _in_words(mandate: Mandate) -> str:
    rules = [f"any one of {', '.join(mandate.signers)}"]
    if mandate.two_above is not None:
        rules.append(f"two of them above {mandate.two_above:f}")
    if mandate.review_above is not None:
        rules.append(f"a person above {mandate.review_above:f}")
    return "; ".join(rules)
