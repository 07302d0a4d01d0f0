import pytest
from checkouts import SMOKE, Checkout


@pytest.fixture
def fresh(tmp_path):
    return Checkout(tmp_path)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """A checkout in which the smoke DAG has run. Tests leave it as they found it."""
    checkout = Checkout(tmp_path_factory.mktemp("smoke"))
    checkout.output = checkout.snakemake("--resources", "gpu=1", *SMOKE)
    return checkout
