//! The folder in which `v6hit studio` keeps the user's work: one file for each key, which is written once.

use std::fs;
use std::path::PathBuf;

use crate::base::error::{Error, InFile, Result, bail};

/// The variable that names another folder.
const VARIABLE: &str = "V6HIT_STUDIO";

pub(crate) struct Store(PathBuf);

fn is_key(name: &str) -> bool {
    name.len() <= 120 && name.contains('_') && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
}

impl Store {
    pub fn open() -> Result<Self> {
        let chosen = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let Some(folder) = chosen.or_else(|| Some(dirs::data_dir()?.join("v6hit").join("studio"))) else {
            bail!("this account has no folder for data; set {VARIABLE} to one for the studio's work");
        };
        fs::create_dir_all(&folder).map_err(Error::from).in_file(&folder)?;
        Ok(Self(folder))
    }

    pub fn folder(&self) -> &PathBuf {
        &self.0
    }

    fn file(&self, key: &str) -> Result<PathBuf> {
        if is_key(key) { Ok(self.0.join(key)) } else { bail!("this is not a key of the studio's") }
    }

    pub fn keys(&self) -> Result<Vec<String>> {
        let names = fs::read_dir(&self.0)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        Ok(names.filter(|name| is_key(name)).collect())
    }

    pub fn get(&self, key: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.file(key)?)?)
    }

    pub fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        Ok(super::output::replace(&self.file(key)?, bytes)?)
    }

    pub fn remove(&self, key: &str) -> Result<()> {
        let file = self.file(key)?;
        Ok(if file.exists() { fs::remove_file(file) } else { Ok(()) }?)
    }
}
