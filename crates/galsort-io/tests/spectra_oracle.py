"""Print, as JSON, the spectra in a folder of sample files as astropy reads them."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from astropy.io import fits
from astropy.wcs import WCS


def axis(hdu):
    """The first axis, by wcslib, which knows nothing of IRAF's logarithmic flag."""
    keywords = ("CRVAL1", "CRPIX1", "CDELT1", "CD1_1")
    header = fits.Header({key: hdu.header[key] for key in keywords if key in hdu.header})
    (values,) = WCS(header, naxis=1).all_pix2world(np.arange(hdu.header["NAXIS1"]), 0)
    return 10**values if hdu.header.get("DC-FLAG") == 1 else values


def desi(hdus, target):
    wave, flux, ivar, mask = (
        np.concatenate([np.atleast_2d(hdus[f"{arm}_{part}"].data)[row] for arm in "BRZ"]).astype(float)
        for part, row in (("WAVELENGTH", 0), ("FLUX", target), ("IVAR", target), ("MASK", target))
    )
    _, first, pixel = np.unique(wave.round(2), return_index=True, return_inverse=True)
    weights = ivar * (mask == 0)
    total = np.bincount(pixel, weights)
    return wave[first], np.where(total > 0, np.bincount(pixel, weights * flux) / total, flux[first]), 1 / total


def spectra(path):
    """Wavelength, flux and variance for each spectrum in a file."""
    hdus, name = fits.open(path), path.name
    image = hdus[0].data
    if name.startswith("coadd"):
        return [desi(hdus, target) for target in range(len(hdus["FIBERMAP"].data))]
    if name.startswith("spec-"):
        table = hdus[1].data
        return [(10 ** table["loglam"].astype(float), table["flux"], 1 / table["ivar"])]
    if name.endswith("_1d.fits"):
        wave, flux, sigma = hdus[1].data[0]
        return [(wave, flux, sigma.astype(float) ** 2)]
    if name.startswith("spSpec"):
        return [(axis(hdus[0]), image[0], image[2] ** 2)]
    if name.startswith("G12"):
        return [(axis(hdus[0]), image[0], image[1] ** 2)]
    if name.startswith("Spectrum"):
        return [(axis(hdus[0]), image, hdus["VARIANCE"].data)]
    if name.endswith("atm_clean.fits"):
        sigma = fits.getdata(path.with_name(name.replace("atm_clean", "noise")))
        return [(axis(hdus[0]), image[0], sigma[0].astype(float) ** 2)]
    if name.endswith("noise.fits"):
        return [(axis(hdus[0]), image[0], np.zeros(image.size))]
    best = max(hdus[1:], key=lambda hdu: hdu.header["QUALITY"])
    return [(axis(best), best.data[0], best.data[1])]


def plain(values):
    return [float(value) if np.isfinite(value) else None for value in values]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    files = sorted(Path(sys.argv[1]).iterdir())
    json.dump({path.name: [[plain(part) for part in one] for one in spectra(path)] for path in files}, sys.stdout)
