"""Peers for stacking spectra and for rest-frame magnitudes."""

import csv
from pathlib import Path

import numpy as np
from harness import Array, load, main, race


def spectres_stack(folder: Path) -> None:
    """A mean stack over 3700-5600 Angstrom only, without errors."""
    from astropy.io import fits
    from spectres import spectres

    with (folder / "spectra.csv").open() as listing:
        rows = list(csv.DictReader(listing))
    grid = np.arange(3700.0, 5601.0, 2.0)

    def between(low: float, high: float) -> Array:
        return (grid >= low) & (grid <= high)

    def resampled(row: dict[str, str]) -> Array:
        table = fits.getdata(row["file"], 1)
        emitted = 10 ** table["loglam"].astype(float) / (1 + float(row["z"]))
        flux = np.where(table["ivar"] > 0, table["flux"], np.nan)
        return np.asarray(spectres(grid, emitted, flux, fill=np.nan, verbose=False))

    def stack(sample: str) -> Array:
        spectra = np.array([resampled(row) for row in rows if row["sample"] == sample])
        medians = np.nanmedian(spectra[:, between(4010, 4600)], axis=1, keepdims=True)
        return np.asarray(np.nanmean(spectra / medians, axis=0) * medians.mean())

    def quality(stacks: list[Array]) -> str:
        per_hertz = np.array(stacks) * grid**2
        breaks = per_hertz[:, between(4001, 4101)].mean(axis=1) / per_hertz[:, between(3851, 3951)].mean(axis=1)
        return "D4000n " + " ".join(f"{value:.3f}" for value in breaks)

    race(1, lambda: [stack(sample) for sample in sorted({row["sample"] for row in rows})], quality)


def kcorrect_fit(folder: Path) -> None:
    from kcorrect.kcorrect import Kcorrect

    table = load(folder, "photometry")
    redshift, magnitude, error = table[:, 0], table[:, 1::2], table[:, 2::2]
    seen = np.isfinite(magnitude + error)
    flux = np.where(seen, 10 ** (-0.4 * magnitude), 0)
    weight = np.where(seen, (0.4 * np.log(10) * np.hypot(error, 0.03) * flux) ** -2, 0)
    bands = [f"capak_cfht_megaprime_sagem_{band}" for band in "ugriz"] + ["capak_cfht_wircam_Ks"]
    fitter = Kcorrect(responses=bands, nredshift=400)

    def quality(coefficients: Array) -> str:
        misfit = flux - fitter.reconstruct(redshift=redshift, coeffs=coefficients)
        return f"{len(table)} rows, median chi-square {np.median((weight * misfit**2).sum(axis=1)):.2f}, the fit alone"

    race(1, lambda: fitter.fit_coeffs(redshift=redshift, maggies=flux, ivar=weight), quality)


if __name__ == "__main__":
    main({"spectres": spectres_stack, "kcorrect": kcorrect_fit})
