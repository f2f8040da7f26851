"""Rebuild the data that galsort-astro embeds.

    pip install kcorrect==5.1.9
    apt-get download iraf-rvsao && dpkg -x iraf-rvsao_*.deb rvsao
    python regenerate.py rvsao/usr/lib/iraf/extern/rvsao/templates

The .f32 files are little-endian 32-bit floats.
"""

import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
from astropy.io import ascii as ascii_table
from astropy.io import fits
from scipy.interpolate import CubicSpline

HERE = Path(__file__).parent
KCORRECT = Path(str(files("kcorrect"))) / "data"
AB_ZERO = 3631e-23 * 2.99792458e18  # f_lambda * lambda^2 of a source of AB magnitude 0
TEMPLATE_PIXELS = 7320  # to 32 microns, past the reddest built-in filter
FILTER_POINTS = 200

# Our prefix, kcorrect's file name, and the bands.
FILTER_SETS = [
    ("galex", "galex_{}", "FUV NUV"),
    ("sdss", "sdss_{}0", "u g r i z"),
    ("bessell", "bessell_{}", "U B V R I"),
    ("megacam", "capak_cfht_megaprime_sagem_{}", "u g r i z"),
    ("decam", "decam_{}", "u g r i z Y"),
    ("suprimecam", "capak_subaru_suprimecam_{}", "B V g r i z"),
    ("2mass", "twomass_{}", "J H Ks"),
    ("ukidss", "ukirt_wfcam_{}", "Z Y J H K"),
    ("wircam", "capak_cfht_wircam_{}", "Ks"),
    ("acs", "clash_acs_{}", "f435w f606w f775w f814w f850lp"),
    ("wfc3", "clash_wfc3_{}", "f105w f125w f140w f160w"),
    ("nircam", "jwst_{}", "f090w f115w f150w f200w f277w f356w f444w"),
    ("irac", "spitzer_irac_{}", "ch1 ch2 ch3 ch4"),
    ("wise", "wise_{}", "w1 w2 w3 w4"),
]


def write_templates() -> None:
    """Rows of five: surviving mass, mass formed in the last 300 Myr, then each pixel in maggies at 10 pc.

    The last two numbers are the first wavelength and the step in ln(wavelength).
    """
    with fits.open(KCORRECT / "templates/kcorrect-default-v4.fits") as hdus:
        wave = hdus["FLUX"].data["wave"].astype(float).ravel()
        maggies = hdus["FLUX"].data["flux"].reshape(5, -1) * wave**2 / AB_ZERO
        rows = np.vstack([hdus["MREMAIN"].data, hdus["M300"].data, maggies.T[:TEMPLATE_PIXELS]])
    step = np.log(wave[-1] / wave[0]) / (len(wave) - 1)
    np.append(rows, [wave[0], step]).astype("<f4").tofile(HERE / "kcorrect.f32")


def write_filters() -> None:
    """A line per filter: name, first and last wavelength, then evenly spaced responses that peak at 9999."""
    lines = []
    for prefix, pattern, bands in FILTER_SETS:
        for band in bands.split():
            table = ascii_table.read(KCORRECT / f"responses/{pattern.format(band)}.dat", format="fixed_width")
            wave, first = np.unique(np.asarray(table["lambda"], float), return_index=True)
            response = np.asarray(table["pass"], float)[first]
            lit = np.flatnonzero(response > 1e-4 * response.max())
            low, high = wave[max(lit[0] - 1, 0)], wave[min(lit[-1] + 1, len(wave) - 1)]
            curve = CubicSpline(wave, response)(np.linspace(low, high, FILTER_POINTS)).clip(0)
            values = " ".join(f"{value:.0f}" for value in 9999 * curve / curve.max())
            lines.append(f"{prefix}_{band} {low:.2f} {high:.2f} {values}\n")
    (HERE / "filters.txt").write_text("".join(lines))


def write_composites(folder: Path) -> None:
    """For each spectrum: its pixel count, log10 of its first vacuum wavelength, then fluxes 1e-4 dex apart."""
    parts = []
    for number in range(23, 29):
        image, header = fits.getdata(folder / f"sdssDR2temp{number:03}.fits", header=True)
        lit = np.flatnonzero(image[0])
        flux = image[0, lit[0] : lit[-1] + 1]
        parts += [
            [len(flux), header["COEFF0"] + lit[0] * header["COEFF1"]],
            flux / np.median(flux),
        ]
    np.concatenate(parts).astype("<f4").tofile(HERE / "sdss_composites.f32")


if __name__ == "__main__":
    write_templates()
    write_filters()
    write_composites(Path(sys.argv[1]))
