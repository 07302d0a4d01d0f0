"""The rates that `check_gpu` measured, which later calls use for their estimate of cost."""

from dataclasses import asdict
from pathlib import Path

from lapex import records
from lapex.support.rates import Rates

PATH = Path("results/thesis/gpu_check.npz")


def save(card: str, rates: Rates) -> None:
    numbers = {name: value for name, value in asdict(rates).items() if name != "source"}
    records.write(PATH, records.Record("gpu_check", {"card": card, "rates": numbers}))


def measured(card: str | None) -> Rates | None:
    """The rates of this card. A cluster's login node may have no card, and then takes any."""
    if not PATH.is_file():
        return None
    header = records.read(PATH, "gpu_check").header
    if card not in (None, header["card"]):
        return None
    return Rates(
        **header["rates"], source=f"the rates that `check_gpu` measured on {header['card']}"
    )
