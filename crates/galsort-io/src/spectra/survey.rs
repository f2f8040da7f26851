//! Which layout a file has, and what its survey leaves unsaid in the file.

use galsort_astro::Resolution;

use crate::read::{FitsFile, Hdu};

/// The layout of a spectrum file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Survey {
    /// SDSS and BOSS `spec-*.fits`, full or lite.
    Sdss,
    /// SDSS `spSpec-*.fit`, up to DR7.
    SdssSpSpec,
    /// VIPERS `VIPERS_*.fits`.
    Vipers,
    /// GAMA's AAOmega spectra.
    Gama,
    /// 2dFGRS. Of repeated observations, the one with the best redshift quality is read.
    TwoDf,
    /// WiggleZ.
    WiggleZ,
    /// zCOSMOS, as ESO distributes it.
    ZCosmos,
    /// VVDS `*_atm_clean.fits`, with errors from the `*_noise.fits` beside it.
    Vvds,
    /// A DESI coadd: a spectrum for each target, its three arms merged.
    Desi,
    /// The atlas of Kennicutt 1992, as one image.
    Kennicutt,
    /// Any other FITS image with a wavelength axis: a spectrum in each row.
    Image,
    /// Any other table with wavelength and flux columns.
    Table,
}

impl Survey {
    /// Its name, for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sdss => "SDSS",
            Self::SdssSpSpec => "SDSS spSpec",
            Self::Vipers => "VIPERS",
            Self::Gama => "GAMA",
            Self::TwoDf => "2dFGRS",
            Self::WiggleZ => "WiggleZ",
            Self::ZCosmos => "zCOSMOS",
            Self::Vvds => "VVDS",
            Self::Desi => "DESI",
            Self::Kennicutt => "Kennicutt 1992",
            Self::Image => "image",
            Self::Table => "table",
        }
    }

    /// The survey's typical resolution.
    pub(super) fn resolution(self) -> Option<Resolution> {
        match self {
            Self::Sdss | Self::SdssSpSpec => Some(Resolution::Power(1800.0)),
            Self::Vipers | Self::Vvds => Some(Resolution::Power(220.0)),
            Self::Gama | Self::WiggleZ => Some(Resolution::Power(1300.0)),
            Self::ZCosmos => Some(Resolution::Power(600.0)),
            Self::TwoDf => Some(Resolution::Fwhm(9.0)),
            Self::Desi => Some(Resolution::Fwhm(1.8)),
            Self::Kennicutt => Some(Resolution::Fwhm(6.5)),
            Self::Image | Self::Table => None,
        }
    }

    /// The flux unit, for a file that states none.
    pub(super) fn unit(self) -> &'static str {
        match self {
            Self::Sdss | Self::SdssSpSpec | Self::Gama | Self::Desi => "1e-17 erg/s/cm2/Angstrom",
            Self::Vipers | Self::Vvds | Self::ZCosmos => "erg/s/cm2/Angstrom",
            Self::TwoDf | Self::WiggleZ => "counts",
            Self::Kennicutt | Self::Image | Self::Table => "",
        }
    }

    /// The layout of a FITS file, and the index of the HDU that holds its spectra.
    pub(super) fn of(fits: &FitsFile) -> Option<(Self, usize)> {
        let hdus = || fits.hdus.iter().enumerate();
        let primary = fits.hdus.first()?;
        let says =
            |keyword, start| primary.text(keyword).is_some_and(|text| text.starts_with(start));
        let has_axis = |hdu: &Hdu| hdu.image_shape().is_some() && hdu.real("CRVAL1").is_some();

        if let Some(index) = hdus().position(|(_, hdu)| hdu.text("EXTNAME") == Some("FIBERMAP"))
            && super::desi::arms(fits).next().is_some()
        {
            return Some((Self::Desi, index));
        }
        let observations =
            hdus().filter(|(_, hdu)| has_axis(hdu) && hdu.integer("ABEMMA").is_some());
        if let Some((index, _)) = observations.max_by_key(|(_, hdu)| hdu.integer("QUALITY")) {
            return Some((Self::TwoDf, index));
        }
        if let Some(index) = fits.hdus.iter().position(super::columns::has_spectrum) {
            let has = |name: &str| {
                super::columns::names(&fits.hdus[index])
                    .any(|found| found.eq_ignore_ascii_case(name))
            };
            let survey = match () {
                () if has("loglam") && has("ivar") && has("and_mask") => Self::Sdss,
                () if has("WAVES") && has("FLUXES") => Self::Vipers,
                () if has("FLUX_REDUCED") && says("INSTRUME", "VIMOS") => Self::ZCosmos,
                () => Self::Table,
            };
            return Some((survey, index));
        }
        let index = fits.hdus.iter().position(has_axis)?;
        let survey = match () {
            () if says("ARRAY1", "SPECTRUM") && says("ARRAY3", "ERROR") => Self::SdssSpSpec,
            () if says("ROW1", "Spectrum") && says("ROW2", "Error") && says("ORIGIN", "GAMA") => {
                Self::Gama
            }
            () if says("ORIGIN", "WiggleZ") => Self::WiggleZ,
            () if says("INSTRUME", "VIMOS") && says("CTYPE1", "LAMBDA") => Self::Vvds,
            () if says("OBJECT", "KENNICUTT 1992") && primary.image_shape() == Some((1726, 56)) => {
                Self::Kennicutt
            }
            () => Self::Image,
        };
        Some((survey, index))
    }
}
