//! The folder of a run that Python drives.

use std::path::PathBuf;

use runner::{Claim, Error, Folder, Run};

/// A run gives up its claim whenever it hands back a result, since Python may keep the object for
/// long after. If the run goes on, it claims the folder again.
pub(crate) struct Home {
    folder: Folder,
    force: bool,
    claim: Option<Claim>,
    /// The checkpoint that the folder held when the claim was given up.
    left: Option<Vec<u8>>,
}

impl Home {
    pub(crate) fn new(path: PathBuf, force: bool) -> Result<Self, Error> {
        let claim = Some(Claim::new(&path, force)?);
        Ok(Self { folder: Folder::at(&path), force, claim, left: None })
    }

    pub(crate) fn existing(folder: Folder) -> Result<Self, Error> {
        Ok(Self { claim: Some(Claim::existing(&folder)?), folder, force: false, left: None })
    }

    pub(crate) fn claim(&mut self) -> Result<&mut Claim, Error> {
        let claim = match (self.claim.take(), &self.left) {
            (Some(claim), _) => claim,
            (None, None) => Claim::new(self.folder.path(), self.force)?,
            (None, Some(left)) => {
                let claim = Claim::existing(&self.folder)?;
                if self.stored()? != *left {
                    let problem = "another run has written to this folder in the meantime".into();
                    return Err(Error::File { path: self.folder.path().into(), problem });
                }
                claim
            }
        };
        Ok(self.claim.insert(claim))
    }

    pub(crate) fn release(&mut self) {
        if let Some(claim) = self.claim.take()
            && !claim.is_new()
        {
            self.left = Some(self.stored().unwrap_or_default());
        }
    }

    fn stored(&self) -> Result<Vec<u8>, Error> {
        Run::open(&self.folder)?.to_bytes()
    }
}
