"""Synthetic goodwill requests: the vehicles, their defects and what dealers ask for."""

import numpy as np
import pandas as pd

# Name: (typical parts cost, typical time units, share of the defect codes)
ASSEMBLIES = {
    "Engine": (1500, 48, 0.19),
    "Transmission": (1900, 42, 0.09),
    "Cooling": (420, 20, 0.10),
    "Electrics": (380, 12, 0.17),
    "Infotainment": (760, 9, 0.09),
    "Air conditioning": (540, 18, 0.08),
    "Steering": (880, 22, 0.06),
    "Suspension": (460, 17, 0.08),
    "Brakes": (280, 10, 0.06),
    "Body": (520, 26, 0.08),
}
# Name: (share of the fleet, price level)
SERIES = {
    "Citta": (0.14, 0.75),
    "Ventis": (0.17, 0.85),
    "Meridian": (0.20, 1.0),
    "Meridian Sport": (0.07, 1.2),
    "Altura": (0.15, 1.1),
    "Altura Grand": (0.08, 1.35),
    "Regalis": (0.05, 1.6),
    "Carrier": (0.07, 0.9),
    "Tornante 750": (0.04, 0.6),
    "Tornante 1200": (0.03, 0.7),
}
REGIONS = ("North", "East", "South", "West", "Central")
DEFECTS, DEALERS = 420, 90


def _pick(rng: np.random.Generator, n: int, shares: dict) -> np.ndarray:
    weights = np.array(list(shares.values()), dtype=float)
    return pd.Series(list(shares)).to_numpy()[rng.choice(len(shares), n, p=weights / weights.sum())]


def _long_tail(rng: np.random.Generator, n: int, values: int, slope: float) -> np.ndarray:
    return _pick(rng, n, {value: (value + 3) ** -slope for value in range(values)})


def defect_catalogue() -> pd.DataFrame:
    """Every defect code, most common first, with its assembly, cost level and merit, whatever the seed."""
    rng = np.random.default_rng(1)
    assembly = _pick(rng, DEFECTS, {name: share for name, (_, _, share) in ASSEMBLIES.items()})
    group = pd.Series(assembly).map({name: 11 + 7 * place for place, name in enumerate(ASSEMBLIES)})
    serial = rng.choice(9000, DEFECTS, replace=False) + 1000
    known_weakness = rng.random(DEFECTS) < 0.12
    return pd.DataFrame(
        {
            "assembly": assembly,
            "cost_level": rng.lognormal(0, 0.4, DEFECTS),
            "merit": rng.normal(0, 0.6, DEFECTS) + 2.0 * known_weakness,
        },
        index=[f"D{first}-{second}" for first, second in zip(group, serial, strict=True)],
    )


def draw_requests(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """`n` requests with their 26 features."""
    defects = defect_catalogue().iloc[_long_tail(rng, n, DEFECTS, 1.15)]
    typical = pd.DataFrame(ASSEMBLIES).T.loc[defects["assembly"]].to_numpy()
    series = _pick(rng, n, {name: share for name, (share, _) in SERIES.items()})
    price = pd.Series(series).map({name: level for name, (_, level) in SERIES.items()}).to_numpy()
    bike = np.isin(series, ["Tornante 750", "Tornante 1200"])
    customer = _pick(rng, n, {"Private": 0.62, "Business": 0.2, "Fleet": 0.11, "Key account": 0.07})
    fuel = np.where(bike, "Petrol", _pick(rng, n, {"Petrol": 0.5, "Diesel": 0.36, "Hybrid": 0.14}))
    size = np.where(bike, "0.9", _pick(rng, n, {"1.2": 0.2, "1.6": 0.3, "2.0": 0.35, "3.0": 0.15}))
    dealer = _long_tail(rng, n, DEALERS, 0.6)

    age = np.clip(25 + rng.gamma(1.7, 21, n), 25, 168).astype(int)
    yearly_km = rng.lognormal(9.6, 0.4, n) * np.where(bike, 0.4, 1) * np.where(customer == "Fleet", 1.5, 1)
    serviced = rng.random(n) < 0.9 - age / 500
    size_of_job = defects["cost_level"].to_numpy() * rng.lognormal(0, 0.25, n)
    parts = (typical[:, 0] * price * size_of_job * rng.lognormal(0, 0.25, n)).round(2)
    time_units = np.maximum(2, typical[:, 1] * size_of_job).round().astype(int)
    labor = (time_units * (12.5 + dealer % 7 * 0.6)).round(2)
    parts_requested = _pick(rng, n, {100: 0.84, 80: 0.02, 70: 0.05, 50: 0.08, 30: 0.01})
    other_request = _pick(rng, n, {100: 0.5, 70: 0.15, 50: 0.3, 30: 0.05})

    def yes_no(mask: np.ndarray) -> np.ndarray:
        return np.where(mask, "Yes", "No")

    return pd.DataFrame(
        {
            "odometer_km": (yearly_km * age / 12).round(-1).astype(int),
            "vehicle_age_months": age,
            "months_since_service": np.where(
                rng.random(n) < 0.04, np.nan, np.minimum(age, rng.gamma(3, np.where(serviced, 3, 8))).round()
            ),
            "earlier_claims": rng.poisson(0.2 + age / 150),
            "parts_cost": parts,
            "labor_cost": labor,
            "total_cost": (parts + labor).round(2),
            "time_units": time_units,
            "parts_requested": parts_requested,
            "labor_requested": np.where(rng.random(n) < 0.88, parts_requested, other_request),
            "defect_code": defects.index,
            "assembly": defects["assembly"].to_numpy(),
            "product_type": np.where(bike, "Motorbike", "Car"),
            "series": series,
            "fuel": fuel,
            "engine": pd.Series(size) + " l " + pd.Series(fuel).str.lower(),
            "gearbox": np.where(bike | (rng.random(n) < 0.35), "Manual", "Automatic"),
            "order_country": _pick(rng, n, {"Germany": 0.84, "Austria": 0.06, "Italy": 0.05, "Poland": 0.05}),
            "customer_type": customer,
            "first_owner": yes_no(rng.random(n) < 0.95 - age / 160),
            "regular_service": yes_no(serviced),
            "goodwill_plan": _pick(rng, n, {"Standard": 0.8, "Extended": 0.2}),
            "request_timing": _pick(rng, n, {"Before repair": 0.85, "After repair": 0.15}),
            "dealer": "Dealer " + pd.Series(dealer + 101).astype(str),
            "region": np.array(REGIONS)[dealer % len(REGIONS)],
            "dealer_contributes": yes_no(rng.random(n) < 0.3),
        }
    )


def electrify(requests: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The requests turned into a kind that no past claim shows: battery repairs on a new electric series."""
    n = len(requests)
    parts = rng.uniform(5000, 11000, n).round(2)
    return requests.assign(
        product_type="Car",
        series="Voltaro",
        fuel="Electric",
        engine="150 kW electric",
        gearbox="Single speed",
        assembly="Drive battery",
        defect_code=[f"D95-{serial}" for serial in rng.integers(1000, 1004, n)],
        parts_cost=parts,
        total_cost=(parts + requests["labor_cost"]).round(2),
    )
