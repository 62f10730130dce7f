import pytest

from tests.support.planting import PRICES
from tests.support.product import save_settings


@pytest.fixture(autouse=True)
def _round_prices(home):
    save_settings(pricing=PRICES)
