"""The astronomy: cosmology, published cuts and spectra. Wavelengths are in angstroms."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from galsort import _native
from galsort._inputs import FilePath, Floats, floats, input_settings, settings

__all__ = ["Cosmology", "Spectrum", "air_to_vacuum", "cut", "run_step", "vacuum_to_air"]


@dataclass(frozen=True)
class Cosmology:
    """A flat universe of matter and a cosmological constant. Each method takes redshifts of any shape."""

    h0: float = 70.0
    omega_matter: float = 0.3

    def comoving_distance(self, z: Any) -> Floats:
        """In Mpc."""
        return self._at("comoving_distance", z)

    def luminosity_distance(self, z: Any) -> Floats:
        """In Mpc."""
        return self._at("luminosity_distance", z)

    def angular_diameter_distance(self, z: Any) -> Floats:
        """In Mpc."""
        return self._at("angular_diameter_distance", z)

    def distance_modulus(self, z: Any) -> Floats:
        """In magnitudes."""
        return self._at("distance_modulus", z)

    def kpc_per_arcsec(self, z: Any) -> Floats:
        """The proper size of one arcsecond."""
        return self._at("kpc_per_arcsec", z)

    def lookback_time(self, z: Any) -> Floats:
        """In Gyr."""
        return self._at("lookback_time", z)

    def age(self, z: Any) -> Floats:
        """In Gyr."""
        return self._at("age", z)

    def _at(self, quantity: str, z: Any) -> Floats:
        return _native.cosmology(settings(asdict(self)), quantity, floats(z).ravel()).reshape(np.shape(z))


@dataclass(frozen=True)
class Spectrum:
    """A flux density per unit wavelength, NaN at bad pixels."""

    wavelength: Floats
    flux: Floats
    variance: Floats | None = None
    vacuum: bool = True
    redshift: float | None = None

    @classmethod
    def read(cls, path: FilePath) -> Self:
        """Read a survey's spectrum file, as observed, with its own redshift if it has one."""
        return cls(*_native.read_spectrum(path))

    def measure(self) -> dict[str, tuple[float, float]]:
        """D4000n, equivalent widths and line ratios in the rest frame, each with its error."""
        if self.redshift is None:
            raise ValueError("the spectrum has no redshift; give 0 if it is in the rest frame")
        variance = None if self.variance is None else floats(self.variance)
        found = _native.measure(floats(self.wavelength), floats(self.flux), variance, self.vacuum, self.redshift)
        return {name: (value, error) for name, value, error in found}


def air_to_vacuum(wavelength: Any) -> Floats:
    """Vacuum wavelengths from those in air."""
    return _native.convert_wavelengths(floats(wavelength).ravel(), True).reshape(np.shape(wavelength))


def vacuum_to_air(wavelength: Any) -> Floats:
    """Wavelengths in air from those in vacuum."""
    return _native.convert_wavelengths(floats(wavelength).ravel(), False).reshape(np.shape(wavelength))


def cut(name: str, x: Any, y: Any, redshift: Any = None, cosmology: Cosmology | None = None) -> NDArray[np.object_]:
    """Each galaxy's class under a cut of `galsort cut --list`; None where the cut does not apply."""
    xs, ys, zs = np.broadcast_arrays(floats(x), floats(y), floats(0 if redshift is None else redshift))
    redshifts = None if redshift is None else zs.ravel()
    classes = _native.cut(name, xs.ravel(), ys.ravel(), redshifts, settings(asdict(cosmology or Cosmology())))
    return np.array(classes, dtype=object).reshape(xs.shape)


def run_step(
    command: Literal["cut", "restframe", "stack", "measure", "match", "pca"],
    tables: FilePath | Sequence[FilePath],
    output: FilePath,
    step: Mapping[str, Any] | None = None,
    **options: Any,
) -> tuple[int, int]:
    """Do what the command does, from files to files, and return the rows read and used.

    `step` has the command's settings, and `options` the keys of a recipe's [input] section.
    """
    return _native.astro_step(command, settings(step or {}), input_settings(tables, options), output)
